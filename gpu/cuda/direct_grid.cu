// Grid sampling of any type, mode and layout. The arithmetic is the general kernel's, so the two
// give the same bits.

#include "gpu/cuda/direct_sampler.cuh"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

/// A warp is a squat patch, so that it touches few source rows at any angle.
constexpr Extent kBlock{16, 8, 1};
/// With one tap for each pixel, the grid's loads and the stores count for more.
constexpr Extent kWideBlock{128, 2, 1};

template <class T>
struct Arguments {
    DirectImages<T> images;
    GridView grid;
    GridAxis x;
    GridAxis y;
    ChannelFill zeros;
};

template <class T, class Shape>
__global__ void __launch_bounds__(256) directGridKernel(const __grid_constant__ Arguments<T> a) {
    const DirectPlace place = a.images.template place<Shape>();
    if (!a.images.holds(place))
        return;
    const float* grid = a.grid.data + place.item * a.grid.item + place.column * a.grid.column;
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

} // namespace

bool tryDirectGrid(const TensorView& source, const GridSample& sample, const Window& window,
                   const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForWindow(sample, window);
    if (!suitsDirect(source, output) || !itemFitsInt(grid))
        return false;
    const bool wide = sample.options.mode == Interpolation::Nearest &&
                      window.width >= kWideBlock.x &&
                      (source.hasInterleavedRows() || source.type == PixelType::F32);
    withDirectShape(source, output, sample.options.mode, [&](auto zero, auto shape) {
        using T = decltype(zero);
        using Shape = decltype(shape);
        const auto images = DirectImages<T>::of(source, output, Shape::kChannels);
        launch(directGridKernel<T, Shape>,
               images.launchShape(wide ? kWideBlock : kBlock, Shape::kRows), 0, stream,
               Arguments<T>{images,
                            GridView::of(grid),
                            GridAxis::of(source.shape.width, sample.options),
                            GridAxis::of(source.shape.height, sample.options),
                            {}});
    });
    return true;
}

} // namespace warplens::cuda
