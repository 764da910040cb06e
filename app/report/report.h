// The report on what the window shows. docs/reports.md describes it.
#pragma once

#include "app/audit/audit.h"
#include "app/engine/backends.h"
#include "app/explain/explain.h"

namespace warplens::report {

struct Request {
    /// With its files loaded. If a side is code, it is the copy that has the code's output.
    Document document;
    /// Of the side that is a file, against the other side's stages.
    std::optional<explain::Explanation> explanation{};
    /// Of the side that is code. It then gives the verdict.
    std::optional<audit::Report> audit{};
    /// Where the document was saved or opened from, if anywhere. It may have been edited since.
    Path session{};
};

/// Compares every pixel, and runs none of the user's code. Any thread may call it.
void writeReport(const Path& path, const Request& request, Backends& backends, Overwrite overwrite,
                 const Progress& progress);

} // namespace warplens::report
