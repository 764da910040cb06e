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

Kernel run(const TensorView& source, const Operation& operation, const Window& window,
           const MutableTensorView& output, Stream stream) {
    validate(source, operation, window, output);
    Kernel kernel = Kernel::General;
    // The first that takes the work runs it.
    const auto offer = [&](const auto& work, auto launcher, Kernel name) {
        if (kernel == Kernel::General && launcher(source, work, window, output, stream))
            kernel = name;
    };
    std::visit(
        Overloaded{
            [&](const Warp& warp) {
                offer(warp, tryTiledWarp, Kernel::TiledWarp);
                offer(warp, tryStagedWarp, Kernel::StagedWarp);
                offer(warp, tryDirectWarp, Kernel::DirectWarp);
            },
            [&](const GridSample& sample) {
                offer(sample, tryResidentGrid, Kernel::ResidentGrid);
                offer(sample, tryPlanarGrid, Kernel::PlanarGrid);
                offer(sample, tryDirectGrid, Kernel::DirectGrid);
            },
            [&](const TileBatch& batch) { offer(batch, tryRowCopy, Kernel::RowCopy); },
            [&](const TileSheet& sheet) { offer(sheet, tryRowCopyOfSheet, Kernel::RowCopy); }},
        operation);
    if (kernel == Kernel::General)
        runGeneral(source, operation, window, output, stream);
    return kernel;
}

} // namespace warplens::cuda
