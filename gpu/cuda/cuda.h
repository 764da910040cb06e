// The three operations on a CUDA device. This header needs no CUDA toolkit.
#pragma once

#include "gpu/core/operation.h"

struct CUstream_st;

namespace warplens::cuda {

using Stream = CUstream_st*;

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

/// Queues `window` of the result on `stream`, and says which kernel it chose. All views are in the
/// current device's memory. It neither allocates nor waits.
Kernel run(const TensorView& source, const Operation& operation, const Window& window,
           const MutableTensorView& output, Stream stream);

/// The same through one kernel, for tests and benchmarks. False if it cannot do this work.
bool runKernel(Kernel kernel, const TensorView& source, const Operation& operation,
               const Window& window, const MutableTensorView& output, Stream stream);

/// The same through the general kernels alone, which the tuned ones are tested and timed against.
void runGeneral(const TensorView& source, const Operation& operation, const Window& window,
                const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
