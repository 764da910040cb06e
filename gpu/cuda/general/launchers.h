// The kernels that take any type, strides and size, with one thread for each output pixel.
#pragma once

#include "gpu/cuda/runtime/stream.h"
#include "gpu/pipeline/pass.h"

namespace warplens::cuda {

/// What the tuned kernels are tested and timed against.
void runGeneral(const TensorView& source, const Operation& operation, const Region& region,
                const MutableTensorView& output, Stream stream);
void runPerspective(const TensorView& source, const Perspective& warp, const Region& region,
                    const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
