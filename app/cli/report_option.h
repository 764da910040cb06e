// --report, which explain, check and audit share.
#pragma once

#include "app/cli/commands.h"
#include "app/report/chapters.h"

namespace warplens::cli {

/// If a report is asked for, refuses a path that cannot be written, or that is a file which the
/// arguments name or one of `inputs`.
void requireReportPath(const Arguments& arguments, std::vector<Path> inputs = {});

/// Writes it with this command's own words, less those that only write files.
void writeAskedReport(const Context& context, std::string_view command,
                      const report::Chapter& chapter);

} // namespace warplens::cli
