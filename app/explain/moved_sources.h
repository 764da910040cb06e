// The source after the turns, crops and pads that many candidates begin with.
#pragma once

#include "gpu/backend/backend.h"
#include "gpu/pipeline/pipeline.h"

#include <deque>
#include <mutex>

namespace warplens::explain {

/// Moving the whole source takes far longer than resizing a sample of it, so the last few are kept.
class MovedSources {
public:
    /// `source` is the same one for each type.
    Tensor after(Backend& cpu, const Tensor& source, const Pipeline& moves);

private:
    struct Entry {
        Pipeline moves;
        Tensor pixels;
    };

    std::mutex m_mutex;
    std::deque<Entry> m_entries;
};

} // namespace warplens::explain
