// Slicing as a copy of bytes: one warp for each row of each tile, 16 bytes a thread at a time.
//
// Stores are always aligned. Where the source is aligned differently, two aligned loads are shifted
// together; the second is the neighbouring thread's first, so it comes from the cache.

#include "gpu/cuda/copy/launchers.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/alignment.h"
#include "gpu/cuda/sampling/sampler.h"
#include "gpu/cuda/sampling/shared_rows.cuh"

#include <algorithm>
#include <cstring>

namespace warplens::cuda {
namespace {

constexpr Extent kBlock{32, 4, 1};

constexpr int kChunksInFlight = 4;
/// A shorter row leaves most of the warp idle.
constexpr Index kMinRowBytes = 64;
constexpr Index kMaxRowBytes = Index{1} << 30;
constexpr int kMaxFillBytes = 64;

/// Strides are in bytes.
struct Arguments {
    const std::uint8_t* source;
    const std::uint8_t* sourceEnd;
    std::uint8_t* output;
    Strides from;
    Strides to;
    SlicePlan plan;
    unsigned firstTile;
    unsigned sourceItems;
    unsigned planes;
    unsigned blocksPerPlane;
    unsigned images;
    unsigned imagesAbreast;
    int windowX;
    int windowY;
    int rows;
    int rowBytes;
    int pixelBytes;
    std::uint8_t fill[kMaxFillBytes]; ///< one pixel, all channels
};

template <int WordShift>
__device__ uint4 shiftTogether(uint4 low, uint4 high, unsigned bits) {
    const unsigned w[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    const auto word = [&](int i) {
        return __funnelshift_r(w[WordShift + i], w[WordShift + i + 1], bits);
    };
    return {word(0), word(1), word(2), word(3)};
}

/// WordShift is −1 where source and output are aligned alike.
template <int WordShift>
__device__ void copyChunks(const uint4* from, uint4* to, int chunks, unsigned bits) {
    for (int first = threadIdx.x; first < chunks; first += kChunksInFlight * kBlock.x) {
        uint4 low[kChunksInFlight];
        [[maybe_unused]] uint4 high[kChunksInFlight];
#pragma unroll
        for (int k = 0; k < kChunksInFlight; ++k) {
            if (const int i = first + k * kBlock.x; i < chunks) {
                low[k] = __ldg(from + i);
                if constexpr (WordShift >= 0)
                    high[k] = __ldg(from + i + 1);
            }
        }
#pragma unroll
        for (int k = 0; k < kChunksInFlight; ++k) {
            if (const int i = first + k * kBlock.x; i < chunks) {
                if constexpr (WordShift >= 0)
                    low[k] = shiftTogether<WordShift>(low[k], high[k], bits);
                __stcs(to + i, low[k]);
            }
        }
    }
}

__device__ void copyRow(const Arguments& a, const std::uint8_t* from, std::uint8_t* to, int bytes) {
    int head = min(bytes, (kChunk - misalignment(to)) % kChunk);
    const int shift = misalignment(from + head);
    // A shifted copy reads around the row, which the buffer's two ends do not allow.
    if (shift != 0 && from + head - shift < a.source)
        head = min(bytes, head + kChunk);
    int chunks = (bytes - head) / kChunk;
    if (shift != 0 && chunks > 0 && from + head - shift + (chunks + 1) * kChunk > a.sourceEnd)
        --chunks;
    const int tail = head + chunks * kChunk;

    // Both ends are shorter than a warp. Loaded first, so that their latency hides in the copy's.
    const int lane = threadIdx.x;
    const std::uint8_t headByte = lane < head ? __ldg(from + lane) : 0;
    const std::uint8_t tailByte = tail + lane < bytes ? __ldg(from + tail + lane) : 0;

    const auto* in = reinterpret_cast<const uint4*>(from + head - shift);
    auto* out = reinterpret_cast<uint4*>(to + head);
    const unsigned bits = shift % 4 * 8;
    switch (shift == 0 ? -1 : shift / 4) {
    case -1: copyChunks<-1>(in, out, chunks, bits); break;
    case 0: copyChunks<0>(in, out, chunks, bits); break;
    case 1: copyChunks<1>(in, out, chunks, bits); break;
    case 2: copyChunks<2>(in, out, chunks, bits); break;
    default: copyChunks<3>(in, out, chunks, bits); break;
    }

    if (lane < head)
        to[lane] = headByte;
    if (tail + lane < bytes)
        to[tail + lane] = tailByte;
}

__global__ void __launch_bounds__(kBlock.x* kBlock.y)
    rowCopyKernel(const __grid_constant__ Arguments a) {
    // Neighbouring tiles go side by side, so that what they share is read while it is in the cache.
    const unsigned strip = blockIdx.x / a.imagesAbreast;
    const unsigned group = strip / a.blocksPerPlane;
    const unsigned image = blockIdx.x + (group - strip) * a.imagesAbreast;
    const int row = (strip - group * a.blocksPerPlane) * kBlock.y + threadIdx.y;
    if (row >= a.rows || image >= a.images)
        return;
    const unsigned item = image / a.planes;
    const unsigned plane = image - item * a.planes;
    const unsigned tile = a.firstTile + item / a.sourceItems;
    const bool byRows = a.plan.order == TileOrder::Rows;
    const auto run = static_cast<unsigned>(byRows ? a.plan.x.count : a.plan.y.count);
    const unsigned major = tile / run;
    const unsigned minor = tile - major * run;
    const Index x = a.plan.x.start(byRows ? minor : major) + a.windowX;
    const Index y = a.plan.y.start(byRows ? major : minor) + a.windowY + row;

    std::uint8_t* to = a.output + item * a.to.batch + plane * a.to.channel + row * a.to.row;
    const int copied = y < a.plan.y.imageLength
                           ? static_cast<int>(clampTo<Index>(
                                 (a.plan.x.imageLength - x) * a.pixelBytes, 0, a.rowBytes))
                           : 0;
    if (copied > 0)
        copyRow(a,
                a.source + item % a.sourceItems * a.from.batch + plane * a.from.channel +
                    y * a.from.row + x * a.pixelBytes,
                to, copied);
    for (int i = copied + threadIdx.x; i < a.rowBytes; i += kBlock.x)
        to[i] = a.fill[plane * a.pixelBytes + i % a.pixelBytes];
}

Strides inBytes(const Strides& strides, Index bytes) {
    return {strides.batch * bytes, strides.channel * bytes, strides.row * bytes,
            strides.column * bytes};
}

} // namespace

bool tryRowCopy(const TensorView& source, const TileBatch& batch, const Region& region,
                const MutableTensorView& output, Stream stream) {
    const bool interleaved = bothInterleaved(source, output);
    const bool planar = bothPlanar(source, output);
    const Index valueBytes = bytesPerValue(source.type);
    const Index channels = source.shape.channels;
    const Index pixelBytes = valueBytes * (interleaved ? channels : 1);
    const Index planes = interleaved ? 1 : channels;
    const Index rowBytes = region.width * pixelBytes;
    const Index blocksPerPlane = ceilDiv(region.height, kBlock.y);
    const Index images = output.shape.batch * planes;
    const Index abreast = std::min(images, batch.plan.x.count * source.shape.batch * planes);
    const Index blocks = ceilDiv(images, abreast) * abreast * blocksPerPlane;
    const bool padded = batch.plan.isPadded();
    if (!(interleaved || planar) || region.step != 1 || rowBytes < kMinRowBytes ||
        rowBytes > kMaxRowBytes || blocks > std::numeric_limits<int>::max() ||
        (padded && channels * valueBytes > kMaxFillBytes))
        return false;

    const auto* first = source.values<std::uint8_t>();
    Arguments a{first,
                first + source.spanBytes(),
                output.values<std::uint8_t>(),
                inBytes(source.strides, valueBytes),
                inBytes(output.strides, valueBytes),
                batch.plan,
                static_cast<unsigned>(batch.firstTile),
                static_cast<unsigned>(source.shape.batch),
                static_cast<unsigned>(planes),
                static_cast<unsigned>(blocksPerPlane),
                static_cast<unsigned>(images),
                static_cast<unsigned>(abreast),
                static_cast<int>(region.x),
                static_cast<int>(region.y),
                static_cast<int>(region.height),
                static_cast<int>(rowBytes),
                static_cast<int>(pixelBytes),
                {}};
    for (Index channel = 0; padded && channel < channels; ++channel) {
        withSampledType(source.type, [&](auto zero) {
            const auto value =
                toPixel<decltype(zero)>(static_cast<float>(fillFor(batch.fill, channel)));
            std::memcpy(a.fill + channel * valueBytes, &value, sizeof value);
        });
    }
    launch(rowCopyKernel, {{static_cast<unsigned>(blocks)}, kBlock}, 0, stream, a);
    return true;
}

} // namespace warplens::cuda
