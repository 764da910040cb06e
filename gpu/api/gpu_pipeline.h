// What a pipeline asks of CUDA. All of it is for the current device. A build without CUDA has no
// device, and so never calls it.
#pragma once

#include "gpu/api/pipeline_inputs.h"
#include "gpu/fusion/batch_plan.h"

namespace warplens::api {

struct LoadedPlan;

/// Returns when its tables are on the device.
std::shared_ptr<const LoadedPlan> loadPlan(BatchPlan plan);

struct GpuJob {
    std::shared_ptr<const LoadedPlan> plan;
    const Program* program;
    /// On the device or on the host.
    const SourceFrame* frame;
    Index firstItem;
    Index items;
};

struct GpuWork {
    std::span<const GpuJob> jobs;
    MutableTensorView output;
    Stream stream = nullptr;
    /// Those that are on the device, if any, and their convention.
    const GivenMatrices* matrices = nullptr;
    Convention convention = Convention::Inverse;
    /// Or those that were on the host, from output to source.
    std::span<const Homography> hostMatrices{};
    /// Return only when host frames may change again, even pinned ones.
    bool waitsForUploads = false;
};

/// Queues the work.
void runOnGpu(const GpuWork& work);

bool graphIsCapturing(Stream stream);

} // namespace warplens::api
