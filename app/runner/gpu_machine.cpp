// Reaches the GPU through optional/warplens_gpu_calls.h, which is part of the user's library.

#include "app/runner/call_time.h"
#include "app/runner/library.h"
#include "app/runner/machine.h"

#include <map>

namespace warplens::runner {
namespace {

/// On each side of a buffer. A stray access there does not fault, and a stray store is seen.
constexpr std::int64_t kGuardBytes = 256 * 1024;

/// Gives the problem, or null.
template <class... Arguments>
const char* callGpu(const char* name, Arguments... arguments) {
    return reinterpret_cast<const char* (*)(Arguments...)>(findSymbol(name))(arguments...);
}

class GpuMachine final : public Machine {
public:
    void begin(const Request& request) override {
        m_garbage = std::byte{request.garbage};
        m_reply = {};
    }

    std::byte* allocate(const Block& block, int number) override {
        const std::vector<std::byte> garbage(block.bytes + 2 * kGuardBytes, m_garbage);
        void* memory = nullptr;
        if (const char* problem = callGpu("warplens_gpu_allocate", &memory, garbage.size(),
                                          block.place == Place::Host))
            throw std::runtime_error(std::string("the GPU gave no memory: ") + problem);
        copy(memory, garbage.data(), garbage.size());
        return (m_buffers[number] = {static_cast<std::byte*>(memory) + kGuardBytes, block}).data;
    }

    void visit(int number, bool writes, const std::function<void(std::byte*)>& use) override {
        const Buffer& buffer = m_buffers.at(number);
        std::vector<std::byte> bytes(buffer.block.bytes);
        if (!writes)
            copy(bytes.data(), buffer.data, bytes.size());
        use(bytes.data());
        if (writes)
            copy(buffer.data, bytes.data(), bytes.size());
    }

    void launch(const PreparedCall& kernel, std::span<const unsigned, 6> shape) override {
        callGpu("warplens_gpu_launch", kernel.function(), shape.data(), kSharedBytesOfBareKernel,
                kernel.arguments().data());
    }

    double time(const std::function<void()>& work) override {
        return microsecondsPerCall(work, [] { callGpu("warplens_gpu_wait"); });
    }

    Reply finish() override {
        if (const char* fault = callGpu("warplens_gpu_wait")) {
            m_reply.faults.push_back({.kind = FaultKind::Device, .text = fault});
            return m_reply;
        }
        if (const char* problem = callGpu("warplens_gpu_launch_problem"))
            m_reply.faults.push_back({.kind = FaultKind::Launch, .text = problem});
        for (const auto& [number, buffer] : m_buffers) {
            checkGuard(number, buffer, -kGuardBytes);
            checkGuard(number, buffer, buffer.block.bytes);
        }
        return m_reply;
    }

    void releaseAll() override {
        for (const auto& [number, buffer] : std::exchange(m_buffers, {}))
            callGpu("warplens_gpu_release", buffer.data - kGuardBytes,
                    buffer.block.place == Place::Host);
    }

private:
    struct Buffer {
        std::byte* data;
        Block block;
    };

    static void copy(void* to, const void* from, std::size_t bytes) {
        callGpu("warplens_gpu_copy", to, from, bytes);
    }

    void checkGuard(int number, const Buffer& buffer, std::int64_t start) {
        std::vector<std::byte> guard(kGuardBytes);
        copy(guard.data(), buffer.data + start, guard.size());
        const auto changed = std::find_if(guard.begin(), guard.end(),
                                          [&](std::byte value) { return value != m_garbage; });
        if (changed != guard.end())
            m_reply.faults.push_back({FaultKind::Write, 0, number,
                                      start + (changed - guard.begin()), buffer.block.bytes});
    }

    std::byte m_garbage{};
    std::map<int, Buffer> m_buffers;
    Reply m_reply;
};

} // namespace

std::unique_ptr<Machine> makeGpuMachine() {
    if (!findSymbol("warplens_gpu_wait"))
        return nullptr;
    if (const char* problem = callGpu("warplens_gpu_wait"))
        throw std::runtime_error(std::string("the GPU does not start: ") + problem);
    return std::make_unique<GpuMachine>();
}

} // namespace warplens::runner
