// Warps of any type, mode and layout, and all small ones, where it has the least latency.

#include "gpu/cuda/direct/direct_sampler.cuh"
#include "gpu/cuda/direct/launchers.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/fixed_warp.h"
#include "gpu/cuda/sampling/warp_spread.h"

namespace warplens::cuda {
namespace {

/// The fill as pixel values, repeated over the channels.
template <class T>
struct PixelFill {
    static constexpr unsigned kCapacity = 16 / sizeof(T);

    T values[kCapacity];

    /// Nothing if it has too many values, or a fraction that the pixels cannot hold.
    static std::optional<PixelFill> of(const Warp& warp) {
        if (warp.padding != WarpPadding::Constant)
            return PixelFill{};
        const Fill& fill = warp.fill;
        if (fill.size() > kCapacity)
            return std::nullopt;
        PixelFill result;
        for (unsigned i = 0; i < kCapacity; ++i) {
            const auto value = static_cast<float>(fill[i % fill.size()]);
            if (std::is_integral_v<T> && value != std::floor(value))
                return std::nullopt;
            result.values[i] = static_cast<T>(value);
        }
        return result;
    }

    __device__ T operator[](unsigned channel) const { return values[channel % kCapacity]; }
};

template <class T>
struct Arguments {
    DirectImages<T> images;
    FixedWarp warp;
    Axis x;
    Axis y;
    PixelFill<T> fill;
};
static_assert(sizeof(Arguments<float>) <= kMostQuickArgumentBytes);

/// Left alone, 64 separate loads take over 100 registers. 0 leaves it to the compiler.
template <class Shape>
constexpr int kLeastResidentBlocks =
    Shape::kTaps == 4 && Shape::kChannels == 4 && !Shape::Values::kWhole ? 3 : 0;

template <class Shape>
__global__ void __launch_bounds__(256, kLeastResidentBlocks<Shape>)
    directWarpKernel(const __grid_constant__ Arguments<typename Shape::Value> a) {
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
    DirectSampler<Shape, FixedPosition>(a.images, place, a.x, a.y, xs, ys).sample(a.fill);
}

DirectLayout layoutFor(const TensorView& source, const Warp& warp, const Region& region,
                       const TensorView& output) {
    if (auto layout = DirectLayout::forFeatures(source, warp.mode)) {
        // A thread's several channels are then stored in pieces that do not fill their sectors.
        layout->splitsChannels = warp.mode == Interpolation::Nearest &&
                                 warp.padding != WarpPadding::Constant &&
                                 !rowsAlignToSectors(output);
        return *layout;
    }
    const auto [shrink, slope, cover] = WarpSpread::of(source, warp, region.size(), region.step);
    const auto& m = warp.outputToSource.m;
    const int taps = tapsPerAxis(warp.mode);
    const bool steep = std::abs(m[3]) > std::abs(m[0]) * (taps == 4 ? 0.5 : 3);
    const bool ragged = !rowsAlignToSectors(output);
    if (slope * taps < 1 && !(steep && slope > 0.4)) {
        const bool stores = taps == 1 || (taps == 2 && ragged);
        return {stores && region.width >= 64 ? DirectLayout::kWide : DirectLayout::kLevel};
    }
    const bool repeats = repeatsSource(warp.padding);
    // An output that is mostly fill or border has little to do but store.
    if (!repeats && cover > 4 && taps < 4 && ragged)
        return {DirectLayout::kLevel};
    const bool shrinks = shrink > 2;
    if (taps == 1)
        return {steep ? DirectLayout::kSquat : DirectLayout::kLevel,
                shrinks && (repeats || cover < 1.5) && !hasWholePixels(source)};
    if (steep && source.strides.column == 1 && (shrinks || taps == 4))
        return {DirectLayout::kSteep};
    return {DirectLayout::kSquat,
            shrinks && !hasWholePixels(source) && (taps < 4 || source.strides.column > 1)};
}

} // namespace

bool tryDirectWarp(const TensorView& source, const Warp& warp, const Region& region,
                   const MutableTensorView& output, Stream stream) {
    const auto fixed = FixedWarp::of(warp, region);
    if (!fixed || !suitsDirect(source, output))
        return false;
    const DirectLayout layout = layoutFor(source, warp, region, output);
    bool launched = false;
    withDirectShape(source, output, warp.mode, layout, [&](auto shape) {
        using Shape = decltype(shape);
        using T = typename Shape::Value;
        const auto fill = PixelFill<T>::of(warp);
        if (!fill)
            return;
        const auto images = DirectImages<T>::of(source, output, Shape::kChannels);
        launch(directWarpKernel<Shape>, images.template launchShape<Shape>(output, layout.block), 0,
               stream,
               Arguments<T>{images, *fixed, Axis::of(source.shape.width, warp.padding),
                            Axis::of(source.shape.height, warp.padding), *fill});
        launched = true;
    });
    return launched;
}

} // namespace warplens::cuda
