// Bilinear warps of 8-bit images, planar or with 3 or 4 interleaved channels.
//
// These are limited by instructions. So the source box of each output tile is first copied, padded,
// with every byte beside the one below it; one load then fetches all the taps of a pixel. The
// coordinates and the blend are in 16-bit lanes, twice as many as floats have.

#include "gpu/core/parallel.h"
#include "gpu/cpu/byte_box.h"
#include "gpu/cpu/operations.h"

#include <algorithm>
#include <cstring>
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/cpu/byte_warp.cpp"
#include <hwy/foreach_target.h>

#include "gpu/cpu/byte_blend-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {
#if HWY_TARGET == HWY_SCALAR

bool warpByteTiles(const TensorView&, const Warp&, const Region&, const MutableTensorView&) {
    return false;
}

#else

constexpr int kCacheLineBytes = 64;

/// One plane's box, with each byte beside the one below it.
template <int Channels>
class PairedBox {
public:
    PairedBox(const BoxAxis& u, const BoxAxis& v)
        : m_u(u), m_v(v), m_rowBytes(ceilDiv(u.extent() * Channels, kByteLanes) * kByteLanes),
          // The last row's vectors, and the last pixel's load, reach past its end.
          m_pairs(hwy::AllocateAligned<std::uint8_t>(
              2 * (u.extent() * Channels * v.extent() + kByteLanes))) {
        if (!m_pairs)
            throw std::bad_alloc();
    }

    [[nodiscard]] const std::uint8_t* pixel(Index number) const {
        return m_pairs.get() + 2 * Channels * number;
    }

    void stage(const TensorView& plane, Pixel corner, const std::uint8_t* fill) {
        const bool straight =
            corner.x >= 0 && corner.x * Channels + m_rowBytes <= plane.shape.width * Channels;
        const int width = m_u.extent();
        Index columns[kMaxBoxSide];
        for (int x = 0; !straight && x < width; ++x)
            columns[x] = m_u.pad(corner.x + x);
        const auto rowAt = [&](int y) {
            const Index row = m_v.pad(corner.y + y);
            const std::uint8_t* bytes =
                plane.values<std::uint8_t>() + std::max<Index>(row, 0) * plane.strides.row;
            if (straight && row >= 0)
                return bytes + corner.x * Channels;
            std::uint8_t* padded = m_padded[y % 2];
            for (int x = 0; x < width; ++x)
                std::memcpy(padded + x * Channels,
                            row < 0 || columns[x] < 0 ? fill : bytes + columns[x] * Channels,
                            Channels);
            return static_cast<const std::uint8_t*>(padded);
        };
        const std::uint8_t* above = rowAt(0);
        std::uint8_t* pairs = m_pairs.get();
        for (int y = 1, height = m_v.extent(); y < height; ++y, pairs += 2 * Channels * width) {
            const std::uint8_t* below = rowAt(y);
            for (Index i = 0, end = m_rowBytes; i < end; i += kByteLanes)
                hn::StoreInterleaved2(hn::LoadU(Bytes(), above + i), hn::LoadU(Bytes(), below + i),
                                      Bytes(), pairs + 2 * i);
            above = below;
        }
    }

private:
    const BoxAxis& m_u;
    const BoxAxis& m_v;
    Index m_rowBytes;
    hwy::AlignedFreeUniquePtr<std::uint8_t[]> m_pairs;
    std::uint8_t m_padded[2][kMaxBoxSide * Channels + kByteLanes] = {};
};

template <int Channels>
class TileWarper {
public:
    TileWarper(const Warp& warp, Size source)
        : m_u(warp.outputToSource.m.data(), {source.width, warp.padding}),
          m_v(warp.outputToSource.m.data() + 3, {source.height, warp.padding}), m_box(m_u, m_v) {
        for (int x = 0; x < kTileSide; ++x) {
            m_fractionU[x] = fractionOf(m_u.along(x));
            m_fractionV[x] = fractionOf(m_v.along(x));
            m_number[x] = numberOf(m_u.along(x), m_v.along(x));
        }
    }

