// A semantic mask is an image beside the labelled one, with a class number in each pixel.
#pragma once

#include "app/dataset/labels.h"

namespace warplens::dataset {

/// A palette's indices are the numbers. Refuses a mask that has not the size of its image.
Image readSemanticMask(const Path& file, Size image);

/// A mask as one byte a pixel, ready to be drawn through a table of colours.
struct ClassMap {
    Size size;
    /// The first 255 classes that the mask has.
    std::vector<Index> classes{};
    /// Row by row: 0 for no class, and otherwise one more than its position in `classes`.
    std::vector<std::uint8_t> pixels{};
};

ClassMap classMapOf(const Image& mask, const LabelSet& set);

/// Whether any pixel in the box has a class.
bool marksAnything(const Image& mask, const Box& box, const LabelSet& set);

/// The folder that an export has for them: "depth" for Ultralytics' depth maps, else "masks".
std::string maskKindOf(const Json& setFields);

} // namespace warplens::dataset
