// Where a cause probably lies in the code, and what mends it.
#pragma once

#include "app/audit/subject.h"

namespace warplens::audit {

/// A few lines of CUDA C++, or a comment that says what to look for.
std::string fixFor(std::string_view cause, const Task& task);

/// For a finding that was made from the output. It goes by the text of the functions that the run
/// passed through, so it is a good guess and no more.
code::SourceLine likelyLineOf(const Finding& finding, const Sites& sites);

} // namespace warplens::audit
