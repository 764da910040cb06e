// Names the causes of an output that differs from what was meant.
#pragma once

#include "app/audit/subject.h"

namespace warplens::audit {

/// What is said where no cause is found. Any other cause of wrong values replaces it.
constexpr std::string_view kUnexplained = "unexplained";

/// Whether a search for the output's pipeline has enough pixels to be sure.
bool isWorthSearching(const Task& task);

/// Without `searches`, only the quick checks are made. Any number of threads may call it.
std::vector<Finding> diagnose(const Task& task, const SharedImage& output, bool isExact,
                              bool searches, const Progress& progress);

} // namespace warplens::audit
