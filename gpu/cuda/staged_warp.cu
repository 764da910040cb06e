// Bilinear and bicubic warps of planar images, of any type.
//
// Turned, a warp's taps lie in many cache lines, and reading them directly is limited by the L1
// cache. So a block copies the source box of its tile into shared memory, row by row, as floats and
// with the padding applied, and samples from there.

#include "gpu/cuda/direct_sampler.cuh"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tile_box.cuh"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kSide = 64;
constexpr int kRowsPerPass = kThreads / kSide;
/// Fewer leave the memory idle; more overshoot a small box.
constexpr int kLoadsInFlight = 14;
using FixedAxis = TileAxis<long long, 32>;

template <class T>
struct Arguments {
    DirectImages<T> images;
    FixedAxis u;
    FixedAxis v;
    long long passStepU;
    long long passStepV;
    Index passStepOutput;
    int boxWidth;
    int boxHeight;
    int pitch;
    int rowsPerThread; ///< of staging; like boxHeight, a multiple of kLoadsInFlight
    int windowX;
    int windowY;
    ChannelFill fill;
};

template <class T>
__device__ void stageBox(const Arguments<T>& a, const T* plane, int left, int top, float fill,
                         float* box) {
    const int strip = threadIdx.x / a.boxWidth;
    const int x = threadIdx.x - strip * a.boxWidth;
    const int firstRow = strip * a.rowsPerThread;
    const int rows = min(a.rowsPerThread, a.boxHeight - firstRow);
    const int sourceRow = a.images.source.row;
    const int column = a.u.axis.pad(left + x);
    const int y = top + firstRow;
    float* cell = box + firstRow * a.pitch + x;
    const auto copyRows = [&](const auto& read) {
#pragma unroll 1
        for (int first = 0; first < rows; first += kLoadsInFlight) {
            float values[kLoadsInFlight];
#pragma unroll
            for (int k = 0; k < kLoadsInFlight; ++k)
                values[k] = read(first + k);
#pragma unroll
            for (int k = 0; k < kLoadsInFlight; ++k, cell += a.pitch)
                *cell = values[k];
        }
    };
    if (column >= 0 && y >= 0 && y + rows <= a.v.axis.length) {
        const T* next = plane + (y * sourceRow + column);
        copyRows([&](int) {
            const float value = __ldg(next);
            next += sourceRow;
            return value;
        });
    } else {
        copyRows([&](int down) {
            const int row = a.v.axis.pad(y + down);
            return (row | column) < 0 ? fill : __ldg(plane + (row * sourceRow + column));
        });
    }
}

template <class T, int Taps>
__global__ void __launch_bounds__(kThreads)
    stagedWarpKernel(const __grid_constant__ Arguments<T> a) {
    extern __shared__ float box[];
    __shared__ BoxPlace<long long> places[2];
    const int tileX = (a.windowX / kSide + blockIdx.x) * kSide;
    const int tileY = (a.windowY / kSide + blockIdx.y) * kSide;
    // Once for the block, as f64 is slow on most cards.
    if (threadIdx.x < 2)
        places[threadIdx.x] = (threadIdx.x == 0 ? a.u : a.v).place(tileX, tileY, kHalfFractionStep);
    __syncthreads();

    const DirectImages<T>& images = a.images;
    const unsigned item = images.groups.item();
    const int channel = images.groups.firstChannel(1);
    const float fill = a.fill[channel];
    const int left = places[0].start - (Taps == 4);
    const int top = places[1].start - (Taps == 4);
    const bool onlyFill = a.u.missesImage(left, a.boxWidth) || a.v.missesImage(top, a.boxHeight);
    if (!onlyFill) {
        stageBox(a,
                 images.source.data + item * images.source.item + channel * images.source.channel,
                 left, top, fill, box);
        __syncthreads();
    }
    const bool nearFill = a.u.axis.padding == WarpPadding::Constant &&
                          (left < 0 || top < 0 || left + a.boxWidth > a.u.axis.length ||
                           top + a.boxHeight > a.v.axis.length);

    const int x = threadIdx.x % kSide;
    const int y = threadIdx.x / kSide;
    const int column = tileX + x - a.windowX;
    if (static_cast<unsigned>(column) >= static_cast<unsigned>(images.width))
        return;
    const int firstRow = tileY + y - a.windowY;
    T* out = images.output.data + item * images.output.item + Index{firstRow} * images.output.row +
             (channel * images.output.channel + column);
    long long fixedU = places[0].origin + x * a.u.columnStep + y * a.u.rowStep;
    long long fixedV = places[1].origin + x * a.v.columnStep + y * a.v.rowStep;
    const auto sample = [&] {
        const AxisPosition u = positionOf(fixedU);
        const AxisPosition v = positionOf(fixedV);
        const float* corner = box + v.whole * a.pitch + u.whole;
        float taps[Taps][Taps];
#pragma unroll
        for (int tap = 0; tap < Taps * Taps; ++tap)
            taps[tap / Taps][tap % Taps] = corner[tap / Taps * a.pitch + tap % Taps];
        return toPixel<T>(
            blend(taps, AxisWeights<Taps>(u.fraction), AxisWeights<Taps>(v.fraction)));
    };
    const auto stepDown = [&] {
        fixedU += a.passStepU;
        fixedV += a.passStepV;
        out += a.passStepOutput;
    };

    // Nearly every tile is whole and far from the fill, and needs no check for each pixel.
    if (!nearFill && tileY >= a.windowY && tileY + kSide - a.windowY <= images.height) {
#pragma unroll 8
        for (int down = 0; down < kSide; down += kRowsPerPass, stepDown())
            __stcs(out, sample());
        return;
    }
    for (int down = 0; down < kSide; down += kRowsPerPass, stepDown()) {
        // A pixel that reads nothing but the fill gets it exactly, not times a sum of weights.
        const bool isFill = a.u.missesImage(left + positionOf(fixedU).whole, Taps) ||
                            a.v.missesImage(top + positionOf(fixedV).whole, Taps);
        if (static_cast<unsigned>(firstRow + down) < static_cast<unsigned>(images.height))
            __stcs(out, isFill ? toPixel<T>(fill) : sample());
    }
}

} // namespace

