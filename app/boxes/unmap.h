// Carries a detector's boxes back to the source, and finds those that tiles have repeated.
#pragma once

#include "app/boxes/detections.h"
#include "app/engine/progress.h"

namespace warplens::boxes {

struct UnmapOptions {
    /// Boxes that score less are left out. At 0 none is, whatever its score.
    double minScore = 0;
    bool merges = false;
    /// Cuts each box to the part of the source that its item shows, as Ultralytics does.
    bool clips = true;
    bool operator==(const UnmapOptions&) const = default;
};

struct SourceBox {
    EdgeBox box;
    double score = 0;
    Index category = 0;
    /// Of the source's batch.
    Index sourceItem = 0;
    /// The file's entries that it is made of, the best first.
    std::vector<std::size_t> entries;
    /// In order. Empty unless the pipeline slices.
    std::vector<Index> tiles{};
    /// Whether its object was found in more than one tile.
    bool isAtSeam = false;
};

struct Unmapped {
    /// One for each entry that is kept, in the file's order.
    std::vector<SourceBox> found;
    /// Only if merging was asked for. They come by class and then by score, as SAHI's do.
    std::optional<std::vector<SourceBox>> merged;
    Index belowScore = 0;
    /// Left out, as no part of them lies on the source.
    Index outside = 0;
    /// The objects that were found in more than one tile, and the boxes that they have there.
    Index seamObjects = 0;
    Index seamBoxes = 0;
    /// Sentences on what suggests that the file was not made for this output.
    std::vector<std::string> doubts{};

    [[nodiscard]] const std::vector<SourceBox>& boxes() const { return merged ? *merged : found; }
};

/// Refuses an entry whose item the output does not have.
Unmapped unmap(const Detections& detections, const CoordinateMap& map, const UnmapOptions& options,
               const Progress& progress);

/// The counts, in a sentence or three.
std::string describe(const Unmapped& unmapped, const CoordinateMap& map);

} // namespace warplens::boxes
