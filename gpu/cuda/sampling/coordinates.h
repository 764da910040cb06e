// From a matrix or a grid to the taps along one axis. Compiles for the host too.
#pragma once

#include "gpu/core/operation.h"
#include "gpu/cuda/runtime/portable.h"

#include <cmath>

namespace warplens::cuda {

/// A coordinate as the sampler takes it. A NaN `fraction` makes the result NaN.
struct AxisPosition {
    int whole;
    float fraction;

    [[nodiscard]] WARPLENS_PORTABLE float fractionTimes(float scale) const {
        return fraction * scale;
    }
    [[nodiscard]] WARPLENS_PORTABLE bool isNan() const { return std::isnan(fraction); }
};

/// No whole part lies further from 0.
constexpr int kFarthestTap = 1 << 30;

/// One source axis and how its taps are padded.
struct Axis {
    int length;
    WarpPadding padding;
    int period; ///< after how many pixels the padding repeats; 0 if it does not
    // With these, one sequence of instructions serves every padding, with no branch or division.
    unsigned periodsAhead; ///< a multiple of the period that makes any folded position positive
    unsigned reciprocal;   ///< of the period, in 32 bits, rounded down
    int mirror;            ///< a phase past the last pixel reads mirror − slope·phase
    int slope;

    static Axis of(Index pixels, WarpPadding padding) {
        const int length = static_cast<int>(pixels);
        // One pixel under reflect101 gets 0, and is then clamped, which is right.
        const int period = padding == WarpPadding::Reflect      ? 2 * length
                           : padding == WarpPadding::Reflect101 ? 2 * length - 2
                           : padding == WarpPadding::Wrap       ? length
                                                                : 0;
        if (period == 0)
            return {length, padding, 0, 0, 0, length - 1, 0};
        const bool wraps = padding == WarpPadding::Wrap;
        return {length,
                padding,
                period,
                static_cast<unsigned>(ceilDiv(kFarthestTap + 4, period) * period),
                0xFFFFFFFF / static_cast<unsigned>(period),
                period - (padding == WarpPadding::Reflect101 ? 0 : 1),
                wraps ? 0 : 1};
    }

    [[nodiscard]] WARPLENS_PORTABLE bool holds(int position) const {
        return static_cast<unsigned>(position) < static_cast<unsigned>(length);
    }

    /// A position modulo the period, if there is one.
    [[nodiscard]] WARPLENS_PORTABLE int phaseOf(int position) const {
        const unsigned ahead = static_cast<unsigned>(position) + periodsAhead;
        const auto periods = static_cast<unsigned>(std::uint64_t{ahead} * reciprocal >> 32);
        return lessOnePeriod(ahead - periods * static_cast<unsigned>(period));
    }
    [[nodiscard]] WARPLENS_PORTABLE int lessOnePeriod(unsigned phase) const {
        const unsigned less = phase - static_cast<unsigned>(period);
        return static_cast<int>(less < phase ? less : phase);
    }
    [[nodiscard]] WARPLENS_PORTABLE int indexAt(int phase) const {
        const int mirrored = mirror - slope * phase;
        const int index = mirrored < phase ? mirrored : phase;
        return index < 0 ? 0 : index;
    }

    /// The index that a tap reads, or −1 for the fill.
    [[nodiscard]] WARPLENS_PORTABLE int pad(int position) const {
        if (holds(position))
            return position;
        return padding == WarpPadding::Constant ? -1 : indexAt(phaseOf(position));
    }

