#pragma once

#include "app/io/files.h"
#include "app/io/read_options.h"

namespace warplens {

/// Readings that use up exactly the bytes of a dump after `offset`, the likeliest first: those in
/// which neighbouring pixels are most alike. Each has its `layout` and its `raw`.
std::vector<ReadOptions> guessRawReadings(FileReader& file, StoredType type, Index offset);

/// Such as "480x640x3 hwc, row pitch 2048".
std::string describeRawShape(const ReadOptions& reading);

} // namespace warplens
