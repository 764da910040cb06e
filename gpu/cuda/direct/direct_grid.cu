// Grid sampling of any type, mode and layout. The arithmetic is the general kernel's, so the two
// give the same bits.

#include "gpu/cuda/direct/direct_sampler.cuh"
#include "gpu/cuda/direct/launchers.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/grid_positions.cuh"
#include "gpu/cuda/sampling/read_ahead.cuh"
#include "gpu/cuda/sampling/warp_spread.h"

namespace warplens::cuda {
namespace {

template <class Shape>
struct Arguments {
    DirectImages<typename Shape::Value> images;
    GridView grid;
    GridAxes<Shape::kTaps> axes;
    RunAhead points;
};

template <class Shape>
__global__ void __launch_bounds__(256)
    directGridKernel(const __grid_constant__ Arguments<Shape> a) {
    static_assert(sizeof a <= kMostQuickArgumentBytes);
    const DirectPlace place = a.images.template place<Shape>();
    if (!a.images.holds(place))
        return;
    const float* grid = settled(a.grid.item(place.item));
    if (Shape::kTaps > 1 && threadIdx.x + threadIdx.y == 0)
        a.points.request(grid, blockInLayer());
    float2 points[Shape::kRows];
    a.grid.read(
        grid, place.column, [&](int r) { return min(place.row(r), a.images.height - 1); }, points);
    const GridPositions<Shape::kTaps, Shape::kRows> at(a.axes, points);
    DirectSampler<Shape, AxisPosition>(a.images, place, at.across, at.down, at.x, at.y)
        .sample(ZeroFill{});
}

/// The host cannot see how a grid turns, so these suit most angles.
DirectLayout layoutFor(const TensorView& source, const GridSample& sample,
                       const TensorView& output) {
    const Interpolation mode = sample.options.mode;
    if (const auto layout = DirectLayout::forFeatures(source, mode))
        return *layout;
    const double shrink = apparentShrink(source, sample);
    const bool wideColours =
        source.strides.column > 1 && source.type != PixelType::U8 && !hasWholePixels(source);
    if (mode == Interpolation::Bicubic) {
        const bool splits = wideColours && shrink > 2.5;
        return {source.strides.column == 1 ? DirectLayout::kSteep : DirectLayout::kSquat, splits};
    }
    if (mode == Interpolation::Bilinear)
        return {DirectLayout::kSquat, wideColours && shrink > 1.1};

    const bool splits =
        wideColours ? shrink > 0.9
                    : source.type == PixelType::F32 && source.strides.column == 1 && shrink > 3;
    // With one tap for each pixel, the grid's loads and the stores count for more.
    const bool stores =
        source.hasInterleavedRows() || source.type == PixelType::F32 || !rowsAlignToSectors(output);
    return {stores && output.shape.width >= 64 ? DirectLayout::kWide : DirectLayout::kLevel,
            splits};
}

} // namespace

bool tryDirectGrid(const TensorView& source, const GridSample& sample, const Region& region,
                   const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForRegion(sample, region);
    if (!suitsDirect(source, output) || !itemFitsInt(grid))
        return false;
    const DirectLayout layout = layoutFor(source, sample, output);
    const DeviceLimits device = DeviceLimits::current();
    // Nearest gains nothing from it, and bilinear only for a grid larger than the cache.
    const bool readsAhead = sample.options.mode == Interpolation::Bicubic ||
                            grid.items(0, 1).spanBytes() > device.cacheBytes;
    withDirectShape(source, output, sample.options.mode, layout, [&](auto shape) {
        using Shape = decltype(shape);
        const auto images =
            DirectImages<typename Shape::Value>::of(source, output, Shape::kChannels);
        const LaunchShape launched = images.template launchShape<Shape>(output, layout.block);
        launch(directGridKernel<Shape>, launched, 0, stream,
               Arguments<Shape>{images, GridView::of(grid),
                                GridAxes<Shape::kTaps>::of(source.size(), sample.options),
                                readsAhead ? RunAhead::ofGrid(grid, launched.blocks, device)
                                           : RunAhead{}});
    });
    return true;
}

} // namespace warplens::cuda
