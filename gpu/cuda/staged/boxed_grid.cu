// Bicubic grid sampling through box_sampler.cuh; with fewer taps the box does not repay its cost.
//
// A block reads its tile's points, finds the box that holds
// them, and serves several planes from the same coordinates. A box that does not fit is not copied.

#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/narrow_view.cuh"
#include "gpu/cuda/sampling/warp_spread.h"
#include "gpu/cuda/staged/box_sampler.cuh"
#include "gpu/cuda/staged/launchers.h"

namespace warplens::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kTaps = 4;
constexpr int kSide = kPatchWidth * kMostPatchesAtOnce;
/// So that the rows of a patch lie in different banks.
constexpr int kPointsPitch = kSide + kPatchWidth;
constexpr int kPlanesPerBlock = 4;
/// The rest stays cache, which the tiles whose boxes do not fit depend on.
constexpr int kPercentSharedMemory = 70;

struct Arguments {
    BoxImages images;
    GridView grid;
    GridAxis x;
    GridAxis y;
    unsigned planeGroups;
};

/// The least and the greatest whole parts in a tile, along one axis.
struct Reach {
    int lowest = std::numeric_limits<int>::max();
    int highest = std::numeric_limits<int>::min();

    __device__ void add(AxisPosition position) {
        // No box can serve a NaN.
        const bool isNan = isnan(position.fraction);
        lowest = min(lowest, isNan ? -kFarthestTap : position.whole);
        highest = max(highest, isNan ? kFarthestTap : position.whole);
    }

    /// The whole warp calls this.
    __device__ void mergeInto(int2& block) {
#if __CUDA_ARCH__ >= 800
        lowest = __reduce_min_sync(~0U, lowest);
        highest = __reduce_max_sync(~0U, highest);
#else
        for (int other = 16; other > 0; other /= 2) {
            lowest = min(lowest, __shfl_xor_sync(~0U, lowest, other));
            highest = max(highest, __shfl_xor_sync(~0U, highest, other));
        }
#endif
        if (threadIdx.x % 32 == 0) {
            atomicMin(&block.x, lowest);
            atomicMax(&block.y, highest);
        }
    }
};

/// Whether the reach is short enough to count with.
__device__ bool isBounded(int2 reach) {
    return static_cast<unsigned>(reach.y) - reach.x < 4096;
}

struct TileCoordinates {
    const float2* point;

    __device__ TileCoordinates along(int column, int row) const {
        return {point + row * kPointsPitch + column};
    }

    __device__ static RowRange rowsRead(int) { return RowRange::all(); }

    __device__ std::pair<AxisPosition, AxisPosition> next() {
        const float2 at = *point;
        point += kPatchWidth;
        return {GridAxis::split<kTaps>(at.x), GridAxis::split<kTaps>(at.y)};
    }
};

template <class Values>
__global__ void __maxnreg__(registersPerThread(Values::kChannels, kTaps))
    boxedGridKernel(const __grid_constant__ Arguments a) {
    extern __shared__ uint4 shared[];
    __shared__ float2 points[kSide * kPointsPitch];
    __shared__ int2 reaches[2];
    __shared__ TilePlan plans[kPlanesPerBlock];
    const BoxImages& images = a.images;
    const unsigned item = a.planeGroups == 1 ? blockIdx.z : blockIdx.z / a.planeGroups;
    const unsigned firstPlane = (blockIdx.z - item * a.planeGroups) * kPlanesPerBlock;
    const unsigned planes = min(kPlanesPerBlock, images.planes - firstPlane);
    Reach across;
    Reach down;
    if (threadIdx.x < 2)
        reaches[threadIdx.x] = {across.lowest, across.highest};
    __syncthreads();

    // Points past the region repeat its last ones.
    const int column = threadIdx.x % kSide;
    constexpr int kRowsApart = kThreads / kSide;
    const int firstRow = threadIdx.x / kSide;
    float2 read[kSide / kRowsApart];
    a.grid.read(
        settled(a.grid.item(item)), min(blockIdx.x * kSide + column, images.width - 1),
        [&](int k) {
            return min(blockIdx.y * kSide + firstRow + k * kRowsApart, images.height - 1);
        },
        read);
#pragma unroll
    for (int k = 0; k < kSide / kRowsApart; ++k) {
        const float2 at{a.x.coordinate<kTaps>(read[k].x), a.y.coordinate<kTaps>(read[k].y)};
        points[(firstRow + k * kRowsApart) * kPointsPitch + column] = at;
        across.add(GridAxis::split<kTaps>(at.x));
        down.add(GridAxis::split<kTaps>(at.y));
    }
    across.mergeInto(reaches[0]);
    down.mergeInto(reaches[1]);
    __syncthreads();

    if (threadIdx.x < planes) {
        const bool bounded = isBounded(reaches[0]) && isBounded(reaches[1]);
        // A span across the edge promises nothing about the taps.
        const auto spanOf = [&](int2 reach) {
            return bounded ? TapSpan{reach.x - 1, reach.y - reach.x + kTaps} : TapSpan{-1, kTaps};
        };
        const SourceSpan x(images.x, spanOf(reaches[0]));
        const SourceSpan y(images.y, spanOf(reaches[1]));
        const auto boxRows =
            SharedRows::of(x.boxExtent() * sizeof(Values), images.sourcePitch, false, kThreads);
        const bool fits =
            bounded && boxRows.rowsPerPass > 0 && boxRows.bytes(y.boxExtent()) <= images.boxBytes;
        plans[threadIdx.x] =
            TilePlan::of<kTaps>(images, item, firstPlane + threadIdx.x, x, y, boxRows, fits);
    }
#pragma unroll 1
    for (unsigned plane = 0; plane < planes; ++plane) {
        __syncthreads();
        makeTile<Values, kTaps>(images, plans[plane], reinterpret_cast<std::uint8_t*>(shared),
                                TileCoordinates{points});
    }
}

/// Room for a tile's box at any angle, if the grid shrinks about as much as it seems to. More would
/// cost resident blocks.
int boxBytesFor(const TensorView& source, const GridSample& sample) {
    const double bytes =
        std::max(apparentShrink(source, sample), 1.0) * static_cast<double>(pixelBytes(source));
    return (bytes < 4 ? 16 : 24) << 10;
}

} // namespace

bool tryBoxedGrid(const TensorView& source, const GridSample& sample, const Region& region,
                  const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForRegion(sample, region);
    if (sample.options.mode != Interpolation::Bicubic || !BoxImages::suit(source, output) ||
        !itemFitsInt(grid) || ceilDiv(region.height, kSide) > kMaxBlocksYZ)
        return false;
    const auto x = GridAxis::of(source.shape.width, sample.options);
    const auto y = GridAxis::of(source.shape.height, sample.options);
    Arguments a{BoxImages::of(source, output, {kSide, kSide}, kThreads, x.taps, y.taps, {}),
                GridView::of(grid), x, y};
    a.planeGroups = static_cast<unsigned>(ceilDiv(a.images.planes, kPlanesPerBlock));
    a.images.boxBytes = boxBytesFor(source, sample);
    withBoxedPixels(source, output, [&](auto values) {
        const auto kernel = boxedGridKernel<decltype(values)>;
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                   kPercentSharedMemory),
              "divide its cache");
        launch(kernel, {a.images.tiles(source.shape.batch * a.planeGroups), {kThreads}},
               a.images.tileBytes + a.images.boxBytes, stream, a);
    });
    return true;
}

} // namespace warplens::cuda
