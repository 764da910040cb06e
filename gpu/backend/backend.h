// The three implementations behind one interface, for pixels in host memory.
#pragma once

#include "gpu/core/names.h"
#include "gpu/pipeline/pass.h"

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace warplens {

enum class BackendKind { Cuda, Cpu, Reference };

template <>
struct Names<BackendKind> {
    static constexpr auto all =
        std::to_array<Named<BackendKind>>({{BackendKind::Cuda, "cuda"},
                                           {BackendKind::Cpu, "cpu"},
                                           {BackendKind::Reference, "reference"}});
};

/// Nothing is "auto".
using BackendChoice = std::optional<BackendKind>;

BackendChoice parseBackendChoice(std::string_view text);
std::string nameOf(BackendChoice choice);

/// The transfers are 0 on the CPU.
struct Timing {
    /// What putting the source on the device cost, in this run or an earlier one.
    double sourceUploadMs = 0;
    /// Of a grid, and of a resize's tables.
    double gridUploadMs = 0;
    double kernelMs = 0;
    double downloadMs = 0;

    [[nodiscard]] double uploadMs() const { return sourceUploadMs + gridUploadMs; }
    [[nodiscard]] double totalMs() const { return uploadMs() + kernelMs + downloadMs; }

    /// Adds another band of the same source.
    void add(const Timing& band) {
        sourceUploadMs = band.sourceUploadMs;
        gridUploadMs += band.gridUploadMs;
        kernelMs += band.kernelMs;
        downloadMs += band.downloadMs;
    }
};

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual BackendKind kind() const = 0;
    /// The hardware, such as "NVIDIA H100 80GB HBM3" or "AVX2, 8 threads".
    [[nodiscard]] virtual std::string device() const = 0;

    /// Evaluates `region` of the result into `output`, and returns when it is there.
    virtual Timing run(const Tensor& source, const Operation& operation, const Region& region,
                       const MutableTensorView& output) = 0;
    /// The same for the passes of a plan, on the one item that they read.
    virtual Timing runPasses(const Tensor& input, std::span<const Pass> passes,
                             const MutableTensorView& output) = 0;
};

/// Throws a Device error that says why, if this build or this machine lacks the backend. The CPU
/// backends serve any number of threads; the CUDA one belongs to one thread at a time.
std::unique_ptr<Backend> makeBackend(BackendKind kind);

using HostFunction = void (*)(const TensorView&, const Operation&, const Region&,
                              const MutableTensorView&);
/// The SIMD or the reference backend's `run`, for memory that no Tensor owns.
HostFunction hostFunctionOf(BackendKind kind);

} // namespace warplens
