// Where a YOLO set keeps its class names and its images.
#pragma once

#include "app/dataset/labels.h"

namespace warplens::dataset {

constexpr Index kMostClasses = 100'000;

struct YoloImage {
    Path file;
    std::string split;
    /// Where its labels may be, the likeliest first, with no extension.
    std::vector<Path> labelStems{};
};

/// `labels` is a folder or a data file. It gives `set` its categories, fields and image folder.
std::vector<YoloImage> findYoloImages(const Path& labels, const Path& images, LabelSet& set);

/// A YAML file with class names, and so no matrix or setting of a training run.
bool isYoloDataFile(const Path& path);

/// Makes the categories up to `number` exist. An empty name changes none.
void nameClass(LabelSet& set, Index number, const std::string& name);

/// Empty for a file that is empty or missing.
std::string yoloTextOf(const Path& path);

} // namespace warplens::dataset
