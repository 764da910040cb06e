#pragma once

#include "app/dataset/labels.h"
#include "app/document/document.h"
#include "app/engine/progress.h"

#include <map>

namespace warplens::dataset {

/// A set as the window browses it: each image has something to show.
struct LocatedSet {
    /// The labels and the images' folder that it was read from.
    DatasetSettings origin;
    LabelSet set;
    /// For each image its file, or a stand-in if that is missing and its size is known.
    std::vector<Path> files{};
    Index missingImages = 0;
    std::map<Path, Index> positions{};

    static LocatedSet read(const DatasetSettings& origin, const Progress& progress);
    [[nodiscard]] std::optional<Index> positionOf(const Path& file) const;
    /// The file as its labels saw it, which may be without its EXIF rotation.
    [[nodiscard]] InputFile asLabelled(const InputFile& file) const;
};

} // namespace warplens::dataset
