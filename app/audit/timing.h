#pragma once

#include "app/audit/subject.h"

namespace warplens::audit {

struct CallTimes {
    Size sourceSize;
    double theirMicroseconds = 0;
    double ourMicroseconds = 0;
    /// Then both read the source from host memory.
    bool includesUpload = false;
};

/// Times code that runs on the GPU, and Warplens's own call for the same task. Nothing if the code
/// fails there.
std::optional<CallTimes> timeBoth(Subject& subject, const Task& task, const Progress& progress);

} // namespace warplens::audit
