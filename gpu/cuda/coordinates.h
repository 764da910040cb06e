// From a matrix or a grid to the taps along one axis. Compiles for the host too.
#pragma once

#include "gpu/core/operation.h"
#include "gpu/cuda/portable.h"

#include <cmath>

namespace warplens::cuda {

/// A coordinate as the sampler takes it. A NaN `fraction` makes the result NaN.
struct AxisPosition {
    int whole;
    float fraction;
};

/// One source axis and how its taps are padded.
struct Axis {
    int length;
    WarpPadding padding;
    int period; ///< after how many pixels the padding repeats; 0 if it does not

    static Axis of(Index pixels, WarpPadding padding) {
        const int length = static_cast<int>(pixels);
        // One pixel under reflect101 gets 0, and is then clamped, which is right.
        const int period = padding == WarpPadding::Reflect      ? 2 * length
                           : padding == WarpPadding::Reflect101 ? 2 * length - 2
                           : padding == WarpPadding::Wrap       ? length
                                                                : 0;
        return {length, padding, period};
    }

    [[nodiscard]] WARPLENS_PORTABLE bool holds(int position) const {
        return static_cast<unsigned>(position) < static_cast<unsigned>(length);
    }

    /// The index that a tap reads, or −1 for the fill.
    [[nodiscard]] WARPLENS_PORTABLE int pad(int position) const {
        if (holds(position))
            return position;
        if (padding == WarpPadding::Constant)
            return -1;
        if (period == 0)
            return position < 0 ? 0 : length - 1;
        int phase = position % period;
        phase += phase < 0 ? period : 0;
        return phase < length ? phase : period - phase - (padding == WarpPadding::Reflect ? 1 : 0);
    }

    /// Brings a whole number of any size into an int without changing what its taps read.
    template <class Real>
    [[nodiscard]] WARPLENS_PORTABLE int fold(Real whole) const {
        constexpr Real kLimit = 0x1p30;
        if (std::fabs(whole) <= kLimit)
            return static_cast<int>(whole);
        if (period > 0 && std::isfinite(whole))
            return static_cast<int>(std::fmod(whole, static_cast<Real>(period)));
        return static_cast<int>(whole > 0 ? kLimit : -kLimit);
    }
};

/// In f64, and from the absolute output pixel, which keeps 0.001 px at any image size.
template <int Taps>
WARPLENS_PORTABLE AxisPosition warpPosition(const double* row, double x, double y,
                                            const Axis& axis) {
    const double u = std::fma(row[0], x, std::fma(row[1], y, row[2]));
    const double whole = std::floor(Taps == 1 ? u + 0.5 : u);
    return {axis.fold(whole), static_cast<float>(u - whole)};
}

/// One source axis as `grid_sample` sees it.
struct GridAxis {
    Axis taps;
    GridPadding padding;
    bool alignCorners;
    float length;
    float halfSpan;
    float centre;

    static GridAxis of(Index pixels, const GridOptions& options) {
        // Bicubic pads each tap. The other modes pad the coordinate, and read 0 past the edge.
        WarpPadding tapPadding = WarpPadding::Constant;
        if (options.mode == Interpolation::Bicubic && options.padding != GridPadding::Zeros)
            tapPadding = options.padding == GridPadding::Border ? WarpPadding::Border
                         : options.alignCorners                 ? WarpPadding::Reflect101
                                                                : WarpPadding::Reflect;
        const auto length = static_cast<float>(pixels);
        return {Axis::of(pixels, tapPadding),
                options.padding,
                options.alignCorners,
                length,
                (options.alignCorners ? length - 1 : length) / 2,
                (length - 1) / 2};
    }

    template <int Taps>
    [[nodiscard]] WARPLENS_PORTABLE float unnormalise(float g) const {
        // Keeps a huge finite value from overflowing into a different class.
        if (std::fabs(g) > 1e29F && std::isfinite(g))
            g = std::copysign(1e29F, g);
        if constexpr (Taps > 1)
            return std::fma(g, halfSpan, centre);
        // Near a tie the pixel depends on each rounding, so nearest keeps PyTorch's order.
        return alignCorners ? roundedProduct((g + 1) / 2, length - 1)
                            : (roundedProduct(g + 1, length) - 1) / 2;
    }

    [[nodiscard]] WARPLENS_PORTABLE float padCoordinate(float u) const {
        const float low = centre - halfSpan;
        if (padding == GridPadding::Reflection && (u < low || u > centre + halfSpan)) {
            const float phase = std::fmod(std::fabs(u - low), 4 * halfSpan);
            u = low + std::fmin(phase, 4 * halfSpan - phase);
        }
        // fmax sends NaN to the first pixel, as PyTorch's CPU code does.
        return std::fmin(std::fmax(u, 0.0F), length - 1);
    }

    template <int Taps>
    [[nodiscard]] WARPLENS_PORTABLE AxisPosition position(float g) const {
        float u = unnormalise<Taps>(g);
        if (Taps < 4 && padding != GridPadding::Zeros)
            u = padCoordinate(u);
        const float whole = Taps == 1 ? std::nearbyint(u) : std::floor(u);
        // Infinity minus itself is the NaN that a coordinate that is not finite must give.
        return {taps.fold(whole), u - whole};
    }
};

} // namespace warplens::cuda
