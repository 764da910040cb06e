#pragma once

#include "app/io/image.h"
#include "gpu/core/affine.h"

namespace warplens {

/// The content decides the format. `layout` says how to read an array; an array whose shape does
/// not decide is refused with the field "layout".
Image readImage(const Path& path, std::optional<Layout> layout = std::nullopt);

/// An npy array of shape [N×]H×W×2, as float32.
Image readGrid(const Path& path);

/// An npy array, or any text that parseMatrix takes.
Affine readMatrix(const Path& path);

/// Whether the name suggests a file that readImage takes.
bool hasImageExtension(const Path& path);

} // namespace warplens
