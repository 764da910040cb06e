// Through libtiff. OpenCV scrambles planar files, multiplies alpha in, refuses a fifth band and
// writes float colour with loss, all without a word.

#include "app/io/formats/formats.h"
#include "app/io/formats/inks.h"
#include "app/io/formats/tiff_file.h"
#include "app/io/nodata.h"
#include "app/io/palette.h"
#include "app/io/stored_values.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <utility>

namespace warplens {
namespace {

[[noreturn]] void refuseDamaged(const Tiff& tiff, const std::string& name) {
    refuse(name, "the file is damaged or cut short",
           tiff.complaint().empty() ? "" : " (" + tiff.complaint() + ')');
}

/// How the current page holds its pixels.
struct TiffPage {
    Size size;
    Index samples;
    int bits;
    int sampleFormat;
    int photometric;
    int orientation;

    explicit TiffPage(const Tiff& tiff)
        : size{tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
               tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)},
          samples(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
          bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
          sampleFormat(tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
          photometric(tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC)),
          orientation(tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION)) {
        if (photometric == PHOTOMETRIC_YCBCR &&
            tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
            tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
            TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
            photometric = PHOTOMETRIC_RGB;
        }
    }

    [[nodiscard]] bool isUnsigned() const {
        return sampleFormat == SAMPLEFORMAT_UINT || sampleFormat == SAMPLEFORMAT_VOID;
    }
    /// Such samples are packed across bytes.
    [[nodiscard]] bool hasOddBits() const { return isUnsigned() && bits < 16 && bits != 8; }
    [[nodiscard]] StoredType type() const {
        if (hasOddBits())
            return {'u', bits < 8 ? 1 : 2};
        return {isUnsigned()                          ? 'u'
                : sampleFormat == SAMPLEFORMAT_INT    ? 'i'
                : sampleFormat == SAMPLEFORMAT_IEEEFP ? 'f'
                                                      : '?',
                bits % 8 == 0 ? bits / 8 : 0};
    }
    /// Only libtiff's conversion to 8-bit RGB can read these.
    [[nodiscard]] bool isEncodedColour() const {
        return photometric == PHOTOMETRIC_YCBCR || photometric == PHOTOMETRIC_LOGL ||
               photometric == PHOTOMETRIC_LOGLUV;
    }
    /// CMYK that can be turned into RGB.
    [[nodiscard]] bool hasInks() const {
        return photometric == PHOTOMETRIC_SEPARATED && samples >= 4 && isUnsigned() &&
               (bits == 8 || bits == 16);
    }
    bool operator==(const TiffPage&) const = default;
};

void requireAllBlocks(const Tiff& tiff, const FileReader& file) {
    const std::uint32_t blocks =
        (TIFFIsTiled(tiff.get()) ? TIFFNumberOfTiles : TIFFNumberOfStrips)(tiff.get());
    const auto size = static_cast<std::uint64_t>(file.size());
    // Each block takes at least a few bytes of the directory.
    if (blocks > size)
        refuseDamaged(tiff, file.name());
    for (std::uint32_t block = 0; block < blocks; ++block) {
        const std::uint64_t start = TIFFGetStrileOffset(tiff.get(), block);
        if (start > size || TIFFGetStrileByteCount(tiff.get(), block) > size - start)
            refuse(file.name(), "the file is cut short");
    }
}

/// Copies `count` samples of one row to `stride` bytes apart.
void placeSamples(const TiffPage& page, const std::byte* row, Index count, std::byte* to,
                  Index stride) {
    const int bytes = page.type().bytes;
    if (!page.hasOddBits() && stride == bytes) {
        std::memcpy(to, row, count * bytes);
        return;
    }
    for (Index i = 0; i < count; ++i, to += stride) {
        unsigned value = 0;
        for (Index bit = i * page.bits; page.hasOddBits() && bit < (i + 1) * page.bits; ++bit)
            value = value << 1 | (std::to_integer<unsigned>(row[bit / 8]) >> (7 - bit % 8) & 1);
        std::memcpy(
            to, page.hasOddBits() ? reinterpret_cast<const std::byte*>(&value) : row + i * bytes,
            bytes);
    }
}

/// Where a page's values go.
struct PageTarget {
    const StoredArray& values;
    Index item;
    Index firstChannel;
    /// What a block that the file leaves out holds.
    std::array<std::byte, 8> missingValue;
};

void fillBlock(const PageTarget& into, const Box& block, Index plane, Index samples) {
    const Index bytes = into.values.type().bytes;
    const Index pixelBytes = bytes * into.values.shape().channels;
    for (Index y = block.y0; y < block.y1; ++y) {
        std::byte* pixel = into.values.address(into.item, into.firstChannel + plane, y, block.x0);
        for (Index x = block.x0; x < block.x1; ++x, pixel += pixelBytes) {
            for (Index sample = 0; sample < samples; ++sample)
                std::memcpy(pixel + sample * bytes, into.missingValue.data(), bytes);
        }
    }
}

/// Strips are read as tiles that span the width. Returns how many blocks the file leaves out, as
/// GDAL does with those that hold only nodata.
Index readBlocks(const Tiff& tiff, const TiffPage& page, const PageTarget& into,
                 const std::string& name) {
    const Size size = page.size;
    const bool tiled = TIFFIsTiled(tiff.get()) != 0;
    const bool planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const Size block =
        tiled ? Size{tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                     tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH)}
              : Size{size.width,
                     std::min<Index>(size.height, tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP))};
    const Index samples = planar ? 1 : page.samples;
    const Index rowBytes = ceilDiv(block.width * samples * page.bits, 8);
    Tensor buffer(PixelType::U8, {1, 1, block.height, rowBytes}, Packing::Planar, name);
    std::byte* bytes = buffer.mutableView().data;
    const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;

    const Index stride =
        into.values.type().bytes * (samples == 1 ? into.values.shape().channels : 1);

    Index missing = 0;
    std::uint32_t index = 0;
    for (Index plane = 0; plane < (planar ? page.samples : 1); ++plane) {
        for (Index top = 0; top < size.height; top += block.height) {
            const Index rows = std::min(block.height, size.height - top);
            for (Index left = 0; left < size.width; left += block.width, ++index) {
                const Index columns = std::min(block.width, size.width - left);
                if (TIFFGetStrileOffset(tiff.get(), index) == 0 && tiff.complaint().empty()) {
                    fillBlock(into, {left, top, left + columns, top + rows}, plane, samples);
                    ++missing;
                    continue;
                }
                if (read(tiff.get(), index, bytes, block.height * rowBytes) < rows * rowBytes ||
                    !tiff.complaint().empty())
                    refuseDamaged(tiff, name);
                for (Index row = 0; row < rows; ++row)
                    placeSamples(
                        page, bytes + row * rowBytes, columns * samples,
                        into.values.address(into.item, into.firstChannel + plane, top + row, left),
                        stride);
            }
        }
    }
    return missing;
}

