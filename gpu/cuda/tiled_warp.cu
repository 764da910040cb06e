// Bilinear warps of 8-bit images with 1, 3 or 4 channels.
//
// These are limited by instructions, not memory, so the work for each pixel is cut to the bone:
// - A block stages the source box of one output tile in shared memory, one word for each source
//   pixel, with the padding already applied. For grey the word holds all four taps of the cell; for
//   colour it holds the channels.
// - The blend is in integers with 12-bit weights, and leaves the result in the top byte.

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tile_box.cuh"
#include "gpu/cuda/tuned.h"

#include <algorithm>
#include <limits>

namespace warplens::cuda {
namespace {

constexpr int kThreads = 256;
/// Asking for these keeps the registers down; the staging's latency needs the extra blocks to hide
/// in.
#if __CUDA_ARCH__ == 750
constexpr int kBlocksPerProcessor = 4;
#else
constexpr int kBlocksPerProcessor = 6;
#endif
/// This leaves a coordinate's whole part as its top byte.
constexpr int kFractionBits = 24;
constexpr int kMaxExtent = 255;
using FixedAxis = TileAxis<long long, kFractionBits>;
constexpr int kWeightBits = 12;
constexpr unsigned kWeightOne = 1U << kWeightBits;
/// Pixels that a thread stages or writes at a time.
constexpr int kGroup = 4;

__host__ __device__ constexpr int rowBatch(int channels) {
    return channels == 1 ? 4 : 8;
}

struct Arguments {
    const std::uint8_t* source;
    std::uint8_t* output;
    Index sourceRow;
    Index outputRow;
    Index sourceItem;
    Index outputItem;
    Index sourcePlane;
    Index outputPlane;
    unsigned planes;
    FixedAxis u;
    FixedAxis v;
    int boxPitch; ///< in words
    int groupsPerRow;
    unsigned
        groupsReciprocal; ///< in 16 bits, rounded up, which divides any thread's number exactly
    int rowsPerThread;
    int boxRows;
    int windowX;
    int windowY;
    int windowWidth;
    int windowHeight;
    bool outputIsAligned; ///< every whole group starts on a word
    unsigned fill;        ///< a byte for each channel
};

template <int Channels>
__device__ unsigned paddedPixel(const Arguments& a, const std::uint8_t* image, int row,
                                int column) {
    if ((row | column) < 0)
        return a.fill;
    const std::uint8_t* pixel = image + row * a.sourceRow + Index{column} * Channels;
    unsigned word = 0;
#pragma unroll
    for (int channel = 0; channel < Channels; ++channel)
        word |= unsigned{__ldg(pixel + channel)} << 8 * channel;
    return word;
}

/// Reads `Words` words from any address through aligned loads. It touches up to 3 bytes before
/// them and 4 after.
template <int Words>
__device__ void loadUnaligned(const std::uint8_t* address, unsigned (&words)[Words + 1]) {
    const auto bits = reinterpret_cast<std::uintptr_t>(address);
    const auto* aligned = reinterpret_cast<const unsigned*>(bits & ~std::uintptr_t{3});
    const unsigned shift = static_cast<unsigned>(bits) << 3;
#pragma unroll
    for (int i = 0; i <= Words; ++i)
        words[i] = __ldg(aligned + i);
#pragma unroll
    for (int i = 0; i < Words; ++i)
        words[i] = __funnelshift_r(words[i], words[i + 1], shift);
    words[Words] = __funnelshift_r(words[Words], 0, shift);
}

/// Five grey pixels as the four pairs of neighbours, two pairs in a word.
__device__ uint2 neighbourPairs(unsigned firstFour, unsigned fifth) {
    return {__byte_perm(firstFour, 0, 0x2110), __byte_perm(firstFour, fifth, 0x4332)};
}

__device__ uint4 cellsOf(uint2 above, uint2 below) {
    return {__byte_perm(above.x, below.x, 0x5410), __byte_perm(above.x, below.x, 0x7632),
            __byte_perm(above.y, below.y, 0x5410), __byte_perm(above.y, below.y, 0x7632)};
}

/// Reads one group of columns, row after row, where no padding can be needed.
template <int Channels>
struct InteriorReader {
    const std::uint8_t* address;
    Index rowBytes;

