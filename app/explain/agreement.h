// Holds an output against the pipeline that was meant, with no search.
#pragma once

#include "app/explain/explain.h"

namespace warplens::explain {

struct Agreement {
    /// Why no value could be compared; empty if the shapes are the same.
    std::string otherShape{};
    /// The file has its channels first where they were meant to be last, or the reverse.
    std::string otherLayout{};
    /// In the output's units.
    double largestError = 0;
    /// These are in levels of the source, beyond what the output's type loses.
    double largestLevels = 0;
    /// The mean difference, in the channel and the kind of area where it is largest.
    double lean = 0;
    /// Set if the values fail, and only one of the two casts normalised values to integers.
    std::optional<Finding> lossToCast{};

    /// Unless `isExact`, an unbiased difference within one level passes.
    [[nodiscard]] bool valuesPass(bool isExact) const;
    [[nodiscard]] bool passes(bool isExact) const {
        return valuesPass(isExact) && otherLayout.empty();
    }
};

/// Every value of every item counts.
Agreement agreementOf(const SharedImage& source, const Pipeline& meant, const Image& output,
                      Backend& cpu);

Finding describe(const Agreement& agreement, bool isExact);

/// One step of an integer picture; of a float one, a 255th of its range without outliers.
double levelOf(const Image& source);

} // namespace warplens::explain
