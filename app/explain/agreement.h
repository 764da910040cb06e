// Holds an output against the pipeline that was meant, with no search.
#pragma once

#include "app/explain/explain.h"

namespace warplens::explain {

struct Agreement {
    /// Why no value could be compared; empty if the shapes are the same.
    std::string otherShape{};
    /// In the output's units.
    double largestError = 0;
    /// These are in levels of the source, beyond what the output's type loses.
    double largestLevels = 0;
    /// The mean difference, in the channel and the kind of area where it is largest.
    double lean = 0;

    /// Unless `isExact`, an unbiased difference within one level passes.
    [[nodiscard]] bool passes(bool isExact) const;
};

/// Every value of every item counts.
Agreement agreementOf(const SharedImage& source, const Pipeline& meant, const Image& output,
                      Backend& cpu);

Finding describe(const Agreement& agreement, bool isExact);

/// One step of an integer picture; of a float one, a 255th of its range.
double levelOf(const Image& source);

} // namespace warplens::explain