bool tryStagedWarp(const TensorView& source, const Warp& warp, const Window& window,
                   const MutableTensorView& output, Stream stream) {
    // Judged on the whole output, so that every window of it gets the same kernel.
    const double wholeValues =
        static_cast<double>(source.shape.withSize(warp.outputSize).values() / source.shape.batch);
    if (warp.mode == Interpolation::Nearest || window.step != 1 || source.strides.column != 1 ||
        output.strides.column != 1 || !suitsTiles(warp.outputToSource) || !itemFitsInt(source) ||
        wholeValues > 0x1p30 || output.strides.row > std::numeric_limits<int>::max() ||
        output.offset(0, output.shape.channels - 1, 0, 0) > 1 << 30 ||
        warp.fill.size() > ChannelFill::kCapacity ||
        ceilDiv(warp.outputSize.height, kSide) > kMaxBlocksYZ ||
        source.shape.batch * source.shape.channels > kMaxBlocksYZ)
        return false;
    const auto u =
        FixedAxis::of(warp.outputToSource.m.data(), kSide, source.shape.width, warp.padding);
    const auto v =
        FixedAxis::of(warp.outputToSource.m.data() + 3, kSide, source.shape.height, warp.padding);
    const int boxWidth = u.extent + tapsPerAxis(warp.mode) - 1;
    const int boxHeight = roundUp(v.extent + tapsPerAxis(warp.mode) - 1, kLoadsInFlight);
    // Odd, so that a column of the box spreads over the banks.
    const int pitch = boxWidth | 1;
    const int sharedBytes = boxHeight * pitch * static_cast<int>(sizeof(float));
    if (boxWidth > kThreads || sharedBytes > kTileSharedBytes)
        return false;

    withPixelType(source.type, [&](auto zero) {
        using T = decltype(zero);
        const auto groups = ChannelGroups::of(source.shape.channels, 1);
        launch(
            warp.mode == Interpolation::Bicubic ? stagedWarpKernel<T, 4> : stagedWarpKernel<T, 2>,
            {{tilesCovering(window.x, window.width, kSide),
              tilesCovering(window.y, window.height, kSide),
              static_cast<unsigned>(source.shape.batch * groups.count)},
             {kThreads}},
            sharedBytes, stream,
            Arguments<T>{{NarrowView<const T>::of(source), NarrowView<T>::of(output),
                          static_cast<int>(window.width), static_cast<int>(window.height), groups},
                         u,
                         v,
                         kRowsPerPass * u.rowStep,
                         kRowsPerPass * v.rowStep,
                         kRowsPerPass * output.strides.row,
                         boxWidth,
                         boxHeight,
                         pitch,
                         roundUp(ceilDiv(boxHeight, kThreads / boxWidth), kLoadsInFlight),
                         static_cast<int>(window.x),
                         static_cast<int>(window.y),
                         ChannelFill::of(warp.fill, 0, source.shape.channels)});
    });
    return true;
}

} // namespace warplens::cuda
