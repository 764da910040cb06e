#include "tests/support/fake_gpu.h"

#include "app/document/recipe_grid.h"
#include "gpu/reference/reference.h"

namespace warplens::test {
namespace {

class FakeBackend final : public Backend {
public:
    explicit FakeBackend(FakeGpu& gpu) : m_gpu(gpu) {}

    [[nodiscard]] BackendKind kind() const override { return BackendKind::Cuda; }
    [[nodiscard]] std::string device() const override { return "Test double"; }

    Timing run(const Tensor& source, const Operation& operation, const Region& region,
               const MutableTensorView& output) override {
        beginRun();
        reference::run(source.view(), operation, region, output);
        if (const auto& wrong = m_gpu.wrongPixel;
            wrong && std::holds_alternative<Warp>(operation)) {
            const Pixel sample{(wrong->x - region.x) / region.step,
                               (wrong->y - region.y) / region.step};
            if (region.size().contains(sample) &&
                Pixel{region.pixelX(sample.x), region.pixelY(sample.y)} == *wrong)
                setValue(output, 0, 0, sample.y, sample.x,
                         valueAt(output, 0, 0, sample.y, sample.x) + m_gpu.plantedError);
        }
        return kTiming;
    }

    Timing runPasses(const Tensor& input, std::span<const Pass> passes,
                     const MutableTensorView& output) override {
        if (const auto* operation = std::get_if<Operation>(&passes.front().work);
            operation && passes.size() == 1)
            return run(input, *operation, passes.front().region, output);
        beginRun();
        reference::runPasses(input.view(), passes, output);
        return kTiming;
    }

private:
    static constexpr Timing kTiming{.sourceUploadMs = 0.25, .kernelMs = 0.125, .downloadMs = 0.5};

    void beginRun() {
        ++m_gpu.runs;
        m_gpu.runsOnAnotherThread += std::this_thread::get_id() == m_owner ? 0 : 1;
        std::this_thread::sleep_for(std::chrono::milliseconds(m_gpu.delayMs));
        if (m_gpu.faults && m_gpu.runs > m_gpu.runsBeforeFault)
            throw Error(ErrorKind::Device,
                        concat("the GPU could not ", m_gpu.faultyAction, ": planted fault"));
    }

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
    return {.source = {name, {}, std::make_shared<const Image>(Image::of(pixels))},
            .pipeline = {{stage::Warp{}}}};
}

stage::Sample sampleOf(const GridRecipe& recipe, const GridOptions& options) {
    stage::Sample sample{.options = options};
    setRecipe(sample, recipe);
    return sample;
}

} // namespace warplens::test
