#include "gpu/compare/pipeline_tolerance.h"

#include "gpu/pipeline/pass_plan.h"

namespace warplens {
namespace {

bool roundsToLevels(const Step& step) {
    const auto* change = step.as<ValueChange>();
    if (change)
        return change->finish.givesWhole();
    return isInteger(step.type) && !step.picksValues();
}

class PipelineRule final : public LocalRule {
public:
    PipelineRule(const Tensor& input, double inputLevels, double magnitude, const PassPlan& plan,
                 const Region& region, const PipelineSides& sides, bool hasLevels)
        : m_nodata(input.item(plan.item).view(), magnitude),
          m_estimator(plan.partOf(input), inputLevels, plan.passes, m_nodata), m_region(region),
          m_sides(sides),
          m_coarsest(coarserOf(sides.result, coarserOf(sides.types[0], sides.types[1]))),
          m_hasLevels(hasLevels) {}

    [[nodiscard]] DiffClass classOf(const ValuePair& pair) const override {
        const ValueEstimate estimate = estimateAt(pair.at);
        if (!pair.isFinite())
            return estimate.isTie ? DiffClass::Tie : DiffClass::NonFiniteMismatch;
        return !holds(estimate, pair) ? DiffClass::Mismatch
               : estimate.isTie       ? DiffClass::Tie
                                      : DiffClass::Rounding;
    }

    [[nodiscard]] double boundAt(const ValuePair& pair) const override {
        return reachOf(estimateAt(pair.at));
    }

    [[nodiscard]] std::optional<double> leanAt(const ValuePair& pair) const override {
        const ValueEstimate estimate = estimateAt(pair.at);
        const double unit = leanUnit() == LeanUnit::Level ? estimate.level
                            : reachOf(estimate) == 0      ? 0
                            : leanUnit() == LeanUnit::Step
                                ? stepOf(m_coarsest, std::abs(estimate.value))
                                : reachOf(estimate);
        if (!pair.isFinite() || estimate.isTie || !(unit > 0))
            return std::nullopt;
        // A few values at sharp edges must not outweigh all the others.
        constexpr double kMostUnits = 8;
        const double lean = static_cast<double>(pair.second - pair.first) / unit;
        return !holds(estimate, pair) && std::abs(lean) > 1.5
                   ? HUGE_VAL
                   : std::clamp(lean, -kMostUnits, kMostUnits);
    }

    [[nodiscard]] LeanUnit leanUnit() const override {
        return m_hasLevels                       ? LeanUnit::Level
               : traitsOf(m_coarsest).isCoarse() ? LeanUnit::Step
                                                 : LeanUnit::Bound;
    }

    [[nodiscard]] std::string statement() const {
        const std::string start =
            m_hasLevels ? "a level wherever a stage rounds a blend of unequal pixels, carried "
                          "through the later stages"
                        : "float32's error on each pixel's own taps, carried through the stages";
        return !traitsOf(m_coarsest).isInteger() && traitsOf(m_coarsest).isCoarse()
                   ? start + ", plus rounding to " + nameOf(m_coarsest)
                   : start;
    }

private:
    /// With the rounding to a side's type, where that is not the pipeline's own.
    [[nodiscard]] ValueEstimate estimateAt(const ValuePosition& at) const {
        ValueEstimate estimate =
            m_estimator.at(at.channel, {(at.pixel.x - m_region.x) / m_region.step,
                                        (at.pixel.y - m_region.y) / m_region.step});
        if (m_sides.storingError) {
            estimate.lowest -= m_sides.storingError(at.channel, estimate.value);
            estimate.highest += m_sides.storingError(at.channel, estimate.value);
        }
        const NumberType type = coarserOf(m_sides.types[0], m_sides.types[1]);
        if (traitsOf(type).digits >= traitsOf(m_sides.result).digits)
            return estimate;
        if (traitsOf(type).isInteger()) {
            estimate.lowest = std::clamp(std::floor(estimate.lowest + 0.001),
                                         std::min(estimate.lowest, traitsOf(type).lowest),
                                         traitsOf(type).highest);
            estimate.highest = std::max(std::ceil(estimate.highest - 0.001), traitsOf(type).lowest);
            estimate.level = estimate.lowest < estimate.highest ? std::max(estimate.level, 1.0) : 0;
            estimate.lowest = std::min(estimate.lowest, estimate.value);
            estimate.highest = std::max(estimate.highest, estimate.value);
        } else {
            estimate.lowest -= stepOf(type, std::abs(estimate.lowest));
            estimate.highest += stepOf(type, std::abs(estimate.highest));
        }
        return estimate;
    }

    static bool holds(const ValueEstimate& estimate, const ValuePair& pair) {
        return std::min(pair.first, pair.second) >= std::min(estimate.lowest, estimate.value) &&
               std::max(pair.first, pair.second) <= std::max(estimate.highest, estimate.value);
    }

    static double reachOf(const ValueEstimate& estimate) {
        const double reach =
            std::max(estimate.value - estimate.lowest, estimate.highest - estimate.value);
        return std::isfinite(reach) ? std::max(reach, 0.0) : 0;
    }

    NodataFinder m_nodata;
    ValueEstimator m_estimator;
    Region m_region;
    PipelineSides m_sides;
    NumberType m_coarsest;
    bool m_hasLevels;
};

} // namespace

Tolerance pipelineTolerance(const Tensor& input, double inputLevels, double magnitude,
                            std::span<const Step> steps, Index item, const Region& region,
                            const PipelineSides& sides) {
    const PassPlan plan = planPasses(input.view(), steps, item, region,
                                     steps.empty() ? input.type() : steps.back().type);
    const bool hasLevels = inputLevels > 0 ||
                           std::any_of(steps.begin(), steps.end(), roundsToLevels) ||
                           traitsOf(coarserOf(sides.types[0], sides.types[1])).isInteger();
    const auto rule = std::make_shared<PipelineRule>(input, inputLevels, magnitude, plan, region,
                                                     sides, hasLevels);
    return {0, 0, rule, rule->statement()};
}

} // namespace warplens
