#pragma once

#include "gpu/core/geometry.h"

#include <vector>

namespace warplens::reference {

/// Which pixels of a result to compute: those where these columns and rows cross.
struct Places {
    std::vector<Index> columns;
    std::vector<Index> rows;

    static Places of(const Region& region) {
        Places places;
        for (Index column = 0; column < region.width; ++column)
            places.columns.push_back(region.pixelX(column));
        for (Index row = 0; row < region.height; ++row)
            places.rows.push_back(region.pixelY(row));
        return places;
    }

    [[nodiscard]] Size size() const { return {std::ssize(columns), std::ssize(rows)}; }
    [[nodiscard]] Pixel at(Index column, Index row) const { return {columns[column], rows[row]}; }
};

} // namespace warplens::reference
