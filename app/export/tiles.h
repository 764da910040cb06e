#pragma once

#include "app/document/json_text.h"
#include "app/export/export.h"

namespace warplens {

/// One array, with a tile axis before the source's layout.
Timing exportTileBatch(const Job& job, Backend& backend, const Destination& destination,
                       const Progress& progress);

/// A lossless file for each tile, and a manifest.
Timing exportTileFolder(const Job& job, const InputFile& source, Backend& backend,
                        const Destination& destination, const Progress& progress);

/// The stage whose sheet the job gives.
const stage::Slice& sliceOf(const Job& job);

/// The plan as `slice --json` prints it and the manifest holds it, without the list of tiles.
Json describePlanSettings(const stage::Slice& slice, Size source, const Fill& usualFill);

} // namespace warplens
