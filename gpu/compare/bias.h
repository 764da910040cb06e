// Rounding errs both ways. A difference that leans one way is a fault, even where each value
// passes.
#pragma once

#include "gpu/compare/tolerance.h"

#include <map>

namespace warplens {

struct Bias {
    /// The mean of the second side less the first.
    double size = 0;
    LeanUnit unit = LeanUnit::Level;
    /// It is the magnitudes that lean, as after a gain or a cast toward zero.
    bool ofMagnitudes = false;
    /// Set if it shows only there.
    std::optional<Index> channel{};
    std::optional<Index> item{};

    /// Such as "theirs.npy is lower than CUDA by 0.50 levels on average".
    [[nodiscard]] std::string describe(const std::string& first, const std::string& second) const;
};

template <>
struct Names<LeanUnit> {
    static constexpr Named<LeanUnit> all[] = {
        {LeanUnit::Level, "level"}, {LeanUnit::Step, "step"}, {LeanUnit::Bound, "bound"}};
};

/// Adds up the leans of sampled values: of all, of each channel and of each batch item.
class BiasTally {
public:
    /// An infinite lean stands for a difference beyond rounding. With more than a few of those, the
    /// mean of the rest would mislead, and no bias is reported.
    void add(const ValuePair& pair, double lean, LeanUnit unit);
    [[nodiscard]] std::optional<Bias> bias() const;

private:
    struct Sums {
        Index count = 0;
        double ofValues = 0;
        double ofMagnitudes = 0;
        double ofSquares = 0;
    };

    [[nodiscard]] std::optional<Bias> biasIn(const Sums& sums) const;

    LeanUnit m_unit = LeanUnit::Level;
    Index m_beyond = 0;
    Sums m_all;
    std::map<Index, Sums> m_channels;
    std::map<Index, Sums> m_items;
};

} // namespace warplens
