// Writes results at full resolution. An export that fails or is cancelled leaves no file behind,
// and leaves any earlier file of that name whole.
#pragma once

#include "app/engine/comparison.h"
#include "app/engine/progress.h"
#include "app/io/files.h"
#include "app/io/scaling.h"
#include "app/render/heatmap.h"

namespace warplens {

struct Destination {
    Path path;
    Overwrite overwrite = Overwrite::Refuse;
    /// To 8 bits, for one image.
    std::optional<Scaling> scaling{};
};

constexpr std::string_view kManifestName = "manifest.json";

/// The first side's job, with what the destination implies: a batch of tiles goes to a network,
/// which wants each at the size that was asked for, so it is padded.
Job jobExportedTo(const Document& document, const Path& path);

/// Writes the first side as an image or an array. If its last stage is a slice, the tiles become
/// one array if the name ends in .npy, and otherwise a folder with a manifest.
Timing exportResult(const Document& document, Backend& backend, const Destination& destination,
                    const Progress& progress);

/// A file name, or a folder name for tiles, in a format that holds the result exactly.
std::string suggestedOutputName(const Document& document);

/// What the source's values mean that still holds for the result, and that the format of `path`
/// cannot say. Nothing for a folder of tiles, whose format is chosen to keep it all.
std::vector<std::string> meaningLostInExport(const Job& job, const Path& path);

/// The difference between the two sides; for a batch, the worst of its items.
void exportHeatmap(const Comparison& comparison, Backends& backends, HeatmapMode mode,
                   const Destination& destination, const Progress& progress);

/// The normalised float32 grid, of shape (N, H, W, 2).
void exportGrid(const GridGenerator& grid, const Destination& destination,
                const Progress& progress);

} // namespace warplens
