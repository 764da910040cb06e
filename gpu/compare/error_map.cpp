#include "gpu/compare/error_map.h"

#include <algorithm>
#include <utility>

namespace warplens {
namespace {

/// The cells [first, last) of an axis that overlap the `extent` pixels from `pixel`.
std::pair<Index, Index> overlappedCells(Index pixel, Index extent, Index origin, Index step,
                                        Index count) {
    return {std::min(std::max<Index>(pixel - origin, 0) / step, count),
            std::min(ceilDiv(std::max<Index>(pixel + extent - origin, 0), step), count)};
}

} // namespace

void ErrorMap::absorb(const ErrorMap& other) {
    const Region& from = other.region;
    const auto [firstRow, lastRow] =
        overlappedCells(region.y, region.height * region.step, from.y, from.step, from.height);
    const auto [firstColumn, lastColumn] =
        overlappedCells(region.x, region.width * region.step, from.x, from.step, from.width);
    for (Index row = firstRow; row < lastRow; ++row) {
        const auto [top, bottom] =
            overlappedCells(from.pixelY(row), from.step, region.y, region.step, region.height);
        for (Index column = firstColumn; column < lastColumn; ++column) {
            const ErrorCell& cell = other.at(column, row);
            if (cell.diffClass == DiffClass::Equal)
                continue;
            const auto [left, right] = overlappedCells(from.pixelX(column), from.step, region.x,
                                                       region.step, region.width);
            for (Index y = top; y < bottom; ++y) {
                for (Index x = left; x < right; ++x) {
                    if (ErrorCell& mine = cells[y * region.width + x]; cell.worseThan(mine))
                        mine = cell;
                }
            }
        }
    }
}

} // namespace warplens
