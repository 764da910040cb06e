#pragma once

#include "app/document/json_text.h"
#include "app/export/export.h"

namespace warplens {

/// One array, with a tile axis before the source's layout.
Timing exportTileBatch(const Job& job, Backend& backend, const Destination& destination,
                       const Progress& progress);

/// A lossless file for each tile, and a manifest.
Timing exportTileFolder(const Document& document, Backend& backend, const Destination& destination,
                        const Progress& progress);

/// The plan as `slice --json` prints it and the manifest holds it, without the list of tiles.
Json describePlanSettings(const SliceSettings& settings, Size source);

} // namespace warplens
