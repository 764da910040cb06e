// Asks for bytes that later blocks will read to be brought into the L2 cache.
//
// Blocks read short pieces of many rows, and each waits for its own. Asked for in long runs and
// ahead of need, the same bytes come at the speed of a copy. These are only hints, so they cannot
// change a result, and they never reach outside a tensor.
#pragma once

#include "gpu/cuda/runtime/device_limits.h"
#include "gpu/cuda/sampling/fixed_warp.h"

#include <algorithm>
#include <cmath>

namespace warplens::cuda {

/// A block's number in the order in which blocks start, among those with its z.
__device__ inline unsigned blockInLayer() {
    return blockIdx.y * gridDim.x + blockIdx.x;
}

__device__ inline unsigned blockInLaunch() {
    return blockIdx.z * gridDim.y * gridDim.x + blockInLayer();
}

/// For bytes that the blocks use from first to last. Each block asks for its share of them.
/// Devices before sm_90 have no instruction for this, and do without.
struct RunAhead {
    static constexpr Index kAlignment = 16;
    static constexpr Index kMostBytes = 64 << 10;

    unsigned lead = 0;
    unsigned share = 0;
    unsigned shares = 0; ///< none turns it off

    /// Enough to cover memory's latency, and little enough to be still in the cache when wanted.
    static Index usualLead(const DeviceLimits& device) { return device.cacheBytes / 24; }

    static RunAhead of(Index bytes, Index blocks, Index lead) {
        const Index share = ceilDiv(bytes, blocks * kAlignment) * kAlignment;
        if (lead < kAlignment || lead >= bytes || share > kMostBytes)
            return {};
        return {static_cast<unsigned>(lead), static_cast<unsigned>(share),
                static_cast<unsigned>((bytes - lead) / share)};
    }

    /// For one item's points.
    static RunAhead ofGrid(const TensorView& grid, Extent blocks, const DeviceLimits& device) {
        const Index bytes = grid.items(0, 1).spanBytes();
        if (!grid.hasInterleavedRows() || grid.strides.row != 2 * grid.shape.width)
            return {};
        return of(bytes, Index{blocks.x} * blocks.y, usualLead(device) / 2);
    }

    /// The bytes before the lead, which no block is early enough to ask for ahead.
    RunAhead opening() const {
        constexpr unsigned kSkipped = kAlignment;
        return shares == 0 ? RunAhead{} : RunAhead{kSkipped, share, (lead - kSkipped) / share};
    }

    /// One thread of each block calls this.
    __device__ void request(const void* first, unsigned block) const {
#if __CUDA_ARCH__ >= 900
        const auto at = reinterpret_cast<std::uintptr_t>(first) + lead + std::size_t{block} * share;
        if (block < shares)
            asm volatile(
                "cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at / kAlignment * kAlignment),
                "r"(share));
#endif
    }
};

/// For a warp. Each block asks for the middle of the source box of a tile some rows below its own.
/// The corners of a turned tile's box are the middles of its neighbours'.
struct BoxAhead {
    /// The rectangle's corner, by the block's column and row.
    FixedAxis left;
    FixedAxis top;
    int width;
    unsigned rows = 0;
    unsigned blockRows = 0; ///< those that have a tile to ask for; none turns it off
    int sourceWidth;
    unsigned sourceHeight;
    Index pitch;

    /// `warp` starts at the first tile.
    static BoxAhead of(const FixedWarp& warp, Size tile, Extent blocks, const TensorView& source,
                       const DeviceLimits& device) {
        const auto ahead = static_cast<int>(ceilDiv(2 * device.processors, blocks.x));
        if (ahead >= static_cast<int>(blocks.y))
            return {};
        const auto pixels = [](std::int64_t fixed) { return static_cast<double>(fixed) * 0x1p-32; };
        const auto extent = [&](const FixedAxis& axis) {
            return pixels(std::abs(axis.perColumn) * tile.width +
                          std::abs(axis.perRow) * tile.height);
        };
        const double area = std::abs(pixels(warp.u.perColumn) * pixels(warp.v.perRow) -
                                     pixels(warp.u.perRow) * pixels(warp.v.perColumn)) *
                            static_cast<double>(tile.width * tile.height);
        if (area < 1)
            return {};
        // A little over the tile's own area, as such rectangles do not tile the plane exactly.
        const double kept =
            std::min(std::sqrt(1.15 * area / (extent(warp.u) * extent(warp.v))), 1.0);
        const auto length = [&](const FixedAxis& axis) {
            return static_cast<int>(std::ceil(extent(axis) * kept));
        };
        const auto corner = [&](const FixedAxis& axis) -> FixedAxis {
            const auto columns = static_cast<int>(tile.width);
            const auto rows = static_cast<int>(tile.height);
            return {axis.at(columns / 2, rows / 2 + ahead * rows) -
                        (std::int64_t{length(axis)} << 31),
                    axis.perColumn * columns, axis.perRow * rows};
        };
        return {corner(warp.u),
                corner(warp.v),
                length(warp.u),
                static_cast<unsigned>(length(warp.v)),
                blocks.y - ahead,
                static_cast<int>(source.shape.width),
                static_cast<unsigned>(source.shape.height),
                source.strides.row * bytesPerValue(source.type)};
    }

    /// A thread asks for one `row` of the rectangle. `image()` gives the plane's first byte.
    template <int PixelBytes, class Image>
    __device__ void request(unsigned row, const Image& image) const {
        constexpr int kLineBytes = 128;
        if (row >= rows || blockIdx.y >= blockRows)
            return;
        const int x = FixedPosition::of(left.at(blockIdx.x, blockIdx.y)).whole;
        const unsigned y = FixedPosition::of(top.at(blockIdx.x, blockIdx.y)).whole + row;
        if (y >= sourceHeight)
            return;
        const std::uint8_t* line = image() + y * pitch + Index{max(x, 0)} * PixelBytes;
#pragma unroll 1
        for (int pixels = min(x + width, sourceWidth) - max(x, 0); pixels > 0;
             pixels -= kLineBytes / PixelBytes, line += kLineBytes / PixelBytes * PixelBytes)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
    }
};

} // namespace warplens::cuda
