#pragma once

#include "gpu/compare/bias.h"
#include "gpu/compare/diff.h"

namespace warplens {

/// What the window, the command line and Python all report of a comparison.
struct Verdict {
    DiffStatistics statistics{};
    std::optional<Bias> bias{};
    /// The rule, in words.
    std::string bound{};
    /// The largest difference that would have passed at the worst value.
    double boundAtWorst = 0;

    [[nodiscard]] bool passed() const { return statistics.mismatches() == 0 && !bias; }
};

} // namespace warplens
