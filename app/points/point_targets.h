// Where the points of a face or a page should land.
#pragma once

#include "gpu/core/geometry.h"

#include <vector>

namespace warplens {

constexpr Size kFaceSize{112, 112};

/// ArcFace's five landmarks: the eyes, the nose's tip and the mouth's corners, each pair from the
/// picture's left. They are scaled to a square of this side.
std::vector<Point> faceTargets(Index side = kFaceSize.width);

/// The centres of the corner pixels, clockwise from the top left.
std::vector<Point> cornerPixels(Size size);
/// Four corners in that order, whichever they were given in.
std::vector<Point> clockwiseFromTopLeft(std::vector<Point> corners);
/// The size in which the longer of each two opposite sides keeps its length.
Size uprightSize(const std::vector<Point>& corners);

} // namespace warplens
