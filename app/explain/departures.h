// Says in which parts one pipeline departs from another.
#pragma once

#include "app/explain/explain.h"
#include "app/explain/outline.h"

namespace warplens::explain {

struct Departure {
    Finding finding;
    /// What it alone changes in the output: the root mean square, in levels of the source.
    double effect = 0;
    bool movesSamples = false;
};

/// The largest effect first. The two have the same source. Differences of arithmetic, which stay
/// within a level, are none.
std::vector<Departure> departuresOf(const Job& found, const Job& meant, Backend& cpu);

Finding tieRuleFinding();

} // namespace warplens::explain
