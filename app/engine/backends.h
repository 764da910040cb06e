#pragma once

#include "app/document/document.h"

#include <atomic>
#include <functional>
#include <mutex>

namespace warplens {

/// The backends of this machine, each started when first asked for. Any thread may use them: calls
/// to the CUDA one are carried to the one thread that owns the GPU.
class Backends {
public:
    using Factory = std::function<std::unique_ptr<Backend>(BackendKind)>;

    explicit Backends(Factory factory = makeBackend) : m_factory(std::move(factory)) {}

    /// Empty if it is available.
    std::string whyUnavailable(BackendKind kind);

    /// Refuses a backend that is not available.
    Backend& require(BackendChoice choice);
    /// The choice, or else the next slower one. Label results with what this returns.
    Backend& nearest(BackendChoice choice);

    /// After a device fault. Work that already holds the backend may go on failing.
    void retireGpu(const std::string& reason);
    [[nodiscard]] bool gpuRetired() const { return m_gpuRetired; }

    /// Runs `work`, and after a device fault retires the GPU and runs it once more.
    template <class Work>
    auto withFallback(const Work& work) {
        try {
            return work();
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::Device)
                throw;
            retireGpu(error.what());
        }
        return work();
    }

private:
    struct Slot {
        std::once_flag started;
        std::unique_ptr<Backend> backend;
        std::string problem;
    };

    Factory m_factory;
    std::mutex m_mutex;
    std::atomic<bool> m_gpuRetired{false};
    std::array<Slot, 3> m_slots;
};

/// "CUDA", "SIMD" or "Reference"
std::string titleOf(BackendKind kind);

} // namespace warplens
