#pragma once

#include "app/dataset/labels.h"
#include "app/engine/progress.h"

namespace warplens::dataset {

/// COCO JSON; a YOLO, DOTA or semantic set by its folder, its labels folder or its data.yaml; or a
/// plain folder of images. `images` may be empty. No pixels are read. A bad label becomes an issue,
/// not an error.
LabelSet readLabels(const Path& labels, const Path& images,
                    const Progress& progress = ignoreProgress,
                    std::optional<Orientation> orientation = {});

/// Whether a path that the user opened is labels, and not an image, a matrix or a folder of images.
bool looksLikeLabels(const Path& path);
/// Whether a file is COCO JSON, a data file or a list of classes.
bool describesASet(const Path& file);

LabelSet parseCoco(std::string_view text, const std::string& name,
                   const Progress& progress = ignoreProgress);
/// A set that has a text file or a mask for each image.
LabelSet readLabelFiles(const Path& labels, const Path& images, const Progress& progress,
                        std::optional<Orientation> orientation);

/// Adds the labels of one text file. `keypointShape` is data.yaml's kpt_shape, or 0 × 0.
void parseYoloLines(std::string_view text, Size keypointShape, LabelSet& set, LabelledImage& image);

} // namespace warplens::dataset