void readEncodedColour(const Tiff& tiff, const TiffPage& page, const StoredArray& into, Index item,
                       const std::string& name) {
    Tensor rgba(PixelType::U8, Shape{1, 4}.withSize(page.size), Packing::Interleaved, name);
    // Its own orientation, so that nothing is turned here.
    if (!TIFFReadRGBAImageOriented(tiff.get(), static_cast<std::uint32_t>(page.size.width),
                                   static_cast<std::uint32_t>(page.size.height),
                                   rgba.mutableView().values<std::uint32_t>(), page.orientation, 1))
        refuseDamaged(tiff, name);
    const TensorView rgb = rgba.view().channels(0, 3);
    copyValues(rgb, MutableTensorView::packed(into.address(item, 0, 0, 0), PixelType::U8, rgb.shape,
                                              Packing::Interleaved));
}

std::shared_ptr<const Palette> tiffPalette(const Tiff& tiff, const TiffPage& page,
                                           const std::string& name) {
    std::array<std::uint16_t*, 3> levels{};
    if (!page.isUnsigned() || page.bits > 16 ||
        !TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, levels.data(), &levels[1], &levels[2]))
        refuse(name, "its palette cannot be read");
    const Index count = Index{1} << page.bits;
    // Some writers leave 8-bit levels unscaled. libtiff and GDAL tell so in the same way.
    const bool unscaled = std::all_of(levels.begin(), levels.end(), [&](const std::uint16_t* all) {
        return *std::max_element(all, all + count) < 256;
    });
    Palette palette{.bits = page.bits};
    palette.entries.resize(count);
    for (Index i = 0; i < count; ++i) {
        for (int c = 0; c < 3; ++c)
            palette.entries[i].levels[c] =
                static_cast<std::uint16_t>(levels[c][i] * (unscaled ? 257 : 1));
    }
    return std::make_shared<const Palette>(std::move(palette));
}

