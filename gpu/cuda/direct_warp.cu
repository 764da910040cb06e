// Warps of any type, mode and layout, and all small ones, where it has the least latency.

#include "gpu/cuda/direct_sampler.cuh"
#include "gpu/cuda/fixed_warp.h"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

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

DirectLayout layoutFor(const TensorView& source, const Warp& warp, const Window& window,
                       const TensorView& output) {
    if (auto layout = DirectLayout::forFeatures(source, warp.mode)) {
        // A thread's several channels are then stored in pieces that do not fill their sectors.
        layout->splitsChannels = warp.mode == Interpolation::Nearest &&
                                 warp.padding != WarpPadding::Constant &&
                                 !rowsAlignToSectors(output);
        return *layout;
    }
    const auto step = static_cast<double>(window.step);
    const auto& m = warp.outputToSource.m;
    // The source rows that a step along the output's row crosses.
    const double slope = std::abs(m[3]) * step;
    const int taps = tapsPerAxis(warp.mode);
    const bool steep = std::abs(m[3]) > std::abs(m[0]) * (taps == 4 ? 0.5 : 3);
    if (slope * taps < 1 && !(steep && slope > 0.4)) {
        const bool stores = taps == 1 || (taps == 2 && !rowsAlignToSectors(output));
        return {stores && window.width >= 64 ? DirectLayout::kWide : DirectLayout::kLevel};
    }
    const bool shrinks = std::abs(warp.outputToSource.determinant()) * step * step > 2;
    if (taps == 1) {
        const bool repeats = warp.padding > WarpPadding::Border;
        return {steep ? DirectLayout::kSquat : DirectLayout::kLevel,
                shrinks && repeats && !hasWholePixels(source)};
    }
    if (steep && source.strides.column == 1 && (shrinks || taps == 4))
        return {DirectLayout::kSteep};
    return {DirectLayout::kSquat,
            shrinks && !hasWholePixels(source) && (taps < 4 || source.strides.column > 1)};
}

} // namespace

bool tryDirectWarp(const TensorView& source, const Warp& warp, const Window& window,
                   const MutableTensorView& output, Stream stream) {
    const auto fixed = FixedWarp::of(warp, window);
    if (!fixed || warp.fill.size() > ChannelFill::kCapacity || !suitsDirect(source, output))
        return false;
    const DirectLayout layout = layoutFor(source, warp, window, output);
    withDirectShape(source, output, warp.mode, layout, [&](auto zero, auto shape) {
        using T = decltype(zero);
        using Shape = decltype(shape);
        const auto images = DirectImages<T>::of(source, output, Shape::kChannels);
        const LaunchShape launched = images.launchShape(layout.block, Shape::kRows);
        launch(directWarpKernel<T, Shape>, launched, 0, stream,
               Arguments<T>{images, *fixed, Axis::of(source.shape.width, warp.padding),
                            Axis::of(source.shape.height, warp.padding),
                            ChannelFill::of(warp.fill, 0, source.shape.channels)});
    });
    return true;
}

} // namespace warplens::cuda
