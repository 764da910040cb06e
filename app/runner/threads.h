// Runs a launch on the host. Blocks run in turn. A thread runs until it ends or waits for others,
// and only one that waits costs a stack of its own.
#pragma once

#include "app/runner/protocol.h"

#include <span>

// The kernel reads these, under CUDA's own names.
extern "C" {
extern warplens::runner::Triple threadIdx, blockIdx, blockDim, gridDim;
}

namespace warplens::runner {

/// Who hears of the threads' turns.
class ThreadObserver {
public:
    virtual ~ThreadObserver() = default;
    /// `thread` counts within its block.
    virtual void threadStarts(unsigned thread) = 0;
    virtual void threadGoesOn(unsigned thread) = 0;
    virtual void threadEnds() = 0;
    virtual void blockStarts() = 0;
    /// Its threads have waited for each other.
    virtual void blockHasMet() = 0;
    /// A thread has waited for its warp alone.
    virtual void warpHasMet(unsigned thread) = 0;
};

/// Why a device would refuse that grid and block; empty if it would not.
std::string whyNoLaunch(std::span<const unsigned, 6> shape, std::size_t sharedBytes);

void runThreads(std::span<const unsigned, 6> shape, void (*thread)(const void*), const void* state,
                ThreadObserver& observer);

} // namespace warplens::runner