/// Of the channels that are read, which have one fewer than the page if inks become RGB.
std::vector<Band> tiffBands(const Tiff& tiff, const TiffPage& page, Index channels) {
    std::uint16_t count = 0;
    std::uint16_t* kinds = nullptr;
    TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const bool grey = page.photometric <= PHOTOMETRIC_MINISBLACK ||
                      page.photometric == PHOTOMETRIC_PALETTE || channels < 3;
    std::vector<Band> bands = pictureBands(grey ? 1 : 3);
    for (Index channel = std::ssize(bands); channel < channels; ++channel) {
        const Index extra = channel - (channels - count);
        const int kind = extra < 0 ? EXTRASAMPLE_UNSPECIFIED : kinds[extra];
        bands.push_back(kind == EXTRASAMPLE_UNASSALPHA   ? Band::Alpha
                        : kind == EXTRASAMPLE_ASSOCALPHA ? Band::MultipliedAlpha
                        : tiff.madeUpExtraSamples()      ? Band::Unstated
                                                         : Band::Other);
    }
    return bands;
}

/// What a reader of the pixels should know about the current page.
void describePage(const Tiff& tiff, const TiffPage& page, const std::string& name,
                  FileFacts& facts) {
    facts.orientation = page.orientation;
    if (page.photometric == PHOTOMETRIC_PALETTE)
        facts.palette = tiffPalette(tiff, page, name);
    facts.bands =
        tiffBands(tiff, page, page.isEncodedColour() ? 3 : page.samples - (page.hasInks() ? 1 : 0));
    facts.whiteIsZero = page.photometric == PHOTOMETRIC_MINISWHITE;
    facts.bits = page.hasOddBits() && !facts.palette && !page.isEncodedColour() ? page.bits : 0;
    if (page.photometric > PHOTOMETRIC_PALETTE && !page.isEncodedColour() && !page.hasInks())
        facts.otherColourSpace = page.photometric;
    readGeoTags(tiff, page.type(), facts);
    const auto noteIf = [&](bool holds, const std::string& note) {
        if (holds)
            facts.notes.push_back(note);
    };
    noteIf(contains(facts.bands, Band::MultipliedAlpha), "alpha multiplied in");
    noteIf(page.hasInks(), kInksNote);
    noteIf(page.isEncodedColour(), "converted to 8-bit RGB");
    noteIf(facts.otherColourSpace != 0, "not RGB, and left as stored");
    noteIf(facts.whiteIsZero, "0 is white");
    noteIf((tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0,
           "only a reduced copy of another image");

    // A volume, and an ImageJ stack above 4 GB, keep further planes under one page.
    Index planes = tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH);
    if (const char* text = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION);
        text && facts.pages == 1) {
        const std::string_view description = text;
        if (const std::size_t at = description.find("\nimages=");
            description.starts_with("ImageJ") && at != std::string_view::npos)
            std::from_chars(text + at + 8, text + description.size(), planes);
    }
    noteIf(planes > 1, fmt::format("only the first of {} planes", planes));
}

TiffPage turnToPage(const Tiff& tiff, Index number, const FileReader& file) {
    if (!TIFFSetDirectory(tiff.get(), static_cast<tdir_t>(number)))
        refuseDamaged(tiff, file.name());
    tiff.forgive();
    if (const auto how = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
        !TIFFIsCODECConfigured(how))
        refuse(file.name(), "its compression, number ", how,
               ", cannot be read; save it with deflate or LZW");
    requireAllBlocks(tiff, file);
    return TiffPage(tiff);
}

bool pagesMakeBands(const Tiff& tiff, Index pages, const FileReader& file) {
    const TiffPage first = turnToPage(tiff, 0, file);
    bool alike = pages > 1 && first.samples == 1 && first.photometric <= PHOTOMETRIC_MINISBLACK;
    for (Index number = 1; alike && number < pages; ++number)
        alike = turnToPage(tiff, number, file) == first;
    return alike;
}

