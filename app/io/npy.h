// NumPy's .npy format, versions 1 to 3.
#pragma once

#include "app/io/files.h"
#include "app/io/image.h"

namespace warplens {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
    StoredType type;
    bool bigEndian = false;
    bool fortranOrder = false;
    Dimensions dimensions;
    Index dataOffset = 0;
};

/// Also checks that the file holds as many bytes as the header promises.
NpyHeader readNpyHeader(FileReader& file);

/// `layout` has the header's rank.
Image readNpyPixels(FileReader& file, const NpyHeader& header, Layout layout);

/// An array's values in float64, for where float32 would not do.
struct ExactArray {
    std::vector<double> values;
    Strides strides;

    [[nodiscard]] double at(Index item, Index channel, Index y, Index x) const {
        return values[item * strides.batch + channel * strides.channel + y * strides.row +
                      x * strides.column];
    }
};
ExactArray readNpyExactly(FileReader& file, const NpyHeader& header, Layout layout);

void writeNpyHeader(AtomicFile& file, StoredType type, const Dimensions& dimensions);
/// Appends the values in the order of `packing`.
void writeNpyValues(AtomicFile& file, StoredType type, const TensorView& pixels, Packing packing);

} // namespace warplens
