// OpenCV's bilinear resize of bytes, which most letterboxes are. One load fetches both taps of a
// pixel, and a row's sums fit in 16 bits, where OpenCV's product with a weight is one instruction.

#include "gpu/cpu/byte_resize.h"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/cpu/two_tap_resize.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

std::unique_ptr<BandResizer> newTwoTapResizer(RowSource&, const ByteResize&) {
    return nullptr;
}

#else

/// Both taps of a pixel lie within this many bytes.
constexpr Index kPairBytes = 2 * Index{kMostFusedChannels};

template <class D>
HWY_INLINE hn::Vec<D> loadPairs(D d, const std::uint8_t* row, const std::uint32_t* offsets) {
    if constexpr (hn::MaxLanes(D()) == kPairBytes) {
        return hn::LoadU(d, row + *offsets);
    } else {
        const hn::Half<D> half;
        return hn::Combine(d, loadPairs(half, row, offsets + hn::MaxLanes(half) / kPairBytes),
                           loadPairs(half, row, offsets));
    }
}

class TwoTapResizer final : public BandResizer {
public:
    TwoTapResizer(RowSource& source, const ByteResize& resize)
        : m_source(source), m_resize(resize),
          m_width(ceilDiv(std::ssize(resize.positions), kPixels) * kPixels), m_offsets(m_width),
          m_weights(2 * m_width), m_sums(2 * m_width * kChannels), m_bytes(m_width * kChannels) {
        const Index channels = source.shape().channels;
        for (Index x = 0; x < m_width; ++x) {
            const auto& position = resize.positions[std::min(x, std::ssize(resize.positions) - 1)];
            m_offsets[x] =
                static_cast<std::uint32_t>(resize.pairColumns[position.firstPair] * channels);
            m_weights[2 * x] = m_weights[2 * x + 1] = resize.weights[position.firstWeight];
        }
        const Index rowBytes = source.shape().width * channels;
        while (m_inPlace < m_width && m_offsets[m_inPlace + kPixels - 1] + kPairBytes <= rowBytes)
            m_inPlace += kPixels;
        m_endStart = m_inPlace < m_width ? m_offsets[m_inPlace] : rowBytes;
        m_end.resize(rowBytes - m_endStart + kPairBytes);
        for (Index x = m_inPlace; x < m_width; ++x)
            m_offsets[x] -= m_endStart;
        for (Index i = 0; i < 16; ++i) {
            const Index place = i / 8 * kPairBytes + i / 4 % 2 * 2 + i / 2 % 2 * channels;
            m_evenChannels[i] = i % 2 == 0 ? static_cast<std::uint8_t>(place) : 0x80;
            m_oddChannels[i] = i % 2 == 0 ? static_cast<std::uint8_t>(place + 1) : 0x80;
        }
    }

    void write(Index firstRow, const MutableTensorView& band) override {
        const Shorts d;
        const hn::Rebind<std::uint8_t, Shorts> bytes;
        for (Index y = 0; y < band.shape.height; ++y) {
            const TapSpan& span = m_resize.used.spans[firstRow + y];
            const float* weights = &m_resize.down->weights[span.firstWeight];
            const std::int16_t* above = sumsOf(span.first);
            const std::int16_t* below = sumsOf(span.first + span.count - 1);
            const auto ofAbove = hn::Set(d, static_cast<std::int16_t>(weights[0]));
            const auto ofBelow =
                hn::Set(d, static_cast<std::int16_t>(span.count == 2 ? weights[1] : 0));
            std::uint8_t* out = m_bytes.data();
            for (Index i = 0, end = m_width * kChannels; i < end; i += kPixels * kChannels) {
                const auto sum = hn::MulHigh(hn::LoadU(d, above + i), ofAbove) +
                                 hn::MulHigh(hn::LoadU(d, below + i), ofBelow) + hn::Set(d, 2);
                hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<2>(sum)), bytes, out + i);
            }
            std::memcpy(band.address(0, 0, y, 0), out, band.shape.width * kChannels);
        }
    }

