// Resizes bytes in whole numbers, eight source rows at a time. Each pair of pixels is widened once,
// and lies beside the same pair of the other seven rows, so one weight serves a whole vector and
// nothing has to be added across its lanes.

#include "gpu/cpu/byte_resize.h"

#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/cpu/byte_resize.cpp"
#include <hwy/foreach_target.h>

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

std::unique_ptr<BandResizer> makeByteResizer(RowSource&, const ByteResize&) {
    return nullptr;
}

#else

constexpr Index kRows = 8;
/// Every pixel has room for four channels.
constexpr Index kChannels = kMostFusedChannels;
constexpr Index kSums = kRows * kChannels;

class ByteResizer final : public BandResizer {
public:
    ByteResizer(RowSource& source, const ByteResize& resize)
        : m_source(source), m_resize(resize),
          m_length(ceilDiv(std::ssize(resize.positions) * kChannels, kLanes) * kLanes),
          m_heldRows(resize.down->mostTaps + kRows),
          m_pairs(hwy::AllocateAligned<std::int16_t>(resize.pairColumns.size() * 2 * kSums)),
          m_rows(m_heldRows * m_length), m_bytes(m_length) {
        if (!m_pairs)
            throw std::bad_alloc();
    }

    void write(Index firstRow, const MutableTensorView& band) override {
        for (Index y = 0; y < band.shape.height; ++y) {
            const TapSpan& span = m_resize.used.spans[firstRow + y];
            for (m_next = std::max<Index>(m_next, span.first); m_next < span.first + span.count;
                 m_next += kRows)
                sumRows();
            sumColumns(span);
            std::memcpy(band.address(0, 0, y, 0), m_bytes.data(), band.shape.width * kChannels);
        }
    }

private:
    using Sums = hn::ScalableTag<std::int32_t>;
    using Halves = hn::Repartition<std::int16_t, Sums>;
    static constexpr Index kLanes = hn::MaxLanes(Sums{});
    static constexpr Index kVectors = kSums / kLanes;

    std::int32_t* held(Index row) { return m_rows.data() + row % m_heldRows * m_length; }

    /// Puts the two values of each channel side by side, in 16 bits.
    void widen(const TensorView& row, std::int16_t* pairs) const {
        const hn::Full128<std::uint8_t> bytes;
        const Index channels = row.shape.channels;
        HWY_ALIGN std::uint8_t places[16];
        for (Index i = 0; i < 16; ++i)
            places[i] = i % 2 == 0 ? static_cast<std::uint8_t>(i / 4 + i / 2 % 2 * channels) : 0x80;
        const auto order = hn::Load(bytes, places);
        const auto* values = row.values<std::uint8_t>();
        const Index length = row.shape.width * channels;
        for (const int column : m_resize.pairColumns) {
            const Index start = column * channels;
            const std::uint8_t* from = values + start;
            std::uint8_t atEnd[16];
            if (HWY_UNLIKELY(start + 16 > length)) {
                std::fill(std::copy(from, values + length, atEnd), std::end(atEnd), 0);
                from = atEnd;
            }
            hn::Store(hn::TableLookupBytesOr0(hn::LoadU(bytes, from), order), bytes,
                      reinterpret_cast<std::uint8_t*>(pairs));
            pairs += 2 * kSums;
        }
    }