    /// Brings a whole number of any size into an int without changing what its taps read.
    [[nodiscard]] WARPLENS_PORTABLE int fold(double whole) const {
        if (std::fabs(whole) <= kFarthestTap)
            return static_cast<int>(whole);
        if (period > 0)
            return static_cast<int>(std::fmod(whole, static_cast<double>(period)));
        return whole > 0 ? kFarthestTap : -kFarthestTap;
    }
};

template <int Taps>
WARPLENS_PORTABLE AxisPosition positionAt(double coordinate, const Axis& axis) {
    const double whole = std::floor(Taps == 1 ? coordinate + 0.5 : coordinate);
    return {axis.fold(whole), static_cast<float>(coordinate - whole)};
}

/// In f64, and from the absolute output pixel, which keeps 0.001 px at any image size.
template <int Taps>
WARPLENS_PORTABLE AxisPosition warpPosition(const double* row, double x, double y,
                                            const Axis& axis) {
    return positionAt<Taps>(std::fma(row[0], x, std::fma(row[1], y, row[2])), axis);
}

/// One source axis as `grid_sample` sees it.
///
/// Narrow pixels cost more instructions here than in their taps, so the options are folded into
/// constants, and only a reflection branches.
struct GridAxis {
    static constexpr auto kLimit = static_cast<float>(kFarthestTap);

    Axis taps;
    bool padsCoordinate;
    bool reflects;
    float halfSpan;
    float centre;
    float low;       ///< the coordinate of −1
    float perPeriod; ///< of the reflection, inverted
    float least;
    float greatest;

    static GridAxis of(Index pixels, const GridOptions& options) {
        // Bicubic pads each tap. The other modes pad the coordinate, and read 0 past the edge.
        const bool pads = options.padding != GridPadding::Zeros;
        const bool padsCoordinate = pads && options.mode != Interpolation::Bicubic;
        const WarpPadding tapPadding = !pads || padsCoordinate ? WarpPadding::Constant
                                       : options.padding == GridPadding::Border
                                           ? WarpPadding::Border
                                       : options.alignCorners ? WarpPadding::Reflect101
                                                              : WarpPadding::Reflect;
        const auto length = static_cast<float>(pixels);
        const float span = options.alignCorners ? length - 1 : length;
        return {Axis::of(pixels, tapPadding),
                padsCoordinate,
                padsCoordinate && options.padding == GridPadding::Reflection,
                span / 2,
                (length - 1) / 2,
                options.alignCorners ? 0 : -0.5F,
                span > 0 ? 0.5F / span : 0,
                padsCoordinate ? 0 : -kLimit,
                padsCoordinate ? length - 1 : kLimit};
    }

    template <int Taps>
    [[nodiscard]] WARPLENS_PORTABLE float unnormalise(float g) const {
        if constexpr (Taps > 1)
            return std::fma(g, halfSpan, centre);
        // Near a tie the pixel depends on each rounding, so nearest keeps PyTorch's. Halving is
        // exact, wherever it comes.
        return roundedProduct(g + 1, halfSpan) + low;
    }

    [[nodiscard]] WARPLENS_PORTABLE float reflect(float u) const {
        // The distance to the nearest whole period.
        const float periods = std::nearbyint((u - low) * perPeriod);
        const float reflected = low + std::fabs(std::fma(periods, -4 * halfSpan, u - low));
        return u < low || u > centre + halfSpan ? reflected : u;
    }

    /// In source pixels, within kFarthestTap, or NaN if the result must be. `Reflects` is
    /// `reflects`.
    template <int Taps, bool Reflects = false>
    [[nodiscard]] WARPLENS_PORTABLE float coordinate(float g) const {
        const float u = unnormalise<Taps>(g);
        // fmax sends NaN to the first pixel, as PyTorch's CPU code does. Past the limit a bicubic
        // reflection may read any pixel.
        const float held = std::fmin(std::fmax(Reflects ? reflect(u) : u, least), greatest);
        // Zero times `g` is NaN unless it is finite, even where `u` has overflowed.
        return Taps == 4 || (Taps == 2 && !Reflects && !padsCoordinate) ? std::fma(g, 0.0F, held)
                                                                        : held;
    }

    template <int Taps>
    [[nodiscard]] WARPLENS_PORTABLE static AxisPosition split(float u) {
        if constexpr (Taps == 1)
            return {nearestInt(u), 0};
        const int whole = floorInt(u);
        return {whole, u - static_cast<float>(whole)};
    }

    template <int Taps>
    [[nodiscard]] WARPLENS_PORTABLE AxisPosition position(float g) const {
        return split<Taps>(Taps < 4 && reflects ? coordinate<Taps, true>(g) : coordinate<Taps>(g));
    }
};

} // namespace warplens::cuda
