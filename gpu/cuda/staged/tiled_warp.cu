// Bilinear warps of 8-bit images, planar or with 3 interleaved channels.
//
// These are limited by instructions, not memory, so the work for each pixel is cut to the bone:
// - A block stages the source box of one output tile in shared memory, one word for each source
//   pixel, with the padding already applied. For grey the word holds all four taps of the cell; for
//   colour it holds the channels.
// - The blend is a dot product with 16-bit weights across and a float down. It leaves the result in
//   the third byte of a word.

#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/alignment.h"
#include "gpu/cuda/sampling/bank_conflicts.h"
#include "gpu/cuda/sampling/group_store.cuh"
#include "gpu/cuda/sampling/read_ahead.cuh"
#include "gpu/cuda/staged/launchers.h"
#include "gpu/cuda/staged/tile_box.cuh"

#include <algorithm>
#include <limits>

namespace warplens::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerProcessor = 6;
#if __CUDA_ARCH__ == 750
constexpr int kBlocksWithRegisters = 4; // all that its processors have threads for
#else
constexpr int kBlocksWithRegisters = kBlocksPerProcessor;
#endif
constexpr int kMaxExtent = 255;
constexpr int kWeightBits = kValueShift;

/// The rows that a thread loads before it stages the first. Grey has registers for more, and fewer
/// threads then spend instructions on setting out.
constexpr int rowBatch(int channels) {
    return channels == 1 ? 10 : 4;
}

struct Arguments {
    const std::uint8_t* source;
    std::uint8_t* output;
    int sourceRow;
    int outputRow;
    Index sourceItem;
    Index outputItem;
    Index sourcePlane;
    Index outputPlane;
    unsigned planes;
    unsigned fill; ///< a byte for each channel
    TileAxis u;
    TileAxis v;

    /// A thread stages a strip of `rowsPerThread` rows, one group wide.
    int rowsPerThread;
    unsigned stagingThreads;
    unsigned groupsPerRow;
    /// In 16 bits, rounded up, which divides any thread's number exactly.
    unsigned groupsReciprocal;
    /// How many columns and rows a strip can start at without needing padding.
    uint2 interior;
    unsigned boxPitch;  ///< in groups
    unsigned cellSteps; ///< the bytes from cell to cell and from row to row, 16 bits each

    /// Where the region starts in the first tile.
    int windowX;
    int windowY;
    int windowWidth;
    int windowHeight;
    /// The tiles that lie wholly in the region; none unless every group starts on a word.
    uint2 firstWholeTile;
    uint2 wholeTiles;
    BoxAhead ahead;
};

template <int Channels>
__device__ unsigned paddedPixel(const Arguments& a, const std::uint8_t* image, int row,
                                int column) {
    if ((row | column) < 0)
        return a.fill;
    const std::uint8_t* pixel = image + Index{row} * a.sourceRow + Index{column} * Channels;
    unsigned word = 0;
#pragma unroll
    for (int channel = 0; channel < Channels; ++channel)
        word |= unsigned{__ldg(pixel + channel)} << 8 * channel;
    return word;
}

/// __byte_perm, without the masking of a selector that is not a constant.
__device__ unsigned pick(unsigned low, unsigned high, unsigned selector) {
    unsigned word;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(selector));
    return word;
}

__device__ uint4 cellsOf(uint2 above, uint2 below) {
    return {__byte_perm(above.x, below.x, 0x5410), __byte_perm(above.x, below.x, 0x7632),
            __byte_perm(above.y, below.y, 0x5410), __byte_perm(above.y, below.y, 0x7632)};
}

/// Reads one group of columns, row after row, where no padding can be needed. Its aligned loads
/// touch up to 3 bytes before the group and 4 after. Grey comes as the four pairs of neighbours.
template <int Channels, bool RowsAlignAlike>
struct InteriorReader {
    const std::uint8_t* aligned;
    unsigned lead;
    int rowBytes;

    __device__ InteriorReader(const std::uint8_t* first, int rowBytes)
        : lead(reinterpret_cast<std::uintptr_t>(first) % 4), rowBytes(rowBytes) {
        aligned = first - lead;
    }

