// The kernels that cut tiles.
// Each function launches its kernel and returns true, or returns false for work that it does not
// suit. The arguments are already validated.
#pragma once

#include "gpu/core/operation.h"
#include "gpu/cuda/runtime/stream.h"

namespace warplens::cuda {

bool tryRowCopy(const TensorView& source, const TileBatch& batch, const Region& region,
                const MutableTensorView& output, Stream stream);
bool tryValueCopy(const TensorView& source, const TileBatch& batch, const Region& region,
                  const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
