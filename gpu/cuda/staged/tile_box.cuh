// The source box of an output tile, for tiled_warp.cu.
//
// Coordinates step in 8.24 fixed point from the tile's origin. Tiles are anchored to output
// coordinates, so a region gives the same bits as the whole image.
#pragma once

#include "gpu/cuda/sampling/fixed_warp.h"

#include <algorithm>

namespace warplens::cuda {

/// What every device grants a block without being asked.
constexpr int kTileSharedBytes = 47 * 1024;

/// This leaves a coordinate's whole part as its top byte.
constexpr int kFractionBits = 24;

/// A stronger shrink would overflow the fixed point, and its box would not fit anyway.
inline bool suitsTiles(const Affine& outputToSource) {
    const auto& m = outputToSource.m;
    return std::max({std::abs(m[0]), std::abs(m[1]), std::abs(m[3]), std::abs(m[4])}) <= 4;
}

/// Where a tile's box starts in the source, and where the tile's origin lies in the box.
struct BoxPlace {
    int start;
    unsigned origin;
};

/// How one source coordinate moves across a tile.
struct TileAxis {
    static constexpr int kDroppedBits = 32 - kFractionBits;

    FixedAxis lowest; ///< the least coordinate in a tile, by the tile's column and row
    unsigned originAboveLowest;
    unsigned columnStep;
    unsigned rowStep;
    int extent; ///< the whole parts that the coordinate can take in a tile
    Axis axis;
    unsigned lastTouching; ///< the last end of a box that still has pixels of the image

    /// `bias` is added to every coordinate, in the tile's fixed point.
    static TileAxis of(const FixedAxis& coordinate, int side, int bias, const Axis& axis) {
        const auto narrow = [](std::int64_t step) {
            return (step + (1 << (kDroppedBits - 1))) >> kDroppedBits;
        };
        const std::int64_t columnStep = narrow(coordinate.perColumn);
        const std::int64_t rowStep = narrow(coordinate.perRow);
        const std::int64_t below = (side - 1) * (std::max<std::int64_t>(-columnStep, 0) +
                                                 std::max<std::int64_t>(-rowStep, 0));
        const std::int64_t reach = (side - 1) * (std::abs(columnStep) + std::abs(rowStep));
        const int extent = static_cast<int>(reach >> kFractionBits) + 2;
        return {{coordinate.origin + ((bias - below) << kDroppedBits), side * coordinate.perColumn,
                 side * coordinate.perRow},
                static_cast<unsigned>(below),
                static_cast<unsigned>(columnStep),
                static_cast<unsigned>(rowStep),
                extent,
                axis,
                axis.padding == WarpPadding::Constant ? axis.length - 1U + extent : ~0U};
    }

    __device__ BoxPlace place(unsigned column, unsigned row) const {
        const auto at =
            FixedPosition::of(lowest.origin + column * lowest.perColumn + row * lowest.perRow);
        return {at.whole, (at.fractionBits >> kDroppedBits) + originAboveLowest};
    }

    /// Whether the box from `start` is all the fill.
    __device__ bool missesImage(int start) const {
        return static_cast<unsigned>(start + extent) > lastTouching;
    }
};

inline int roundUp(Index value, int multiple) {
    return static_cast<int>(ceilDiv(value, multiple)) * multiple;
}

inline unsigned tilesCovering(Index origin, Index length, int side) {
    return static_cast<unsigned>(ceilDiv(origin + length, side) - origin / side);
}

} // namespace warplens::cuda
