// Bilinear warps of 8-bit images with 1, 3 or 4 channels.
//
// These are limited by instructions, not memory, so the work for each pixel is cut to the bone:
// - A block stages the source box of one output tile in shared memory, one word for each source
//   pixel, with the padding already applied. For grey the word holds all four taps of the cell; for
//   colour it holds the channels.
// - Coordinates step in fixed point from the tile's origin, which is computed in f64.
// - The blend is in integers with 12-bit weights, and leaves the result in the top byte.
//
// Tiles are anchored to output coordinates, so a window gives the same bits as the whole image.

#include "gpu/cuda/coordinates.h"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tuned.h"

#include <algorithm>
#include <limits>

namespace warplens::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kFractionBits = 20;
constexpr int kWeightBits = 12;
constexpr unsigned kWeightOne = 1U << kWeightBits;
/// What every device grants a block without being asked.
constexpr int kSharedBytes = 47 * 1024;
/// Pixels that a thread stages or writes at a time.
constexpr int kGroup = 4;

/// How one source coordinate moves across a tile, in fixed point.
struct TileAxis {
    double perColumn;
    double perRow;
    double atOrigin;
    int columnStep;
    int rowStep;
    int lowest; ///< the least value in a tile, relative to its origin
    int extent; ///< source pixels that a tile can touch, as first taps
    Axis axis;
};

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
    TileAxis u;
    TileAxis v;
    int boxPitch; ///< in words
    int groupsPerRow;
    int rowsPerThread;
    int windowX;
    int windowY;
    int windowWidth;
    int windowHeight;
    unsigned fill; ///< a byte for each channel
};

/// Where a tile's box starts in the source, and where the tile's origin lies in the box.
struct BoxPlace {
    int start;
    int origin;
};

__device__ BoxPlace placeBox(const TileAxis& along, int tileX, int tileY) {
    const double at =
        fma(along.perColumn, double(tileX), fma(along.perRow, double(tileY), along.atOrigin));
    const double whole = floor(at);
    // Half a weight step is added once here, so that truncating to a weight rounds it.
    const int fraction = __double2int_rn((at - whole) * (1 << kFractionBits)) +
                         (1 << (kFractionBits - kWeightBits - 1));
    const int first = (fraction + along.lowest) >> kFractionBits;
    return {along.axis.fold(whole) + first, fraction - first * (1 << kFractionBits)};
}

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

template <int Channels, int Unroll, class Reader>
__device__ void stageRows(Reader reader, int rows, uint4* cells, int pitch) {
    if constexpr (Channels == 1) {
        uint2 above = reader.next();
#pragma unroll Unroll
        for (int row = 0; row < rows; ++row) {
            const uint2 below = reader.next();
            cells[row * pitch] = cellsOf(above, below);
            above = below;
        }
    } else {
#pragma unroll Unroll
        for (int row = 0; row < rows; ++row)
            cells[row * pitch] = reader.next();
    }
}

template <int Channels>
__device__ void stageBox(const Arguments& a, const std::uint8_t* image, int left, int top,
                         uint4* box) {
    const int strip = threadIdx.x / a.groupsPerRow;
    const int group = threadIdx.x - strip * a.groupsPerRow;
    const int firstRow = strip * a.rowsPerThread;
    const int rows = min(a.rowsPerThread, a.v.extent + (Channels > 1) - firstRow);
    if (rows <= 0)
        return;
    const int x = left + group * kGroup;
    const int y = top + firstRow;
    const int pitch = a.boxPitch / kGroup;
    uint4* cells = box + firstRow * pitch + group;

    // The margins keep the aligned loads inside the row.
    if (x >= 3 && x + 2 * kGroup <= a.u.axis.length && y >= 0 && y + rows < a.v.axis.length) {
        stageRows<Channels, 4>(
            InteriorReader<Channels>{image + y * a.sourceRow + Index{x} * Channels, a.sourceRow},
            rows, cells, pitch);
        return;
    }
    PaddingReader<Channels> reader{a, image, y, {}};
#pragma unroll
    for (int i = 0; i <= kGroup; ++i)
        reader.columns[i] = a.u.axis.pad(x + i);
    stageRows<Channels, 1>(reader, rows, cells, pitch);
}

