// Blends the bilinear taps of 8-bit pixels in 16-bit lanes. Highway includes this once for each
// instruction set.
#if defined(WARPLENS_BYTE_BLEND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLENS_BYTE_BLEND_INL_H
#undef WARPLENS_BYTE_BLEND_INL_H
#else
#define WARPLENS_BYTE_BLEND_INL_H
#endif

#include "gpu/cpu/byte_box.h"

#include <hwy/highway.h>
#include <type_traits>

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::ScalableTag<std::uint8_t>;
using Shorts = hn::ScalableTag<std::int16_t>;
using ShortVector = hn::Vec<Shorts>;
constexpr int kByteLanes = static_cast<int>(hn::MaxLanes(Bytes()));
constexpr int kShortLanes = kByteLanes / 2;

/// A cell holds the taps of one pixel, with every byte beside the one below it.
template <int Channels>
constexpr int kCellBytes = Channels == 1 ? 4 : 16;

/// Where a pixel's cell starts among a row's 16-bit pairs.
template <int Channels>
constexpr int cellOf(unsigned x) {
    // Colour is put where transposeBlocks leaves it in order.
    const unsigned lane = x % kShortLanes;
    const unsigned slot = Channels == 1 ? x : x - lane + lane % 8 * (kShortLanes / 8) + lane / 8;
    return static_cast<int>(slot) * kCellBytes<Channels> / 2;
}

/// Calls `visit` with the channels of a cell as a constant. False if the layouts suit no cell.
template <class Visitor>
bool withCellChannels(const TensorView& source, const TensorView& output, const Visitor& visit) {
    const bool colour = source.hasInterleavedRows() && output.hasInterleavedRows();
    if (source.strides.column == 1 && output.strides.column == 1)
        visit(std::integral_constant<int, 1>{});
    else if (colour && source.shape.channels == 3)
        visit(std::integral_constant<int, 3>{});
    else if (colour && source.shape.channels == 4)
        visit(std::integral_constant<int, 4>{});
    else
        return false;
    return true;
}

/// Turns eight vectors of one pixel in each 128-bit block into eight of one value of all pixels.
HWY_INLINE void transposeBlocks(ShortVector (&rows)[8]) {
#pragma GCC unroll 3
    for (int round = 0; round < 3; ++round) {
        ShortVector mixed[8];
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            mixed[2 * i] = hn::InterleaveLower(Shorts(), rows[i], rows[i + 4]);
            mixed[2 * i + 1] = hn::InterleaveUpper(Shorts(), rows[i], rows[i + 4]);
        }
#pragma GCC unroll 8
        for (int i = 0; i < 8; ++i)
            rows[i] = mixed[i];
    }
}

/// Each lane of `left` and `right` holds a tap in its low byte, and the one below in its high byte.
HWY_INLINE auto blendPairs(ShortVector left, ShortVector right, ShortVector across,
                           ShortVector down) {
    // Seven bits of fraction, which leaves differences room for their sign.
    const auto mask = hn::Set(Shorts(), 0xFF << 7);
    const auto upper = [&](ShortVector pair) HWY_ATTR { return hn::ShiftLeft<7>(pair) & mask; };
    const auto lower = [&](ShortVector pair) HWY_ATTR { return hn::ShiftRight<1>(pair) & mask; };
    const auto mix = [](ShortVector from, ShortVector to, ShortVector share)
                         HWY_ATTR { return from + hn::MulFixedPoint15(to - from, share); };
    const auto sum =
        mix(mix(upper(left), upper(right), across), mix(lower(left), lower(right), across), down);
    // The product rounds, half up.
    return hn::DemoteTo(hn::Rebind<std::uint8_t, Shorts>(),
                        hn::MulFixedPoint15(sum, hn::Set(Shorts(), 1 << 8)));
}

/// Writes kTileSide pixels from their cells and their fractions, which are all aligned.
template <int Channels>
HWY_INLINE void blendCells(const std::int16_t* cells, const std::int16_t* across,
                           const std::int16_t* down, std::uint8_t* HWY_RESTRICT out) {
    const Shorts d;
    const hn::Rebind<std::uint8_t, Shorts> bytes;
    for (int x = 0; x < kTileSide; x += kShortLanes) {
        ShortVector taps[kCellBytes<Channels> / 2];
        if constexpr (Channels == 1) {
            hn::LoadInterleaved2(d, cells + 2 * x, taps[0], taps[1]);
        } else {
#pragma GCC unroll 8
            for (int i = 0; i < 8; ++i)
                taps[i] = hn::Load(d, cells + 8 * x + i * kShortLanes);
            transposeBlocks(taps);
        }
        const auto channel = [&](int c) HWY_ATTR {
            return blendPairs(taps[c], taps[Channels + c], hn::Load(d, across + x),
                              hn::Load(d, down + x));
        };
        if constexpr (Channels == 1)
            hn::StoreU(channel(0), bytes, out + x);
        else if constexpr (Channels == 3)
            hn::StoreInterleaved3(channel(0), channel(1), channel(2), bytes, out + 3 * x);
        else
            hn::StoreInterleaved4(channel(0), channel(1), channel(2), channel(3), bytes,
                                  out + 4 * x);
    }
}

} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
