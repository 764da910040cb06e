#include "app/io/npy.h"

#include "app/io/stored_values.h"
#include "app/text/numbers.h"
#include "gpu/core/memory_budget.h"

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
    if (!isSupported(header.type))
        refuse(name, "its type \"", descr.substr(0, 20),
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
            refuse(name, "its npy header is damaged: \"", word.substr(0, 30), "\" is not a length");
        dimensions.push_back(length);
    }
    return dimensions;
}

std::vector<std::byte> readStored(FileReader& file, const NpyHeader& header, Index first,
                                  Index count) {
    const int size = header.type.bytes;
    std::vector<std::byte> bytes(count * size);
    file.read(header.dataOffset + first * size, bytes);
    for (auto value = bytes.begin(); header.bigEndian && value != bytes.end(); value += size)
        std::reverse(value, value + size);
    return bytes;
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

} // namespace

NpyHeader readNpyHeader(FileReader& file) {
    const std::string& name = file.name();
    if (file.readText(0, std::ssize(kNpyMagic)) != kNpyMagic)
        refuse(name, "it is not an npy file");
    std::uint8_t version = 0;
    file.read(6, std::as_writable_bytes(std::span(&version, 1)));
    if (version < 1 || version > 3)
        refuse(name, "npy version ", int{version}, " is not known; versions 1 to 3 are");
    const int lengthBytes = version == 1 ? 2 : 4;
    std::uint32_t length = 0;
    file.read(8, std::as_writable_bytes(std::span(&length, 1)).first(lengthBytes));
    if (length > kMaxHeaderBytes)
        refuse(name, "its npy header is damaged: it claims ", length, " bytes");

    NpyHeader header;
    header.dataOffset = 8 + lengthBytes + Index{length};
    if (header.dataOffset > file.size())
        refuse(name, "the file is cut short, inside its header");
    const std::string text = file.readText(8 + lengthBytes, length);
    parseType(entry(text, "descr", name), name, header);
    header.fortranOrder = entry(text, "fortran_order", name).starts_with("True");
    header.dimensions = parseDimensions(entry(text, "shape", name), name);

    double needed = header.type.bytes;
    for (const Index side : header.dimensions)
        needed *= static_cast<double>(side);
    if (std::find(header.dimensions.begin(), header.dimensions.end(), 0) != header.dimensions.end())
        refuse(name, "its shape ", formatDimensions(header.dimensions), " holds no values");
    if (const Index held = file.size() - header.dataOffset; needed > static_cast<double>(held))
        refuse(name, "the file is shorter than its header says: the shape ",
               formatDimensions(header.dimensions), " needs ", formatNumber(needed, 15),
               " bytes, and it has ", held);
    return header;
}

Image readNpyPixels(FileReader& file, const NpyHeader& header, Layout layout) {
    const Shape shape = shapeOf(header.dimensions, layout);
    const PixelType type = header.type.pixelType();
    Tensor pixels(type, shape, packingOf(layout), file.name());
    bool exact = true;
    const bool asStored = header.type == StoredType::of(type) && !header.bigEndian;
    if (asStored)
        file.read(header.dataOffset,
                  std::span(pixels.mutableView().data, pixels.view().spanBytes()));
    for (Index first = 0; !asStored && first < shape.values(); first += kChunkValues) {
        const Index count = std::min(kChunkValues, shape.values() - first);
        exact &= decodeValues(header.type, readStored(file, header, first, count).data(), count,
                              pixels.mutableView().data + first * bytesPerValue(type));
    }
    if (header.fortranOrder)
        pixels = Tensor::copyOf(
            {pixels.view().data, type, shape, fortranStrides(header.dimensions, layout)},
            packingOf(layout));
    return {pixels, layout, header.type, finiteRange(pixels.view()), !exact};
}

ExactArray readNpyExactly(FileReader& file, const NpyHeader& header, Layout layout) {
    const Shape shape = shapeOf(header.dimensions, layout);
    requireMemory(PixelType::F32, {shape.batch, 2 * shape.channels, shape.height, shape.width},
                  file.name());
    ExactArray array{std::vector<double>(shape.values()),
                     header.fortranOrder ? fortranStrides(header.dimensions, layout)
                                         : Strides::packed(shape, packingOf(layout))};
    for (Index first = 0; first < shape.values(); first += kChunkValues) {
        const Index count = std::min(kChunkValues, shape.values() - first);
        decodeExactly(header.type, readStored(file, header, first, count).data(), count,
                      &array.values[first]);
    }
    return array;
}

void writeNpyHeader(AtomicFile& file, StoredType type, const Dimensions& dimensions) {
    constexpr std::size_t kPrefixBytes = 10;
    constexpr std::size_t kAlignment = 64;
    std::string text =
        concat("{'descr': '", type.bytes == 1 ? '|' : '<', type.kind, type.bytes,
               "', 'fortran_order': False, 'shape': ", formatDimensions(dimensions), ", }");
    text.append(kAlignment - 1 - (kPrefixBytes + text.size()) % kAlignment, ' ').push_back('\n');
    file.write(concat(kNpyMagic, '\1', '\0', static_cast<char>(text.size() % 256),
                      static_cast<char>(text.size() / 256), text));
}

void writeNpyValues(AtomicFile& file, StoredType type, const TensorView& pixels, Packing packing) {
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

} // namespace warplens
