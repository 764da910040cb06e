#pragma once

#include "app/io/read_options.h"
#include "gpu/core/affine.h"

namespace warplens {

/// The content decides the format. A refusal has the field "layout", "key" or "raw" if that option
/// would lift it.
Image readImage(const Path& path, const ReadOptions& options = {});

/// The size that readImage would give. Of PNG, JPEG, TIFF, AVIF and JPEG 2000 only the header is
/// read.
Size readImageSize(const Path& path);

/// An array of shape [N×]H×W×2 or [N×]2×H×W, a .flo file, or a table that parseGridText takes, as
/// interleaved float32.
Image readGrid(const Path& path, const ReadOptions& options = {});

/// The arrays of an npz or a safetensors file; none for other formats.
std::vector<std::string> readKeys(const Path& path);

/// An npy array, or any text that parseMatrix takes.
Affine readMatrix(const Path& path);

/// Those of the formats that are known by their content, with the dot.
std::vector<std::string> imageExtensions();
bool hasImageExtension(const Path& path);

} // namespace warplens
