#pragma once

#include "gpu/core/geometry.h"

namespace warplens {

enum class TileOrder { Rows, Columns };

constexpr double kDefaultOverlap = 0.2;
constexpr Index kMaxTiles = 10'000'000;

/// The intervals of one axis.
struct AxisPlan {
    Index imageLength = 0;
    Index tileLength = 0;
    Index stride = 0;
    Index count = 0;

    [[nodiscard]] constexpr Index start(Index interval) const {
        const Index last = imageLength > tileLength ? imageLength - tileLength : 0;
        return interval * stride < last ? interval * stride : last;
    }
    [[nodiscard]] constexpr Index end(Index interval) const {
        return start(interval) + (tileLength < imageLength ? tileLength : imageLength);
    }
    /// The first interval that reaches past `pixel`.
    [[nodiscard]] constexpr Index firstHolding(Index pixel) const {
        const Index interval = pixel < tileLength ? 0 : (pixel - tileLength) / stride + 1;
        return interval < count ? interval : count - 1;
    }
    /// The last interval that starts at or before `pixel`.
    [[nodiscard]] constexpr Index lastHolding(Index pixel) const {
        return pixel >= start(count - 1) ? count - 1 : pixel / stride;
    }
    /// How many intervals hold a pixel of the image.
    [[nodiscard]] constexpr Index coverage(Index pixel) const {
        return lastHolding(pixel) - firstHolding(pixel) + 1;
    }
    bool operator==(const AxisPlan&) const = default;
};

/// A tile's place among the others.
struct TileCell {
    Index column = 0;
    Index row = 0;
};

struct TileParameters {
    Size tile;
    double overlapX = kDefaultOverlap;
    double overlapY = kDefaultOverlap;
    bool operator==(const TileParameters&) const = default;
};

/// Which tiles SAHI cuts from an image. It is arithmetic, not a list, so a kernel can take it
/// whole.
struct SlicePlan {
    AxisPlan x;
    AxisPlan y;
    TileOrder order = TileOrder::Rows;

    [[nodiscard]] constexpr Index count() const { return x.count * y.count; }
    [[nodiscard]] constexpr Size imageSize() const { return {x.imageLength, y.imageLength}; }
    /// Larger than the image only in a padded plan.
    [[nodiscard]] constexpr Size tileSize() const { return {x.tileLength, y.tileLength}; }
    [[nodiscard]] constexpr bool isPadded() const {
        return x.tileLength > x.imageLength || y.tileLength > y.imageLength;
    }
    /// All tiles side by side, each in its cell.
    [[nodiscard]] constexpr Size sheetSize() const {
        return {x.count * x.tileLength, y.count * y.tileLength};
    }

    [[nodiscard]] constexpr TileCell cell(Index tile) const {
        return order == TileOrder::Rows ? TileCell{tile % x.count, tile / x.count}
                                        : TileCell{tile / y.count, tile % y.count};
    }
    [[nodiscard]] constexpr Index tileAt(TileCell cell) const {
        return order == TileOrder::Rows ? cell.row * x.count + cell.column
                                        : cell.column * y.count + cell.row;
    }
    /// The source pixels in a tile; it never reaches past the image.
    [[nodiscard]] constexpr Box box(Index tile) const {
        const TileCell at = cell(tile);
        return {x.start(at.column), y.start(at.row), x.end(at.column), y.end(at.row)};
    }
    bool operator==(const SlicePlan&) const = default;
};

/// With `pad`, a tile larger than the image keeps its size; otherwise it shrinks to the image.
SlicePlan planSlices(Size image, const TileParameters& parameters,
                     TileOrder order = TileOrder::Rows, bool pad = false);

/// What SAHI chooses when it is given no tile size.
TileParameters automaticTileParameters(Size image);

} // namespace warplens
