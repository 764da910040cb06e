// What SAHI's get_sliced_prediction does by default with the boxes of one class: GREEDYNMM, with
// the intersection over the smaller area at 0.5.
#pragma once

#include "app/engine/progress.h"
#include "gpu/pipeline/coordinates.h"

namespace warplens::boxes {

struct ScoredBox {
    EdgeBox box;
    double score = 0;
};

struct MergedBox : ScoredBox {
    /// The numbers of the boxes that it replaces, the best first.
    std::vector<std::size_t> members;
};

/// Each box is a member of one result. The results come in order of score.
std::vector<MergedBox> mergeLikeSahi(std::span<const ScoredBox> boxes, const Progress& progress);

} // namespace warplens::boxes
