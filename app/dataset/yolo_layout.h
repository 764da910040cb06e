// Where a set with a label file for each image keeps its class names and its images.
#pragma once

#include "app/dataset/labels.h"

namespace warplens::dataset {

struct YoloImage {
    Path file;
    std::string split;
    /// Where the user's own choice of folders puts its labels, if it does.
    Path labelFolder{};
};

struct YoloLayout {
    /// The folder that holds the labels, and anything else that belongs to the set.
    Path root;
    std::vector<YoloImage> images;
};

/// `labels` is a folder or a data file. It gives `set` its categories, fields and image folder.
YoloLayout findYoloImages(const Path& labels, const Path& images, LabelSet& set);

} // namespace warplens::dataset
