// Holds both sides to the value that the definition gives.
#pragma once

#include "gpu/compare/tolerance.h"

#include <array>
#include <functional>

namespace warplens {

/// What the values have been through since they were sampled.
struct Finishing {
    NumberType source = NumberType::F32;
    /// The type that the operation itself rounds and saturates to.
    NumberType result = source;
    std::array<NumberType, 2> sides{result, result};
    /// The side that Warplens computed.
    int ours = 1;
    /// The operation casts to an integer in place of rounding.
    bool truncates = false;
    /// The matrix is a theta, so even a whole coordinate is found only roughly.
    bool normalisesCoordinates = false;
    /// What undoing a file's gain and bias may have lost of a value, in a channel.
    std::function<double(Index channel, double value)> undoingError{};
};

/// The right value in one place, before it is rounded to a type.
struct Expected {
    Number value = 0;
    /// How far correct float32 arithmetic may be from it.
    double slack = 0;
    /// `value` has been rounded already, from a blend of unequal pixels.
    bool wasRounded = false;
};

/// The part of a rule that all operations share: what types and rounding do to the right value.
class ExpectingRule : public LocalRule {
public:
    explicit ExpectingRule(Finishing finishing);

    [[nodiscard]] DiffClass classOf(const ValuePair& pair) const override;
    [[nodiscard]] double boundAt(const ValuePair& pair) const override;
    [[nodiscard]] std::optional<double> leanAt(const ValuePair& pair) const override;
    [[nodiscard]] LeanUnit leanUnit() const override;

    /// These put the bound in words. The first is for values that are only moved.
    [[nodiscard]] std::string movingStatement(const std::string& plainly) const;
    [[nodiscard]] std::string blendingStatement() const;

protected:
    [[nodiscard]] virtual Expected expected(const ValuePair& pair) const = 0;
    /// No slack anywhere is larger, so a larger difference needs no look at the source.
    [[nodiscard]] virtual double largestSlack(const ValuePair& pair) const = 0;

    [[nodiscard]] bool accepts(Number value, Index channel, const Expected& expected) const;
    [[nodiscard]] Number ourValue(const ValuePair& pair) const {
        return m_finishing.ours == 0 ? pair.first : pair.second;
    }
    [[nodiscard]] const Finishing& finishing() const { return m_finishing; }

private:
    /// Adds the rounding to any type that is coarser than `exactIn`.
    [[nodiscard]] std::string withRounding(std::string statement, NumberType exactIn) const;
    [[nodiscard]] Number saturated(Number value) const;
    [[nodiscard]] double floatStep(double magnitude) const;
    /// How far from `expected` a value that is no whole level may lie.
    [[nodiscard]] double floatReach(Number value, Index channel, const Expected& expected) const;
    /// The lowest and the highest level that rounding could have given.
    [[nodiscard]] std::pair<Number, Number> levels(const Expected& expected) const;

    Finishing m_finishing;
    bool m_hasLevels = false;                ///< one of the types is an integer
    std::optional<NumberType> m_floatType{}; ///< the coarsest of the others
};

/// For what must equal our own result bit for bit, unless a side's type cannot hold it. `reason`
/// ends the statement "0, as …".
Tolerance exactTolerance(const Finishing& finishing, const std::string& reason);

} // namespace warplens
