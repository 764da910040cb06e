// Written here because OpenCV's decoder, without a word, scrambles run-length files whose width is
// no multiple of 4 and makes those with the old header grey.

#include "app/io/formats/formats.h"
#include "app/io/palette.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace warplens {
namespace {

constexpr Index kFileHeaderBytes = 14;
constexpr Index kOldHeaderBytes = 12;
constexpr Index kUsualHeaderBytes = 40;
enum BmpCompression { kPlain = 0, kRuns8 = 1, kRuns4 = 2, kMasks = 3, kMasksWithAlpha = 6 };

struct BmpHeader {
    Size size;
    bool topFirst = false;
    Index bits = 0;
    Index compression = kPlain;
    Index dataOffset = 0;
    /// Red, green, blue, and alpha if there is any.
    std::vector<std::uint32_t> masks;
    std::vector<PaletteEntry> palette;

    [[nodiscard]] Index rowBytes() const { return ceilDiv(size.width * bits, 32) * 4; }
    [[nodiscard]] Index rowAt(Index stored) const {
        return topFirst ? stored : size.height - 1 - stored;
    }
};

std::vector<std::uint32_t> masksIn(std::string_view head, const BmpHeader& header,
                                   Index headerBytes) {
    if (header.compression == kPlain)
        return header.bits == 16 ? std::vector<std::uint32_t>{0x7C00, 0x3E0, 0x1F}
                                 : std::vector<std::uint32_t>{0xFF0000, 0xFF00, 0xFF};
    std::vector<std::uint32_t> masks;
    for (Index i = 0; i < (headerBytes >= 56 || header.compression == kMasksWithAlpha ? 4 : 3); ++i)
        masks.push_back(static_cast<std::uint32_t>(
            littleEndianAt(head, kFileHeaderBytes + kUsualHeaderBytes + 4 * i, 4)));
    if (masks.size() == 4 && masks.back() == 0)
        masks.pop_back();
    return masks;
}

BmpHeader readBmpHeader(FileReader& file) {
    const std::string head = file.readText(0, 2048);
    const Index headerBytes = littleEndianAt(head, kFileHeaderBytes, 4);
    const bool old = headerBytes == kOldHeaderBytes;
    const Index height =
        old ? littleEndianAt(head, 20, 2) : static_cast<std::int32_t>(littleEndianAt(head, 22, 4));
    BmpHeader header{{littleEndianAt(head, 18, old ? 2 : 4), std::abs(height)},
                     height < 0,
                     littleEndianAt(head, old ? 24 : 28, 2),
                     old ? Index{kPlain} : littleEndianAt(head, 30, 4),
                     littleEndianAt(head, 10, 4),
                     {},
                     {}};
    if (file.size() <
        std::max(kFileHeaderBytes + std::max(headerBytes, kOldHeaderBytes), header.dataOffset))
        refuse(file.name(), "the file is cut short");
    const bool indexed =
        header.bits == 1 || header.bits == 2 || header.bits == 4 || header.bits == 8;
    const bool masked = header.bits == 16 || header.bits == 32;
    const Index how = header.compression;
    if (!(how == kPlain && (indexed || masked || header.bits == 24)) &&
        !(how == kRuns8 && header.bits == 8) && !(how == kRuns4 && header.bits == 4) &&
        !((how == kMasks || how == kMasksWithAlpha) && masked))
        refuse(file.name(), "a BMP of ", header.bits, " bits with compression ", how,
               " cannot be read; save it as PNG");
    if (!indexed) {
        header.masks = masksIn(head, header, headerBytes);
        return header;
    }
    const Index entryBytes = old ? 3 : 4;
    Index at = kFileHeaderBytes + headerBytes;
    for (Index i = 0; i < 1 << header.bits && at + entryBytes <= header.dataOffset;
         ++i, at += entryBytes) {
        const auto level = [&](Index byte) {
            return static_cast<std::uint8_t>(littleEndianAt(head, at + byte, 1));
        };
        header.palette.push_back(PaletteEntry::of(level(2), level(1), level(0)));
    }
    return header;
}

/// Pixels that the runs skip have index 0. Some writers run past the end of a row.
void readRuns(FileReader& file, const BmpHeader& header, const StoredArray& indices) {
    std::FILE* stream = file.rewound();
    fseeko(stream, header.dataOffset, SEEK_SET);
    const auto next = [&] {
        const int byte = getc_unlocked(stream);
        if (byte == EOF)
            refuse(file.name(), "the file is cut short");
        return byte;
    };
    std::memset(indices.bytes().data(), 0, indices.bytes().size());
    Pixel at;
    const auto put = [&](int byte, int inRun) {
        const int index = header.bits == 8 ? byte : inRun % 2 == 0 ? byte >> 4 : byte & 15;
        if (header.size.contains(at))
            *indices.address(0, 0, header.rowAt(at.y), at.x) = static_cast<std::byte>(index);
        ++at.x;
    };
    while (at.y < header.size.height) {
        const int count = next();
        const int second = next();
        for (int i = 0; i < count; ++i)
            put(second, i);
        if (count > 0)
            continue;
        if (second == 1)
            return;
        if (second == 0) {
            at = {0, at.y + 1};
        } else if (second == 2) {
            at.x += next();
            at.y += next();
        } else {
            for (int i = 0, byte = 0; i < second; ++i)
                put(byte = header.bits == 8 || i % 2 == 0 ? next() : byte, i);
            if (ceilDiv(second * header.bits, 8) % 2 == 1)
                next();
        }
    }
}

/// Indices, or channels; those of fewer than 8 bits are scaled up, as they may differ in depth.
void readRows(FileReader& file, const BmpHeader& header, const StoredArray& values) {
    std::vector<std::byte> row(header.rowBytes() + 4);
    for (Index y = 0; y < header.size.height; ++y) {
        file.read(header.dataOffset + y * header.rowBytes(),
                  std::span(row).first(header.rowBytes()));
        std::byte* out = values.address(0, 0, header.rowAt(y), 0);
        for (Index bit = 0; bit < header.size.width * header.bits; bit += header.bits) {
            std::uint32_t word = 0;
            std::memcpy(&word, &row[bit / 8], sizeof word);
            if (header.masks.empty())
                *out++ = static_cast<std::byte>((word & 0xFF) >> (8 - header.bits - bit % 8) &
                                                ((1 << header.bits) - 1));
            for (const std::uint32_t mask : header.masks) {
                const int shift = std::countr_zero(mask);
                const std::uint32_t level = (word & mask) >> shift;
                const std::uint32_t highest = mask >> shift;
                *out++ = static_cast<std::byte>(
                    highest == 255 ? level : (level * 255 + highest / 2) / highest);
            }
        }
    }
}

/// Grey pictures have no other way to be stored, so a grey palette gives one channel, and the plain
/// ramp of 256 levels counts as none.
std::shared_ptr<const Palette> bmpPalette(const BmpHeader& header) {
    bool grey = true;
    bool ramp = header.palette.size() == 256;
    for (std::size_t i = 0; i < header.palette.size(); ++i) {
        const auto [red, green, blue, alpha] = header.palette[i].bytes();
        grey = grey && red == green && green == blue;
        ramp = ramp && grey && red == i;
    }
    if (!header.masks.empty() || ramp)
        return nullptr;
    return std::make_shared<const Palette>(
        Palette{header.palette, static_cast<int>(header.bits), grey ? 1 : 3});
}

} // namespace

