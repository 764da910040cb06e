#pragma once

#include "app/cli/commands.h"
#include "app/engine/comparison.h"

namespace warplens::cli {

/// Prints it, adds it to the report, and returns its exit status. `sides` names what was compared.
ExitStatus reportVerdict(const Context& context, const Verdict& verdict,
                         const std::array<std::string, 2>& sides);

/// The same for every pixel of the two sides, as the window compares them.
ExitStatus reportComparison(const Context& context, const Comparison& comparison);

} // namespace warplens::cli