    /// Sums the next eight rows along their length.
    void sumRows() {
        const std::vector<int>& rows = m_resize.used.rows;
        std::int32_t* outs[kRows];
        for (Index r = 0; r < kRows; ++r) {
            const Index row = std::min(m_next + r, std::ssize(rows) - 1);
            widen(m_source.interleavedRow(rows[row]), m_pairs.get() + r * 2 * kChannels);
            outs[r] = held(m_next + r);
        }
        const Sums d;
        const WholeWeighing whole = m_resize.whole;
        const bool splits = !m_resize.highWeights.empty();
        Index at = 0;
        for (const ByteResize::Position& position : m_resize.positions) {
            hn::Vec<Sums> sums[kVectors];
            for (auto& sum : sums)
                sum = hn::Zero(d);
            if (splits) {
                addPairs(position, m_resize.highWeights.data(), sums);
                for (auto& sum : sums)
                    sum = hn::ShiftLeft<ByteResize::kLowBits>(sum);
            }
            addPairs(position, m_resize.weights.data(), sums);
            HWY_ALIGN std::int32_t finished[kSums];
            for (Index v = 0; v < kVectors; ++v) {
                const auto sum =
                    hn::ShiftRightSame(hn::Add(sums[v], hn::Set(d, whole.rowHalf)), whole.rowShift);
                hn::Store(hn::Clamp(sum, hn::Set(d, whole.least), hn::Set(d, whole.greatest)), d,
                          finished + v * kLanes);
            }
            for (Index r = 0; r < kRows; ++r)
                std::memcpy(outs[r] + at, finished + r * kChannels, sizeof finished / kRows);
            at += kChannels;
        }
    }

    HWY_INLINE void addPairs(const ByteResize::Position& position, const std::int32_t* weights,
                             hn::Vec<Sums> (&sums)[kVectors]) const {
        const Sums d;
        const Halves halves;
        const std::int16_t* pairs = m_pairs.get() + Index{position.firstPair} * 2 * kSums;
        for (int i = 0; i < position.pairs; ++i, pairs += 2 * kSums) {
            const auto weight = hn::BitCast(halves, hn::Set(d, weights[position.firstWeight + i]));
            for (Index v = 0; v < kVectors; ++v) {
                auto odd = hn::Zero(d);
                const auto even = hn::ReorderWidenMulAccumulate(
                    d, hn::Load(halves, pairs + v * 2 * kLanes), weight, hn::Zero(d), odd);
                sums[v] = hn::Add(sums[v], hn::RearrangeToOddPlusEven(even, odd));
            }
        }
    }

    void sumColumns(const TapSpan& span) {
        m_taps.clear();
        for (int tap = 0; tap < span.count; ++tap)
            m_taps.emplace_back(
                held(span.first + tap),
                static_cast<std::int32_t>(m_resize.down->weights[span.firstWeight + tap]));
        const Sums d;
        const hn::Rebind<std::uint8_t, Sums> bytes;
        const WholeWeighing whole = m_resize.whole;
        const std::span taps(m_taps);
        std::uint8_t* out = m_bytes.data();
        for (Index i = 0, length = m_length; i < length; i += kLanes) {
            auto total = hn::Set(d, whole.half);
            for (const auto& [row, weight] : taps)
                total = hn::Add(
                    total, hn::ShiftRightSame(hn::Mul(hn::LoadU(d, row + i), hn::Set(d, weight)),
                                              whole.termShift));
            hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRightSame(total, whole.shift)), bytes, out + i);
        }
    }

    RowSource& m_source;
    const ByteResize& m_resize;
    Index m_length;
    Index m_heldRows;
    /// The first of the used rows that has not been summed.
    Index m_next = 0;
    hwy::AlignedFreeUniquePtr<std::int16_t[]> m_pairs;
    std::vector<std::int32_t> m_rows;
    std::vector<std::uint8_t> m_bytes;
    std::vector<std::pair<const std::int32_t*, std::int32_t>> m_taps;
};

std::unique_ptr<BandResizer> makeByteResizer(RowSource& source, const ByteResize& resize) {
    return std::make_unique<ByteResizer>(source, resize);
}

#endif

} // namespace
} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warplens::cpu {

HWY_EXPORT(makeByteResizer);

std::unique_ptr<BandResizer> makeResizer(RowSource& source, const ByteResize& resize) {
    if (resize.hasTwoTaps)
        return makeTwoTapResizer(source, resize);
    return HWY_DYNAMIC_DISPATCH(makeByteResizer)(source, resize);
}

} // namespace warplens::cpu
#endif
