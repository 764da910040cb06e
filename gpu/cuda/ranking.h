#pragma once

#include "gpu/cuda/cuda.h"
#include "gpu/cuda/device_limits.h"

#include <span>

namespace warplens::cuda {

/// The tuned kernels to offer this work to, fastest first. `output` is the window's shape.
std::span<const Kernel> rankKernels(const TensorView& source, const Operation& operation,
                                    const Window& window, const Shape& output,
                                    const DeviceLimits& device);

} // namespace warplens::cuda
