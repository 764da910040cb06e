// The kernels that read each tap from global memory.
// Each function launches its kernel and returns true, or returns false for work that it does not
// suit. The arguments are already validated.
#pragma once

#include "gpu/core/operation.h"
#include "gpu/cuda/runtime/stream.h"

namespace warplens::cuda {

bool tryDirectWarp(const TensorView& source, const Warp& warp, const Region& region,
                   const MutableTensorView& output, Stream stream);
bool tryDirectGrid(const TensorView& source, const GridSample& sample, const Region& region,
                   const MutableTensorView& output, Stream stream);
bool tryFeatureGrid(const TensorView& source, const GridSample& sample, const Region& region,
                    const MutableTensorView& output, Stream stream);
bool tryFlatGrid(const TensorView& source, const GridSample& sample, const Region& region,
                 const MutableTensorView& output, Stream stream);
bool tryPlanarGrid(const TensorView& source, const GridSample& sample, const Region& region,
                   const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
