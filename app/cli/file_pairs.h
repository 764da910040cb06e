// Pairs each source with the output that was made of it.
#pragma once

#include "app/io/files.h"

#include <vector>

namespace warplens::cli {

struct FilePair {
    std::string name;
    /// Each is empty if it is missing.
    Path source{};
    Path output{};
    /// Why the two cannot be compared; empty if they can.
    std::string problem{};
};

/// Two files are one pair. In two folders and those within them, files pair by their paths without
/// the extension, in the order of those. Only images and arrays count, unless `takesRaw`.
std::vector<FilePair> pairFiles(const Path& sources, const Path& outputs, bool takesRaw);

} // namespace warplens::cli