    /// `part` is what is wanted of the tile, in output coordinates; `output` holds just that,
    /// and its rows go on for `columnsAfter` more.
    void write(const TensorView& plane, const std::uint8_t* fill, const Region& part,
               const MutableTensorView& output, Index columnsAfter) {
        const Pixel tile{part.x / kTileSide * kTileSide, part.y / kTileSide * kTileSide};
        const BoxAxis::Place u = m_u.place(tile);
        const BoxAxis::Place v = m_v.place(tile);
        const bool onlyFill = m_u.onlyFill(u) || m_v.onlyFill(v);
        std::uint8_t whole[kTileSide * Channels];
        if (onlyFill) {
            for (int i = 0; i < kTileSide * Channels; ++i)
                whole[i] = fill[i % Channels];
        } else {
            m_box.stage(plane, {u.start, v.start}, fill);
        }
        const Region next = nextBox(plane, tile);
        // One line a row, as in a plane, is not worth asking for.
        const Index nextRowBytes =
            Channels == 1 ? 0 : std::min<Index>(columnsAfter, kTileSide) * Channels;
        const Index nextRowsEach = ceilDiv(next.height, part.height);
        for (Index row = 0; row < part.height; ++row) {
            for (Index y = row * nextRowsEach; y < std::min((row + 1) * nextRowsEach, next.height);
                 ++y) {
                const std::uint8_t* first =
                    plane.values<std::uint8_t>() + plane.offset(0, 0, next.y + y, next.x);
                for (Index byte = 0; byte < next.width * Channels; byte += kCacheLineBytes)
                    hwy::Prefetch(first + byte);
                hwy::Prefetch(first + next.width * Channels - 1);
            }
            std::uint8_t* out = output.values<std::uint8_t>() + row * output.strides.row;
            // The next tile's stores would wait for these lines, as its loads would for its box.
            // Counted from the end, since this tile already has the line that the two share.
            for (Index byte = nextRowBytes - 1; byte >= 0; byte -= kCacheLineBytes)
                hwy::Prefetch(out + part.width * Channels + byte);
            const bool inPlace = !onlyFill && part.width == kTileSide;
            const Index inTile = part.y - tile.y + row;
            if (!onlyFill)
                writeRow(m_u.rowStart(u, inTile), m_v.rowStart(v, inTile), inPlace ? out : whole);
            if (!inPlace)
                std::memcpy(out, whole + (part.x - tile.x) * Channels, part.width * Channels);
        }
    }

private:
    /// Of a pixel in the box, modulo 2^16.
    [[nodiscard]] std::int16_t numberOf(int u, int v) const {
        return static_cast<std::int16_t>((v >> kFractionBits) * m_width + (u >> kFractionBits));
    }

    /// The rows of a box are too short and too far apart for the processor to fetch them ahead.
    [[nodiscard]] Region nextBox(const TensorView& plane, Pixel tile) const {
        const Pixel next{tile.x + kTileSide, tile.y};
        const auto clipped = [&](const BoxAxis& axis, Index length) {
            const Index start = axis.place(next).start;
            return std::pair(std::clamp<Index>(start, 0, length),
                             std::clamp<Index>(start + axis.extent(), 0, length));
        };
        const auto [left, right] = clipped(m_u, plane.shape.width);
        const auto [top, bottom] = clipped(m_v, plane.shape.height);
        return {left, top, right - left, right > left ? bottom - top : 0};
    }

