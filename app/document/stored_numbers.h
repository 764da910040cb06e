// What files hold, in the terms that pipelines and comparisons use.
#pragma once

#include "app/io/stored_array.h"
#include "gpu/pipeline/lowering.h"

namespace warplens {

NumberType numberTypeOf(StoredType type);
StoredType storedTypeOf(NumberType type);
/// What a pipeline's first stage is given.
SourceFacts factsOf(const Image& image);
NumberView numbersOf(const StoredArray& array);
/// The image's values as they are stored. They may be held in a wider type.
NumberView numbersOf(const Image& image);

} // namespace warplens
