#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>

namespace warplens::runner {

/// How the user's call and Warplens's are both timed: calls back to back and then one wait, as a
/// deployment makes them. It is the median of five such bursts.
inline double microsecondsPerCall(const std::function<void()>& call,
                                  const std::function<void()>& wait) {
    constexpr int kCalls = 20;
    std::array<double, 5> bursts{};
    wait();
    for (double& burst : bursts) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < kCalls; ++i)
            call();
        wait();
        burst = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                    .count();
    }
    std::sort(bursts.begin(), bursts.end());
    return bursts[bursts.size() / 2] / kCalls;
}

} // namespace warplens::runner
