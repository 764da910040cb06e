// Warps through box_sampler.cuh. Every tile's box has the same size, which the matrix gives.

#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/bank_conflicts.h"
#include "gpu/cuda/sampling/read_ahead.cuh"
#include "gpu/cuda/sampling/warp_spread.h"
#include "gpu/cuda/staged/box_sampler.cuh"
#include "gpu/cuda/staged/launchers.h"

namespace warplens::cuda {
namespace {

/// A tile's taps along one source axis.
struct BoxAxis {
    FixedAxis coordinate;
    std::int64_t perPatch;
    std::int64_t lowest; ///< the least coordinate in a tile, less the one at its origin
    int extent;

    static BoxAxis of(const FixedAxis& coordinate, Size tile, int taps) {
        const std::int64_t across = (tile.width - 1) * coordinate.perColumn;
        const std::int64_t down = (tile.height - 1) * coordinate.perRow;
        return {coordinate, kPatchWidth * coordinate.perColumn,
                std::min<std::int64_t>(across, 0) + std::min<std::int64_t>(down, 0),
                static_cast<int>((std::abs(across) + std::abs(down)) >> 32) + 1 + taps};
    }

    template <int Taps>
    __device__ TapSpan span(std::int64_t atTile) const {
        return {FixedPosition::of(atTile + lowest).whole - (Taps == 4), extent};
    }
};

/// Two opposite sides of the turned tile, as they lie in its box. Up to half of the box is outside
/// them, and need not be fetched.
struct Slab {
    /// The sides are the lines row = slope·column + top and + bottom, for columns of chunks.
    float slope = 0;
    float top = 0;
    float bottom = 1e6F;

    /// `toTile` is the row of the source → output matrix that measures across the sides.
    static Slab of(const double* toTile, Index side, Point centre, int taps, int pixelBytes) {
        // Upright sides cut nothing off.
        if (std::abs(toTile[1]) < 0.01 * std::abs(toTile[0]))
            return {};
        // A column's chunks lie within a chunk to either side of it, and a tile's place in its box
        // varies by a pixel.
        const double chunk = static_cast<double>(kChunk) / pixelBytes;
        const double reach = taps / 2.0 + 1.1;
        const double slope = -toTile[0] / toTile[1];
        const double half = static_cast<double>(side) / 2 / std::abs(toTile[1]) +
                            std::abs(slope) * (reach + chunk + 0.5) + reach;
        const double middle = centre.y - slope * (centre.x + 0.5);
        return {static_cast<float>(slope / pixelBytes), static_cast<float>(middle - half),
                static_cast<float>(middle + half)};
    }
};

struct Arguments {
    BoxImages images;
    BoxAxis u;
    BoxAxis v;
    SharedRows boxRows;
    Slab slabs[2];
    BoxAhead ahead;
};

struct TileCoordinates {
    const Arguments& a;
    std::int64_t u;
    std::int64_t v;

    __device__ TileCoordinates along(unsigned column, unsigned row) const {
        return {a, u + column * a.u.coordinate.perColumn + row * a.u.coordinate.perRow,
                v + column * a.v.coordinate.perColumn + row * a.v.coordinate.perRow};
    }

    __device__ RowRange rowsRead(int column) const {
        const auto at = static_cast<float>(column);
        const Slab& first = a.slabs[0];
        const Slab& second = a.slabs[1];
        const float top =
            fmaxf(fmaf(first.slope, at, first.top), fmaf(second.slope, at, second.top));
        const float bottom =
            fminf(fmaf(first.slope, at, first.bottom), fmaf(second.slope, at, second.bottom));
        return {__float2int_ru(fmaxf(top, 0)), __float2int_rd(bottom) + 1};
    }

