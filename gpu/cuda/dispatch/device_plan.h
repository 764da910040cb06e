#pragma once

#include "gpu/cuda/fused/fused_job.h"
#include "gpu/cuda/runtime/device_limits.h"
#include "gpu/cuda/runtime/resources.h"
#include "gpu/fusion/batch_plan.h"

namespace warplens::cuda {

/// A matrix for each output item. Fused passes read them on the device, and others on the host.
struct PlanMatrices {
    ItemMatrices onDevice{};
    /// From output to source; empty if the caller's are on the device.
    std::span<const Homography> onHost{};

    [[nodiscard]] PlanMatrices from(Index item) const;
};

/// A plan for the current device. Once its tables are there it never changes, so any number of
/// threads and streams may run it at once.
class DevicePlan {
public:
    explicit DevicePlan(BatchPlan plan);

    /// Queues the copy of its tables into `memory`, which must outlast every run.
    void upload(DeviceBuffer& memory, cudaStream_t stream);

    /// Queues all its passes. The views are in the device's memory.
    void run(const Frame& frame, const PlanMatrices& matrices, const MutableTensorView& output,
             cudaStream_t stream) const;

    /// A frame, its plan, and the items of the output that it makes.
    struct Job {
        const DevicePlan* plan;
        Frame frame;
        Index firstItem;
        Index items;
    };
    /// The same for frames that lie apart. Those that can share a launch do.
    static void run(std::span<const Job> jobs, const PlanMatrices& matrices,
                    const MutableTensorView& output, cudaStream_t stream);

    /// Whether output item i depends on nothing but item i of the frame.
    [[nodiscard]] bool keepsItems() const;

private:
    [[nodiscard]] FusedJob fusedJob(std::size_t pass, const Frame& frame, Index item) const;
    [[nodiscard]] FusedLaunch launchOf(std::size_t pass, std::span<const FusedJob> jobs,
                                       const PlanMatrices& matrices,
                                       const MutableTensorView& output) const;
    void runPlain(const Pass& pass, const PreparedPass& tables, const TensorView& input,
                  const MutableTensorView& output, cudaStream_t stream) const;

    BatchPlan m_plan;
    DeviceLimits m_device = DeviceLimits::current();
    /// One for each pass. Of a pass that is not fused, only the offsets count.
    std::vector<PreparedPass> m_prepared;
    TableBytes m_tables;
    const std::byte* m_tablesOnDevice = nullptr;
};

} // namespace warplens::cuda
