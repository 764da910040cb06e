#pragma once

#include "gpu/cuda/fused/prepared_pass.h"

#include <algorithm>
#include <span>

namespace warplens::cuda {

/// One frame, or one batch of them. All addresses are in the memory that the kernel reads.
struct FusedJob {
    const FusedPass* pass;
    const PreparedPass* prepared;
    const std::byte* tables;
    Frame frame;
    /// The first output item that it writes.
    Index item = 0;

    template <class T>
    [[nodiscard]] const T* table(std::size_t offset) const {
        return reinterpret_cast<const T*>(tables + offset);
    }
};

/// One matrix for each output item, packed, in the memory that the kernel reads.
struct ItemMatrices {
    const void* data = nullptr;
    /// 6 or 9.
    int numbers = 6;
    bool inFloat64 = false;
    Convention convention = Convention::Inverse;
};

/// Either one job that makes the whole output, or a list of single frames that each make one item
/// and `shareALaunch`.
struct FusedLaunch {
    std::span<const FusedJob> jobs;
    MutableTensorView output;
    const SlicePlan* tiles = nullptr;
    ItemMatrices matrices{};
    int processors = 1;
    /// The most that a block can be granted.
    int sharedBytes = 0;
    bool isList = false;

    [[nodiscard]] Index items() const { return isList ? std::ssize(jobs) : output.shape.batch; }

    /// How many pixels to give each thread, as a multiple of `least`. More of them share the work
    /// for a column, but a small job is over soonest when it is spread over all threads.
    [[nodiscard]] int rowsForEachThread(int least, int most) const {
        constexpr Index kThreadsInProcessor = 2048;
        const Index threads = Index{processors} * kThreadsInProcessor;
        const Index rows = jobs.front().pass->canvas.area() * items() / threads;
        return static_cast<int>(std::clamp<Index>(rows / least * least, least, most));
    }
};

} // namespace warplens::cuda