    __device__ auto next() {
        unsigned w[Channels + 1];
#pragma unroll
        for (int i = 0; i <= Channels; ++i)
            w[i] = __ldg(reinterpret_cast<const unsigned*>(aligned) + i);
        const unsigned skipped = lead;
        if constexpr (RowsAlignAlike) {
            aligned += rowBytes;
        } else {
            aligned += (rowBytes + static_cast<int>(lead)) & ~3;
            lead = (lead + rowBytes) & 3;
        }
        if constexpr (Channels == 1) {
            return uint2{pick(w[0], w[1], 0x2110 + skipped * 0x1111),
                         pick(w[0], w[1], 0x4332 + skipped * 0x1111)};
        } else {
#pragma unroll
            for (int i = 0; i < Channels; ++i)
                w[i] = __funnelshift_r(w[i], w[i + 1], 8 * skipped);
            return uint4{w[0], __byte_perm(w[0], w[1], 0x543), __byte_perm(w[1], w[2], 0x432),
                         w[2] >> 8};
        }
    }
};

template <int Channels>
struct PaddingReader {
    const Arguments& a;
    const std::uint8_t* image;
    int y;
    int columns[kGroup + 1];

    __device__ auto next() {
        const int row = a.v.axis.pad(y++);
        unsigned p[kGroup + 1];
#pragma unroll
        for (int i = 0; i < kGroup + (Channels == 1); ++i)
            p[i] = paddedPixel<Channels>(a, image, row, columns[i]);
        if constexpr (Channels == 1)
            return uint2{__byte_perm(__byte_perm(p[0], p[1], 0x440), p[2], 0x4210),
                         __byte_perm(__byte_perm(p[2], p[3], 0x440), p[4], 0x4210)};
        else
            return uint4{p[0], p[1], p[2], p[3]};
    }
};

/// `rows` is a multiple of Batch, and a batch's loads are all issued before the first is used.
template <int Channels, int Batch, class Reader>
__device__ void stageRows(Reader reader, int rows, uint4* cells, int pitch) {
    [[maybe_unused]] uint2 above{};
    if constexpr (Channels == 1)
        above = reader.next();
#pragma unroll 1
    for (int first = 0; first < rows; first += Batch) {
        decltype(reader.next()) read[Batch];
#pragma unroll
        for (int k = 0; k < Batch; ++k)
            read[k] = reader.next();
#pragma unroll
        for (int k = 0; k < Batch; ++k, cells += pitch) {
            if constexpr (Channels == 1) {
                *cells = cellsOf(above, read[k]);
                above = read[k];
            } else {
                *cells = read[k];
            }
        }
    }
}

template <int Channels>
__device__ void stageBox(const Arguments& a, const std::uint8_t* image, int left, int top,
                         uint4* box) {
    if (threadIdx.x >= a.stagingThreads)
        return;
    const unsigned strip = (threadIdx.x * a.groupsReciprocal) >> 16;
    const unsigned group = threadIdx.x - strip * a.groupsPerRow;
    const unsigned firstRow = strip * a.rowsPerThread;
    const int x = left + group * kGroup;
    const int y = top + firstRow;
    uint4* cells = box + (firstRow * a.boxPitch + group);

    // The margins keep the aligned loads inside the row.
    if ((static_cast<unsigned>(x - 3) < a.interior.x) & (static_cast<unsigned>(y) < a.interior.y)) {
        const std::uint8_t* first =
            image + Index{y} * a.sourceRow + static_cast<unsigned>(x) * Channels;
        if (a.sourceRow % 4 == 0)
            stageRows<Channels, rowBatch(Channels)>(
                InteriorReader<Channels, true>(first, a.sourceRow), a.rowsPerThread, cells,
                a.boxPitch);
        else
            stageRows<Channels, rowBatch(Channels)>(
                InteriorReader<Channels, false>(first, a.sourceRow), a.rowsPerThread, cells,
                a.boxPitch);
        return;
    }
    PaddingReader<Channels> reader{a, image, y, {}};
#pragma unroll
    for (int i = 0; i <= kGroup; ++i)
        reader.columns[i] = a.u.axis.pad(x + i);
    stageRows<Channels, 2>(reader, a.rowsPerThread, cells, a.boxPitch);
}

