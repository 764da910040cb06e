#include "gpu/cpu/byte_formula.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/cpu/byte_formula.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Returns how many pixels it did, which are whole vectors.
template <bool OnlyDivides, class D>
HWY_INLINE Index applyInVectors(D d, const ChannelRule rule, const std::int32_t* pixels,
                                Index count, float* out) {
    const hn::RebindToSigned<D> words;
    const auto lanes = static_cast<Index>(hn::Lanes(d));
    Index x = 0;
    for (; x + lanes <= count; x += lanes) {
        const auto pixel = hn::LoadU(words, pixels + x);
        const auto byte = hn::ShiftRightSame(pixel, 8 * rule.from) & hn::Set(words, 0xFF);
        auto value = hn::ConvertTo(d, byte) / hn::Set(d, rule.divide);
        if constexpr (!OnlyDivides)
            value = (value - hn::Set(d, rule.mean)) / hn::Set(d, rule.deviation);
        hn::StoreU(value, d, out + x);
    }
    return x;
}

void applyToRow(const ChannelRule& rule, const std::int32_t* pixels, Index count, float* out) {
    const hn::ScalableTag<float> d;
    const Index done = rule.mean == 0 && rule.deviation == 1
                           ? applyInVectors<true>(d, rule, pixels, count, out)
                           : applyInVectors<false>(d, rule, pixels, count, out);
    applyInVectors<false>(hn::CappedTag<float, 1>(), rule, pixels + done, count - done, out + done);
}

} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warplens::cpu {

HWY_EXPORT(applyToRow);

namespace {

void applyToPixels(const ChannelRule& rule, const std::int32_t* pixels, Index count, float* out) {
    HWY_DYNAMIC_DISPATCH(applyToRow)(rule, pixels, count, out);
}

} // namespace

std::optional<ByteFormula> ByteFormula::of(const FusedPass& pass) {
    if (!pass.table || pass.type != PixelType::F32)
        return std::nullopt;
    ByteFormula formula;
    for (int channel = 0; channel < pass.shape.channels; ++channel) {
        ChannelRule rule{channel};
        for (std::size_t i = pass.steps.size(); i-- > 0;) {
            const ChannelRule& earlier = pass.steps[i].change.channels[rule.from];
            rule = earlier.onlyCopies() ? rule : earlier;
            rule.from = earlier.from;
        }
        std::array<std::int32_t, ByteTable::kEntries> pixels{};
        for (std::uint32_t byte = 0; byte < pixels.size(); ++byte)
            pixels[byte] = static_cast<std::int32_t>(byte << 8 * rule.from);
        std::array<float, ByteTable::kEntries> values{};
        applyToPixels(rule, pixels.data(), ByteTable::kEntries, values.data());
        if (!std::equal(values.begin(), values.end(),
                        &pass.table->bits[channel * ByteTable::kEntries],
                        [](float value, std::uint32_t bits) {
                            return std::bit_cast<std::uint32_t>(value) == bits;
                        }))
            return std::nullopt;
        formula.rules.push_back(rule);
    }
    return formula;
}

void ByteFormula::apply(const TensorView& band, const MutableTensorView& output) const {
    for (Index channel = 0; channel < output.shape.channels; ++channel) {
        for (Index y = 0; y < output.shape.height; ++y)
            applyToPixels(
                rules[channel], reinterpret_cast<const std::int32_t*>(band.address(0, 0, y, 0)),
                output.shape.width, output.values<float>() + output.offset(0, channel, y, 0));
    }
}

} // namespace warplens::cpu
#endif
