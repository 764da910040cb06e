// Warps of any type, mode and layout. A thread computes one coordinate in f64, and steps down a few
// rows from there in 32.32 fixed point, which needs no slow conversions.
//
// Those rows are anchored to output coordinates, so a window gives the same bits as the whole.

#include "gpu/cuda/direct_sampler.cuh"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

/// A warp is a squat patch, so that it touches few source rows at any angle.
constexpr Extent kBlock{16, 8, 1};
constexpr double kOne = 0x1p32;
constexpr double kMaxCoordinate = 0x1p30;

template <class T>
struct Arguments {
    DirectImages<T> images;
    Affine toFixedPoint;
    long long rowStepU;
    long long rowStepV;
    int windowX;
    int windowY;
    Axis x;
    Axis y;
    ChannelFill fill;
};

template <class T, class Shape>
__global__ void __launch_bounds__(kBlock.x* kBlock.y)
    directWarpKernel(const __grid_constant__ Arguments<T> a) {
    const int column = blockIdx.x * kBlock.x + threadIdx.x;
    const int y = (a.windowY / Shape::kRows + blockIdx.y * kBlock.y + threadIdx.y) * Shape::kRows;
    if (column >= a.images.width || y - a.windowY >= a.images.height)
        return;
    const double* m = a.toFixedPoint.m.data();
    const double x = a.windowX + column;
    const long long u = __double2ll_rn(fma(m[0], x, fma(m[1], double(y), m[2])));
    const long long v = __double2ll_rn(fma(m[3], x, fma(m[4], double(y), m[5])));
    AxisPosition xs[Shape::kRows];
    AxisPosition ys[Shape::kRows];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        xs[r] = positionOf(u + r * a.rowStepU);
        ys[r] = positionOf(v + r * a.rowStepV);
    }
    sampleColumn<T, Shape>(a.images, a.x, a.y, a.fill, xs, ys, column, y - a.windowY);
}

bool fitsFixedPoint(const Warp& warp) {
    const auto& m = warp.outputToSource.m;
    const auto reach = [&](int row) {
        // With a margin for the rows that a thread steps past the last one.
        return std::abs(m[row]) * static_cast<double>(warp.outputSize.width) +
               std::abs(m[row + 1]) * static_cast<double>(warp.outputSize.height + 4) +
               std::abs(m[row + 2]);
    };
    return std::max(reach(0), reach(3)) < kMaxCoordinate;
}

} // namespace

bool tryDirectWarp(const TensorView& source, const Warp& warp, const Window& window,
                   const MutableTensorView& output, Stream stream) {
    // Judged on the whole output, so that every window of it gets the same kernel.
    if (window.step != 1 || !fitsFixedPoint(warp) || !itemFitsInt(source) ||
        (warp.fill.size() > ChannelFill::kCapacity) ||
        source.shape.batch * source.shape.channels > kMaxBlocksYZ)
        return false;
    // An output too large for one launch, or for 32-bit offsets, goes in halves.
    if (window.height > 1 && (window.height >= kMaxBlocksYZ * kBlock.y || !itemFitsInt(output))) {
        const Index half = window.height / 2;
        return tryDirectWarp(source, warp, {window.x, window.y, window.width, half},
                             output.crop({0, 0, window.width, half}), stream) &&
               tryDirectWarp(source, warp,
                             {window.x, window.y + half, window.width, window.height - half},
                             output.crop({0, half, window.width, window.height - half}), stream);
    }
    if (!itemFitsInt(output))
        return false;

    // Half a pixel turns floor into nearest; the rest rounds the fraction that positionOf cuts.
    const double bias = warp.mode == Interpolation::Nearest ? 0.5 : kHalfFractionStep / kOne;
    const Affine toFixedPoint =
        Affine::scaling(kOne, kOne) * Affine::translation(bias, bias) * warp.outputToSource;
    withDirectShape(source, warp.mode, [&](auto zero, auto shape) {
        using T = decltype(zero);
        using Shape = decltype(shape);
        const auto groups = ChannelGroups::of(source.shape.channels, Shape::kChannels);
        const Index threadsDown =
            ceilDiv(window.y + window.height, Shape::kRows) - window.y / Shape::kRows;
        launch(
            directWarpKernel<T, Shape>,
            {{static_cast<unsigned>(ceilDiv(window.width, kBlock.x)),
              static_cast<unsigned>(ceilDiv(threadsDown, kBlock.y)),
              static_cast<unsigned>(source.shape.batch * groups.count)},
             kBlock},
            0, stream,
            Arguments<T>{{NarrowView<const T>::of(source), NarrowView<T>::of(output),
                          static_cast<int>(window.width), static_cast<int>(window.height), groups},
                         toFixedPoint,
                         std::llround(toFixedPoint.m[1]),
                         std::llround(toFixedPoint.m[4]),
                         static_cast<int>(window.x),
                         static_cast<int>(window.y),
                         Axis::of(source.shape.width, warp.padding),
                         Axis::of(source.shape.height, warp.padding),
                         ChannelFill::of(warp.fill, 0, source.shape.channels)});
    });
    return true;
}

} // namespace warplens::cuda
