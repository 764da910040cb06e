// An export's job is the JSON that holds all that its merge needs, and all that must be the same
// for a run to be resumed.
#pragma once

#include "app/dataset/export_set.h"

#include <set>

namespace warplens::dataset {

Json describeJob(const LabelSet& set, const std::vector<Path>& files,
                 const ExportSettings& settings);

/// Whether `job` may go on with the records of `earlier`, which may be null.
bool continuesJob(const Json& job, const Json& earlier);
/// Adds what a job of Warplens 0.1 lacks.
Json upgradedJob(Json job);

/// This one also takes a manifest.
LabelFormat formatOfJob(const Json& job);
Task taskOfJob(const Json& job);
std::set<std::string> splitsOfJob(const Json& job);

/// The only part of a tile's path that a label file has a say in.
std::string tileStemOf(const LabelSet& set, Index image);

/// Each image's split in the export.
std::vector<std::string> splitsOf(const LabelSet& set, const ExportSettings& settings);

} // namespace warplens::dataset