/// Blends one output pixel; each channel's value is the third byte of its word.
template <int Channels>
__device__ void blendPixel(const Arguments& a, const unsigned* box, unsigned u, unsigned v,
                           unsigned* channels) {
    // One dot product of the two whole parts with the bytes of a cell and of a row.
    const unsigned offset = __dp2a_lo(a.cellSteps, __byte_perm(u, v, 0x73), 0U);
    const auto* cell =
        reinterpret_cast<const unsigned*>(reinterpret_cast<const char*>(box) + offset);
    // Both weights, 16 bits each. They add up to one less than 2^16, which the 255 makes up for.
    const unsigned across = __byte_perm(u, 0, 0x2121) ^ 0xFFFF;
    constexpr unsigned kRounding = (1U << (kWeightBits - 1)) + 255;
    // Integers under 2^24 are floats as they stand, 2^-149 times as large, and floats have a unit
    // of their own that would be idle.
    const float down = __uint_as_float(v & ((1U << kFractionBits) - 1)) * 0x1p125F;
    const auto mix = [&](unsigned above, unsigned below) {
        const float first = __uint_as_float(above);
        return __float_as_uint(fmaf(down, __uint_as_float(below) - first, first));
    };
    if constexpr (Channels == 1) {
        channels[0] = mix(__dp2a_lo(across, *cell, kRounding), __dp2a_hi(across, *cell, kRounding));
    } else {
        const unsigned pitch = a.boxPitch * kGroup;
#pragma unroll
        for (int pair = 0; pair < 2; ++pair) {
            const unsigned selector = pair == 0 ? 0x5140 : 0x7362;
            const unsigned above = __byte_perm(cell[0], cell[1], selector);
            const unsigned below = __byte_perm(cell[pitch], cell[pitch + 1], selector);
            channels[2 * pair] =
                mix(__dp2a_lo(across, above, kRounding), __dp2a_lo(across, below, kRounding));
            if (2 * pair + 1 < Channels)
                channels[2 * pair + 1] =
                    mix(__dp2a_hi(across, above, kRounding), __dp2a_hi(across, below, kRounding));
        }
    }
}

/// A thread's groups of pixels in one tile. `blendGroup(u, v, values)` makes one.
template <int Channels, int Side, class BlendGroup>
__device__ void writeTile(const Arguments& a, std::uint8_t* image, int left, int top, unsigned u,
                          unsigned v, const BlendGroup& blendGroup) {
    constexpr int kThreadsPerRow = Side / kGroup;
    constexpr int kRowsPerPass = kThreads / kThreadsPerRow;
    const int x = threadIdx.x % kThreadsPerRow * kGroup;
    const int y = threadIdx.x / kThreadsPerRow;
    std::uint8_t* out = image + Index{top + y} * a.outputRow + (left + x) * Channels;
    u += x * a.u.columnStep + y * a.u.rowStep;
    v += x * a.v.columnStep + y * a.v.rowStep;
    PixelGroup<Channels> group;

    // Nearly every tile is whole and aligned, and needs no check for each group.
    if ((blockIdx.x - a.firstWholeTile.x < a.wholeTiles.x) &
        (blockIdx.y - a.firstWholeTile.y < a.wholeTiles.y)) {
#pragma unroll
        for (int down = 0; down < Side; down += kRowsPerPass) {
            blendGroup(u + down * a.u.rowStep, v + down * a.v.rowStep, group.values);
            group.storeAligned(out + Index{down} * a.outputRow);
        }
        return;
    }
    const bool isCut = left < 0 || left + Side > a.windowWidth;
#pragma unroll 1
    for (int down = 0; down < Side;
         down += kRowsPerPass, out += Index{kRowsPerPass} * a.outputRow) {
        blendGroup(u + down * a.u.rowStep, v + down * a.v.rowStep, group.values);
        const bool stores =
            static_cast<unsigned>(top + y + down) < static_cast<unsigned>(a.windowHeight);
        if (!isCut)
            group.template storeInRow<kThreadsPerRow>(out, stores);
        else if (stores)
            group.storeWithin(out, left + x, a.windowWidth);
    }
}

