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
    const Window& from = other.window;
    const auto [firstRow, lastRow] =
        overlappedCells(window.y, window.height * window.step, from.y, from.step, from.height);
    const auto [firstColumn, lastColumn] =
        overlappedCells(window.x, window.width * window.step, from.x, from.step, from.width);
    for (Index row = firstRow; row < lastRow; ++row) {
        const auto [top, bottom] =
            overlappedCells(from.pixelY(row), from.step, window.y, window.step, window.height);
        for (Index column = firstColumn; column < lastColumn; ++column) {
            const ErrorCell& cell = other.at(column, row);
            if (cell.diffClass == DiffClass::Equal)
                continue;
            const auto [left, right] = overlappedCells(from.pixelX(column), from.step, window.x,
                                                       window.step, window.width);
            for (Index y = top; y < bottom; ++y) {
                for (Index x = left; x < right; ++x) {
                    if (ErrorCell& mine = cells[y * window.width + x]; cell.worseThan(mine))
                        mine = cell;
                }
            }
        }
    }
}

} // namespace warplens
