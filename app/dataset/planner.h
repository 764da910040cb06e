// What slicing does to the labels, from the sizes alone.
#pragma once

#include "app/dataset/labels.h"
#include "app/document/document.h"
#include "app/engine/progress.h"

namespace warplens::dataset {

/// Of the settings only the tile and its order count: a data set's tiles are never padded.
SlicePlan planFor(const stage::Slice& settings, Size image);

enum class Fate {
    Whole,   ///< some tile holds all of it that is in the image
    Cut,     ///< it is kept, but only in pieces
    Dropped, ///< no tile holds enough of it
};

Fate fateOf(const Label& label, const SlicePlan& plan, double minAreaRatio);

/// Calls `visit(tile)` for each tile that keeps the label.
void forEachKeepingTile(const Label& label, const SlicePlan& plan, double minAreaRatio,
                        const std::function<void(Index)>& visit);

struct PlanCounts {
    Index tiles = 0;
    Index emptyTiles = 0;
    Index pixels = 0; ///< in all tiles
    Index imagePixels = 0;
    Index neverWhole = 0;
    Index dropped = 0; ///< among those
    bool operator==(const PlanCounts&) const = default;
};

/// A sentence on the tiles, and one on each kind of label.
std::string describe(const PlanCounts& counts, const LabelSet& set);

struct CutLabel {
    Index image;
    Index label;
    Fate fate;
};

/// `cut`, if given, gets each label that is never whole.
PlanCounts countPlan(const LabelSet& set, const stage::Slice& settings, double minAreaRatio,
                     std::vector<CutLabel>* cut = nullptr);

struct SweepPoint {
    Index tile; ///< the side of a square
    double overlap;
    PlanCounts counts{};
    /// No other overlap at this size leaves fewer objects cut without more tiles, or the same with
    /// fewer. Sizes are not ranked: a larger one always wins here, and the network sets the limit.
    bool isBest = false;
};

/// Seven sizes by eight overlaps, by size and then by overlap.
std::vector<SweepPoint> sweepPlans(const LabelSet& set, double minAreaRatio,
                                   const Progress& progress);

void validateMinAreaRatio(double ratio, const std::string& field);

} // namespace warplens::dataset
