#pragma once

#include "gpu/reference/footprint.h"

#include <cmath>

namespace warplens {

/// What a warp's coordinate may be off by, in pixels.
constexpr double kWarpCoordinateError = 0.001;

struct NearTap : reference::Tap {
    /// The coordinate's error decides whether it is read at all.
    bool isMarginal = false;
};

/// An axis's taps, and those that a slightly different coordinate would read, with no weight.
struct NearTaps {
    std::array<NearTap, 6> taps{};
    int count = 0;

    NearTaps(const reference::AxisTaps& axis, Interpolation mode, WarpPadding padding, Index length,
             double error) {
        if (axis.count == 0)
            return;
        const Index first = axis.taps[0].position;
        const Index last = axis.taps[axis.count - 1].position;
        // How far the coordinate is into the stretch that has these taps, from 0 to 1.
        const Index below = axis.taps[axis.count / 4].position;
        const double past =
            axis.padded - static_cast<double>(below) + (mode == Interpolation::Nearest ? 0.5 : 0);
        const bool maySlipBack = std::isfinite(past) && past <= error;
        const bool maySlipOn = std::isfinite(past) && past >= 1 - error;
        const auto add = [&](Index position, double weight, bool isMarginal) {
            taps[count++] = {{position, reference::padIndex(position, length, padding), weight},
                             isMarginal};
        };
        if (maySlipBack)
            add(first - 1, 0, true);
        for (const reference::Tap& tap : axis)
            add(tap.position, tap.weight,
                (maySlipBack && tap.position == last) || (maySlipOn && tap.position == first));
        if (maySlipOn)
            add(last + 1, 0, true);
    }

    [[nodiscard]] const NearTap* begin() const { return taps.data(); }
    [[nodiscard]] const NearTap* end() const { return taps.data() + count; }
};

/// Bicubic's weights and slopes are up to twice bilinear's.
constexpr double modeFactor(Interpolation mode) {
    return mode == Interpolation::Bicubic ? 2 : 1;
}

} // namespace warplens