private:
    using Bytes = hn::ScalableTag<std::uint8_t>;
    using Shorts = hn::Repartition<std::int16_t, Bytes>;
    using Words = hn::Repartition<std::int32_t, Bytes>;
    /// Every pixel has room for four channels.
    static constexpr Index kChannels = kMostFusedChannels;
    static constexpr Index kPixels = hn::MaxLanes(Bytes{}) / kPairBytes;

    /// `used` is a place among the used rows. The sums last until the next but one is asked for.
    const std::int16_t* sumsOf(Index used) {
        std::int16_t* sums = m_sums.data() + used % 2 * m_width * kChannels;
        if (std::exchange(m_held[used % 2], used) == used)
            return sums;
        const TensorView row = m_source.interleavedRow(m_resize.used.rows[used]);
        const auto* values = row.values<std::uint8_t>();
        sumPairs(values, 0, m_inPlace, sums);
        std::copy_n(values + m_endStart, std::ssize(m_end) - kPairBytes, m_end.data());
        sumPairs(m_end.data(), m_inPlace, m_width, sums);
        return sums;
    }

    HWY_INLINE void sumPairs(const std::uint8_t* values, Index begin, Index end,
                             std::int16_t* sums) const {
        const Shorts d;
        const auto evenChannels = hn::LoadDup128(Bytes(), m_evenChannels);
        const auto oddChannels = hn::LoadDup128(Bytes(), m_oddChannels);
        const std::uint32_t* offsets = m_offsets.data();
        const std::int32_t* allWeights = m_weights.data();
        for (Index x = begin; x < end; x += kPixels) {
            const auto pairs = loadPairs(Bytes(), values, offsets + x);
            const auto weights = hn::BitCast(d, hn::LoadU(Words(), allWeights + 2 * x));
            const auto weighed = [&](hn::Vec<Bytes> order) HWY_ATTR {
                auto odd = hn::Zero(Words());
                const auto even = hn::ReorderWidenMulAccumulate(
                    Words(), hn::BitCast(d, hn::TableLookupBytesOr0(pairs, order)), weights,
                    hn::Zero(Words()), odd);
                return hn::RearrangeToOddPlusEven(even, odd);
            };
            // Each sum drops four bits, on its way to the high or the low half of a word.
            const auto high = hn::ShiftLeft<12>(weighed(oddChannels)) & hn::Set(Words(), ~0xFFFF);
            const auto low = hn::ShiftRight<4>(weighed(evenChannels));
            hn::StoreU(hn::BitCast(d, high | low), d, sums + x * kChannels);
        }
    }

    /// These put the two taps of every other channel side by side, in 16 bits.
    HWY_ALIGN std::uint8_t m_evenChannels[16];
    HWY_ALIGN std::uint8_t m_oddChannels[16];
    RowSource& m_source;
    const ByteResize& m_resize;
    /// In whole vectors.
    Index m_width;
    /// Later pixels would load from past the row, so they read a copy of its end, with room after.
    Index m_inPlace = 0;
    Index m_endStart = 0;
    std::vector<std::uint8_t> m_end;
    std::vector<std::uint32_t> m_offsets;
    std::vector<std::int32_t> m_weights;
    std::array<Index, 2> m_held{-1, -1};
    std::vector<std::int16_t> m_sums;
    std::vector<std::uint8_t> m_bytes;
};

std::unique_ptr<BandResizer> newTwoTapResizer(RowSource& source, const ByteResize& resize) {
    return std::make_unique<TwoTapResizer>(source, resize);
}

#endif

} // namespace
} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warplens::cpu {

HWY_EXPORT(newTwoTapResizer);

std::unique_ptr<BandResizer> makeTwoTapResizer(RowSource& source, const ByteResize& resize) {
    return HWY_DYNAMIC_DISPATCH(newTwoTapResizer)(source, resize);
}

} // namespace warplens::cpu
#endif
