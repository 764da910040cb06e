#include "app/audit/level_rule.h"

#include "app/audit/unlikeness.h"
#include "app/explain/limits.h"
#include "app/explain/value_map.h"

namespace warplens::audit {
namespace {

class LevelRule final : public LocalRule {
public:
    LevelRule(const Task& task, const Image& output, int codeSide)
        : m_levels(levelsOf(task)), m_fill(task.outline().fill), m_codeSide(codeSide),
          m_storageError(2 * std::max(relativeStorageError(output.storedType),
                                      relativeStorageError(task.job().storedOutputType()))) {}

    [[nodiscard]] DiffClass classOf(const ValuePair& pair) const override {
        if (!pair.isFinite())
            return DiffClass::NonFiniteMismatch;
        return std::abs(pair.first - pair.second) <= boundAt(pair) ? DiffClass::Rounding
                                                                   : DiffClass::Mismatch;
    }
    [[nodiscard]] double boundAt(const ValuePair& pair) const override {
        return explain::limits::kCloseError * m_levels[pair.at.channel] +
               m_storageError * std::abs(meantIn(pair));
    }
    [[nodiscard]] std::optional<double> leanAt(const ValuePair& pair) const override {
        const double level = m_levels[pair.at.channel];
        // Rounding has no say in the fill, which would thin out the lean of the picture.
        if (!pair.isFinite() ||
            (!m_fill.empty() && std::abs(meantIn(pair) - m_fill[pair.at.channel]) < level / 4))
            return std::nullopt;
        return classOf(pair) == DiffClass::Mismatch
                   ? HUGE_VAL
                   : static_cast<double>(pair.second - pair.first) / level;
    }
    [[nodiscard]] LeanUnit leanUnit() const override { return LeanUnit::Level; }

private:
    [[nodiscard]] double meantIn(const ValuePair& pair) const {
        return static_cast<double>(m_codeSide == 0 ? pair.second : pair.first);
    }

    std::vector<double> m_levels;
    std::vector<double> m_fill;
    int m_codeSide;
    double m_storageError;
};

} // namespace

Tolerance levelTolerance(const Task& task, const Image& output, int codeSide) {
    return {.rule = std::make_shared<LevelRule>(task, output, codeSide),
            .statement = "one level of the source, as in an audit"};
}

} // namespace warplens::audit
