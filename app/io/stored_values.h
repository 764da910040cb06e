// Converts between the number types of files and the three that are computed in.
#pragma once

#include "app/io/image.h"

namespace warplens {

[[nodiscard]] bool isSupported(StoredType type);

/// Converts `count` values, in this machine's byte order, to `type.pixelType()`. Returns whether
/// `encodeValues` would give back every bit.
bool decodeValues(StoredType type, const std::byte* stored, Index count, std::byte* pixels);

/// One value, whatever its type.
long double decodeExactly(StoredType type, const std::byte* stored);

/// Integers round half up and saturate.
void encodeExactly(StoredType type, long double value, std::byte* stored);

/// The way back from `type.pixelType()`. Integers round half up and saturate.
void encodeValues(StoredType type, const std::byte* pixels, Index count, std::byte* stored);

} // namespace warplens