    __device__ std::pair<FixedPosition, FixedPosition> next() {
        const std::pair positions{FixedPosition::of(u), FixedPosition::of(v)};
        u += a.u.perPatch;
        v += a.v.perPatch;
        return positions;
    }
};

__device__ uint2 itemAndPlane(unsigned planes) {
    const unsigned item = planes == 1 ? blockIdx.z : blockIdx.z / planes;
    return {item, blockIdx.z - item * planes};
}

template <class Values, int Taps>
__global__ void __maxnreg__(registersPerThread(Values::kChannels, Taps))
    boxedWarpKernel(const __grid_constant__ Arguments a) {
    extern __shared__ uint4 shared[];
    __shared__ TilePlan plan;
    __shared__ longlong2 atTile;
    if (threadIdx.x == 0) {
        const int tileX = blockIdx.x * a.images.tileWidth;
        const int tileY = blockIdx.y * a.images.tileHeight;
        const std::int64_t u = a.u.coordinate.at(tileX, tileY);
        const std::int64_t v = a.v.coordinate.at(tileX, tileY);
        const auto [item, plane] = itemAndPlane(a.images.planes);
        atTile = {u, v};
        plan =
            TilePlan::of<Taps>(a.images, item, plane, {a.images.x, a.u.span<Taps>(u)},
                               {a.images.y, a.v.span<Taps>(v)}, a.boxRows, a.images.boxBytes > 0);
    }
    // The first warp is busy with the plan. Bicubic has arithmetic enough to wait behind.
    if constexpr (Taps < 4)
        a.ahead.request<sizeof(Values)>(threadIdx.x - 32, [&] {
            const auto [item, plane] = itemAndPlane(a.images.planes);
            return a.images.source + item * a.images.sourceItem + plane * a.images.sourcePlane;
        });
    __syncthreads();
    makeTile<Values, Taps>(a.images, plan, reinterpret_cast<std::uint8_t*>(shared),
                           TileCoordinates{a, atTile.x, atTile.y});
}

/// The banks' turns over the first taps of a patch.
int patchTurns(const Arguments& a, int patch, int pitch) {
    return bankTurns([&](int lane) {
        const int column = patch * kPatchWidth + lane % kPatchWidth;
        const int row = lane / kPatchWidth;
        return ((a.v.coordinate.at(column, row) >> 32) * pitch +
                (a.u.coordinate.at(column, row) >> 32) * a.images.pixelBytes) >>
               2;
    });
}

void findSlabs(Arguments& a, Size tile, int taps) {
    const auto pixels = [](std::int64_t fixed) { return static_cast<double>(fixed) * 0x1p-32; };
    const FixedAxis& u = a.u.coordinate;
    const FixedAxis& v = a.v.coordinate;
    const auto toTile = Affine{
        {pixels(u.perColumn), pixels(u.perRow), 0, pixels(v.perColumn), pixels(v.perRow),
         0}}.inverted();
    if (!toTile)
        return;
    const auto middle = [&](const BoxAxis& axis) {
        const Point inTile = centreOf(tile);
        return (taps == 4 ? 1.5 : 0.5) - pixels(axis.lowest) +
               inTile.x * pixels(axis.coordinate.perColumn) +
               inTile.y * pixels(axis.coordinate.perRow);
    };
    const Point centre{middle(a.u), middle(a.v)};
    a.slabs[0] = Slab::of(&toTile->m[0], tile.width, centre, taps, a.images.pixelBytes);
    a.slabs[1] = Slab::of(&toTile->m[3], tile.height, centre, taps, a.images.pixelBytes);
}

struct Layout {
    Size tile;
    int threads;
    /// The share of the device's shared memory that a block may take.
    int leastResidentBlocks;
};

/// From the best. Large tiles and small blocks spread a warp's set-up over more pixels, but they
/// leave fewer warps to hide latency in.
constexpr std::array kLayouts{Layout{{128, 64}, 256, 5}, Layout{{64, 64}, 128, 10},
                              Layout{{64, 32}, 128, 8}, Layout{{32, 32}, 128, 5},
                              Layout{{32, 32}, 256, 3}};

/// With no box, a tile only gathers the stores, which it does best for rows of 128 bytes or more.
Layout withoutBox(Index bytesPerPixel) {
    return {{bytesPerPixel > 6 ? 32 : 64, bytesPerPixel > 2 ? 32 : 64}, 256, 1};
}

} // namespace

bool tryBoxedWarp(const TensorView& source, const Warp& warp, const Region& region,
                  const MutableTensorView& output, Stream stream) {
    const auto fixed = FixedWarp::of(warp, region);
    if (!fixed || !BoxImages::suit(source, output) || warp.fill.size() > ChannelFill::kCapacity)
        return false;
    const Shape& shape = source.shape;
    const DeviceLimits device = DeviceLimits::current();

    Arguments a{};
    LaunchShape launched;
    const int taps = tapsPerAxis(warp.mode);
    const auto sampling = WarpSpread::of(source, warp, region.size(), region.step);
    const auto layOut = [&](const Layout& layout) {
        const auto& [tile, threads, leastResidentBlocks] = layout;
        a.images = BoxImages::of(source, output, tile, threads, Axis::of(shape.width, warp.padding),
                                 Axis::of(shape.height, warp.padding),
                                 ChannelFill::of(warp.fill, 0, shape.channels));
        a.u = BoxAxis::of(fixed->u, tile, taps);
        a.v = BoxAxis::of(fixed->v, tile, taps);
        a.boxRows = SharedRows::of(std::min(a.u.extent, threads * kChunk) * a.images.pixelBytes,
                                   a.images.sourcePitch, false, threads);
        launched = {a.images.tiles(shape.batch * a.images.planes),
                    {static_cast<unsigned>(threads)}};
        const Index tiles = Index{launched.blocks.x} * launched.blocks.y * launched.blocks.z;
        const bool fillsDevice = !device.holdsAtOnce(tiles * threads * 2);
        return a.boxRows.rowsPerPass > 0 && (fillsDevice || tile.width == 32) &&
               a.images.tileBytes + a.boxRows.bytes(a.v.extent) <=
                   device.sharedBytesPerBlock / leastResidentBlocks;
    };
    const auto* boxed =
        sampling.isSparse(taps) ? kLayouts.end() : std::ranges::find_if(kLayouts, layOut);
    if (boxed != kLayouts.end()) {
        a.boxRows.pitch = bestPitch(a.boxRows.chunksPerRow * kChunk + a.boxRows.pitch % kChunk,
                                    std::numeric_limits<int>::max(), [&](int pitch) {
                                        return patchTurns(a, 0, pitch) + patchTurns(a, 1, pitch);
                                    });
        findSlabs(a, boxed->tile, taps);
        // Under a stronger shrink it costs more than it saves.
        if (sampling.shrink <= 1.5)
            a.ahead = BoxAhead::of(*fixed, boxed->tile, launched.blocks, source, device);
        a.images.gathersBoxes = sampling.shrink <= taps * taps / 2.0;
        a.images.boxBytes = static_cast<int>(a.boxRows.bytes(a.v.extent));
    } else {
        layOut(withoutBox(pixelBytes(source)));
    }
    withBoxedPixels(source, output, [&](auto values) {
        withTaps(warp.mode, [&](auto taps) {
            launch(boxedWarpKernel<decltype(values), decltype(taps)::value>, launched,
                   a.images.tileBytes + a.images.boxBytes, stream, a);
        });
    });
    return true;
}

} // namespace warplens::cuda
