// The three operations on a CUDA device. This header needs no CUDA toolkit.
#pragma once

#include "gpu/cuda/general/launchers.h"

namespace warplens::cuda {

enum class Kernel {
    General,
    TiledWarp,
    PlanarGrid,
    RowCopy,
    DirectWarp,
    DirectGrid,
    ResidentGrid,
    BoxedWarp,
    BoxedGrid,
    ValueCopy
};

/// Queues `region` of the result on `stream`, and says which kernel it chose. All views are in the
/// current device's memory. It neither allocates nor waits.
Kernel run(const TensorView& source, const Operation& operation, const Region& region,
           const MutableTensorView& output, Stream stream);

/// The same through one kernel, for tests and benchmarks. False if it cannot do this work.
bool runKernel(Kernel kernel, const TensorView& source, const Operation& operation,
               const Region& region, const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