    HWY_INLINE void writeRow(int u, int v, std::uint8_t* HWY_RESTRICT out) const {
        const Shorts d;
        HWY_ALIGN std::int16_t across[kTileSide];
        HWY_ALIGN std::int16_t down[kTileSide];
        HWY_ALIGN std::uint16_t numbers[kTileSide];
        const auto fractionMask = hn::Set(d, kFractionOne - 1);
        for (int x = 0; x < kTileSide; x += kShortLanes) {
            const auto sumU = hn::Set(d, fractionOf(u)) + hn::Load(d, m_fractionU + x);
            const auto sumV = hn::Set(d, fractionOf(v)) + hn::Load(d, m_fractionV + x);
            hn::Store(sumU & fractionMask, d, across + x);
            hn::Store(sumV & fractionMask, d, down + x);
            // A carry is the sign, and spreads to −1.
            const auto number = hn::Set(d, numberOf(u, v)) + hn::Load(d, m_number + x) -
                                hn::BroadcastSignBit(sumU) +
                                (hn::BroadcastSignBit(sumV) & hn::Set(d, m_width));
            const hn::RebindToUnsigned<Shorts> positive;
            hn::Store(hn::BitCast(positive, number), positive, numbers + x);
        }

        HWY_ALIGN std::int16_t cells[kTileSide * kCellBytes<Channels> / 2];
        const std::uint8_t* box = m_box.pixel(0);
        // Else the compiler extracts each from its vector, which in colour costs more than a load.
        const std::conditional_t<Channels == 1, std::uint16_t, volatile std::uint16_t>* stored =
            numbers;
#pragma GCC unroll 64
        for (int x = 0; x < kTileSide; ++x)
            std::memcpy(cells + cellOf<Channels>(x), box + Index{2} * Channels * stored[x],
                        kCellBytes<Channels>);

        blendCells<Channels>(cells, across, down, out);
    }

    BoxAxis m_u;
    BoxAxis m_v;
    std::int16_t m_width = static_cast<std::int16_t>(m_u.extent());
    PairedBox<Channels> m_box;
    /// The way from the start of a tile's row to each of its pixels.
    HWY_ALIGN std::int16_t m_fractionU[kTileSide];
    HWY_ALIGN std::int16_t m_fractionV[kTileSide];
    HWY_ALIGN std::int16_t m_number[kTileSide];
};

template <int Channels>
void warpTiles(const TensorView& source, const Warp& warp, const Region& region,
               const MutableTensorView& output) {
    const Index firstBand = region.y / kTileSide;
    const Index bands = ceilDiv(region.y + region.height, kTileSide) - firstBand;
    const Index planes = source.shape.channels / Channels;
    const Index grain = ceilDiv(32768, region.width * kTileSide);
    parallelFor(source.shape.batch * planes * bands, grain, [&](Index begin, Index end) HWY_ATTR {
        TileWarper<Channels> warper(warp, source.size());
        for (Index job = begin; job < end; ++job) {
            const Index item = job / bands / planes;
            const Index channel = job / bands % planes;
            std::uint8_t fill[Channels];
            for (int c = 0; c < Channels; ++c)
                fill[c] = static_cast<std::uint8_t>(fillFor(warp.fill, channel + c));
            const Index top = std::max(region.y, (firstBand + job % bands) * kTileSide);
            const auto upTo = [](Index from, Index limit) {
                return std::min(limit, (from / kTileSide + 1) * kTileSide) - from;
            };
            Region part{region.x, top, 0, upTo(top, region.y + region.height)};
            for (; (part.width = upTo(part.x, region.x + region.width)) > 0; part.x += part.width)
                warper.write(
                    source.items(item, 1).channels(channel, Channels), fill, part,
                    output.items(item, 1)
                        .channels(channel, Channels)
                        .crop({part.x - region.x, top - region.y, part.width, part.height}),
                    region.x + region.width - part.x - part.width);
        }
    });
}

bool warpByteTiles(const TensorView& source, const Warp& warp, const Region& region,
                   const MutableTensorView& output) {
    return withCellChannels(source, output, [&](auto channels) HWY_ATTR {
        warpTiles<decltype(channels)::value>(source, warp, region, output);
    });
}

#endif
} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warplens::cpu {

HWY_EXPORT(warpByteTiles);

bool tryByteWarp(const TensorView& source, const Warp& warp, const Region& region,
                 const MutableTensorView& output) {
    return suitsByteBoxes(source, warp, region) &&
           HWY_DYNAMIC_DISPATCH(warpByteTiles)(source, warp, region, output);
}

} // namespace warplens::cpu
#endif
