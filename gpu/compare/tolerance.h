// When two values agree. docs/semantics.md states the rules in full.
#pragma once

#include "gpu/core/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace warplens {

/// From best to worst.
enum class DiffClass : std::uint8_t { Equal, Rounding, Tie, Mismatch, NonFiniteMismatch };
constexpr int kDiffClassCount = 5;

/// A value of the result, in the coordinates of the whole output.
struct ValuePosition {
    Index item = 0;
    Index channel = 0;
    Pixel pixel;
};

/// What the two sides hold in one place.
struct ValuePair {
    ValuePosition at;
    Number first = 0;
    Number second = 0;

    [[nodiscard]] bool isFinite() const { return std::isfinite(first) && std::isfinite(second); }
    [[nodiscard]] double smallerMagnitude() const {
        return static_cast<double>(std::min(std::abs(first), std::abs(second)));
    }
    [[nodiscard]] double largerMagnitude() const {
        return static_cast<double>(std::max(std::abs(first), std::abs(second)));
    }
};

/// What a one-way difference is measured in.
enum class LeanUnit : std::uint8_t {
    Level, ///< of an integer type
    Step,  ///< between neighbouring values of a 16-bit float
    Bound  ///< the largest difference that passes
};

/// Judges each value by what is known of how it was made. Any thread may call it.
class LocalRule {
public:
    LocalRule() = default;
    LocalRule(const LocalRule&) = delete;
    LocalRule& operator=(const LocalRule&) = delete;
    virtual ~LocalRule() = default;

    /// For values that differ.
    [[nodiscard]] virtual DiffClass classOf(const ValuePair& pair) const = 0;
    /// The largest difference that would pass there.
    [[nodiscard]] virtual double boundAt(const ValuePair& pair) const = 0;
    /// The second value less the first, in `leanUnit`. Nothing where rounding had no say, as in a
    /// flat area, so that such areas do not water a bias down. Infinite for a mismatch of more
    /// than one unit.
    [[nodiscard]] virtual std::optional<double> leanAt(const ValuePair& pair) const = 0;
    [[nodiscard]] virtual LeanUnit leanUnit() const = 0;
};

struct Tolerance {
    /// A difference passes up to `absolute` plus `relative` times the smaller of the two values.
    double absolute = 0;
    double relative = 0;
    /// Judges the other differences; without it they are mismatches.
    std::shared_ptr<const LocalRule> rule{};
    /// The bound in words, such as "0, as the values are only moved".
    std::string statement{};

    [[nodiscard]] double plainBound(double magnitude) const {
        return absolute + relative * magnitude;
    }
    [[nodiscard]] double boundAt(const ValuePair& pair) const {
        const double plain = plainBound(pair.isFinite() ? pair.smallerMagnitude() : 0);
        return rule ? std::max(plain, rule->boundAt(pair)) : plain;
    }
};

} // namespace warplens
