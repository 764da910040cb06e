#pragma once

#include "app/explain/explain.h"
#include "app/explain/match.h"

namespace warplens::explain {

/// Those that are faults whatever was meant.
std::vector<Finding> plainFaultsOf(const Question& question, const Match& match);

/// Where no pipeline was meant: what is wrong with how the output was made, and the fixes. A fault
/// is named only if every fit has it.
std::vector<Finding> causesOf(const Evidence& evidence, const Question& question,
                              const Match& match);

} // namespace warplens::explain
