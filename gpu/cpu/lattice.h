#pragma once

#include "gpu/core/geometry.h"

#include <span>

namespace warplens::cpu {

/// The samples of a region at which some of its columns cross some of its rows.
struct Lattice {
    Region region;
    /// If they are empty, it is the whole region. Otherwise neither falls, and the step is 1.
    std::span<const int> columns{};
    std::span<const int> rows{};

    [[nodiscard]] bool isWholeRegion() const { return columns.empty(); }
    [[nodiscard]] Index pixelX(Index column) const {
        return region.pixelX(isWholeRegion() ? column : columns[column]);
    }
    [[nodiscard]] Index pixelY(Index row) const {
        return region.pixelY(isWholeRegion() ? row : rows[row]);
    }
    [[nodiscard]] Lattice band(Index firstRow, Index count) const {
        if (isWholeRegion())
            return {{region.x, region.pixelY(firstRow), region.width, count, region.step}};
        return {region, columns, rows.subspan(firstRow, count)};
    }
};

} // namespace warplens::cpu
