// Grid sampling of any type, mode and layout. The arithmetic is the general kernel's, so the two
// give the same bits.

#include "gpu/cuda/direct_sampler.cuh"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

constexpr Extent kBlock{32, 8, 1};

template <class T>
struct Arguments {
    DirectImages<T> images;
    NarrowView<const float> grid;
    GridAxis x;
    GridAxis y;
    ChannelFill zeros;
};

template <class T, class Shape>
__global__ void __launch_bounds__(kBlock.x* kBlock.y)
    directGridKernel(const __grid_constant__ Arguments<T> a) {
    const int column = blockIdx.x * kBlock.x + threadIdx.x;
    const int firstRow = (blockIdx.y * kBlock.y + threadIdx.y) * Shape::kRows;
    if (column >= a.images.width || firstRow >= a.images.height)
        return;
    const float* grid = a.grid.data + a.images.groups.item() * a.grid.item + column * a.grid.column;
    float2 points[Shape::kRows];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        const float* point = grid + min(firstRow + r, a.images.height - 1) * a.grid.row;
        points[r] = {__ldg(point), __ldg(point + a.grid.channel)};
    }
    AxisPosition xs[Shape::kRows];
    AxisPosition ys[Shape::kRows];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        xs[r] = a.x.template position<Shape::kTaps>(points[r].x);
        ys[r] = a.y.template position<Shape::kTaps>(points[r].y);
    }
    sampleColumn<T, Shape>(a.images, a.x.taps, a.y.taps, a.zeros, xs, ys, column, firstRow);
}

} // namespace

bool tryDirectGrid(const TensorView& source, const GridSample& sample, const Window& window,
                   const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForWindow(sample, window);
    if (!itemFitsInt(source) || !itemFitsInt(grid) || !itemFitsInt(output) ||
        window.height > kMaxBlocksYZ * kBlock.y ||
        source.shape.batch * source.shape.channels > kMaxBlocksYZ)
        return false;
    withDirectShape(source, sample.options.mode, [&](auto zero, auto shape) {
        using T = decltype(zero);
        using Shape = decltype(shape);
        const auto groups = ChannelGroups::of(source.shape.channels, Shape::kChannels);
        launch(
            directGridKernel<T, Shape>,
            {{static_cast<unsigned>(ceilDiv(window.width, kBlock.x)),
              static_cast<unsigned>(ceilDiv(window.height, Index{kBlock.y} * Shape::kRows)),
              static_cast<unsigned>(source.shape.batch * groups.count)},
             kBlock},
            0, stream,
            Arguments<T>{{NarrowView<const T>::of(source), NarrowView<T>::of(output),
                          static_cast<int>(window.width), static_cast<int>(window.height), groups},
                         NarrowView<const float>::of(grid),
                         GridAxis::of(source.shape.width, sample.options),
                         GridAxis::of(source.shape.height, sample.options),
                         {}});
    });
    return true;
}

} // namespace warplens::cuda
