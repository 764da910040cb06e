// Where one output pixel samples, by the definitions in docs/semantics.md.
#pragma once

#include "gpu/pipeline/pass.h"

#include <array>

namespace warplens::reference {

/// The source index of a tap that reads the fill.
constexpr Index kOutside = -1;

struct Tap {
    Index position = 0; ///< before padding; it may lie outside the image
    Index source = 0;   ///< after padding, or kOutside
    double weight = 0;
};

inline bool readsFill(const Tap& column, const Tap& row) {
    return column.source == kOutside || row.source == kOutside;
}

struct AxisTaps {
    double coordinate = 0; ///< in source pixels, before padding
    double padded = 0;     ///< differs only where `grid_sample` pads the coordinate itself
    int count = 0;         ///< 0 where a coordinate that is not finite makes the result NaN
    std::array<Tap, 4> taps{};

    [[nodiscard]] const Tap* begin() const { return taps.data(); }
    [[nodiscard]] const Tap* end() const { return taps.data() + count; }
};

/// Every pair of a column and a row is a tap, weighted by the product of their weights.
struct Footprint {
    AxisTaps x;
    AxisTaps y;

    [[nodiscard]] bool isNotANumber() const { return x.count == 0 || y.count == 0; }
};

Index padIndex(Index position, Index length, WarpPadding padding);

/// The per-tap padding that mirrors and extends an image as these grid options do.
WarpPadding tapPadding(const GridOptions& options);

/// A copy of one pixel, or of the fill if it lies outside.
Footprint pixelFootprint(Pixel pixel, Size source);
Footprint pointFootprint(Point at, Size source, Interpolation mode, WarpPadding padding);
Footprint warpFootprint(const Warp& warp, Size source, Pixel output);
Footprint warpFootprint(const Perspective& warp, Size source, Pixel output);
Footprint gridFootprint(const GridOptions& options, Size source, float gridX, float gridY);

} // namespace warplens::reference
