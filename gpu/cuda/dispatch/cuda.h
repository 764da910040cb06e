// The three operations on a CUDA device. This header needs no CUDA toolkit.
#pragma once

#include "gpu/cuda/general/launchers.h"

#include <span>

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
    ValueCopy,
    FeatureGrid,
    FlatGrid,
    NarrowPlanesGrid
};

struct KernelEntry {
    Kernel kernel;
    /// That of its file.
    const char* name;
    /// Whether it takes float16 and bfloat16.
    bool takesNarrowFloats;
    /// Queues validated work, or returns false if it cannot do it.
    bool (*launch)(const TensorView&, const Operation&, const Region&, const MutableTensorView&,
                   Stream);
};

/// In the order of the enum.
std::span<const KernelEntry> kernelTable();

/// Queues `region` of the result on `stream`, and says which kernel it chose. All views are in the
/// current device's memory. It neither allocates nor waits.
Kernel run(const TensorView& source, const Operation& operation, const Region& region,
           const MutableTensorView& output, Stream stream);

/// The same through one kernel, for tests and benchmarks. False if it cannot do this work.
bool runKernel(Kernel kernel, const TensorView& source, const Operation& operation,
               const Region& region, const MutableTensorView& output, Stream stream);

} // namespace warplens::cuda
