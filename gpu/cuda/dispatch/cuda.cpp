#include "gpu/cuda/dispatch/cuda.h"

#include "gpu/core/validate.h"
#include "gpu/cuda/copy/launchers.h"
#include "gpu/cuda/direct/launchers.h"
#include "gpu/cuda/dispatch/ranking.h"
#include "gpu/cuda/runtime/portable.h"
#include "gpu/cuda/staged/launchers.h"

namespace warplens::cuda {
namespace {

/// Whole rows of the sheet are batches of tiles that happen to lie side by side. Cutting them as
/// such means that what the inspector verifies is the kernel that exports use.
bool tryRowCopyOfSheet(const TensorView& source, const TileSheet& sheet, const Region& region,
                       const MutableTensorView& output, Stream stream) {
    const Size tile = sheet.plan.tileSize();
    if (region.step != 1 || region.width != sheet.plan.sheetSize().width)
        return false;
    TileBatch batch{sheet.plan, sheet.fill, 0, sheet.plan.x.count};
    batch.plan.order = TileOrder::Rows;
    for (Index item = 0; item < source.shape.batch; ++item) {
        for (Index row = 0; row < region.height;) {
            const Index inTile = region.pixelY(row) % tile.height;
            const Index rows = std::min(region.height - row, tile.height - inTile);
            MutableTensorView tiles = output.items(item, 1).crop({0, row, tile.width, rows});
            tiles.shape.batch = batch.tileCount;
            tiles.strides.batch = tile.width * output.strides.column;
            batch.firstTile = region.pixelY(row) / tile.height * batch.tileCount;
            if (!tryRowCopy(source.items(item, 1), batch, {0, inTile, tile.width, rows}, tiles,
                            stream))
                return false;
            row += rows;
        }
    }
    return true;
}

template <class Work>
using Launcher = bool (*)(const TensorView&, const Work&, const Region&, const MutableTensorView&,
                          Stream);

/// For a kernel that does one kind of operation.
template <class Work, Launcher<Work> Launch>
bool only(const TensorView& source, const Operation& operation, const Region& region,
          const MutableTensorView& output, Stream stream) {
    const auto* warp = std::get_if<Warp>(&operation);
    const Work* work = std::get_if<Work>(&operation);
    return work != nullptr && (!warp || warp->arithmetic == Arithmetic::Float) &&
           Launch(source, *work, region, output, stream);
}

constexpr KernelEntry kKernels[] = {
    {Kernel::General, "general", true,
     [](const TensorView& source, const Operation& operation, const Region& region,
        const MutableTensorView& output, Stream stream) {
         runGeneral(source, operation, region, output, stream);
         return true;
     }},
    {Kernel::TiledWarp, "tiled_warp", false, only<Warp, tryTiledWarp>},
    {Kernel::PlanarGrid, "planar_grid", true, only<GridSample, tryPlanarGrid>},
    {Kernel::RowCopy, "row_copy", false,
     [](const TensorView& source, const Operation& operation, const Region& region,
        const MutableTensorView& output, Stream stream) {
         return only<TileBatch, tryRowCopy>(source, operation, region, output, stream) ||
                only<TileSheet, tryRowCopyOfSheet>(source, operation, region, output, stream);
     }},
    {Kernel::DirectWarp, "direct_warp", false, only<Warp, tryDirectWarp>},
    {Kernel::DirectGrid, "direct_grid", false, only<GridSample, tryDirectGrid>},
    {Kernel::ResidentGrid, "resident_grid", false, only<GridSample, tryResidentGrid>},
    {Kernel::BoxedWarp, "boxed_warp", false, only<Warp, tryBoxedWarp>},
    {Kernel::BoxedGrid, "boxed_grid", false, only<GridSample, tryBoxedGrid>},
    {Kernel::ValueCopy, "value_copy", false, only<TileBatch, tryValueCopy>},
    {Kernel::FeatureGrid, "feature_grid", true, only<GridSample, tryFeatureGrid>},
    {Kernel::FlatGrid, "flat_grid", true, only<GridSample, tryFlatGrid>},
    {Kernel::NarrowPlanesGrid, "narrow_planes_grid", true, only<GridSample, tryNarrowPlanesGrid>}};

bool launchKernel(Kernel kernel, const TensorView& source, const Operation& operation,
                  const Region& region, const MutableTensorView& output, Stream stream) {
    const KernelEntry& entry = kKernels[static_cast<int>(kernel)];
    return (entry.takesNarrowFloats || traitsOf(source.type).isSampled) &&
           entry.launch(source, operation, region, output, stream);
}

Kernel launchFastest(const TensorView& source, const Operation& operation, const Region& region,
                     const MutableTensorView& output, Stream stream) {
    const DeviceLimits& device = DeviceLimits::current();
    for (const Kernel kernel : rankKernels(source, operation, region, output.shape, device)) {
        if (launchKernel(kernel, source, operation, region, output, stream))
            return kernel;
    }
    runGeneral(source, operation, region, output, stream);
    return Kernel::General;
}

} // namespace

std::span<const KernelEntry> kernelTable() {
    return kKernels;
}

Kernel run(const TensorView& source, const Operation& operation, const Region& region,
           const MutableTensorView& output, Stream stream) {
    validate(source, operation, region, output);
    // One launch of a sampling kernel takes only so many planes.
    const Index most = kMaxBlocksYZ / source.shape.channels;
    if (most == 0 || source.shape.batch <= most || std::holds_alternative<TileBatch>(operation))
        return launchFastest(source, operation, region, output, stream);
    Kernel kernel = Kernel::General;
    for (Index first = 0; first < source.shape.batch; first += most) {
        const Index count = std::min(most, source.shape.batch - first);
        Operation part = operation;
        if (auto* sample = std::get_if<GridSample>(&part); sample && sample->grid.shape.batch > 1)
            sample->grid = sample->grid.items(first, count);
        kernel = launchFastest(source.items(first, count), part, region, output.items(first, count),
                               stream);
    }
    return kernel;
}

bool runKernel(Kernel kernel, const TensorView& source, const Operation& operation,
               const Region& region, const MutableTensorView& output, Stream stream) {
    validate(source, operation, region, output);
    return launchKernel(kernel, source, operation, region, output, stream);
}

} // namespace warplens::cuda
