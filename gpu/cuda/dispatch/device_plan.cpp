#include "gpu/cuda/dispatch/device_plan.h"

#include "gpu/cuda/colour/launchers.h"
#include "gpu/cuda/dispatch/cuda.h"
#include "gpu/cuda/fused/fused_kernel.h"
#include "gpu/cuda/fused/launchers.h"
#include "gpu/cuda/runtime/stream_memory.h"
#include "gpu/cuda/separable/launchers.h"

namespace warplens::cuda {
namespace {

PreparedPass tablesOf(const Pass& pass, TableBytes& tables) {
    PreparedPass prepared;
    if (const auto* separable = std::get_if<Separable>(&pass.work)) {
        prepared.across = {tables.add(separable->across.spans),
                           tables.add(separable->across.weights)};
        prepared.down = {tables.add(separable->down.spans), tables.add(separable->down.weights)};
    } else if (const auto* change = std::get_if<ValueChange>(&pass.work)) {
        prepared.values = tables.add(change->channels);
    } else if (!pass.grid.empty()) {
        prepared.values = tables.add(pass.grid.view().data, pass.grid.view().spanBytes());
    }
    return prepared;
}

} // namespace

PlanMatrices PlanMatrices::from(Index item) const {
    PlanMatrices rest{onDevice, onHost.empty() ? onHost : onHost.subspan(item)};
    if (onDevice.data)
        rest.onDevice.data = static_cast<const std::byte*>(onDevice.data) +
                             item * onDevice.numbers * (onDevice.inFloat64 ? 8 : 4);
    return rest;
}

DevicePlan::DevicePlan(BatchPlan plan) : m_plan(std::move(plan)) {
    for (const PlannedPass& pass : m_plan)
        m_prepared.push_back(pass.fused()
                                 ? prepare(*pass.fused(), m_device.sharedBytesPerBlock, m_tables)
                                 : tablesOf(std::get<Pass>(pass.work), m_tables));
}

void DevicePlan::upload(DeviceBuffer& memory, cudaStream_t stream) {
    if (m_tables.size() > 0)
        check(cudaMemcpyAsync(memory.reserve(m_tables.size()), m_tables.data(), m_tables.size(),
                              cudaMemcpyHostToDevice, stream),
              "upload its tables");
    m_tablesOnDevice = memory.data();
}

bool DevicePlan::keepsItems() const {
    return std::ranges::none_of(
        m_plan, [](const PlannedPass& pass) { return pass.tiles || pass.takesMatrices; });
}

FusedJob DevicePlan::fusedJob(std::size_t pass, const Frame& frame, Index item) const {
    const std::optional<Region>& read = m_plan[pass].read;
    return {m_plan[pass].fused(), &m_prepared[pass], m_tablesOnDevice,
            read ? frame.crop(*read) : frame, item};
}

FusedLaunch DevicePlan::launchOf(std::size_t pass, std::span<const FusedJob> jobs,
                                 const PlanMatrices& matrices,
                                 const MutableTensorView& output) const {
    const PlannedPass& planned = m_plan[pass];
    return {jobs,
            output,
            planned.tiles ? &*planned.tiles : nullptr,
            planned.takesMatrices ? matrices.onDevice : ItemMatrices{},
            m_device.processors,
            m_device.sharedBytesPerBlock};
}

void DevicePlan::run(const Frame& frame, const PlanMatrices& matrices,
                     const MutableTensorView& output, cudaStream_t stream) const {
    Frame in = frame;
    StreamMemory inMemory;
    for (std::size_t i = 0; i < m_plan.size(); ++i) {
        const PlannedPass& pass = m_plan[i];
        MutableTensorView out = output;
        StreamMemory outMemory;
        if (i + 1 < m_plan.size()) {
            out = viewAfter(pass, in.pixels, output.shape.batch);
            outMemory = StreamMemory(out.spanBytes(), stream);
            out.data = outMemory.data();
        }
        const TensorView read = pass.read ? in.crop(*pass.read).pixels : in.pixels;
        if (pass.fused()) {
            const FusedJob job = fusedJob(i, in, 0);
            runFused(launchOf(i, {&job, 1}, matrices, out), stream);
        } else if (!pass.takesMatrices) {
            runPlain(std::get<Pass>(pass.work), m_prepared[i], read, out, stream);
        } else if (matrices.onHost.empty()) {
            refuse("matrices", "with arithmetic=opencv4, a= or edge=, or with more than ",
                   kMostFusedChannels, " channels, they must be on the host");
        } else {
            for (Index item = 0; item < out.shape.batch; ++item)
                runPlain(withMatrix(std::get<Pass>(pass.work), matrices.onHost[item]), {},
                         read.items(item % read.shape.batch, 1), out.items(item, 1), stream);
        }
        in = {out};
        inMemory = std::move(outMemory);
    }
}

void DevicePlan::run(std::span<const Job> jobs, const PlanMatrices& matrices,
                     const MutableTensorView& output, cudaStream_t stream) {
    std::vector<FusedJob> waiting;
    const DevicePlan* anyWaiting = nullptr;
    for (const auto& [plan, frame, firstItem, items] : jobs) {
        const PlannedPass& first = plan->m_plan.front();
        if (jobs.size() > 1 && items == 1 && plan->m_plan.size() == 1 && first.fused() &&
            !first.tiles) {
            waiting.push_back(plan->fusedJob(0, frame, firstItem));
            anyWaiting = plan;
        } else {
            plan->run(frame, matrices.from(firstItem), output.items(firstItem, items), stream);
        }
    }
    for (auto first = waiting.begin(); first != waiting.end();) {
        const auto end = std::partition(first + 1, waiting.end(), [&](const FusedJob& job) {
            return shareALaunch(*first, job);
        });
        FusedLaunch launch = anyWaiting->launchOf(0, {first, end}, matrices, output);
        launch.isList = true;
        runFused(launch, stream);
        first = end;
    }
}

void DevicePlan::runPlain(const Pass& pass, const PreparedPass& tables, const TensorView& input,
                          const MutableTensorView& output, cudaStream_t stream) const {
    const auto at = [&](std::size_t offset) -> const void* { return m_tablesOnDevice + offset; };
    const auto tapsOf = [&](const PreparedPass::Axis& axis, const TapTable& taps) {
        return TapsOnDevice{static_cast<const TapSpan*>(at(axis.positions)),
                            static_cast<const float*>(at(axis.weights)), taps.bits};
    };
    // YUV is always fused.
    if (const auto* given = std::get_if<Operation>(&pass.work)) {
        Operation operation = *given;
        if (auto* sample = std::get_if<GridSample>(&operation))
            sample->grid.data = m_tablesOnDevice + tables.values;
        cuda::run(input, operation, pass.region, output, stream);
    } else if (const auto* warp = std::get_if<Perspective>(&pass.work)) {
        runPerspective(input, *warp, pass.region, output, stream);
    } else if (const auto* separable = std::get_if<Separable>(&pass.work)) {
        runSeparable(input, *separable, tapsOf(tables.across, separable->across),
                     tapsOf(tables.down, separable->down), output, stream);
    } else {
        runValues(input, std::get<ValueChange>(pass.work),
                  static_cast<const ChannelRule*>(at(tables.values)), output, stream);
    }
}

} // namespace warplens::cuda
