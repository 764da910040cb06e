// What the window asks the engine for, and what it gets back.
#pragma once

#include "app/engine/probe.h"
#include "app/engine/sweep.h"
#include "app/render/heatmap.h"

namespace warplens {

/// Counts the changes of what is computed. Only results of one revision are compared.
using Revision = std::uint64_t;

struct PreviewRequest {
    std::shared_ptr<const Comparison> comparison;
    /// What the source pane shows: the source, after none or some of the stages.
    std::shared_ptr<const Job> input{};
    Index item = 0;
    /// For the source's own values; each picture follows it through its stages.
    Display display{};
    /// The visible parts; empty where nothing is.
    Region sourceRegion{};
    Region outputRegion{};
    /// The output's visible part again, at a step that leaves each cell a screen pixel or more.
    Region heatmapRegion{};
    HeatmapMode heatmapMode = HeatmapMode::Absolute;
    bool markGridFindings = false;
    /// Further pictures of the output region, for the Modes view.
    std::vector<Overrides> variants{};
    /// The screen pixels that a montage may take; empty for none.
    Size montageRoom{};

    bool operator==(const PreviewRequest&) const = default;
};

struct ProbeRequest {
    std::optional<Pixel> pixel{};
    Region line{}; ///< empty for no profile
    bool operator==(const ProbeRequest&) const = default;
};

struct SidePreview {
    Revision revision;
    std::string label;
    Picture picture;
    Timing timing;
    const Backend* backend; ///< null for a file
};

struct DiffPreview {
    Revision revision;
    Picture heatmap;
    HeatmapMode mode;
    double scale;
    /// Of the visible samples alone, until the sweep has finished. Only that looks for a bias.
    Verdict verdict;
    bool sampled;
    std::optional<Picture> gridFindings;
};

/// How far one picture is from another. The lesser rank is the nearer.
struct Distance {
    /// Pixels where NaN or infinity meets another value. Their error has no size, so they count
    /// first.
    Index nonFinitePixels = 0;
    double meanError = 0;
    [[nodiscard]] std::pair<Index, double> rank() const { return {nonFinitePixels, meanError}; }
};

struct VariantPreviews {
    Revision revision;
    std::vector<Picture> pictures;
    std::string backendTitle;
    /// The side that they are held against, and each one's distance from it in the visible part.
    int against = 1;
    std::vector<Distance> distances{};
};

struct BackendReport {
    /// By BackendKind; empty where it is available.
    std::array<std::string, 3> problems;
    bool gpuFailed = false; ///< it worked at first
    bool operator==(const BackendReport&) const = default;
};

/// The newest of everything. Each part is immutable, and is replaced when a newer one is ready.
struct Results {
    Revision revision = 0; ///< the one last asked for
    std::shared_ptr<const BackendReport> backends{};
    std::shared_ptr<const Picture> source{};
    std::array<std::shared_ptr<const SidePreview>, 2> sides{};
    std::shared_ptr<const DiffPreview> diff{};
    std::shared_ptr<const VariantPreviews> variants{};
    std::shared_ptr<const PixelProbe> probe{};
    std::shared_ptr<const LineProfile> profile{};
    /// These three always belong to `revision`.
    std::shared_ptr<const Sweep> sweep{};
    double sweepProgress = 0;
    std::string failure{};

    bool operator==(const Results&) const = default;
};

} // namespace warplens
