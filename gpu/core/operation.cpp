#include "gpu/core/operation.h"

namespace warplens {

Shape outputShape(const Shape& source, const Operation& operation) {
    return std::visit(
        Overloaded{[&](const Warp& warp) { return source.withSize(warp.outputSize); },
                   [&](const GridSample& sample) { return source.withSize(sample.grid.size()); },
                   [&](const TileBatch& batch) {
                       Shape shape = source.withSize(batch.plan.tileSize());
                       shape.batch *= batch.tileCount;
                       return shape;
                   },
                   [&](const TileSheet& sheet) { return source.withSize(sheet.plan.sheetSize()); }},
        operation);
}

} // namespace warplens
