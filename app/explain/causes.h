#pragma once

#include "app/explain/explain.h"
#include "app/explain/trials.h"

namespace warplens::explain {

/// What is wrong with how the output was made, and the fixes. A fault is named only if every fit
/// has it.
std::vector<Finding> causesOf(const Evidence& evidence, const Question& question,
                              const Match& match);

} // namespace warplens::explain
