#pragma once

#include "app/audit/subject.h"

namespace warplens::audit {

/// The audit's rule, for a window to compare by: within one level of the source, and with no bias.
/// `codeSide` is the side that holds `output`.
Tolerance levelTolerance(const Task& task, const Image& output, int codeSide);

} // namespace warplens::audit
