#pragma once

#include "gpu/cuda/runtime/stream.h"
#include "gpu/cuda/separable/separable_body.h"

namespace warplens::cuda {

void runSeparable(const TensorView& source, const Separable& separable, const TapsOnDevice& across,
                  const TapsOnDevice& down, const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
