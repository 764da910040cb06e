// Ultralytics' data.yaml, which names a set's classes and its splits.
#pragma once

#include "app/dataset/labels.h"

#include <set>

namespace warplens::dataset {

constexpr Index kMostClasses = 100'000;

struct DataFile {
    Path path{};
    std::string root{};
    /// Each split with a folder of images, or a text file that lists them.
    std::vector<std::pair<std::string, std::string>> parts{};
};

/// It gives `set` its categories, and as fields the settings that an export must repeat.
DataFile readDataFile(const Path& path, LabelSet& set);

/// For an export. Of `fields` it takes those that a data file has.
std::string formatDataFile(const std::set<std::string>& splits, const Json& fields,
                           const Json& categories);

bool hasYamlExtension(const Path& path);
/// A YAML file with classes, and so no matrix or setting of a training run.
bool isYoloDataFile(const Path& path);

/// Makes the categories up to `number` exist. An empty name changes none.
void nameClass(LabelSet& set, Index number, const std::string& name);

} // namespace warplens::dataset
