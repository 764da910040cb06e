// What the coordinate stage hands to the sampler.
#pragma once

#include "gpu/core/operation.h"

#include <array>

namespace warplens::cpu {

/// Output pixels made at a time: a multiple of every vector length, and small enough for L1.
constexpr Index kRunLength = 128;

/// One source axis and how its taps are padded.
struct Axis {
    std::int32_t length;
    WarpPadding padding;

    Axis(Index pixels, WarpPadding wanted)
        : length(static_cast<std::int32_t>(pixels)),
          // Every way of extending a single pixel repeats it.
          padding(pixels == 1 && wanted != WarpPadding::Constant ? WarpPadding::Border : wanted) {}

    /// After how many pixels the padding repeats; 0 if it does not.
    [[nodiscard]] std::int32_t period() const {
        switch (padding) {
        case WarpPadding::Reflect: return 2 * length;
        case WarpPadding::Reflect101: return 2 * length - 2;
        case WarpPadding::Wrap: return length;
        default: return 0;
        }
    }
};

/// Coordinates along one axis for a run of output pixels. Where the padding repeats, `whole` is
/// folded into [0, period]. A NaN `fraction` makes the result NaN.
struct AxisRun {
    alignas(64) std::array<std::int32_t, kRunLength> whole;
    alignas(64) std::array<float, kRunLength> fraction;
};

/// Pixels of a run, from the start of a vector.
struct RunPart {
    Index begin;
    Index end;
};

} // namespace warplens::cpu
