#pragma once

#include "gpu/cuda/runtime/stream.h"
#include "gpu/pipeline/pass.h"

namespace warplens::cuda {

/// `rules` are the change's own, on the device.
void runValues(const TensorView& source, const ValueChange& change, const ChannelRule* rules,
               const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
