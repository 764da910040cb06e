// The source box of an output tile, for tiled_warp.cu.
//
// Coordinates step in fixed point from the tile's origin, which is computed in f64. Tiles are
// anchored to output coordinates, so a window gives the same bits as the whole image.
#pragma once

#include "gpu/cuda/coordinates.h"

#include <algorithm>

namespace warplens::cuda {

/// What every device grants a block without being asked.
constexpr int kTileSharedBytes = 47 * 1024;

/// A stronger shrink would overflow the fixed point, and its box would not fit anyway.
inline bool suitsTiles(const Affine& outputToSource) {
    const auto& m = outputToSource.m;
    return std::max({std::abs(m[0]), std::abs(m[1]), std::abs(m[3]), std::abs(m[4])}) <= 4;
}

/// Where a tile's box starts in the source, and where the tile's origin lies in the box.
template <class Fixed>
struct BoxPlace {
    int start;
    Fixed origin;
};

/// How one source coordinate moves across a tile.
template <class Fixed, int FractionBits>
struct TileAxis {
    static constexpr Fixed kOne = Fixed{1} << FractionBits;

    double perColumn;
    double perRow;
    double atOrigin;
    Fixed columnStep;
    Fixed rowStep;
    Fixed lowest; ///< the least value in a tile, relative to its origin
    int extent;   ///< the whole parts that the coordinate can take in a tile
    Axis axis;

    /// `row` is the matrix's row for this axis.
    static TileAxis of(const double* row, int side, Index length, WarpPadding padding) {
        const auto columnStep = static_cast<Fixed>(std::llround(row[0] * kOne));
        const auto rowStep = static_cast<Fixed>(std::llround(row[1] * kOne));
        const Fixed reach = (side - 1) * (std::abs(columnStep) + std::abs(rowStep));
        return {row[0],
                row[1],
                row[2],
                columnStep,
                rowStep,
                (side - 1) * (std::min<Fixed>(columnStep, 0) + std::min<Fixed>(rowStep, 0)),
                static_cast<int>(reach >> FractionBits) + 2,
                Axis::of(length, padding)};
    }

    /// `bias` is added to every coordinate, in fixed point.
    __device__ BoxPlace<Fixed> place(int tileX, int tileY, Fixed bias) const {
        const double at = fma(perColumn, double(tileX), fma(perRow, double(tileY), atOrigin));
        const double whole = floor(at);
        const Fixed fraction = static_cast<Fixed>((at - whole) * kOne) + bias;
        const auto first = static_cast<int>((fraction + lowest) >> FractionBits);
        return {axis.fold(whole) + first, fraction - first * kOne};
    }

    /// Whether `count` pixels from `start` are all the fill.
    __device__ bool missesImage(int start, int count) const {
        return axis.padding == WarpPadding::Constant &&
               (start >= axis.length || start + count <= 0);
    }
};

inline int roundUp(Index value, int multiple) {
    return static_cast<int>(ceilDiv(value, multiple)) * multiple;
}

inline unsigned tilesCovering(Index origin, Index length, int side) {
    return static_cast<unsigned>(ceilDiv(origin + length, side) - origin / side);
}

} // namespace warplens::cuda
