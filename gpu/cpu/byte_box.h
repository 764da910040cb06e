// The source box of one output tile of an 8-bit warp.
#pragma once

#include "gpu/cpu/axis_run.h"

#include <algorithm>
#include <cmath>

namespace warplens::cpu {

/// Tiles are anchored to multiples of this in the output, so that a region equals its crop.
constexpr int kTileSide = 64;
/// Fractions are 16-bit lanes, with the top bit left for a carry.
constexpr int kFractionBits = 15;
constexpr int kFractionOne = 1 << kFractionBits;
/// A larger box is mostly pixels that no tap reads. Its pixels must also be numbered in 16 bits.
constexpr int kMaxBoxSide = 192;

constexpr std::int16_t fractionOf(Index fixed) {
    return static_cast<std::int16_t>(fixed & (kFractionOne - 1));
}

/// How one source coordinate moves across the tiles.
class BoxAxis {
public:
    /// `row` is the matrix's row for this axis.
    BoxAxis(const double* row, const Axis& axis) : m_row(row), m_axis(axis) {}

    static double extentFor(const double* row) {
        // For the second tap, the roundings, and the place within a pixel.
        return std::floor((kTileSide - 1) * (std::abs(row[0]) + std::abs(row[1]))) + 5;
    }

    [[nodiscard]] int extent() const { return static_cast<int>(extentFor(m_row)); }

    /// In fixed point.
    [[nodiscard]] int along(int columns) const { return fixed(m_row[0] * columns); }

    struct Place {
        Index start;   ///< of the box in the source
        double origin; ///< of the tile in the box
    };

    [[nodiscard]] Place place(Pixel tile) const {
        const double at = m_row[0] * static_cast<double>(tile.x) +
                          m_row[1] * static_cast<double>(tile.y) + m_row[2];
        const double start =
            std::floor(at + (kTileSide - 1) * (std::min(m_row[0], 0.0) + std::min(m_row[1], 0.0))) -
            1;
        return {static_cast<Index>(start), at - start};
    }

    /// Where a row of the tile starts in the box, in fixed point.
    [[nodiscard]] int rowStart(const Place& place, Index row) const {
        return fixed(place.origin + m_row[1] * static_cast<double>(row));
    }

    [[nodiscard]] bool onlyFill(const Place& place) const {
        return m_axis.padding == WarpPadding::Constant &&
               (place.start >= m_axis.length || place.start + extent() <= 0);
    }

    /// The index that a tap reads, or −1 for the fill.
    [[nodiscard]] Index pad(Index position) const {
        if (position >= 0 && position < m_axis.length)
            return position;
        const Index period = m_axis.period();
        if (period == 0)
            return m_axis.padding == WarpPadding::Constant ? -1
                   : position < 0                          ? 0
                                                           : m_axis.length - 1;
        const Index rest = position % period;
        const Index phase = rest < 0 ? rest + period : rest;
        return phase < m_axis.length
                   ? phase
                   : period - phase - (m_axis.padding == WarpPadding::Reflect ? 1 : 0);
    }

private:
    static int fixed(double pixels) {
        return static_cast<int>(std::floor(pixels * kFractionOne + 0.5));
    }

    const double* m_row;
    Axis m_axis;
};

inline bool suitsByteBoxes(const TensorView& source, const Warp& warp, const Region& region) {
    const double* m = warp.outputToSource.m.data();
    const auto fits = [](const double* row) {
        return BoxAxis::extentFor(row) <= kMaxBoxSide && std::abs(row[2]) < 0x1p32;
    };
    return source.type == PixelType::U8 && warp.mode == Interpolation::Bilinear &&
           region.step == 1 && fits(m) && fits(m + 3) &&
           std::all_of(warp.fill.begin(), warp.fill.end(),
                       [](double value) { return value == std::floor(value); });
}

} // namespace warplens::cpu
