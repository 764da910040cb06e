// NumPy's .npy format, versions 1 to 3.
#pragma once

#include "app/io/files.h"
#include "app/io/stored_array.h"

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
NpyHeader readNpyHeader(ByteSource& file);

/// `layout` has the header's rank.
StoredArray readNpyValues(ByteSource& file, const NpyHeader& header, Layout layout);

/// NumPy has no bfloat16, so that is written as float32.
void writeNpyHeader(AtomicFile& file, StoredType type, const Dimensions& dimensions);
/// Appends the values in the order of `packing`.
void writeNpyValues(AtomicFile& file, StoredType type, const TensorView& pixels, Packing packing);
/// Appends the image's own values, in its layout.
void writeNpyValues(AtomicFile& file, const Image& image);

} // namespace warplens