    __device__ auto next() {
        unsigned w[Channels + 1];
        loadUnaligned<Channels>(address, w);
        address += rowBytes;
        if constexpr (Channels == 1)
            return neighbourPairs(w[0], w[1]);
        else if constexpr (Channels == 3)
            return uint4{w[0], __byte_perm(w[0], w[1], 0x543), __byte_perm(w[1], w[2], 0x432),
                         w[2] >> 8};
        else
            return uint4{w[0], w[1], w[2], w[3]};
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
    static_assert(rowBatch(Channels) % Batch == 0);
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
    const int strip = (threadIdx.x * a.groupsReciprocal) >> 16;
    const int group = threadIdx.x - strip * a.groupsPerRow;
    const int firstRow = strip * a.rowsPerThread;
    const int rows = min(a.rowsPerThread, a.boxRows - firstRow);
    if (rows <= 0)
        return;
    const int x = left + group * kGroup;
    const int y = top + firstRow;
    const int pitch = a.boxPitch / kGroup;
    uint4* cells = box + firstRow * pitch + group;

    // The margins keep the aligned loads inside the row.
    if (x >= 3 && x + 2 * kGroup <= a.u.axis.length && y >= 0 && y + rows < a.v.axis.length) {
        stageRows<Channels, rowBatch(Channels)>(
            InteriorReader<Channels>{image + y * a.sourceRow + Index{x} * Channels, a.sourceRow},
            rows, cells, pitch);
        return;
    }
    PaddingReader<Channels> reader{a, image, y, {}};
#pragma unroll
    for (int i = 0; i <= kGroup; ++i)
        reader.columns[i] = a.u.axis.pad(x + i);
    stageRows<Channels, 2>(reader, rows, cells, pitch);
}

/// Blends one output pixel; each channel's value is the top byte of its word.
template <int Channels>
__device__ void blendPixel(const unsigned* box, int pitch, unsigned u, unsigned v,
                           unsigned* channels) {
    // One dot product of the two whole parts with the bytes of a cell and of a row.
    const unsigned offset =
        __dp2a_lo(static_cast<unsigned>(pitch) << 18 | 4, __byte_perm(u, v, 0x73), 0U);
    const auto* cell =
        reinterpret_cast<const unsigned*>(reinterpret_cast<const char*>(box) + offset);
    const unsigned right = (u >> (kFractionBits - kWeightBits)) & (kWeightOne - 1);
    const unsigned down = (v >> (kFractionBits - kWeightBits)) & (kWeightOne - 1);
    const unsigned across = right * 0xFFFF + kWeightOne; // both weights, 16 bits each
    const unsigned up = kWeightOne - down;
    const auto mix = [&](unsigned above, unsigned below) {
        return above * up + (below * down + (1U << (2 * kWeightBits - 1)));
    };
    if constexpr (Channels == 1) {
        channels[0] = mix(__dp2a_lo(across, *cell, 0U), __dp2a_hi(across, *cell, 0U));
    } else {
#pragma unroll
        for (int pair = 0; pair < 2; ++pair) {
            const unsigned selector = pair == 0 ? 0x5140 : 0x7362;
            const unsigned above = __byte_perm(cell[0], cell[1], selector);
            const unsigned below = __byte_perm(cell[pitch], cell[pitch + 1], selector);
            channels[2 * pair] = mix(__dp2a_lo(across, above, 0U), __dp2a_lo(across, below, 0U));
            if (2 * pair + 1 < Channels)
                channels[2 * pair + 1] =
                    mix(__dp2a_hi(across, above, 0U), __dp2a_hi(across, below, 0U));
        }
    }
}

template <int Channels>
__device__ void storeWords(std::uint8_t* out, const unsigned (&values)[kGroup * Channels]) {
#pragma unroll
    for (int word = 0; word < Channels; ++word) {
        const unsigned* bytes = values + 4 * word;
        reinterpret_cast<unsigned*>(out)[word] = __byte_perm(
            __byte_perm(bytes[0], bytes[1], 0x73), __byte_perm(bytes[2], bytes[3], 0x73), 0x5410);
    }
}

/// Writes a group of pixels that starts at `column` of the window, which may cut it.
template <int Channels>
__device__ void storeGroup(std::uint8_t* out, int column, int width,
                           const unsigned (&values)[kGroup * Channels]) {
    if (column >= 0 && column + kGroup <= width && reinterpret_cast<std::uintptr_t>(out) % 4 == 0) {
        storeWords<Channels>(out, values);
        return;
    }
#pragma unroll
    for (int i = 0; i < kGroup * Channels; ++i) {
        if (static_cast<unsigned>(column + i / Channels) < static_cast<unsigned>(width))
            out[i] = values[i] >> 24;
    }
}

/// A thread's groups of pixels in one tile. `blendGroup(u, v, values)` makes one.
template <int Channels, int Side, class BlendGroup>
__device__ void writeTile(const Arguments& a, std::uint8_t* image, int tileX, int tileY, unsigned u,
                          unsigned v, const BlendGroup& blendGroup) {
    constexpr int kThreadsPerRow = Side / kGroup;
    constexpr int kRowsPerPass = kThreads / kThreadsPerRow;
    const int x = threadIdx.x % kThreadsPerRow * kGroup;
    const int y = threadIdx.x / kThreadsPerRow;
    const int left = tileX - a.windowX;
    const int top = tileY - a.windowY;
    std::uint8_t* out = image + (top + y) * a.outputRow + Index{left + x} * Channels;
    u += x * unsigned(a.u.columnStep) + y * unsigned(a.u.rowStep);
    v += x * unsigned(a.v.columnStep) + y * unsigned(a.v.rowStep);
    unsigned values[kGroup * Channels];

    // Nearly every tile is whole and aligned, and needs no check for each group.
    if (a.outputIsAligned && left >= 0 && top >= 0 && left + Side <= a.windowWidth &&
        top + Side <= a.windowHeight) {
#pragma unroll
        for (int down = 0; down < Side; down += kRowsPerPass) {
            blendGroup(u + down * unsigned(a.u.rowStep), v + down * unsigned(a.v.rowStep), values);
            storeWords<Channels>(out + down * a.outputRow, values);
        }
        return;
    }
#pragma unroll 1
    for (int down = 0; down < Side; down += kRowsPerPass) {
        if (static_cast<unsigned>(top + y + down) >= static_cast<unsigned>(a.windowHeight))
            continue;
        blendGroup(u + down * unsigned(a.u.rowStep), v + down * unsigned(a.v.rowStep), values);
        storeGroup<Channels>(out + down * a.outputRow, left + x, a.windowWidth, values);
    }
}

template <int Channels, int Side>
__global__ void __launch_bounds__(kThreads, kBlocksPerProcessor)
    tiledWarpKernel(const __grid_constant__ Arguments a) {
    extern __shared__ uint4 box[];
    __shared__ BoxPlace<long long> places[2];

    const int tileX = (a.windowX & -Side) + blockIdx.x * Side;
    const int tileY = (a.windowY & -Side) + blockIdx.y * Side;
    // Once for the block, as f64 is slow on most cards. With half a weight step added, truncating a
    // coordinate to a weight rounds it.
    if (threadIdx.x < 2)
        places[threadIdx.x] = (threadIdx.x == 0 ? a.u : a.v)
                                  .place(tileX, tileY, 1 << (kFractionBits - kWeightBits - 1));
    const unsigned item = a.planes == 1 ? blockIdx.z : blockIdx.z / a.planes;
    const unsigned plane = blockIdx.z - item * a.planes;
    std::uint8_t* output = a.output + item * a.outputItem + plane * a.outputPlane;
    __syncthreads();

    const BoxPlace<long long> across = places[0];
    const BoxPlace<long long> down = places[1];
    if (a.u.missesImage(across.start, a.u.extent + 1) ||
        a.v.missesImage(down.start, a.v.extent + 1)) {
        writeTile<Channels, Side>(a, output, tileX, tileY, 0, 0,
                                  [&](unsigned, unsigned, unsigned* values) {
#pragma unroll
                                      for (int i = 0; i < kGroup * Channels; ++i)
                                          values[i] = a.fill << 8 * (3 - i % Channels);
                                  });
        return;
    }
    stageBox<Channels>(a, a.source + item * a.sourceItem + plane * a.sourcePlane, across.start,
                       down.start, box);
    __syncthreads();
    writeTile<Channels, Side>(a, output, tileX, tileY, across.origin, down.origin,
                              [&](unsigned u, unsigned v, unsigned* values) {
#pragma unroll
                                  for (int i = 0; i < kGroup; ++i)
                                      blendPixel<Channels>(
                                          reinterpret_cast<const unsigned*>(box), a.boxPitch,
                                          u + i * unsigned(a.u.columnStep),
                                          v + i * unsigned(a.v.columnStep), values + i * Channels);
                              });
}

/// Lays out the box for tiles of `side`, and returns its bytes.
int layOutBox(Arguments& a, const Warp& warp, Size source, int side, int channels) {
    a.u = FixedAxis::of(warp.outputToSource.m.data(), side, source.width, warp.padding);
    a.v = FixedAxis::of(warp.outputToSource.m.data() + 3, side, source.height, warp.padding);
    const int secondTap = channels > 1 ? 1 : 0;
    a.boxRows = roundUp(a.v.extent + secondTap, rowBatch(channels));
    a.groupsPerRow = static_cast<int>(ceilDiv(a.u.extent + secondTap, kGroup));
    if (std::max(a.u.extent, a.v.extent) > kMaxExtent)
        return std::numeric_limits<int>::max();
    a.groupsReciprocal = static_cast<unsigned>(ceilDiv(1 << 16, a.groupsPerRow));
    a.rowsPerThread = roundUp(ceilDiv(a.boxRows, kThreads / a.groupsPerRow), rowBatch(channels));
    // An odd number of groups spreads the rows over the banks.
    a.boxPitch = (a.groupsPerRow | 1) * kGroup;
    return a.boxRows * a.boxPitch * 4;
}

template <int Side>
auto kernelFor(int channels) {
    return channels == 1   ? tiledWarpKernel<1, Side>
           : channels == 3 ? tiledWarpKernel<3, Side>
                           : tiledWarpKernel<4, Side>;
}

} // namespace

bool tryTiledWarp(const TensorView& source, const Warp& warp, const Window& window,
                  const MutableTensorView& output, Stream stream) {
    if (source.type != PixelType::U8 || warp.mode != Interpolation::Bilinear || window.step != 1 ||
        !suitsTiles(warp.outputToSource))
        return false;

    const bool planar = source.strides.column == 1 && output.strides.column == 1;
    const int channels = planar ? 1 : static_cast<int>(std::min<Index>(source.shape.channels, 5));
    const Index planes = planar ? source.shape.channels : 1;
    if (!planar && !(source.hasInterleavedRows() && output.hasInterleavedRows() &&
                     (channels == 3 || channels == 4)))
        return false;

    Arguments a{};
    for (Index channel = 0; channel < source.shape.channels; ++channel) {
        const double value = fillFor(warp.fill, channel);
        if (value != std::floor(value) || (planar && value != warp.fill[0]))
            return false;
        a.fill |= static_cast<unsigned>(value) << (planar ? 0 : 8 * channel);
    }

    int side = 64;
    int sharedBytes = layOutBox(a, warp, source.size(), side, channels);
    if (sharedBytes > kTileSharedBytes)
        sharedBytes = layOutBox(a, warp, source.size(), side = 32, channels);
    // Judged on the whole output, so that every window of it gets the same kernel.
    if (sharedBytes > kTileSharedBytes || ceilDiv(warp.outputSize.height, side) > kMaxBlocksYZ ||
        source.shape.batch * planes > kMaxBlocksYZ)
        return false;

    a.source = source.values<std::uint8_t>();
    a.output = output.values<std::uint8_t>();
    a.sourceRow = source.strides.row;
    a.outputRow = output.strides.row;
    a.sourceItem = source.strides.batch;
    a.outputItem = output.strides.batch;
    a.sourcePlane = source.strides.channel;
    a.outputPlane = output.strides.channel;
    a.outputIsAligned = ((reinterpret_cast<std::uintptr_t>(a.output) - window.x * channels) |
                         a.outputRow | a.outputItem | (planes > 1 ? a.outputPlane : 0)) %
                            4 ==
                        0;
    a.planes = static_cast<unsigned>(planes);
    a.windowX = static_cast<int>(window.x);
    a.windowY = static_cast<int>(window.y);
    a.windowWidth = static_cast<int>(window.width);
    a.windowHeight = static_cast<int>(window.height);

    launch(
        side == 64 ? kernelFor<64>(channels) : kernelFor<32>(channels),
        {{tilesCovering(window.x, window.width, side), tilesCovering(window.y, window.height, side),
          static_cast<unsigned>(source.shape.batch * planes)},
         {kThreads}},
        sharedBytes, stream, a);
    return true;
}

} // namespace warplens::cuda
