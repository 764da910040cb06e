#pragma once

#include "gpu/cuda/dispatch/cuda.h"
#include "gpu/cuda/runtime/device_limits.h"

#include <span>

namespace warplens::cuda {

/// The tuned kernels to offer this work to, fastest first. `output` is the region's shape.
std::span<const Kernel> rankKernels(const TensorView& source, const Operation& operation,
                                    const Region& region, const Shape& output,
                                    const DeviceLimits& device);

} // namespace warplens::cuda
