#pragma once

#include "gpu/core/error.h"

#include <functional>

namespace warplens {

/// Long work reports its share done, from 0 to 1, on the thread that started it. The receiver stops
/// the work by calling `cancelWork`.
using Progress = std::function<void(double)>;

inline void ignoreProgress(double) {}

[[noreturn]] inline void cancelWork() {
    throw Error(ErrorKind::Cancelled, "cancelled");
}

/// Reports a stage of the work as the part from `begin` to `end` of the whole.
inline Progress stageOf(const Progress& whole, double begin, double end) {
    return [=](double share) { whole(begin + share * (end - begin)); };
}

} // namespace warplens
