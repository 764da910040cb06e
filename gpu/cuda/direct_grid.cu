// Grid sampling of any type, mode and layout. The arithmetic is the general kernel's, so the two
// give the same bits.

#include "gpu/cuda/direct_sampler.cuh"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/ranking.h"
#include "gpu/cuda/read_ahead.cuh"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

template <class T>
struct Arguments {
    DirectImages<T> images;
    GridView grid;
    GridAxis x;
    GridAxis y;
    ChannelFill zeros;
    RunAhead points;
};

template <class T, class Shape>
__global__ void __launch_bounds__(256) directGridKernel(const __grid_constant__ Arguments<T> a) {
    const DirectPlace place = a.images.template place<Shape>();
    if (!a.images.holds(place))
        return;
    const float* grid = a.grid.data + place.item * a.grid.item;
    if (threadIdx.x + threadIdx.y == 0)
        a.points.request(grid, blockInLayer());
    grid += place.column * a.grid.column;
    float2 points[Shape::kRows];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        const float* point = grid + min(place.row(r), a.images.height - 1) * a.grid.row;
        points[r] = a.grid.at(point);
    }
    AxisPosition xs[Shape::kRows];
    AxisPosition ys[Shape::kRows];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        xs[r] = a.x.template position<Shape::kTaps>(points[r].x);
        ys[r] = a.y.template position<Shape::kTaps>(points[r].y);
    }
    sampleColumn<T, Shape>(a.images, a.x.taps, a.y.taps, a.zeros, xs, ys, place);
}

DirectLayout layoutFor(const TensorView& source, const GridSample& sample,
                       const TensorView& output) {
    const Interpolation mode = sample.options.mode;
    if (const auto layout = DirectLayout::forFeatures(source, mode))
        return *layout;
    // With one tap for each pixel, the grid's loads and the stores count for more.
    if (mode == Interpolation::Nearest && output.shape.width >= 64 &&
        (source.hasInterleavedRows() || source.type == PixelType::F32 ||
         !rowsAlignToSectors(output)))
        return {DirectLayout::kWide};
    return {DirectLayout::kSquat, mode == Interpolation::Bicubic && source.strides.column == 3 &&
                                      source.type != PixelType::U8 &&
                                      apparentShrink(source, sample) > 2.5};
}

} // namespace

bool tryDirectGrid(const TensorView& source, const GridSample& sample, const Window& window,
                   const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForWindow(sample, window);
    if (!suitsDirect(source, output) || !itemFitsInt(grid))
        return false;
    const DirectLayout layout = layoutFor(source, sample, output);
    // Narrow pixels gain nothing from it.
    const bool readsAhead = pixelBytes(source) > 2;
    withDirectShape(source, output, sample.options.mode, layout, [&](auto zero, auto shape) {
        using T = decltype(zero);
        using Shape = decltype(shape);
        const auto images = DirectImages<T>::of(source, output, Shape::kChannels);
        const LaunchShape launched = images.launchShape(layout.block, Shape::kRows);
        launch(directGridKernel<T, Shape>, launched, 0, stream,
               Arguments<T>{images,
                            GridView::of(grid),
                            GridAxis::of(source.shape.width, sample.options),
                            GridAxis::of(source.shape.height, sample.options),
                            {},
                            readsAhead
                                ? RunAhead::ofGrid(grid, launched.blocks, DeviceLimits::current())
                                : RunAhead{}});
    });
    return true;
}

} // namespace warplens::cuda