template <int Channels, int Side>
__global__ void __launch_bounds__(kThreads, kBlocksWithRegisters)
    tiledWarpKernel(const __grid_constant__ Arguments a) {
    extern __shared__ uint4 box[];
    const int tileX = blockIdx.x * Side - a.windowX;
    const int tileY = blockIdx.y * Side - a.windowY;
    const BoxPlace across = a.u.place(blockIdx.x, blockIdx.y);
    const BoxPlace down = a.v.place(blockIdx.x, blockIdx.y);
    const std::uint8_t* source = a.source;
    std::uint8_t* output = a.output;
    if (blockIdx.z > 0) {
        const unsigned item = blockIdx.z / a.planes;
        const unsigned plane = blockIdx.z - item * a.planes;
        source += item * a.sourceItem + plane * a.sourcePlane;
        output += item * a.outputItem + plane * a.outputPlane;
    }
    // From the last thread down, as those have the least staging to do. Colour gains nothing.
    if constexpr (Channels == 1)
        a.ahead.request<Channels>(kThreads - 1 - threadIdx.x, [&] { return source; });
    if (a.u.missesImage(across.start) | a.v.missesImage(down.start)) {
        writeTile<Channels, Side>(a, output, tileX, tileY, 0, 0,
                                  [&](unsigned, unsigned, unsigned* values) {
#pragma unroll
                                      for (int i = 0; i < kGroup * Channels; ++i)
                                          values[i] = a.fill >> 8 * (i % Channels) << kValueShift;
                                  });
        return;
    }
    stageBox<Channels>(a, source, across.start, down.start, box);
    __syncthreads();
    writeTile<Channels, Side>(a, output, tileX, tileY, across.origin, down.origin,
                              [&](unsigned u, unsigned v, unsigned* values) {
#pragma unroll
                                  for (int i = 0; i < kGroup; ++i)
                                      blendPixel<Channels>(
                                          a, reinterpret_cast<const unsigned*>(box),
                                          u + i * a.u.columnStep, v + i * a.v.columnStep,
                                          values + i * Channels);
                              });
}

/// The banks' turns over a few of a warp's reads of the box.
int readTurns(const FixedWarp& warp, int side, int pitch) {
    const int threadsPerRow = side / kGroup;
    int turns = 0;
    for (int pixel = 0; pixel < kGroup; ++pixel) {
        turns += bankTurns([&](int lane) {
            const int x = lane % threadsPerRow * kGroup + pixel;
            const int y = lane / threadsPerRow + 5 * pixel;
            return (warp.v.at(x, y) >> 32) * (pitch / 4) + (warp.u.at(x, y) >> 32);
        });
    }
    return turns;
}

/// Lays out the box for tiles of `side`, and returns its bytes, or nothing if it does not fit.
std::optional<int> layOutBox(Arguments& a, const FixedWarp& warp, WarpPadding padding, Size source,
                             int side, int channels, const DeviceLimits& device) {
    // With half a weight step added, truncating a coordinate to a weight rounds it.
    constexpr int kHalfWeightStep = 1 << (kFractionBits - kWeightBits - 1);
    a.u = TileAxis::of(warp.u, side, kHalfWeightStep, Axis::of(source.width, padding));
    a.v = TileAxis::of(warp.v, side, 0, Axis::of(source.height, padding));
    if (std::max(a.u.extent, a.v.extent) > kMaxExtent)
        return std::nullopt;
    const int secondTap = channels > 1 ? 1 : 0;
    const int rowsRead = a.v.extent + secondTap;
    a.groupsPerRow = static_cast<unsigned>(ceilDiv(a.u.extent + secondTap, kGroup));
    a.groupsReciprocal = static_cast<unsigned>(ceilDiv(1 << 16, a.groupsPerRow));
    a.rowsPerThread = roundUp(ceilDiv(rowsRead, kThreads / a.groupsPerRow), rowBatch(channels));
    const int rows = roundUp(rowsRead, a.rowsPerThread);
    a.stagingThreads = rows / a.rowsPerThread * a.groupsPerRow;
    a.interior = {static_cast<unsigned>(std::max<Index>(source.width - 2 * kGroup - 2, 0)),
                  static_cast<unsigned>(std::max<Index>(source.height - a.rowsPerThread, 0))};

    constexpr int kGroupBytes = sizeof(uint4);
    const int least = static_cast<int>(a.groupsPerRow) * kGroupBytes;
    if (rows * (least + kGroupBytes) > kTileSharedBytes)
        return std::nullopt;
    // A wider pitch may save turns, but must not cost a resident block.
    const int room =
        std::min(device.sharedBytesPerBlock / kBlocksPerProcessor - 1024, kTileSharedBytes);
    const int most = std::max(room / rows, least + kGroupBytes);
    const int pitch =
        bestPitch(least, most, [&](int tried) { return readTurns(warp, side, tried); });
    a.boxPitch = pitch / kGroupBytes;
    a.cellSteps = pitch << 16 | sizeof(unsigned);
    return rows * pitch;
}

