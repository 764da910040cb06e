// The kernels that first copy a part of the source into shared memory.
// Each function launches its kernel and returns true, or returns false for work that it does not
// suit. The arguments are already validated.
#pragma once

#include "gpu/core/operation.h"
#include "gpu/cuda/runtime/stream.h"

namespace warplens::cuda {

bool tryTiledWarp(const TensorView& source, const Warp& warp, const Region& region,
                  const MutableTensorView& output, Stream stream);
bool tryBoxedWarp(const TensorView& source, const Warp& warp, const Region& region,
                  const MutableTensorView& output, Stream stream);
bool tryBoxedGrid(const TensorView& source, const GridSample& sample, const Region& region,
                  const MutableTensorView& output, Stream stream);
bool tryNarrowPlanesGrid(const TensorView& source, const GridSample& sample, const Region& region,
                         const MutableTensorView& output, Stream stream);
bool tryResidentGrid(const TensorView& source, const GridSample& sample, const Region& region,
                     const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
