// The values that stand for "nothing here": a file's nodata, and what pads its tiles.
#pragma once

#include "app/io/image.h"
#include "gpu/core/operation.h"

namespace warplens {

/// Sets `nodata` and `nodataText` from a tag's text, unless that is no number.
void setNodata(FileFacts& facts, std::string_view text, StoredType type);

/// Exact for 64-bit integers too.
std::optional<long double> exactNodata(const FileFacts& facts);

/// The nodata value as a fill, which must lie within the range of the computed type. Nothing if no
/// pixel of the stored type could hold it.
std::optional<double> nodataAsFill(const Image& image);

/// What pads a tile unless the user says otherwise: nodata; a palette's transparent entry, or else
/// its first; 0 below 8 bits; and otherwise the grey that detectors are trained with.
Fill usualTileFill(const Image& image);

} // namespace warplens
