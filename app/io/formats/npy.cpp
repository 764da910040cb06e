#include "app/io/formats/npy.h"

#include "app/io/formats/formats.h"
#include "app/io/stored_values.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

namespace warplens {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr Index kMaxHeaderBytes = 1 << 16;
constexpr Index kChunkValues = 1 << 18;

/// The text that follows `'key':` in the header's dictionary.
std::string_view entry(std::string_view header, std::string_view key, const std::string& name) {
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos)
        refuse(name, "its npy header is damaged: it has no ", key);
    return trimmed(header.substr(colon + 1));
}

void parseType(std::string_view text, const std::string& name, NpyHeader& header) {
    if (text.starts_with('['))
        refuse(name, "it holds records with named fields, not plain numbers");
    const auto words = splitAny(text, "'\"");
    std::string_view descr = words.empty() ? "" : words[0];
    header.bigEndian = descr.starts_with('>');
    descr.remove_prefix(std::min(descr.find_first_not_of("<>|="), descr.size()));
    if (descr.starts_with('O'))
        refuse(name, "it holds Python objects, not numbers; pickles are never loaded");
    header.type = {descr.empty() ? '?' : descr[0], descr.size() == 2 ? descr[1] - '0' : 0};
    if (descr == "f12" || descr == "f16")
        refuse(name,
               "it holds long doubles, whose bits differ between machines; save it as float64");
    if (!isSupported(header.type) || header.type == StoredType::bfloat16())
        refuse(name, "its type \"", printable(descr),
               "\" is not bool, an integer or a real number");
}

Dimensions parseDimensions(std::string_view text, const std::string& name) {
    const std::size_t close = text.find(')');
    if (!text.starts_with('(') || close == std::string_view::npos)
        refuse(name, "its npy header is damaged: the shape is not a tuple");
    Dimensions dimensions;
    for (const std::string_view word : splitAny(text.substr(1, close - 1), ",L")) {
        Index length = -1;
        const char* end = word.data() + word.size();
        if (std::from_chars(word.data(), end, length).ptr != end || length < 0)
            refuse(name, "its npy header is damaged: \"", printable(word), "\" is not a length");
        dimensions.push_back(length);
    }
    return dimensions;
}

/// In Fortran order the first axis is the one that changes fastest.
Strides fortranStrides(const Dimensions& dimensions, Layout layout) {
    Dimensions steps;
    Index step = 1;
    for (const Index length : dimensions)
        steps.push_back(std::exchange(step, step * length));
    const Shape byAxis = shapeOf(steps, layout);
    return {byAxis.batch, byAxis.channels, byAxis.height, byAxis.width};
}

StoredType forNumPy(StoredType type) {
    return type == StoredType::bfloat16() ? StoredType::of(PixelType::F32) : type;
}

} // namespace

NpyHeader readNpyHeader(ByteSource& file) {
    const std::string& name = file.name();
    const std::string start = file.readText(0, 8);
    if (!start.starts_with(kNpyMagic))
        refuse(name, "it is not an npy file");
    const Index version = bigEndianAt(start, 6, 1);
    const int lengthBytes = version == 1 ? 2 : 4;
    const Index length =
        littleEndianAt(file.readText(std::ssize(start), lengthBytes), 0, lengthBytes);
    NpyHeader header;
    header.dataOffset = 8 + lengthBytes + length;
    if (start.size() == 8 && (version < 1 || version > 3))
        refuse(name, "npy version ", version, " is not known; versions 1 to 3 are");
    if (length > kMaxHeaderBytes)
        refuse(name, "its npy header is damaged: it claims ", length, " bytes");
    if (header.dataOffset > file.size())
        refuse(name, "the file is cut short, inside its header");
    const std::string text = file.readText(8 + lengthBytes, length);
    parseType(entry(text, "descr", name), name, header);
    header.fortranOrder = entry(text, "fortran_order", name).starts_with("True");
    header.dimensions = parseDimensions(entry(text, "shape", name), name);
    requireBytes(header.type, header.dimensions, file.size() - header.dataOffset, name);
    return header;
}

StoredArray readNpyValues(ByteSource& file, const NpyHeader& header, Layout layout) {
    const StoredArray values(header.type, layout, shapeOf(header.dimensions, layout), file.name());
    file.read(header.dataOffset, values.bytes());
    if (header.bigEndian)
        values.swapByteOrder();
    return header.fortranOrder
               ? values.rearranged(values.shape(), 0, fortranStrides(header.dimensions, layout),
                                   file.name())
               : values;
}

Decoded readNpy(FileReader& file, const ReadOptions& options) {
    const NpyHeader header = readNpyHeader(file);
    return {readNpyValues(file, header, chosenLayout(header.dimensions, options, file.name()))};
}

void writeNpyHeader(AtomicFile& file, StoredType type, const Dimensions& dimensions) {
    type = forNumPy(type);
    constexpr std::size_t kPrefixBytes = 10;
    constexpr std::size_t kAlignment = 64;
    std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   type.bytes == 1 ? '|' : '<', type.kind, type.bytes,
                                   formatDimensions(dimensions));
    text.append(kAlignment - 1 - (kPrefixBytes + text.size()) % kAlignment, ' ').push_back('\n');
    constexpr std::string_view kVersionOne("\1\0", 2);
    file.write(fmt::format("{}{}{}{}{}", kNpyMagic, kVersionOne,
                           static_cast<char>(text.size() % 256),
                           static_cast<char>(text.size() / 256), text));
}

void writeNpyValues(AtomicFile& file, StoredType type, const TensorView& pixels, Packing packing) {
    type = forNumPy(type);
    Tensor packed;
    if (pixels.strides != Strides::packed(pixels.shape, packing))
        packed = Tensor::copyOf(pixels, packing);
    const std::byte* values = packed.empty() ? pixels.data : packed.view().data;
    const Index total = pixels.shape.values();
    std::vector<std::byte> stored;
    for (Index first = 0; first < total; first += kChunkValues) {
        const Index count = std::min(kChunkValues, total - first);
        stored.resize(count * type.bytes);
        encodeValues(type, values + first * bytesPerValue(pixels.type), count, stored.data());
        file.write(stored);
    }
}

void writeNpyValues(AtomicFile& file, const Image& image) {
    if (image.original)
        file.write(image.original->bytes());
    else
        writeNpyValues(file, image.storedType, image.pixels.view(), packingOf(image.layout));
}

} // namespace warplens
