// warplens-runner LIBRARY: loads the user's code and calls it as Warplens asks. Whatever that code
// does wrong then ends this process, and no other.

#include "app/runner/last_words.h"
#include "app/runner/library.h"
#include "app/runner/machine.h"
#include "app/runner/tracer.h"

#include <unistd.h>

#include <cstdio>
#include <cstring>

namespace warplens::runner {
namespace {

struct Channel {
    std::FILE* in = fdopen(kChannel, "r");
    std::FILE* out = fdopen(kChannel, "w");

    [[nodiscard]] std::string readLine() const {
        std::string line;
        for (int next = 0; (next = std::getc(in)) != EOF && next != '\n';)
            line += static_cast<char>(next);
        return line;
    }
    void read(std::byte* into, std::size_t bytes) const {
        if (std::fread(into, 1, bytes, in) != bytes)
            _exit(0);
    }
    void write(const void* from, std::size_t bytes) const {
        if (std::fwrite(from, 1, bytes, out) != bytes || std::fflush(out) != 0)
            _exit(0);
    }
};

/// Gives each block its memory, its contents and its pointers.
class Blocks {
public:
    Blocks(const Request& request, Machine& machine, const Channel& channel) {
        for (const Block& block : request.blocks) {
            const int number = static_cast<int>(m_addresses.size());
            m_addresses.push_back(block.place == Place::Argument ? addArgument(block.bytes)
                                                                 : machine.allocate(block, number));
        }
        for (int number = 0; number < std::ssize(request.blocks); ++number) {
            const Block& block = request.blocks[number];
            const auto fill = [&](std::byte* bytes) {
                channel.read(bytes, block.bytes);
                for (const Link& link : request.links) {
                    const std::byte* target = m_addresses[link.target] + link.targetOffset;
                    if (link.block == number)
                        std::memcpy(bytes + link.offset, &target, sizeof target);
                }
            };
            if (block.place == Place::Argument)
                fill(m_addresses[number]);
            else if (block.hasContents)
                machine.visit(number, true, fill);
        }
    }

    [[nodiscard]] std::span<std::byte* const> addresses() const { return m_addresses; }

private:
    struct alignas(64) Chunk {
        std::array<std::byte, 64> bytes;
    };

    std::byte* addArgument(std::int64_t bytes) {
        return m_arguments.emplace_back(bytes / sizeof(Chunk) + 1).front().bytes.data();
    }

    std::vector<std::vector<Chunk>> m_arguments;
    std::vector<std::byte*> m_addresses;
};

void serve(const Request& request, Machine& machine, const Channel& channel) {
    alarm(request.mostSeconds);
    machine.begin(request);
    const Blocks blocks(request, machine, channel);
    std::int64_t returned = 0;
    double microseconds = 0;
    for (const Call& call : request.calls) {
        const PreparedCall prepared(call, blocks.addresses());
        const bool isEntry = &call == &request.calls.at(request.entry);
        const std::function<void()> run = [&] {
            if (!call.launch.empty())
                return machine.launch(prepared, std::span<const unsigned, 6>(call.launch));
            const std::int64_t result = prepared();
            returned = isEntry ? result : returned;
        };
        run();
        if (isEntry && request.isTimed)
            microseconds = machine.time(run);
    }
    Reply reply = machine.finish();
    reply.returned = returned;
    reply.microseconds = microseconds;
    std::fflush(stdout);
    const std::string line = nlohmann::json(reply).dump() + '\n';
    channel.write(line.data(), line.size());
    for (int number = 0; number < std::ssize(request.blocks); ++number) {
        const Block& block = request.blocks[number];
        if (block.isOutput)
            machine.visit(number, false,
                          [&](std::byte* bytes) { channel.write(bytes, block.bytes); });
    }
    machine.releaseAll();
    alarm(0);
}

} // namespace
} // namespace warplens::runner

int main(int argc, char** argv) {
    using namespace warplens::runner;
    const Channel channel;
    if (argc != 2 || !channel.in || !channel.out) {
        std::fputs("Warplens starts this program itself, to run code for an audit.\n", stderr);
        return 2;
    }
    try {
        reportSignals();
        tracer = new Tracer;
        loadLibrary(argv[1]);
        std::unique_ptr<Machine> machine = makeGpuMachine();
        if (!machine)
            machine = makeEmulatedMachine();
        channel.write((std::string(kReady) + '\n').data(), kReady.size() + 1);
        for (std::string line; !(line = channel.readLine()).empty();)
            serve(nlohmann::json::parse(line).get<Request>(), *machine, channel);
    } catch (const std::exception& error) {
        reportFailure(error.what());
    }
    _exit(0);
}
