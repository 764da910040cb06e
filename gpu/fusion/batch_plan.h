// A whole program, for all the items of its source at once.
#pragma once

#include "gpu/fusion/fuse.h"
#include "gpu/pipeline/program.h"

namespace warplens {

using BatchPlan = std::vector<PlannedPass>;

/// `matrixStage` is the place in the pipeline of a warp that is given a matrix for each item.
BatchPlan planBatch(const Program& program, Loading loading,
                    std::optional<std::size_t> matrixStage = {});

/// What a pass writes for the next one to read, with no memory yet.
MutableTensorView viewAfter(const PlannedPass& pass, const TensorView& input, Index matrices);

/// A pass that `takesMatrices` and is not fused, for one item.
Pass withMatrix(Pass pass, const Homography& outputToSource);

} // namespace warplens
