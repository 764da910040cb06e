// Warps of any type, mode and layout, and all small ones, where it has the least latency.

#include "gpu/cuda/direct_sampler.cuh"
#include "gpu/cuda/fixed_warp.h"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

/// A warp is a squat patch, so that it touches few source rows at any angle.
constexpr Extent kBlock{16, 8, 1};

template <class T>
struct Arguments {
    DirectImages<T> images;
    FixedWarp warp;
    Axis x;
    Axis y;
    ChannelFill fill;
};

template <class T, class Shape>
__global__ void __launch_bounds__(256) directWarpKernel(const __grid_constant__ Arguments<T> a) {
    const DirectPlace place = a.images.template place<Shape>();
    if (!a.images.holds(place))
        return;
    FixedPosition xs[Shape::kRows];
    FixedPosition ys[Shape::kRows];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        xs[r] = FixedPosition::of(a.warp.u.at(place.column, place.row(r)));
        ys[r] = FixedPosition::of(a.warp.v.at(place.column, place.row(r)));
    }
    sampleColumn<T, Shape>(a.images, a.x, a.y, a.fill, xs, ys, place);
}

} // namespace

bool tryDirectWarp(const TensorView& source, const Warp& warp, const Window& window,
                   const MutableTensorView& output, Stream stream) {
    const auto fixed = FixedWarp::of(warp, window);
    if (!fixed || warp.fill.size() > ChannelFill::kCapacity || !suitsDirect(source, output))
        return false;
    withDirectShape(source, output, warp.mode, [&](auto zero, auto shape) {
        using T = decltype(zero);
        using Shape = decltype(shape);
        const auto images = DirectImages<T>::of(source, output, Shape::kChannels);
        launch(directWarpKernel<T, Shape>, images.launchShape(kBlock, Shape::kRows), 0, stream,
               Arguments<T>{images, *fixed, Axis::of(source.shape.width, warp.padding),
                            Axis::of(source.shape.height, warp.padding),
                            ChannelFill::of(warp.fill, 0, source.shape.channels)});
    });
    return true;
}

} // namespace warplens::cuda
