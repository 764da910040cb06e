#pragma once

#include "gpu/pipeline/pipeline.h"

namespace warplens {

/// Settings that one side of a comparison has in place of the pipeline's. Unlike a pipeline of its
/// own, such a side goes on following the edits.
struct Overrides {
    std::optional<Interpolation> mode{};
    std::optional<WarpPadding> warpPadding{};
    std::optional<GridPadding> gridPadding{};
    /// The grid, or the warp's theta, stays as it is and is read with this.
    std::optional<bool> alignCorners{};
    std::optional<Arithmetic> arithmetic{};
    /// Of each resize and letterbox. A warp becomes such a resize to its size.
    std::optional<std::string> like{};
    bool operator==(const Overrides&) const = default;
};

Pipeline withOverrides(Pipeline pipeline, const Overrides& overrides, const SourceFacts& source);

/// Such as "border, aligned"; empty if they change nothing in this pipeline.
std::string describe(const Overrides& overrides, const Pipeline& pipeline);

} // namespace warplens
