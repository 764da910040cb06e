#include "app/document/stored_numbers.h"

namespace warplens {

NumberType numberTypeOf(StoredType type) {
    return parseName<NumberType>(type.name(), "type");
}

NumberView numbersOf(const StoredArray& array) {
    return {array.bytes().data(), numberTypeOf(array.type()), array.shape(),
            Strides::packed(array.shape(), packingOf(array.layout()))};
}

NumberView numbersOf(const Image& image) {
    return image.original ? numbersOf(*image.original) : NumberView(image.pixels.view());
}

} // namespace warplens
