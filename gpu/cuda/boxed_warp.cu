// Warps through box_sampler.cuh. Every tile's box has the same size, which the matrix gives.

#include "gpu/cuda/box_sampler.cuh"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/ranking.h"
#include "gpu/cuda/tuned.h"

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
    float perByte = 0;
    float perRow = 0;
    float offset = 0; ///< so that chunks between the sides give −1 to 1

    /// `toTile` is the row of the source → output matrix that measures across the sides.
    static Slab of(const double* toTile, Index side, Point centre, int taps, int pixelBytes) {
        const double halfChunk = kChunk / 2.0 / pixelBytes;
        // A tile's place in its box varies by a pixel.
        const double reach = taps / 2.0 + 1.1;
        const double half = static_cast<double>(side) / 2 +
                            std::abs(toTile[0]) * (reach + halfChunk + 0.5) +
                            std::abs(toTile[1]) * reach;
        return {static_cast<float>(toTile[0] / pixelBytes / half),
                static_cast<float>(toTile[1] / half),
                static_cast<float>(
                    (toTile[0] * (halfChunk - 0.5 - centre.x) - toTile[1] * centre.y) / half)};
    }

    __device__ bool holds(float row, float byte) const {
        return fabsf(fmaf(perByte, byte, fmaf(perRow, row, offset))) <= 1;
    }
};

struct Arguments {
    BoxImages images;
    BoxAxis u;
    BoxAxis v;
    SharedRows boxRows;
    Slab slabs[2];
};

struct TileCoordinates {
    const Arguments& a;
    std::int64_t u;
    std::int64_t v;

    __device__ TileCoordinates along(unsigned column, unsigned row) const {
        return {a, u + column * a.u.coordinate.perColumn + row * a.u.coordinate.perRow,
                v + column * a.v.coordinate.perColumn + row * a.v.coordinate.perRow};
    }

    __device__ bool mayRead(int row, int byte) const {
        return a.slabs[0].holds(row, byte) && a.slabs[1].holds(row, byte);
    }

    __device__ std::pair<FixedPosition, FixedPosition> next() {
        const std::pair positions{FixedPosition::of(u), FixedPosition::of(v)};
        u += a.u.perPatch;
        v += a.v.perPatch;
        return positions;
    }
};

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
        const unsigned item = a.images.planes == 1 ? blockIdx.z : blockIdx.z / a.images.planes;
        atTile = {u, v};
        plan = TilePlan::of<Taps>(a.images, item, blockIdx.z - item * a.images.planes,
                                  a.u.span<Taps>(u), a.v.span<Taps>(v), a.boxRows,
                                  a.images.boxBytes > 0);
    }
    __syncthreads();
    makeTile<Values, Taps>(a.images, plan, reinterpret_cast<std::uint8_t*>(shared),
                           TileCoordinates{a, atTile.x, atTile.y});
}

/// How many turns the shared memory's banks take over the first taps of two patches.
int bankTurns(const Arguments& a, int pitch) {
    int turns = 0;
    for (const int patch : {0, 1}) {
        std::array<std::int64_t, 32> words{};
        std::array<int, 32> wordsInBank{};
        for (int lane = 0; lane < 32; ++lane) {
            const int column = patch * kPatchWidth + lane % kPatchWidth;
            const int row = lane / kPatchWidth;
            const std::int64_t word =
                ((a.v.coordinate.at(column, row) >> 32) * pitch +
                 (a.u.coordinate.at(column, row) >> 32) * a.images.pixelBytes) >>
                2;
            if (std::find(words.begin(), words.begin() + lane, word) == words.begin() + lane)
                ++wordsInBank[word & 31];
            words[lane] = word;
        }
        turns += *std::max_element(wordsInBank.begin(), wordsInBank.end());
    }
    return turns;
}

/// Which pitch keeps a patch's taps in different banks depends on the angle, so each is tried.
int bestPitch(const Arguments& a) {
    const int least = a.boxRows.chunksPerRow * kChunk + a.boxRows.pitch % kChunk;
    std::array<int, 8> turns{};
    for (int spare = 0; spare < 8; ++spare)
        turns[spare] = bankTurns(a, least + spare * kChunk);
    return least +
           static_cast<int>(std::min_element(turns.begin(), turns.end()) - turns.begin()) * kChunk;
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
constexpr std::array kLayouts{Layout{{128, 64}, 256, 8}, Layout{{64, 64}, 128, 12},
                              Layout{{64, 32}, 128, 8}, Layout{{32, 32}, 128, 8},
                              Layout{{32, 32}, 256, 3}};

} // namespace

bool tryBoxedWarp(const TensorView& source, const Warp& warp, const Window& window,
                  const MutableTensorView& output, Stream stream) {
    const auto fixed = FixedWarp::of(warp, window);
    if (!fixed || !BoxImages::suit(source, output) || warp.fill.size() > ChannelFill::kCapacity)
        return false;
    const Shape& shape = source.shape;
    const DeviceLimits device = DeviceLimits::current();

    Arguments a{};
    LaunchShape launched;
    for (const auto& [tile, threads, leastResidentBlocks] : kLayouts) {
        a.images = BoxImages::of(source, output, tile, threads, Axis::of(shape.width, warp.padding),
                                 Axis::of(shape.height, warp.padding),
                                 ChannelFill::of(warp.fill, 0, shape.channels));
        a.u = BoxAxis::of(fixed->u, tile, tapsPerAxis(warp.mode));
        a.v = BoxAxis::of(fixed->v, tile, tapsPerAxis(warp.mode));
        a.boxRows = SharedRows::of(std::min(a.u.extent, threads * kChunk) * a.images.pixelBytes,
                                   a.images.sourcePitch, false, threads);
        launched = {a.images.tiles(shape.batch * a.images.planes),
                    {static_cast<unsigned>(threads)}};
        const Index tiles = Index{launched.blocks.x} * launched.blocks.y * launched.blocks.z;
        const Index room = device.sharedBytesPerBlock / leastResidentBlocks - a.images.tileBytes;
        if (isSparse(warp, window.step) || a.boxRows.rowsPerPass == 0 ||
            a.boxRows.bytes(a.v.extent) > room ||
            (tile.width > 32 && device.holdsAtOnce(tiles * threads * 2)))
            continue;
        a.boxRows.pitch = bestPitch(a);

        findSlabs(a, tile, tapsPerAxis(warp.mode));
        a.images.boxBytes = static_cast<int>(a.boxRows.bytes(a.v.extent));
        break;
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
