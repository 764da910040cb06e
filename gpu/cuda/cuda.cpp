#include "gpu/cuda/cuda.h"

#include "gpu/core/validate.h"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

/// Whole rows of the sheet are batches of tiles that happen to lie side by side. Cutting them as
/// such means that what the inspector verifies is the kernel that exports use.
bool tryRowCopyOfSheet(const TensorView& source, const TileSheet& sheet, const Window& window,
                       const MutableTensorView& output, Stream stream) {
    const Size tile = sheet.plan.tileSize();
    if (window.step != 1 || window.width != sheet.plan.sheetSize().width)
        return false;
    TileBatch batch{sheet.plan, sheet.fill, 0, sheet.plan.x.count};
    batch.plan.order = TileOrder::Rows;
    for (Index item = 0; item < source.shape.batch; ++item) {
        for (Index row = 0; row < window.height;) {
            const Index inTile = window.pixelY(row) % tile.height;
            const Index rows = std::min(window.height - row, tile.height - inTile);
            MutableTensorView tiles = output.items(item, 1).crop({0, row, tile.width, rows});
            tiles.shape.batch = batch.tileCount;
            tiles.strides.batch = tile.width * output.strides.column;
            batch.firstTile = window.pixelY(row) / tile.height * batch.tileCount;
            if (!tryRowCopy(source.items(item, 1), batch, {0, inTile, tile.width, rows}, tiles,
                            stream))
                return false;
            row += rows;
        }
    }
    return true;
}

} // namespace

std::string_view nameOf(Kernel kernel) {
    switch (kernel) {
    case Kernel::General: break;
    case Kernel::TiledWarp: return "tiled warp";
    case Kernel::PlanarGrid: return "planar grid";
    case Kernel::RowCopy: return "row copy";
    }
    return "general";
}

Kernel run(const TensorView& source, const Operation& operation, const Window& window,
           const MutableTensorView& output, Stream stream) {
    validate(source, operation, window, output);
    const auto attempt = [&](auto launcher, const auto& chosen, Kernel kernel) {
        return launcher(source, chosen, window, output, stream) ? kernel : Kernel::General;
    };
    const Kernel kernel = std::visit(
        Overloaded{
            [&](const Warp& warp) { return attempt(tryTiledWarp, warp, Kernel::TiledWarp); },
            [&](const GridSample& grid) {
                return attempt(tryPlanarGrid, grid, Kernel::PlanarGrid);
            },
            [&](const TileBatch& batch) { return attempt(tryRowCopy, batch, Kernel::RowCopy); },
            [&](const TileSheet& sheet) {
                return attempt(tryRowCopyOfSheet, sheet, Kernel::RowCopy);
            }},
        operation);
    if (kernel == Kernel::General)
        runGeneral(source, operation, window, output, stream);
    return kernel;
}

} // namespace warplens::cuda
