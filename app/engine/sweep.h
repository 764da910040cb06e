#pragma once

#include "app/engine/comparison.h"
#include "app/engine/grid_survey.h"
#include "app/engine/part_errors.h"
#include "app/engine/progress.h"

namespace warplens {

struct SweepOptions {
    /// How many cells the error map may have; it is max-pooled to fit. With 0 there is no map.
    Index mapCells = 0;
    /// The batch item that the map and the grid's counts describe; by default all of them.
    std::optional<Index> item{};
    bool surveyGrid = false;
    bool surveyParts = false;
};

/// Every pixel of every batch item, compared at step 1.
struct Sweep {
    Verdict verdict;
    ErrorMap map;
    GridCounts gridCounts;
    std::array<Timing, 2> timings;
    std::array<const Backend*, 2> backends{}; ///< null for a file
    PartErrors parts{};
};

void requireHeatmapMemory(Size cells);

Sweep sweep(const Comparison& comparison, Backends& backends, const SweepOptions& options,
            const Progress& progress);

} // namespace warplens
