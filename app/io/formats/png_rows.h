// PNG's pixel data through libdeflate, which is as quick as zlib's fastest setting and packs nearly
// as well as its default. It cannot stream, so large images go through libpng's zlib.
#pragma once

#include "gpu/core/tensor_view.h"

#include <vector>

namespace warplens {

constexpr Index kMostBytesPackedAtOnce = 16 << 20;

/// What the IDAT chunk holds, for one 8- or 16-bit image.
std::vector<std::uint8_t> packPngRows(const TensorView& pixels);

} // namespace warplens
