#pragma once

#include "app/cli/commands.h"
#include "gpu/compare/diff.h"

namespace warplens::cli {

/// Prints a comparison's outcome, adds it to the report, and returns the exit status.
ExitStatus reportVerdict(const Context& context, const DiffStatistics& statistics);

} // namespace warplens::cli
