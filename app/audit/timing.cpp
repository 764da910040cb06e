#include "app/audit/timing.h"

#include "app/runner/call_time.h"
#include "gpu/api/pipeline_runner.h"
#include "gpu/pipeline/text.h"

namespace warplens::audit {
namespace {

class OnDevice {
public:
    OnDevice(PixelType type, const Shape& shape, Packing packing)
        : m_bytes(api::gpu().allocate(shape.values() * bytesPerValue(type))),
          m_view(MutableTensorView::packed(m_bytes.get(), type, shape, packing)) {}
    explicit OnDevice(const Tensor& values)
        : OnDevice(values.type(), values.shape(), values.view().packing()) {
        const Tensor packed = Tensor::copyOf(values.view(), values.view().packing());
        api::gpu().copy(m_view.data, packed.view().data, m_view.spanBytes(), nullptr);
        api::gpu().wait(nullptr);
    }

    [[nodiscard]] const MutableTensorView& view() const { return m_view; }

private:
    std::shared_ptr<std::byte> m_bytes;
    MutableTensorView m_view;
};

double timeOurs(const Task& task, bool fromHost) {
    api::Device& gpu = api::gpu();
    const int device = api::requireCurrentDevice(gpu);
    const Image& image = *task.source();
    const TensorFormat& format = task.job().program().output();
    const OnDevice source(image.pixels);
    const OnDevice output(pixelTypeOf(format.type), format.shape, packingOf(format.layout));
    const auto timed = [&](const std::function<void()>& call) {
        call();
        return runner::microsecondsPerCall(call, [&] { gpu.wait(nullptr); });
    };
    if (task.grid()) {
        const OnDevice grid(task.gridPoints());
        return timed([&] {
            gpu.run(source.view(), GridSample{grid.view(), task.grid()->options}, output.view(),
                    nullptr);
        });
    }
    api::PipelineRunner pipeline(formatPipeline(task.meant()));
    const api::SourceFrame frame{fromHost ? image.pixels.view() : source.view(), image.layout,
                                 fromHost ? api::kHost : device};
    return timed([&] {
        pipeline.run({&frame, 1}, std::nullopt, {output.view(), device}, {}, false);
    });
}

} // namespace

std::optional<CallTimes> timeBoth(Subject& subject, const Task& task, const Progress& progress) {
    // The library's pipelines take no grid, so a grid is timed only where it is the one stage.
    if (task.grid() && task.job().steps().size() > 1)
        return std::nullopt;
    const Outcome outcome = subject.run(task, {.tracesMemory = false, .isTimed = true}, progress);
    if (!outcome.output || outcome.microseconds == 0)
        return std::nullopt;
    return CallTimes{task.pictureSize(), outcome.microseconds,
                     timeOurs(task, outcome.usesHostMemory), outcome.usesHostMemory};
}

} // namespace warplens::audit
