#include "app/document/stored_numbers.h"

#include "app/io/nodata.h"

namespace warplens {

NumberType numberTypeOf(StoredType type) {
    return parseName<NumberType>(type.name(), "type");
}

StoredType storedTypeOf(NumberType type) {
    return parseStoredType(nameOf(type), "type");
}

SourceFacts factsOf(const Image& image) {
    return {{image.pixels.shape(), numberTypeOf(image.storedType), image.layout},
            usualTileFill(image)};
}

NumberView numbersOf(const StoredArray& array) {
    return {array.bytes().data(), numberTypeOf(array.type()), array.shape(),
            Strides::packed(array.shape(), packingOf(array.layout()))};
}

NumberView numbersOf(const Image& image) {
    return image.original ? numbersOf(*image.original) : NumberView(image.pixels.view());
}

} // namespace warplens
