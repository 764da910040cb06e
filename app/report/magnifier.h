#pragma once

#include "app/engine/sweep.h"
#include "app/report/legend.h"

namespace warplens::report {

/// The values of A, of B and of their difference around the worst pixel, each on its colour.
Html magnifier(const Comparison& comparison, const Verdict& verdict,
               const std::array<Backend*, 2>& backends, const std::array<Display, 2>& displays,
               const HeatColours& heat);

/// "A" or "B", as a badge.
Html sideBadge(int side);

} // namespace warplens::report
