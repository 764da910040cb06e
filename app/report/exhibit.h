// What a report shows of a document's two sides: their pictures, where they differ, and what made
// each of them.
#pragma once

#include "app/engine/sweep.h"
#include "app/report/html.h"

namespace warplens::report {

/// What a side is, where the document does not say so.
struct SideRole {
    /// Such as "What was meant". By default it is the backend or the file.
    std::string title{};
    /// What made it, in place of its backend or its file.
    std::string origin{};
    /// For a file, the stages that it was found to have been through.
    std::optional<Pipeline> found{};
    /// If there is nothing to show of it, why.
    std::string absence{};
};

struct ExhibitOptions {
    std::array<SideRole, 2> roles{};
    /// Whether the heatmap is calm, where the verdict does not come from comparing these sides.
    std::optional<bool> isCalm{};
    /// What `sweepForExhibit` gave, if it has been called already.
    const Sweep* swept = nullptr;
};

struct Exhibit {
    /// Nothing if the sides cannot be compared, and `problem` then says why.
    std::optional<Verdict> verdict{};
    std::string problem{};
    /// Those that computed the sides.
    std::array<BackendChoice, 2> backends{};
    Html sections{};
};

/// The stages that are on, with each grid's file by its name alone.
std::string stagesText(Pipeline stages);

/// With the error map that an exhibit needs.
Sweep sweepForExhibit(const Comparison& comparison, Backends& backends, const Progress& progress);

Exhibit exhibitOf(const Document& document, const ExhibitOptions& options, Backends& backends,
                  const Progress& progress);

} // namespace warplens::report
