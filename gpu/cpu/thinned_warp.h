#pragma once

#include "gpu/fusion/fuse.h"

namespace warplens::cpu {

/// A warp and the resize after it, without the columns and rows between them that no tap reads.
/// A strong shrink with few taps then costs what its result holds, however large the warp is.
struct ThinnedWarp {
    /// Those of the warp's region that are left.
    std::vector<int> columns;
    std::vector<int> rows;
    PlannedPass warp;
    PlannedPass resize;

    /// Nothing if the passes are of other kinds, or if too little would be left out.
    static std::optional<ThinnedWarp> of(const PlannedPass& warp, const PlannedPass& resize);
};

} // namespace warplens::cpu
