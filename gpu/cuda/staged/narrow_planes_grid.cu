// Bilinear grid sampling of many planes of 16-bit floats.
//
// Read directly, such small taps keep the L1 cache busier than memory. So a block finds the box of
// the source that its points lie in, and streams that box of one plane after another through shared
// memory, with the next planes already on their way. A block whose points lie too far apart reads
// its taps directly.
//
// The arithmetic is the general kernel's, so the two give the same bits.

#include "gpu/cuda/general/general_launch.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/runtime/words.h"
#include "gpu/cuda/sampling/grid_positions.cuh"
#include "gpu/cuda/sampling/narrow_view.cuh"
#include "gpu/cuda/sampling/pixel_blend.cuh"
#include "gpu/cuda/staged/launchers.h"

#include <cuda_pipeline.h>

namespace warplens::cuda {
namespace {

constexpr int kTileWidth = 64;
constexpr int kThreadRows = 4;
constexpr int kThreads = kTileWidth * kThreadRows;
constexpr int kPoints = 4;
/// The values in one copy of 16 bytes.
constexpr int kChunk = 8;
constexpr int kBoxWidth = 96;
constexpr int kBoxHeight = 32;
constexpr int kChunksInRow = kBoxWidth / kChunk;
constexpr int kChunksOfThread = (kChunksInRow * kBoxHeight + kThreads - 1) / kThreads;
constexpr int kPlanesInStage = 2;
constexpr int kStages = 3;

template <class T>
struct Arguments {
    NarrowView<const T> source;
    NarrowView<const float> grid;
    NarrowView<T> output;
    int width;
    int height;
    ChannelGroups groups;
    int channelsInGroup;
    GridAxes<2> axes;
};

/// The least and the greatest column and row that any thread of the block gives.
__device__ int4 boundsOf(const GridPositions<2, kPoints>& at) {
    __shared__ int4 ofWarp[kThreads / 32];
    int4 own{INT_MAX, INT_MAX, INT_MIN, INT_MIN};
    const auto take = [&](int4 other) {
        own = {min(own.x, other.x), min(own.y, other.y), max(own.z, other.z), max(own.w, other.w)};
    };
    for (int i = 0; i < kPoints; ++i)
        take({at.x[i].whole, at.y[i].whole, at.x[i].whole, at.y[i].whole});
    for (int lanes = 16; lanes > 0; lanes /= 2) {
        const auto other = [&](int value) { return __shfl_xor_sync(~0U, value, lanes); };
        take({other(own.x), other(own.y), other(own.z), other(own.w)});
    }
    if (threadIdx.x % 32 == 0)
        ofWarp[threadIdx.x / 32] = own;
    __syncthreads();
    for (const int4& warp : ofWarp)
        take(warp);
    return own;
}

template <class T>
__global__ void __launch_bounds__(kThreads, 4)
    narrowPlanesKernel(const __grid_constant__ Arguments<T> a) {
    __shared__ __align__(16) T boxes[kStages][kPlanesInStage][kBoxHeight * kBoxWidth];
    const int column = blockIdx.x * kTileWidth + threadIdx.x % kTileWidth;
    const int firstRow = (blockIdx.y * kThreadRows + threadIdx.x / kTileWidth) * kPoints;
    const unsigned item = a.groups.item();
    const int firstChannel = a.groups.firstChannel(a.channelsInGroup);
    const T* source = a.source.item(item) + firstChannel * a.source.channel;
    const int rowsToStore = column < a.width ? a.height - firstRow : 0;
    T* output =
        a.output.item(item) + (firstChannel * a.output.channel + firstRow * a.output.row + column);

    float2 points[kPoints];
#pragma unroll
    for (int i = 0; i < kPoints; ++i)
        points[i] =
            loadFrom<float2>(a.grid.item(item) + (min(firstRow + i, a.height - 1) * a.grid.row +
                                                  2 * min(column, a.width - 1)));
    GridPositions<2, kPoints> at(a.axes, points);
    // Further out, all taps are 0 just the same.
#pragma unroll
    for (int i = 0; i < kPoints; ++i) {
        at.x[i].whole = clampTo(at.x[i].whole, -2, at.across.length);
        at.y[i].whole = clampTo(at.y[i].whole, -2, at.down.length);
    }
    const auto storePlane = [&](const auto& tapOf) {
#pragma unroll
        for (int i = 0; i < kPoints; ++i) {
            const float taps[2][2] = {{tapOf(i, 0, 0), tapOf(i, 0, 1)},
                                      {tapOf(i, 1, 0), tapOf(i, 1, 1)}};
            const float value = blend(taps, AxisWeights<2>(at.x[i]), AxisWeights<2>(at.y[i]));
            if (i < rowsToStore)
                streamValue(reinterpret_cast<T*>(rowAt(reinterpret_cast<std::byte*>(output),
                                                       a.output.row, i * sizeof(T))),
                            value);
        }
        output += a.output.channel;
    };

    const int4 bounds = boundsOf(at);
    const int left = bounds.x & -kChunk;
    const int boxColumns = bounds.z + 2 - left;
    const int boxRows = bounds.w + 2 - bounds.y;
    if (boxColumns > kBoxWidth || boxRows > kBoxHeight) {
        for (int c = 0; c < a.channelsInGroup; ++c, source += a.source.channel)
            storePlane([&](int i, int down, int across) {
                const int x = at.x[i].whole + across;
                const int y = at.y[i].whole + down;
                return loadTap(at.across.holds(x) & at.down.holds(y),
                               source + (y * a.source.row + x));
            });
        return;
    }

    // Where each of this thread's chunks lies in a plane, or −1. Those outside are zeroed once.
    int chunks[kChunksOfThread];
#pragma unroll
    for (int i = 0; i < kChunksOfThread; ++i) {
        const int chunk = threadIdx.x + i * kThreads;
        const int x = chunk % kChunksInRow * kChunk;
        const int y = chunk / kChunksInRow;
        const bool isNeeded = x < boxColumns && y < boxRows;
        const bool isInside = at.across.holds(left + x) && at.down.holds(bounds.y + y);
        chunks[i] = isNeeded && isInside ? (bounds.y + y) * a.source.row + left + x : -1;
        for (int box = 0; isNeeded && !isInside && box < kStages * kPlanesInStage; ++box)
            reinterpret_cast<uint4*>(boxes[box / kPlanesInStage][box % kPlanesInStage])[chunk] = {};
    }
    const auto request = [&](int stage, int channel) {
#pragma unroll
        for (int plane = 0; plane < kPlanesInStage; ++plane) {
#pragma unroll
            for (int i = 0; i < kChunksOfThread; ++i) {
                if (chunks[i] >= 0 && channel + plane < a.channelsInGroup)
                    __pipeline_memcpy_async(
                        &boxes[stage][plane][(threadIdx.x + i * kThreads) * kChunk],
                        elementAt(source, (channel + plane) * a.source.channel + chunks[i]),
                        kChunk * sizeof(T));
            }
        }
        __pipeline_commit();
    };

    int corners[kPoints];
#pragma unroll
    for (int i = 0; i < kPoints; ++i)
        corners[i] = (at.y[i].whole - bounds.y) * kBoxWidth + at.x[i].whole - left;
#pragma unroll
    for (int stage = 0; stage < kStages - 1; ++stage)
        request(stage, stage * kPlanesInStage);
    for (int channel = 0; channel < a.channelsInGroup;) {
#pragma unroll
        for (int stage = 0; stage < kStages; ++stage, channel += kPlanesInStage) {
            if (channel >= a.channelsInGroup)
                return;
            __pipeline_wait_prior(kStages - 2);
            __syncthreads();
            request((stage + kStages - 1) % kStages, channel + (kStages - 1) * kPlanesInStage);
#pragma unroll
            for (int plane = 0; plane < kPlanesInStage; ++plane) {
                if (channel + plane < a.channelsInGroup)
                    storePlane([&](int i, int down, int across) {
                        return static_cast<float>(
                            boxes[stage][plane][corners[i] + down * kBoxWidth + across]);
                    });
            }
        }
    }
}

template <class T>
void launchAs(const TensorView& source, const GridSample& sample, const TensorView& grid,
              const MutableTensorView& output, Stream stream) {
    const Shape& shape = output.shape;
    Extent blocks{static_cast<unsigned>(ceilDiv(shape.width, kTileWidth)),
                  static_cast<unsigned>(ceilDiv(shape.height, kThreadRows * kPoints))};
    // As few groups as fill the device, since each finds its box anew.
    const Index wanted = ceilDiv(Index{7} * DeviceLimits::current().processors,
                                 Index{blocks.x} * blocks.y * shape.batch);
    const auto channels = static_cast<int>(
        ceilDiv(shape.channels, std::clamp<Index>(wanted, 1, ceilDiv(shape.channels, 8))));
    const auto groups = ChannelGroups::of(shape.channels, channels);
    blocks.z = static_cast<unsigned>(shape.batch * groups.count);
    launch(narrowPlanesKernel<T>, {blocks, {kThreads}}, 0, stream,
           Arguments<T>{NarrowView<const T>::of(source), NarrowView<const float>::of(grid),
                        NarrowView<T>::of(output), static_cast<int>(shape.width),
                        static_cast<int>(shape.height), groups, channels,
                        GridAxes<2>::of(source.size(), sample.options)});
}

} // namespace

bool tryNarrowPlanesGrid(const TensorView& source, const GridSample& sample, const Region& region,
                         const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForRegion(sample, region);
    if (source.type == PixelType::F32 || !isPlanarBilinear(source, sample.options, grid, output) ||
        source.shape.width % kChunk != 0 || !rowsAlignTo(source, 2 * kChunk) ||
        source.shape.batch * source.shape.channels > kMaxBlocksYZ || region.height > kMaxBlocksYZ)
        return false;
    if (source.type == PixelType::F16)
        launchAs<NarrowFloat<false>>(source, sample, grid, output, stream);
    else
        launchAs<NarrowFloat<true>>(source, sample, grid, output, stream);
    return true;
}

} // namespace warplens::cuda
