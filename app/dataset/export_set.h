// Cuts a labelled set into tiles. A run is `cutImages` and then `mergeRecords`; shards each call
// the first, and one of them the second. Either may be killed and called again.
#pragma once

#include "app/dataset/planner.h"
#include "app/io/files.h"

namespace warplens::dataset {

class OutputFolder;

/// Pillow's, and so SAHI's.
constexpr int kDefaultTileQuality = 75;

struct ExportSettings {
    stage::Slice slice{};
    double minAreaRatio = kDefaultMinAreaRatio;
    LabelFormat format = LabelFormat::Coco;
    std::optional<int> jpegQuality{}; ///< lossless without it
    bool skipsEmptyTiles = false;
    /// The share of the source images that goes to validation. Without it the set's own splits
    /// stay.
    std::optional<double> validationShare{};
    Index seed = 0;
    std::optional<Task> task{}; ///< without it, what the labels hold
    /// Lets the export go on, and succeed, though it leaves out labels that are not understood.
    bool skipsBadLabels = false;
};

/// The task that was asked for, or else the one that the format and the labels call for.
Task taskFor(const LabelSet& set, const ExportSettings& settings);

/// Takes every `count`-th image, from number `index`.
struct Shard {
    Index index = 0;
    Index count = 1;
};

struct CutSummary {
    Index images = 0;
    Index resumed = 0; ///< among those: found done
    std::vector<std::string> failures{};
    /// Still locked, so that no other export comes between the cutting and the merge.
    std::shared_ptr<const OutputFolder> folder{};
};

/// An image that cannot be read or cut is recorded as failed, and the rest go on.
CutSummary cutImages(const LabelSet& set, const ExportSettings& settings, Shard shard,
                     const Path& folder, Overwrite overwrite, const Progress& progress);

struct ExportSummary {
    Index images = 0;
    Index failedImages = 0;
    Index tiles = 0;
    Index labels = 0; ///< in the tiles
    Index masks = 0;  ///< tiles of semantic masks
    Index labelsNotUnderstood = 0;
    std::vector<Issue> issues{};

    [[nodiscard]] std::string text() const;
};

/// Writes the labels, the manifest and the report. It needs nothing but the folder. If an image
/// failed, the records stay, so that another run does only that one.
ExportSummary mergeRecords(const OutputFolder& folder, const Progress& progress);
ExportSummary mergeRecords(const Path& folder, const Progress& progress);

Json toJson(const Issue& issue);
/// As the manifest has them.
Json toJson(const ExportSettings& settings);

} // namespace warplens::dataset
