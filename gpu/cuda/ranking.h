#pragma once

#include "gpu/cuda/cuda.h"
#include "gpu/cuda/device_limits.h"

#include <span>

namespace warplens::cuda {

/// Whether a tile's source box would be mostly pixels that no tap reads.
bool isSparse(const Warp& warp, Index step);

/// Source pixels for each point. The points are on the device, so the sizes are all there is to go
/// by.
double apparentShrink(const TensorView& source, const GridSample& sample);

/// The tuned kernels to offer this work to, fastest first. `output` is the window's shape.
std::span<const Kernel> rankKernels(const TensorView& source, const Operation& operation,
                                    const Window& window, const Shape& output,
                                    const DeviceLimits& device);

} // namespace warplens::cuda
