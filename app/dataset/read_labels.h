#pragma once

#include "app/dataset/labels.h"
#include "app/engine/progress.h"

namespace warplens::dataset {

/// COCO JSON; or a YOLO set by its folder, its labels folder or its data.yaml; or a plain folder of
/// images. `images` may be empty. No pixels are read. A bad label becomes an issue, not an error.
LabelSet readLabels(const Path& labels, const Path& images,
                    const Progress& progress = ignoreProgress);

/// Whether a path that the user opened is labels, and not an image, a matrix or a folder of images.
bool looksLikeLabels(const Path& path);

LabelSet parseCoco(std::string_view text, const std::string& name);
LabelSet readYolo(const Path& labels, const Path& images, const Progress& progress);

/// Adds the labels of one text file. `keypointShape` is data.yaml's kpt_shape, or 0 × 0.
void parseYoloLines(std::string_view text, Size keypointShape, LabelSet& set, LabelledImage& image);

} // namespace warplens::dataset
