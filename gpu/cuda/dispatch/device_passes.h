#pragma once

#include "gpu/cuda/runtime/resources.h"
#include "gpu/pipeline/pass.h"

#include <span>

namespace warplens::cuda {

/// Runs a region's passes on the current device. Its memory grows and is kept, so that steady work
/// allocates nothing.
class DevicePasses {
public:
    /// Queues the copies of the passes' tables and grids, and makes room for what lies between
    /// them.
    void upload(std::span<const Pass> passes, cudaStream_t stream);
    /// Queues the passes that were last uploaded. The views are in the device's memory.
    void run(const TensorView& input, std::span<const Pass> passes, const MutableTensorView& output,
             cudaStream_t stream) const;

private:
    /// Those of all the passes, in the order in which they are used.
    std::vector<DeviceBuffer> m_tables;
    /// The passes write these in turn.
    std::array<DeviceBuffer, 2> m_between;
};

} // namespace warplens::cuda
