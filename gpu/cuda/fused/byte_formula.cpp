#include "gpu/cuda/fused/byte_formula.h"

#include <algorithm>
#include <set>

namespace warplens::cuda {
namespace {

/// The rules that one output channel goes through, first to last, with the zero points as means.
std::vector<ChannelRule> rulesOf(const FusedPass& pass, int channel) {
    std::vector<ChannelRule> rules;
    for (std::size_t i = pass.steps.size(); i-- > 0;) {
        const ValueChange& change = pass.steps[i].change;
        const ChannelRule& rule = change.channels[channel];
        for (const ChannelRule& part : {ChannelRule{.mean = -change.finish.zero}, rule}) {
            if (!part.onlyCopies())
                rules.insert(rules.begin(), part);
        }
        channel = rule.from;
    }
    return rules;
}

/// As a float and what that leaves over.
std::pair<float, float> splitReciprocal(double divisor) {
    const auto most = static_cast<float>(1 / divisor);
    return {most, static_cast<float>(1 / divisor - most)};
}

std::vector<ByteFormula> candidatesFor(const std::vector<ChannelRule>& rules, PixelType type) {
    if (type == PixelType::F32) {
        const ChannelRule rule = rules.empty() ? ChannelRule{} : rules.front();
        const auto [scale, scaleRest] = splitReciprocal(rule.divide);
        const auto [factor, factorRest] = splitReciprocal(rule.deviation);
        return {{scale, -rule.mean, {scaleRest, factor, factorRest}}};
    }
    double scale = 1;
    double offset = 0;
    for (const ChannelRule& rule : rules) {
        scale /= double{rule.divide} * rule.deviation;
        offset = (offset / rule.divide - rule.mean) / rule.deviation;
    }
    // The stages round several times, so a neighbour of the exact line may fit where it does not.
    const NumberTraits& traits = traitsOf(numberTypeOf(type));
    std::vector<ByteFormula> candidates;
    for (const int tilt : {0, 1, -1, 2, -2}) {
        for (const int lift : {0, 1, -1, 2, -2})
            candidates.push_back(
                {static_cast<float>(scale * (1 + tilt * 0x1p-23)),
                 static_cast<float>(offset * (1 + lift * 0x1p-23)),
                 {static_cast<float>(traits.lowest), static_cast<float>(traits.highest)}});
    }
    return candidates;
}

bool fits(const ByteFormula& formula, PixelType type, const std::uint32_t* entries) {
    for (int byte = 0; byte < ByteTable::kEntries; ++byte) {
        const Word bits = type == PixelType::F32    ? formula.bitsOf<ByteWay::Float32>(byte)
                          : type == PixelType::F16  ? formula.bitsOf<ByteWay::Float16>(byte)
                          : type == PixelType::BF16 ? formula.bitsOf<ByteWay::Bfloat16>(byte)
                                                    : formula.bitsOf<ByteWay::Whole>(byte) & 0xFF;
        if (bits != entries[byte])
            return false;
    }
    return true;
}

} // namespace

ByteFormulas ByteFormulas::fitting(const FusedPass& pass, const ByteTable& table) {
    // A formula stores each sampled channel once at most.
    if (std::set(table.from.begin(), table.from.end()).size() < table.from.size())
        return {};
    if (table.changesNothing)
        return {ByteWay::Unchanged};
    if (pass.type == PixelType::U16)
        return {};
    ByteFormulas formulas{pass.type == PixelType::F32    ? ByteWay::Float32
                          : pass.type == PixelType::F16  ? ByteWay::Float16
                          : pass.type == PixelType::BF16 ? ByteWay::Bfloat16
                                                         : ByteWay::Whole};
    for (int channel = 0; channel < pass.shape.channels; ++channel) {
        const std::vector<ByteFormula> candidates =
            candidatesFor(rulesOf(pass, channel), pass.type);
        const auto found = std::ranges::find_if(candidates, [&](const ByteFormula& formula) {
            return fits(formula, pass.type, &table.bits[channel * ByteTable::kEntries]);
        });
        if (found == candidates.end())
            return {};
        formulas.of[channel] = *found;
    }
    return formulas;
}

} // namespace warplens::cuda
