#include "tests/support/fake_gpu.h"

#include "gpu/reference/reference.h"

namespace warplens::test {
namespace {

class FakeBackend final : public Backend {
public:
    explicit FakeBackend(FakeGpu& gpu) : m_gpu(gpu) {}

    [[nodiscard]] BackendKind kind() const override { return BackendKind::Cuda; }
    [[nodiscard]] std::string device() const override { return "Test double"; }

    Timing run(const Tensor& source, const Operation& operation, const Window& window,
               const MutableTensorView& output) override {
        ++m_gpu.runs;
        m_gpu.runsOnAnotherThread += std::this_thread::get_id() == m_owner ? 0 : 1;
        std::this_thread::sleep_for(std::chrono::milliseconds(m_gpu.delayMs));
        if (m_gpu.faults && m_gpu.runs > m_gpu.runsBeforeFault)
            throw Error(ErrorKind::Device,
                        concat("the GPU could not ", m_gpu.faultyAction, ": planted fault"));
        reference::run(source.view(), operation, window, output);
        if (const auto& wrong = m_gpu.wrongPixel;
            wrong && std::holds_alternative<Warp>(operation)) {
            const Pixel sample{(wrong->x - window.x) / window.step,
                               (wrong->y - window.y) / window.step};
            if (window.size().contains(sample) &&
                Pixel{window.pixelX(sample.x), window.pixelY(sample.y)} == *wrong)
                setValue(output, 0, 0, sample.y, sample.x,
                         valueAt(output, 0, 0, sample.y, sample.x) + m_gpu.plantedError);
        }
        return {.sourceUploadMs = 0.25, .kernelMs = 0.125, .downloadMs = 0.5};
    }

private:
    FakeGpu& m_gpu;
    std::thread::id m_owner = std::this_thread::get_id();
};

} // namespace

Backends::Factory FakeGpu::factory() {
    return [this](BackendKind kind) -> std::unique_ptr<Backend> {
        if (kind == BackendKind::Cuda)
            return std::make_unique<FakeBackend>(*this);
        return makeBackend(kind);
    };
}

std::unique_ptr<Backend> withoutGpu(BackendKind kind) {
    if (kind == BackendKind::Cuda)
        throw Error(ErrorKind::Device, "no NVIDIA GPU was found");
    return makeBackend(kind);
}

Document documentOn(const Tensor& pixels, const Path& name) {
    return {.source = {name, {}, std::make_shared<const Image>(Image::of(pixels))}};
}

} // namespace warplens::test
