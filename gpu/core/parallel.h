#pragma once

#include "gpu/core/tensor_view.h"

#include <functional>

namespace warplens {

/// The cores that this process may use.
int cpuThreadCount();

/// Runs `work(begin, end)` over [0, count) in pieces of `grain`, on all cores, and rethrows the
/// first exception. Any number of threads may call it at once: each works on its own loop, so a
/// short loop never waits behind a long one.
void parallelFor(Index count, Index grain, const std::function<void(Index, Index)>& work);

/// From now on the calling thread's loops leave this many cores to other work. They still run, on
/// the calling thread alone if need be.
void leaveCoresFree(int cores);

/// Enough rows of `shape` to be worth waking a thread for.
constexpr Index rowGrain(const Shape& shape) {
    return ceilDiv(32768, shape.width * shape.channels);
}

/// Runs `work(item, y)` for every row of every batch item.
template <class Work>
void parallelRows(const Shape& shape, const Work& work) {
    parallelFor(shape.batch * shape.height, rowGrain(shape), [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row)
            work(row / shape.height, row % shape.height);
    });
}

} // namespace warplens
