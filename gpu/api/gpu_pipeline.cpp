#include "gpu/api/gpu_pipeline.h"

#include "gpu/cuda/dispatch/device_plan.h"
#include "gpu/cuda/runtime/stream_memory.h"

#include <map>

namespace warplens::api {

struct LoadedPlan {
    cuda::DevicePlan plan;
    cuda::DeviceBuffer tables{};
};

namespace {

using cuda::check;
using cuda::StreamMemory;

/// A frame of a batch that is this large is worth a copy and a launch of its own.
constexpr Index kLeastBytesToOverlap = 1 << 20;

/// Uploads go beside the caller's stream, so that they overlap whatever is still running there.
struct UploadLane {
    cuda::OwnedStream stream = cuda::makeStream();
    cuda::Event uploaded;

    static UploadLane& current() {
        thread_local std::map<int, UploadLane> lanes;
        return lanes[gpu().current()];
    }
};

class HostFrameRunner {
public:
    HostFrameRunner(const GpuWork& work, const cuda::PlanMatrices& matrices)
        : m_work(work), m_matrices(matrices),
          // A graph must hold the copies too.
          m_lane(cuda::isCapturing(work.stream) ? nullptr : &UploadLane::current()) {}

    void run(const GpuJob& job) {
        const TensorView& pixels = job.frame->pixels;
        if (!job.plan->plan.keepsItems() || pixels.items(0, 1).spanBytes() < kLeastBytesToOverlap)
            return run(job, *job.frame, job.firstItem, job.items);
        SourceFrame part = *job.frame;
        for (Index item = 0; item < job.items; ++item) {
            part.pixels = pixels.items(item, 1);
            run(job, part, job.firstItem + item, 1);
        }
    }

    void finish() const {
        if (m_lane && m_work.waitsForUploads)
            m_lane->uploaded.wait();
    }

private:
    void run(const GpuJob& job, const SourceFrame& frame, Index firstItem, Index items) {
        const SourceFrame onDevice =
            frame.moved([&](const TensorView& view) { return upload(view); });
        if (m_lane) {
            m_lane->uploaded.record(m_lane->stream.get());
            m_lane->uploaded.holdBack(m_work.stream);
        }
        job.plan->plan.run(onDevice.frameFor(*job.program), m_matrices.from(firstItem),
                           m_work.output.items(firstItem, items), m_work.stream);
    }

    TensorView upload(TensorView view) {
        const Stream stream = m_lane ? m_lane->stream.get() : m_work.stream;
        // A small crop of a large image would otherwise bring all that lies between its rows. A
        // copy from ordinary memory has read it all when it returns.
        Tensor packed;
        if (m_lane && view.spanBytes() > 2 * view.shape.values() * bytesPerValue(view.type)) {
            packed = Tensor::copyOf(view, view.packing());
            view = packed.view();
        }
        StreamMemory& memory = m_memory.emplace_back(view.spanBytes(), stream);
        check(cudaMemcpyAsync(memory.data(), view.data, view.spanBytes(), cudaMemcpyHostToDevice,
                              stream),
              "upload a frame");
        memory.passTo(m_work.stream);
        view.data = memory.data();
        return view;
    }

    const GpuWork& m_work;
    const cuda::PlanMatrices& m_matrices;
    UploadLane* m_lane;
    /// Kept to the end, or the next upload would wait to use the same memory.
    std::vector<StreamMemory> m_memory;
};

} // namespace

std::shared_ptr<const LoadedPlan> loadPlan(BatchPlan plan) {
    const cuda::OutsideCapture outside;
    // Any thread may drop it, and one without a context would get one on GPU 0.
    const std::shared_ptr<LoadedPlan> loaded(new LoadedPlan{cuda::DevicePlan(std::move(plan))},
                                             [device = gpu().current()](const LoadedPlan* owned) {
                                                 std::optional<DeviceScope> scope;
                                                 try {
                                                     scope.emplace(gpu(), device);
                                                 } catch (const Error&) { // the device is lost
                                                 }
                                                 delete owned;
                                             });
    const Stream stream = UploadLane::current().stream.get();
    loaded->plan.upload(loaded->tables, stream);
    gpu().wait(stream);
    return loaded;
}

void runOnGpu(const GpuWork& work) {
    cuda::PlanMatrices matrices{{}, work.hostMatrices};
    StreamMemory sent;
    if (const GivenMatrices* given = work.matrices) {
        matrices.onDevice = {given->data, given->numbers, given->inFloat64, work.convention};
    } else if (!work.hostMatrices.empty()) {
        const int numbers = std::ranges::all_of(work.hostMatrices, &Homography::isAffine) ? 6 : 9;
        std::vector<double> packed;
        for (const Homography& matrix : work.hostMatrices)
            packed.insert(packed.end(), matrix.m.begin(), matrix.m.begin() + numbers);
        sent = StreamMemory::holding(packed.data(), packed.size() * sizeof(double), work.stream);
        matrices.onDevice = {sent.data(), numbers, true};
    }

    std::vector<cuda::DevicePlan::Job> onDevice;
    std::optional<HostFrameRunner> fromHost;
    for (const GpuJob& job : work.jobs) {
        if (job.frame->device != kHost)
            onDevice.push_back(
                {&job.plan->plan, job.frame->frameFor(*job.program), job.firstItem, job.items});
        else
            (fromHost ? *fromHost : fromHost.emplace(work, matrices)).run(job);
    }
    cuda::DevicePlan::run(onDevice, matrices, work.output, work.stream);
    if (fromHost)
        fromHost->finish();
}

bool graphIsCapturing(Stream stream) {
    return cuda::isCapturing(stream);
}

} // namespace warplens::api
