// What files hold, in the terms that comparisons use.
#pragma once

#include "app/io/stored_array.h"
#include "gpu/core/numbers.h"

namespace warplens {

NumberType numberTypeOf(StoredType type);
NumberView numbersOf(const StoredArray& array);
/// The image's values as they are stored. They may be held in a wider type.
NumberView numbersOf(const Image& image);

} // namespace warplens
