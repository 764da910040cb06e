#include "gpu/compare/expecting_rule.h"

#include "gpu/compare/tap_spread.h"

namespace warplens {
namespace {

/// Rounding may give either neighbour of the right value, but where that value is one of the type's
/// own it has no others. The margin keeps our float64 errors from making such a value look inexact.
constexpr double kNearlyAStep = 0.999;

double asDouble(Number value) {
    return static_cast<double>(value);
}

class ExactRule final : public ExpectingRule {
public:
    using ExpectingRule::ExpectingRule;

private:
    [[nodiscard]] Expected expected(const ValuePair& pair) const override {
        return {ourValue(pair)};
    }
    [[nodiscard]] double largestSlack(const ValuePair&) const override { return 0; }
};

} // namespace

ExpectingRule::ExpectingRule(Finishing finishing) : m_finishing(std::move(finishing)) {
    for (const NumberType type : {m_finishing.result, m_finishing.sides[0], m_finishing.sides[1]}) {
        if (traitsOf(type).isInteger())
            m_hasLevels = true;
        else
            m_floatType = coarserOf(type, m_floatType.value_or(type));
    }
}

Number ExpectingRule::saturated(Number value) const {
    const NumberTraits& traits = traitsOf(m_finishing.result);
    // The limits of 64-bit integers are not exact in a double, and no blend is near them.
    return traits.isInteger() && traits.bytes < 8
               ? std::clamp<Number>(value, traits.lowest, traits.highest)
               : value;
}

double ExpectingRule::floatStep(double magnitude) const {
    return m_floatType ? stepOf(*m_floatType, magnitude) : 0;
}

double ExpectingRule::floatReach(Number value, Index channel, const Expected& expected) const {
    const double step = floatStep(asDouble(std::min(std::abs(value), std::abs(expected.value))));
    return std::max(kNearlyAStep * step, step / 2 + expected.slack) +
           (m_finishing.undoingError ? m_finishing.undoingError(channel, asDouble(value)) : 0);
}

std::pair<Number, Number> ExpectingRule::levels(const Expected& expected) const {
    const Number value = saturated(expected.value);
    const double slack = expected.slack;
    if (expected.wasRounded && traitsOf(m_finishing.result).isInteger())
        return {std::ceil(value - 1 - slack), std::floor(value + 1 + slack)};
    if (m_finishing.truncates)
        return {std::trunc(value - slack), std::trunc(value + slack)};
    // From the nearest whole number, as beyond 2^53 a sum would lose the fraction.
    const Number whole = std::floor(value);
    const double fraction = asDouble(value - whole);
    const double reach = std::max(kNearlyAStep, 0.5 + slack);
    return {whole + std::ceil(fraction - reach), whole + std::floor(fraction + reach)};
}

bool ExpectingRule::accepts(Number value, Index channel, const Expected& expected) const {
    if (value == expected.value || (std::isnan(value) && std::isnan(expected.value)))
        return true;
    if (!std::isfinite(value) || !std::isfinite(expected.value))
        return false;
    const bool mayBeUnrounded = m_floatType || m_finishing.undoingError;
    if (mayBeUnrounded &&
        std::abs(value - saturated(expected.value)) <= floatReach(value, channel, expected))
        return true;
    if (!m_hasLevels)
        return false;
    const auto [lowest, highest] = levels(expected);
    const Number level = std::clamp(std::nearbyint(value), lowest, highest);
    return std::abs(value - level) <= floatReach(value, channel, {level});
}

DiffClass ExpectingRule::classOf(const ValuePair& pair) const {
    if (!pair.isFinite())
        return DiffClass::NonFiniteMismatch;
    const Index channel = pair.at.channel;
    const double widest =
        floatReach(pair.largerMagnitude(), channel, {pair.largerMagnitude(), largestSlack(pair)});
    if (std::abs(pair.first - pair.second) > 2 * widest + (m_hasLevels ? 1 : 0))
        return DiffClass::Mismatch;
    const Expected right = expected(pair);
    return accepts(pair.first, channel, right) && accepts(pair.second, channel, right)
               ? DiffClass::Rounding
               : DiffClass::Mismatch;
}

double ExpectingRule::boundAt(const ValuePair& pair) const {
    const Expected right = expected(pair);
    const Number ours = ourValue(pair);
    if (!std::isfinite(right.value) || !std::isfinite(ours))
        return 0;
    Number bound = 0;
    const bool isExact = right.slack == 0 && !m_finishing.undoingError &&
                         m_finishing.sides[0] == m_finishing.sides[1];
    if (!isExact && (m_floatType || m_finishing.undoingError))
        bound = std::abs(ours - saturated(right.value)) + floatReach(ours, pair.at.channel, right);
    if (m_hasLevels) {
        const auto [lowest, highest] = levels(right);
        bound = std::max({bound, highest - ours, ours - lowest});
    }
    return asDouble(bound);
}

LeanUnit ExpectingRule::leanUnit() const {
    return m_hasLevels                                        ? LeanUnit::Level
           : m_floatType && traitsOf(*m_floatType).isCoarse() ? LeanUnit::Step
                                                              : LeanUnit::Bound;
}

std::optional<double> ExpectingRule::leanAt(const ValuePair& pair) const {
    const Expected right = expected(pair);
    if (!pair.isFinite() || !std::isfinite(right.value))
        return std::nullopt;
    const Index channel = pair.at.channel;
    const bool isRight =
        accepts(pair.first, channel, right) && accepts(pair.second, channel, right);
    const Number value = saturated(right.value);
    if (leanUnit() == LeanUnit::Bound) {
        if (right.slack == 0 && pair.first == pair.second)
            return std::nullopt;
        return isRight ? asDouble(pair.second - pair.first) / floatReach(value, channel, right)
                       : HUGE_VAL;
    }

    const double step = m_hasLevels ? 1 : floatStep(asDouble(std::abs(value)));
    const auto stepsOf = [&](Number side) { return std::floor(side / step + 0.5L); };
    double lean = asDouble(stepsOf(pair.second) - stepsOf(pair.first));
    if (!isRight && std::abs(lean) > 1)
        return HUGE_VAL;
    // A few values at sharp edges must not outweigh all the others.
    constexpr double kMostSteps = 8;
    lean = std::clamp(lean, -kMostSteps, kMostSteps);
    const Number below = std::floor(value / step);
    const double fraction = asDouble(value / step - below);
    constexpr double kMargin = 1 - kNearlyAStep;
    const bool isWhole = !right.wasRounded && (fraction < kMargin || fraction > kNearlyAStep);
    // In large numbers, float32 itself does not resolve a level.
    if (isWhole || kBlendingError * std::abs(value) > step / 4)
        return std::nullopt;
    if (std::abs(fraction - 0.5) < kMargin) {
        // Libraries round a tie up or to even, so it tells only where those agree, and the least
        // error in the arithmetic may still tip it.
        if (value < 0 || std::fmod(below, 2) == 0)
            return std::nullopt;
        lean /= 2;
    }
    return lean;
}

std::string ExpectingRule::withRounding(std::string statement, NumberType exactIn) const {
    const NumberType coarsest =
        coarserOf(m_finishing.result, coarserOf(m_finishing.sides[0], m_finishing.sides[1]));
    if (traitsOf(coarsest).digits < traitsOf(exactIn).digits)
        statement += ", plus rounding to " + nameOf(coarsest);
    return m_finishing.undoingError ? statement + ", plus the file's own precision" : statement;
}

std::string ExpectingRule::movingStatement(const std::string& plainly) const {
    return withRounding(plainly, m_finishing.source);
}

std::string ExpectingRule::blendingStatement() const {
    return m_finishing.result == NumberType::U8
               ? withRounding("the level on either side of the exact value", NumberType::U8)
               : withRounding("float32's error in each pixel's coordinate and sum, by its own taps",
                              NumberType::F32);
}

Tolerance exactTolerance(const Finishing& finishing, const std::string& reason) {
    const auto rule = std::make_shared<ExactRule>(finishing);
    return {0, 0, rule, rule->movingStatement("0, as " + reason)};
}

} // namespace warplens
