// Converts between the number types of files and the three that are computed in.
#pragma once

#include "app/io/image.h"

namespace warplens {

[[nodiscard]] bool isSupported(StoredType type);

/// Converts `count` values, in this machine's byte order, to `type.pixelType()`, writing them
/// `stride` values apart. Returns whether all were exact.
bool decodeValues(StoredType type, const std::byte* stored, Index count, std::byte* pixels,
                  Index stride = 1);

/// To float64, which holds every value but the largest 64-bit integers.
void decodeExactly(StoredType type, const std::byte* stored, Index count, double* numbers);

/// The way back from `type.pixelType()`. Integers round half up and saturate.
void encodeValues(StoredType type, const std::byte* pixels, Index count, std::byte* stored);

} // namespace warplens
