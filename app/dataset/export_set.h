// Cuts a labelled set into tiles. A run is `cutImages` and then `mergeRecords`; shards each call
// the first, and one of them the second. Either may be killed and called again.
#pragma once

#include "app/dataset/planner.h"
#include "app/io/files.h"

namespace warplens::dataset {

/// Pillow's, and so SAHI's.
constexpr int kDefaultTileQuality = 75;

struct ExportSettings {
    SliceSettings slice{};
    double minAreaRatio = kDefaultMinAreaRatio;
    LabelFormat format = LabelFormat::Coco;
    std::optional<int> jpegQuality{}; ///< lossless without it
    bool skipsEmptyTiles = false;
    /// The share of the source images that goes to validation. Without it the set's own splits
    /// stay.
    std::optional<double> validationShare{};
    Index seed = 0;
};

/// Takes every `count`-th image, from number `index`.
struct Shard {
    Index index = 0;
    Index count = 1;
};

struct CutSummary {
    Index images = 0;
    Index resumed = 0; ///< among those: found done
    std::vector<std::string> failures{};
};

/// An image that cannot be read or cut is recorded as failed, and the rest go on.
CutSummary cutImages(const LabelSet& set, const ExportSettings& settings, Shard shard,
                     const Path& folder, Overwrite overwrite, const Progress& progress);

struct ExportSummary {
    Index images = 0;
    Index failedImages = 0;
    Index tiles = 0;
    Index labels = 0; ///< in the tiles
    std::vector<Issue> issues{};

    [[nodiscard]] std::string text() const;
};

/// Writes the labels, the manifest and the report. It needs nothing but the folder. If an image
/// failed, the records stay, so that another run does only that one.
ExportSummary mergeRecords(const Path& folder, const Progress& progress);

Json toJson(const Issue& issue);
/// As the manifest has them.
Json toJson(const ExportSettings& settings);

} // namespace warplens::dataset