/// Blends one output pixel; each channel's value is the top byte of its word.
template <int Channels>
__device__ void blendPixel(const unsigned* box, int pitch, int u, int v, unsigned* channels) {
    const unsigned* cell = box + (v >> kFractionBits) * pitch + (u >> kFractionBits);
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

/// Writes a group of pixels that starts at `column` of the window, which may cut it.
template <int Channels>
__device__ void storeGroup(std::uint8_t* out, int column, int width,
                           const unsigned (&values)[kGroup * Channels]) {
    if (column >= 0 && column + kGroup <= width && reinterpret_cast<std::uintptr_t>(out) % 4 == 0) {
#pragma unroll
        for (int word = 0; word < Channels; ++word) {
            const unsigned* bytes = values + 4 * word;
            reinterpret_cast<unsigned*>(out)[word] =
                __byte_perm(__byte_perm(bytes[0], bytes[1], 0x73),
                            __byte_perm(bytes[2], bytes[3], 0x73), 0x5410);
        }
        return;
    }
#pragma unroll
    for (int i = 0; i < kGroup * Channels; ++i) {
        if (static_cast<unsigned>(column + i / Channels) < static_cast<unsigned>(width))
            out[i] = values[i] >> 24;
    }
}

template <int Channels, int Side>
__global__ void __launch_bounds__(kThreads) tiledWarpKernel(const __grid_constant__ Arguments a) {
    extern __shared__ uint4 box[];
    __shared__ BoxPlace places[2];

    const int tileX = (a.windowX / Side + blockIdx.x) * Side;
    const int tileY = (a.windowY / Side + blockIdx.y) * Side;
    // Once for the block, as f64 is slow on most cards.
    if (threadIdx.x < 2)
        places[threadIdx.x] = placeBox(threadIdx.x == 0 ? a.u : a.v, tileX, tileY);
    const unsigned item = a.planes == 1 ? blockIdx.z : blockIdx.z / a.planes;
    const unsigned plane = blockIdx.z - item * a.planes;
    __syncthreads();

    const BoxPlace across = places[0];
    const BoxPlace down = places[1];
    const bool onlyFill = a.u.axis.padding == WarpPadding::Constant &&
                          (across.start >= a.u.axis.length || across.start + a.u.extent < 0 ||
                           down.start >= a.v.axis.length || down.start + a.v.extent < 0);
    if (!onlyFill) {
        stageBox<Channels>(a, a.source + item * a.sourceItem + plane * a.sourcePlane, across.start,
                           down.start, box);
        __syncthreads();
    }

    constexpr int kThreadsPerRow = Side / kGroup;
    constexpr int kRowsPerPass = kThreads / kThreadsPerRow;
    const int x = threadIdx.x % kThreadsPerRow * kGroup;
    const int y = threadIdx.x / kThreadsPerRow;
    const int column = tileX + x - a.windowX;
    int row = tileY + y - a.windowY;
    int u = across.origin + x * a.u.columnStep + y * a.u.rowStep;
    int v = down.origin + x * a.v.columnStep + y * a.v.rowStep;
    std::uint8_t* out = a.output + item * a.outputItem + plane * a.outputPlane + row * a.outputRow +
                        Index{column} * Channels;

#pragma unroll
    for (int pass = 0; pass < Side / kRowsPerPass; ++pass) {
        unsigned values[kGroup * Channels];
        if (onlyFill) {
#pragma unroll
            for (int i = 0; i < kGroup * Channels; ++i)
                values[i] = a.fill << 8 * (3 - i % Channels);
        } else {
#pragma unroll
            for (int i = 0; i < kGroup; ++i)
                blendPixel<Channels>(reinterpret_cast<const unsigned*>(box), a.boxPitch,
                                     u + i * a.u.columnStep, v + i * a.v.columnStep,
                                     values + i * Channels);
        }
        if (static_cast<unsigned>(row) < static_cast<unsigned>(a.windowHeight))
            storeGroup<Channels>(out, column, a.windowWidth, values);
        row += kRowsPerPass;
        out += kRowsPerPass * a.outputRow;
        u += kRowsPerPass * a.u.rowStep;
        v += kRowsPerPass * a.v.rowStep;
    }
}

/// No box of a stronger shrink fits, and refusing it early keeps the fixed point in range.
constexpr double kMaxStep = 8;

TileAxis tileAxis(const double* row, int side, Index length, WarpPadding padding) {
    const auto fixed = [](double value) {
        return static_cast<int>(std::lround(std::ldexp(value, kFractionBits)));
    };
    const int columnStep = fixed(row[0]);
    const int rowStep = fixed(row[1]);
    const int reach = (side - 1) * (std::abs(columnStep) + std::abs(rowStep));
    return {row[0],
            row[1],
            row[2],
            columnStep,
            rowStep,
            (side - 1) * (std::min(columnStep, 0) + std::min(rowStep, 0)),
            (reach >> kFractionBits) + 2,
            Axis::of(length, padding)};
}

/// Lays out the box for tiles of `side`, and returns its bytes.
int layOutBox(Arguments& a, const Warp& warp, Size source, int side, int channels) {
    a.u = tileAxis(warp.outputToSource.m.data(), side, source.width, warp.padding);
    a.v = tileAxis(warp.outputToSource.m.data() + 3, side, source.height, warp.padding);
    const int secondTap = channels > 1 ? 1 : 0;
    const int rows = a.v.extent + secondTap;
    a.groupsPerRow = static_cast<int>(ceilDiv(a.u.extent + secondTap, kGroup));
    if (a.groupsPerRow > kThreads)
        return std::numeric_limits<int>::max();
    a.rowsPerThread = static_cast<int>(ceilDiv(rows, kThreads / a.groupsPerRow));
    // An odd number of groups spreads the rows over the banks.
    a.boxPitch = (a.groupsPerRow | 1) * kGroup;
    return rows * a.boxPitch * 4;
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
    const auto& m = warp.outputToSource.m;
    if (source.type != PixelType::U8 || warp.mode != Interpolation::Bilinear || window.step != 1 ||
        std::max({std::abs(m[0]), std::abs(m[1]), std::abs(m[3]), std::abs(m[4])}) > kMaxStep)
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
    if (sharedBytes > kSharedBytes)
        sharedBytes = layOutBox(a, warp, source.size(), side = 32, channels);
    // Judged on the whole output, so that every window of it gets the same kernel.
    if (sharedBytes > kSharedBytes || ceilDiv(warp.outputSize.height, side) > kMaxBlocksYZ ||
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
    a.planes = static_cast<unsigned>(planes);
    a.windowX = static_cast<int>(window.x);
    a.windowY = static_cast<int>(window.y);
    a.windowWidth = static_cast<int>(window.width);
    a.windowHeight = static_cast<int>(window.height);

    const auto tiles = [&](Index origin, Index length) {
        return static_cast<unsigned>(ceilDiv(origin + length, side) - origin / side);
    };
    launch(side == 64 ? kernelFor<64>(channels) : kernelFor<32>(channels),
           {{tiles(window.x, window.width), tiles(window.y, window.height),
             static_cast<unsigned>(source.shape.batch * planes)},
            {kThreads}},
           sharedBytes, stream, a);
    return true;
}

} // namespace warplens::cuda
