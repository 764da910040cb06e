// Which folder holds which, by their names alone. The paths are absolute and normal.
#pragma once

#include "app/io/files.h"

#include <algorithm>

namespace warplens::report {

/// A folder lies in itself.
inline bool liesIn(const Path& path, const Path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
           folder.end();
}

/// The deepest one in which both lie.
inline Path folderHolding(Path first, const Path& second) {
    while (!liesIn(second, first) && first.has_relative_path())
        first = first.parent_path();
    return first;
}

} // namespace warplens::report
