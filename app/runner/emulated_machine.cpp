#include "app/runner/machine.h"
#include "app/runner/tracer.h"

#include <map>

namespace warplens::runner {
namespace {

class EmulatedMachine final : public Machine {
public:
    void begin(const Request& request) override { tracer->begin(request); }

    std::byte* allocate(const Block& block, int number) override {
        Allocation* made = tracer->allocate(block.bytes);
        if (!made)
            throw std::runtime_error("an emulated buffer holds at most 2 GB");
        made->block = number;
        made->isOutput = block.isOutput;
        made->sourceBlock = block.isSource ? number : -1;
        m_buffers[number] = made;
        return made->data;
    }

    void visit(int number, bool, const std::function<void(std::byte*)>& use) override {
        use(m_buffers.at(number)->data);
    }

    void launch(const PreparedCall& kernel, std::span<const unsigned, 6> shape) override {
        const auto thread = [](const void* call) { (*static_cast<const PreparedCall*>(call))(); };
        tracer->launch(shape, kSharedBytesOfBareKernel, thread, &kernel, nullptr);
    }

    double time(const std::function<void()>&) override { return 0; }

    Reply finish() override {
        Reply reply = tracer->end();
        for (const auto& [number, buffer] : m_buffers) {
            if (buffer->isTouchedByHost)
                reply.touchedByHost.push_back(number);
        }
        return reply;
    }

    void releaseAll() override {
        for (const auto& [number, buffer] : std::exchange(m_buffers, {}))
            Arena::release(*buffer);
    }

private:
    std::map<int, Allocation*> m_buffers;
};

} // namespace

std::unique_ptr<Machine> makeEmulatedMachine() {
    return std::make_unique<EmulatedMachine>();
}

} // namespace warplens::runner
