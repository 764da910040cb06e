// A warp's coordinates in 32.32 fixed point. Compiles for the host too.
//
// Integer sums are exact, so a pixel gets the same coordinate however a kernel steps to it. Kernels
// that use this can be chosen freely, and a region still equals the crop of the whole.
#pragma once

#include "gpu/cuda/sampling/coordinates.h"

#include <optional>

namespace warplens::cuda {

/// One source coordinate, as a function of the region's column and row.
struct FixedAxis {
    std::int64_t origin;
    std::int64_t perColumn;
    std::int64_t perRow;

    [[nodiscard]] WARPLENS_PORTABLE std::int64_t at(int column, int row) const {
        return origin + column * perColumn + row * perRow;
    }
};

/// Serves as an AxisPosition does.
struct FixedPosition {
    int whole;
    std::uint32_t fractionBits;

    WARPLENS_PORTABLE static FixedPosition of(std::int64_t fixed) {
        return {static_cast<int>(fixed >> 32), static_cast<std::uint32_t>(fixed)};
    }
    [[nodiscard]] WARPLENS_PORTABLE float fractionTimes(float scale) const {
        return static_cast<float>(fractionBits) * (scale * 0x1p-32F);
    }
    [[nodiscard]] WARPLENS_PORTABLE static bool isNan() { return false; }
};

struct FixedWarp {
    /// How many samples past its region a kernel may step.
    static constexpr int kOvershoot = 128;
    /// Each step is rounded by 2^-33, so this many keep a coordinate within 0.00025 px.
    static constexpr Index kMaxSteps = Index{1} << 20;

    FixedAxis u;
    FixedAxis v;

    /// Nothing if the output is too long, or reaches too far, for the fixed point.
    static std::optional<FixedWarp> of(const Warp& warp, const Region& region) {
        const Size size = warp.outputSize;
        const auto steps = static_cast<double>(size.width + size.height);
        const auto margin = static_cast<double>(kOvershoot) * static_cast<double>(region.step);
        const double* m = warp.outputToSource.m.data();
        const auto reach = [&](const double* row) {
            return std::abs(row[0]) * (static_cast<double>(size.width) + margin) +
                   std::abs(row[1]) * (static_cast<double>(size.height) + margin) +
                   std::abs(row[2]);
        };
        if (steps > kMaxSteps || reach(m) >= 0x1p30 || reach(m + 3) >= 0x1p30)
            return std::nullopt;

        // Half a pixel turns floor into nearest, and the steps' worst error on top of it sends
        // every exact tie upward.
        const double bias = warp.mode == Interpolation::Nearest ? 0.5 + (steps + 1) * 0x1p-33 : 0;
        const auto axis = [&](const double* row) -> FixedAxis {
            const std::int64_t perColumn = std::llround(row[0] * 0x1p32);
            const std::int64_t perRow = std::llround(row[1] * 0x1p32);
            return {std::llround((row[2] + bias) * 0x1p32) + region.x * perColumn +
                        region.y * perRow,
                    region.step * perColumn, region.step * perRow};
        };
        return FixedWarp{axis(m), axis(m + 3)};
    }
};

} // namespace warplens::cuda
