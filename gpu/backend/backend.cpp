#include "gpu/backend/backend.h"

#include "gpu/backend/cuda_backend.h"
#include "gpu/core/parallel.h"
#include "gpu/reference/reference.h"

#include <chrono>

#ifdef WARPLENS_WITH_HIGHWAY
#include "gpu/cpu/cpu.h"
#endif

namespace warplens {
namespace {

using PassesFunction = void (*)(const TensorView&, std::span<const Pass>, const MutableTensorView&);

class HostBackend final : public Backend {
public:
    HostBackend(BackendKind kind, const std::string& arithmetic, HostFunction function,
                PassesFunction runPasses)
        : m_kind(kind), m_device(concat(arithmetic, ", ", cpuThreadCount(),
                                        cpuThreadCount() == 1 ? " thread" : " threads")),
          m_function(function), m_runPasses(runPasses) {}

    [[nodiscard]] BackendKind kind() const override { return m_kind; }
    [[nodiscard]] std::string device() const override { return m_device; }

    Timing run(const Tensor& source, const Operation& operation, const Region& region,
               const MutableTensorView& output) override {
        return timed([&] { m_function(source.view(), operation, region, output); });
    }

    Timing runPasses(const Tensor& input, std::span<const Pass> passes,
                     const MutableTensorView& output) override {
        return timed([&] { m_runPasses(input.view(), passes, output); });
    }

private:
    template <class Work>
    static Timing timed(const Work& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double, std::milli> elapsed =
            std::chrono::steady_clock::now() - start;
        return {.kernelMs = elapsed.count()};
    }

    BackendKind m_kind;
    std::string m_device;
    HostFunction m_function;
    PassesFunction m_runPasses;
};

} // namespace

std::unique_ptr<Backend> makeBackend(BackendKind kind) {
    if (kind == BackendKind::Cuda) {
#ifdef WARPLENS_WITH_CUDA
        return makeCudaBackend();
#else
        throw Error(ErrorKind::Device, "this build has no CUDA: install the CUDA Toolkit, put nvcc "
                                       "on the PATH and build again");
#endif
    }
#ifdef WARPLENS_WITH_HIGHWAY
    if (kind == BackendKind::Cpu)
        return std::make_unique<HostBackend>(
            kind, cpu::instructionSet(), cpu::run,
            [](const TensorView& input, std::span<const Pass> passes,
               const MutableTensorView& output) {
                cpu::runPlan(fuse(input, passes, Loading::ByRow), {input}, {}, output);
            });
#endif
    return std::make_unique<HostBackend>(kind, "f64", hostFunctionOf(kind), reference::runPasses);
}

HostFunction hostFunctionOf(BackendKind kind) {
    if (kind == BackendKind::Reference)
        return reference::run;
#ifdef WARPLENS_WITH_HIGHWAY
    return cpu::run;
#else
    throw Error(ErrorKind::Device, "this build has no SIMD backend: Highway was not found");
#endif
}

BackendChoice parseBackendChoice(std::string_view text) {
    if (text == "auto")
        return std::nullopt;
    for (const auto& [kind, name] : Names<BackendKind>::all) {
        if (name == text)
            return kind;
    }
    refuse("backend", '"', text, "\" is not one of auto, cuda, cpu, reference");
}

std::string nameOf(BackendChoice choice) {
    return choice ? nameOf<BackendKind>(*choice) : "auto";
}

} // namespace warplens
