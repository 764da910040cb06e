#pragma once

#include "app/boxes/unmap.h"

namespace warplens::boxes {

/// Writes the boxes as COCO results on the source, whole or not at all. Each has the other keys of
/// its best entry, with its keypoints and polygons mapped too. The source's first item gets
/// `firstImageId`. Returns how many masks and outlines were left out, as they cannot be mapped.
Index writeResults(const Path& path, Overwrite overwrite, const Detections& detections,
                   const Unmapped& unmapped, const CoordinateMap& map, Index firstImageId = 0);

/// A sentence on that count; empty for 0.
std::string describeLostShapes(Index count);

} // namespace warplens::boxes
