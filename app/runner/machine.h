// Where the user's code runs: on the host with every access traced, or on the GPU.
#pragma once

#include "app/runner/prepared_call.h"

#include <functional>
#include <memory>

namespace warplens::runner {

class Machine {
public:
    virtual ~Machine() = default;

    virtual void begin(const Request& request) = 0;
    /// For a buffer, as against an argument. It has the request's garbage in it and around it.
    virtual std::byte* allocate(const Block& block, int number) = 0;
    /// `use` gets the buffer's bytes in host memory, and may change them if `writes`.
    virtual void visit(int number, bool writes, const std::function<void(std::byte*)>& use) = 0;
    virtual void launch(const PreparedCall& kernel, std::span<const unsigned, 6> shape) = 0;
    /// The time of `work` in microseconds; 0 where that would mean nothing.
    virtual double time(const std::function<void()>& work) = 0;
    /// Waits for the work, and says what was seen of it.
    virtual Reply finish() = 0;
    virtual void releaseAll() = 0;
};

/// What a kernel that has no launcher may use.
constexpr std::size_t kSharedBytesOfBareKernel = 32 * 1024;

std::unique_ptr<Machine> makeEmulatedMachine();
/// Null unless nvcc built the library.
std::unique_ptr<Machine> makeGpuMachine();

} // namespace warplens::runner
