#include "app/engine/backends.h"

#include "app/engine/lane.h"
#include "app/text/format.h"

#include <future>

namespace warplens {
namespace {

/// Makes, uses and destroys a backend on one thread of its own.
class GpuWorker final : public Backend {
public:
    explicit GpuWorker(const Backends::Factory& factory) {
        onOwnThread([&] {
            m_backend = factory(BackendKind::Cuda);
            m_device = m_backend->device();
        });
    }

    // NOLINTNEXTLINE(bugprone-exception-escape): onOwnThread only rethrows, and reset cannot throw
    ~GpuWorker() override {
        onOwnThread([&] { m_backend.reset(); });
    }

    [[nodiscard]] BackendKind kind() const override { return BackendKind::Cuda; }
    [[nodiscard]] std::string device() const override { return m_device; }

    Timing run(const Tensor& source, const Operation& operation, const Region& region,
               const MutableTensorView& output) override {
        Timing timing;
        onOwnThread([&] { timing = m_backend->run(source, operation, region, output); });
        return timing;
    }

    Timing runPasses(const Tensor& input, std::span<const Pass> passes,
                     const MutableTensorView& output) override {
        Timing timing;
        onOwnThread([&] { timing = m_backend->runPasses(input, passes, output); });
        return timing;
    }

private:
    void onOwnThread(const std::function<void()>& work) {
        // One caller at a time, so that no waiting task is ever replaced.
        const std::scoped_lock turn(m_turn);
        auto outcome = std::make_shared<std::promise<std::optional<Error>>>();
        auto finished = outcome->get_future();
        m_lane.post([outcome, &work] {
            std::optional<Error> failure;
            try {
                work();
            } catch (...) {
                // A fresh one: a copy would share its text with this thread's.
                const Error error = currentError();
                failure.emplace(error.kind(), error.what(), error.field());
            }
            outcome->set_value(std::move(failure));
        });
        if (const std::optional<Error> failure = finished.get())
            throw Error(failure->kind(), failure->what(), failure->field());
    }

    std::unique_ptr<Backend> m_backend;
    std::string m_device;
    std::mutex m_turn;
    Lane m_lane;
};

} // namespace

std::string Backends::whyUnavailable(BackendKind kind) {
    Slot& slot = m_slots[static_cast<int>(kind)];
    std::call_once(slot.started, [&] {
        try {
            slot.backend = kind == BackendKind::Cuda ? std::make_unique<GpuWorker>(m_factory)
                                                     : m_factory(kind);
        } catch (const Error& error) {
            const std::scoped_lock lock(m_mutex);
            slot.problem = error.what();
        }
    });
    const std::scoped_lock lock(m_mutex);
    return slot.problem;
}

Backend& Backends::require(BackendChoice choice) {
    if (const std::string problem = choice ? whyUnavailable(*choice) : ""; !problem.empty())
        throw Error(ErrorKind::Device,
                    fmt::format("the {} backend is not available: {}", nameOf(choice), problem));
    return nearest(choice);
}

Backend& Backends::nearest(BackendChoice choice) {
    auto kind = static_cast<int>(choice.value_or(BackendKind::Cuda));
    while (!whyUnavailable(static_cast<BackendKind>(kind)).empty())
        ++kind;
    return *m_slots[kind].backend;
}

void Backends::retireGpu(const std::string& reason) {
    const std::scoped_lock lock(m_mutex);
    if (std::string& problem = m_slots[static_cast<int>(BackendKind::Cuda)].problem;
        problem.empty())
        problem = reason;
    m_gpuRetired = true;
}

std::string titleOf(BackendKind kind) {
    constexpr std::array kTitles{"CUDA", "SIMD", "Reference"};
    return kTitles[static_cast<int>(kind)];
}

} // namespace warplens
