// The arithmetic of cv::warpAffine in OpenCV 4, step by step as docs/semantics.md gives it.
#pragma once

#include "gpu/reference/footprint.h"
#include "gpu/reference/places.h"

namespace warplens::reference {

/// The source coordinate that OpenCV really samples: a multiple of 1/32, or whole for nearest.
Point openCv4Coordinate(const Warp& warp, Pixel output);

/// The arguments are already validated.
void warpAsOpenCv4(const TensorView& source, const Warp& warp, const Places& places,
                   const MutableTensorView& output);

} // namespace warplens::reference
