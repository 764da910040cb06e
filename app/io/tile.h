#pragma once

#include "app/io/write.h"

namespace warplens {

/// A part of an image with every bit and all that its values mean, placed on the ground where that
/// part lies. `box` is inside the image. The tile shares the image's pixels, and keeps its `range`.
/// It has no mask.
Image cutTile(const Image& image, const Box& box);

} // namespace warplens
