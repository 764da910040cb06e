// Chooses the pitch of a box in shared memory. Which one keeps a warp's reads in different banks
// depends on the angle and the scale, so each is tried.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace warplens::cuda {

/// How many turns the banks take when each lane of a warp reads the word `wordOf(lane)`.
template <class Words>
int bankTurns(const Words& wordOf) {
    constexpr int kLanes = 32;
    std::array<std::int64_t, kLanes> words{};
    std::array<int, kLanes> wordsInBank{};
    for (int lane = 0; lane < kLanes; ++lane) {
        words[lane] = wordOf(lane);
        // Lanes that read the same word share a turn.
        if (std::find(words.begin(), words.begin() + lane, words[lane]) == words.begin() + lane)
            ++wordsInBank[words[lane] & (kLanes - 1)];
    }
    return *std::ranges::max_element(wordsInBank);
}

/// The pitch, in bytes, for which `turnsWith(pitch)` is least. Rows are moved 16 bytes at a time,
/// which leaves eight to try before the banks repeat.
template <class Cost>
int bestPitch(int least, int most, const Cost& turnsWith) {
    constexpr int kStep = 16;
    std::pair best{turnsWith(least), least};
    for (int pitch = least + kStep; pitch <= std::min(most, least + 7 * kStep); pitch += kStep)
        best = std::min(best, {turnsWith(pitch), pitch});
    return best.second;
}

} // namespace warplens::cuda