/// Moves the first tile to the one that holds the region's corner.
void placeWindow(Arguments& a, const Region& region, int side, int channels) {
    for (TileAxis* axis : {&a.u, &a.v})
        axis->lowest.origin = axis->lowest.at(region.x / side, region.y / side);
    a.windowX = static_cast<int>(region.x % side);
    a.windowY = static_cast<int>(region.y % side);
    a.windowWidth = static_cast<int>(region.width);
    a.windowHeight = static_cast<int>(region.height);

    const auto firstGroup = reinterpret_cast<std::uintptr_t>(a.output) - region.x * channels;
    if ((firstGroup | a.outputRow | a.outputItem | (a.planes > 1 ? a.outputPlane : 0)) % 4 != 0)
        return;
    const auto wholeTiles = [&](int start, int length) {
        return static_cast<unsigned>(std::max((start + length) / side - (start > 0), 0));
    };
    a.firstWholeTile = {a.windowX > 0, a.windowY > 0};
    a.wholeTiles = {wholeTiles(a.windowX, a.windowWidth), wholeTiles(a.windowY, a.windowHeight)};
}

template <int Side>
auto kernelFor(int channels) {
    return channels == 1 ? tiledWarpKernel<1, Side> : tiledWarpKernel<3, Side>;
}

} // namespace

bool tryTiledWarp(const TensorView& source, const Warp& warp, const Region& region,
                  const MutableTensorView& output, Stream stream) {
    if (source.type != PixelType::U8 || warp.mode != Interpolation::Bilinear || region.step != 1 ||
        !suitsTiles(warp.outputToSource))
        return false;

    const bool planar = bothPlanar(source, output);
    const int channels = planar ? 1 : 3;
    const Index planes = planar ? source.shape.channels : 1;
    if (!planar && !(bothInterleaved(source, output) && source.shape.channels == channels))
        return false;

    Arguments a{};
    for (Index channel = 0; channel < source.shape.channels; ++channel) {
        const double value = fillFor(warp.fill, channel);
        if (value != std::floor(value) || (planar && value != warp.fill[0]))
            return false;
        a.fill |= static_cast<unsigned>(value) << (planar ? 0 : 8 * channel);
    }

    // Judged on the whole output, so that every region of it gets the same kernel.
    const auto fixed = FixedWarp::of(warp, Region::whole(warp.outputSize));
    if (!fixed || source.shape.batch * planes > kMaxBlocksYZ ||
        std::max(source.strides.row, output.strides.row) > std::numeric_limits<int>::max() - 4)
        return false;
    const DeviceLimits device = DeviceLimits::current();
    int side = 64;
    auto sharedBytes = layOutBox(a, *fixed, warp.padding, source.size(), side, channels, device);
    if (!sharedBytes)
        sharedBytes =
            layOutBox(a, *fixed, warp.padding, source.size(), side = 32, channels, device);
    if (!sharedBytes)
        return false;

    a.source = source.values<std::uint8_t>();
    a.output = output.values<std::uint8_t>();
    a.sourceRow = static_cast<int>(source.strides.row);
    a.outputRow = static_cast<int>(output.strides.row);
    a.sourceItem = source.strides.batch;
    a.outputItem = output.strides.batch;
    a.sourcePlane = source.strides.channel;
    a.outputPlane = output.strides.channel;
    a.planes = static_cast<unsigned>(planes);
    placeWindow(a, region, side, channels);
    const Extent blocks{tilesCovering(region.x, region.width, side),
                        tilesCovering(region.y, region.height, side),
                        static_cast<unsigned>(source.shape.batch * planes)};
    if (channels == 1)
        a.ahead = BoxAhead::of(*FixedWarp::of(warp, region), {side, side}, blocks, source, device);

    launch(side == 64 ? kernelFor<64>(channels) : kernelFor<32>(channels), {blocks, {kThreads}},
           *sharedBytes, stream, a);
    return true;
}

} // namespace warplens::cuda
