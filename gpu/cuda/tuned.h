// Each of these launches its kernel and returns true, or returns false for work that it does not
// suit. Their arguments are already validated.
#pragma once

#include "gpu/cuda/cuda.h"

namespace warplens::cuda {

bool tryTiledWarp(const TensorView& source, const Warp& warp, const Window& window,
                  const MutableTensorView& output, Stream stream);
bool tryBoxedWarp(const TensorView& source, const Warp& warp, const Window& window,
                  const MutableTensorView& output, Stream stream);
bool tryDirectWarp(const TensorView& source, const Warp& warp, const Window& window,
                   const MutableTensorView& output, Stream stream);

bool tryResidentGrid(const TensorView& source, const GridSample& sample, const Window& window,
                     const MutableTensorView& output, Stream stream);
bool tryBoxedGrid(const TensorView& source, const GridSample& sample, const Window& window,
                  const MutableTensorView& output, Stream stream);
bool tryPlanarGrid(const TensorView& source, const GridSample& sample, const Window& window,
                   const MutableTensorView& output, Stream stream);
bool tryDirectGrid(const TensorView& source, const GridSample& sample, const Window& window,
                   const MutableTensorView& output, Stream stream);

bool tryValueCopy(const TensorView& source, const TileBatch& batch, const Window& window,
                  const MutableTensorView& output, Stream stream);
bool tryRowCopy(const TensorView& source, const TileBatch& batch, const Window& window,
                const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