/// GDAL puts the first page's mask among its reduced copies, which follow it.
std::shared_ptr<const StoredArray> readMask(const Tiff& tiff, Size size, Index pages,
                                            const FileReader& file) {
    for (Index number = 1; number < pages; ++number) {
        if (!TIFFSetDirectory(tiff.get(), static_cast<tdir_t>(number)))
            break;
        const auto kind = tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
        if ((kind & FILETYPE_REDUCEDIMAGE) != 0)
            continue;
        if (kind != FILETYPE_MASK)
            break;
        const TiffPage page = turnToPage(tiff, number, file);
        if (page.size != size || page.samples != 1 || page.type() != StoredType{})
            break;
        const StoredArray mask({}, Shape{1, 1}.withSize(size), file.name());
        readBlocks(tiff, page, {mask, 0, 0, {}}, file.name());
        for (std::byte& valid : mask.bytes())
            valid = std::min(valid, std::byte{1});
        return std::make_shared<const StoredArray>(mask);
    }
    return nullptr;
}

Tiff openToRead(const std::string& name) {
    // "m": a mapped file that another program shortens would crash the reader.
    return Tiff(
        [&](TIFFOpenOptions* settings) { return TIFFOpenExt(name.c_str(), "rm", settings); });
}

} // namespace

Outline tiffOutline(FileReader& file) {
    const Tiff tiff = openToRead(file.name());
    if (!tiff.get())
        refuseDamaged(tiff, file.name());
    const TiffPage page(tiff);
    return {page.size, page.orientation};
}

Decoded readTiff(FileReader& file, const ReadOptions& options) {
    const std::string& name = file.name();
    const Tiff tiff = openToRead(name);
    if (!tiff.get())
        refuseDamaged(tiff, name);
    tiff.forgive();
    FileFacts facts{.pages = TIFFNumberOfDirectories(tiff.get())};
    if (facts.pages == 0 || !tiff.complaint().empty())
        refuseDamaged(tiff, name);
    facts.bandsArePages = options.pagesAreBands && pagesMakeBands(tiff, facts.pages, file);
    const auto [first, count] = facts.bandsArePages ? std::pair(Index{0}, facts.pages)
                                                    : chosenPages(options, facts.pages, name);
    const TiffPage page = turnToPage(tiff, first, file);
    if (!isSupported(page.type()) && !page.isEncodedColour())
        refuse(name, "its samples of ", page.bits, " bits, in format ", page.sampleFormat,
               ", cannot be read");
    describePage(tiff, page, name, facts);

    const Shape shape = facts.bandsArePages
                            ? Shape{1, count}
                            : Shape{count, page.isEncodedColour() ? 3 : page.samples};
    const StoredArray values(page.isEncodedColour() ? StoredType{} : page.type(),
                             shape.withSize(page.size), name);
    PageTarget into{values, 0, 0, {}};
    encodeExactly(values.type(), exactNodata(facts).value_or(0), into.missingValue.data());
    Index missing = 0;
    for (Index i = 0; i < count; ++i) {
        if (i > 0 && (turnToPage(tiff, first + i, file) != page ||
                      (facts.palette && *tiffPalette(tiff, page, name) != *facts.palette)))
            refuse(name, "page ", i + 1,
                   " differs from the first in size, type or palette, so the pages make no batch");
        (facts.bandsArePages ? into.firstChannel : into.item) = i;
        if (page.isEncodedColour())
            readEncodedColour(tiff, page, values, i, name);
        else
            missing += readBlocks(tiff, page, into, name);
    }

    if (first == 0 && count == 1)
        facts.mask = readMask(tiff, page.size, facts.pages, file);
    if (missing > 0)
        facts.notes.push_back(fmt::format("{} as {}", countOf(missing, "empty block"),
                                          facts.nodata ? "nodata" : "0"));
    if (facts.bandsArePages) {
        facts.notes.push_back(fmt::format("{} pages as channels", std::exchange(facts.pages, 1)));
        facts.bands.resize(count, Band::Other);
    }
    return {page.hasInks() ? inksToRgb(values, false, name) : values, facts};
}

} // namespace warplens
