// For an audit of grid_sample: which modes, paddings and alignments the code has.
#pragma once

#include "app/audit/subject.h"

namespace warplens::audit {

/// Of the options that the code does not take, it has one built in. This finds which.
Task withBuiltInOptions(Subject& subject, const Task& own, const Progress& progress);

/// One for each setting that the code takes. `notes` hears what is left out.
std::vector<Task> tasksOfEachOption(Subject& subject, const Task& own,
                                    std::vector<std::string>& notes, const Progress& progress);

std::string optionsText(const GridOptions& options);

} // namespace warplens::audit