Decoded readBmp(FileReader& file, const ReadOptions&) {
    const BmpHeader header = readBmpHeader(file);
    const std::string& name = file.name();
    const bool runs = header.compression == kRuns8 || header.compression == kRuns4;
    const Index held = file.size() - header.dataOffset;
    if (!runs)
        requireBytes({}, {header.size.height, header.rowBytes()}, held, name);
    else if (littleEndianAt(file.readText(34, 4), 0, 4) > held ||
             bytesOfArray({}, {header.size.width, header.size.height}) >
                 kMostDeflateRatio * static_cast<double>(file.size()))
        refuse(name, "the file is cut short");
    FileFacts facts{.palette = bmpPalette(header)};
    for (const std::uint32_t mask : header.masks) {
        if (mask == 0 || mask >> std::countr_zero(mask) > 255)
            refuse(name, "its channels must have from 1 to 8 bits each; save it as PNG");
        if (std::popcount(mask) < 8)
            facts.notes = {"channels of fewer bits scaled to 8"};
    }

    const StoredArray values(
        {}, Shape{1, std::max<Index>(std::ssize(header.masks), 1)}.withSize(header.size), name);
    (runs ? readRuns : readRows)(file, header, values);
    return {values, facts};
}

void writeBmp(AtomicFile& file, const Image& image) {
    const TensorView pixels = image.pixels.view();
    const Palette* palette = image.facts.palette.get();
    const Shape& shape = pixels.shape;
    const Index rowBytes = ceilDiv(shape.width * shape.channels, 4) * 4;
    const Index colours = palette ? std::ssize(palette->entries) : shape.channels == 1 ? 256 : 0;
    const Index offset = kFileHeaderBytes + kUsualHeaderBytes + 4 * colours;
    const Index dataBytes = rowBytes * shape.height;
    // One plane and the bits of a pixel are two halves of a word.
    std::vector<std::uint32_t> words;
    for (const Index word : {offset + dataBytes, Index{0}, offset, kUsualHeaderBytes, shape.width,
                             shape.height, 1 + (8 * shape.channels << 16), Index{kPlain}, dataBytes,
                             Index{0}, Index{0}, colours, Index{0}})
        words.push_back(static_cast<std::uint32_t>(word));
    for (Index i = 0; i < colours; ++i) {
        const auto level = static_cast<std::uint8_t>(i);
        const auto [red, green, blue, alpha] =
            (palette ? palette->entries[i] : PaletteEntry::of(level, level, level)).bytes();
        words.push_back(red << 16 | green << 8 | blue);
    }
    file.write("BM");
    file.write(std::as_bytes(std::span(words)));

    std::vector<std::byte> row(rowBytes);
    for (Index y = shape.height - 1; y >= 0; --y) {
        for (Index i = 0; i < shape.width * shape.channels; ++i)
            row[i] =
                *pixels.address(0, shape.channels - 1 - i % shape.channels, y, i / shape.channels);
        file.write(row);
    }
}

} // namespace warplens
