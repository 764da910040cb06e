// Through libtiff. OpenCV scrambles planar files, multiplies alpha in, refuses a fifth band and
// writes float colour with loss, all without a word.

#include "app/io/formats/formats.h"
#include "app/io/formats/inks.h"
#include "app/io/stored_values.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <unistd.h>

namespace warplens {
namespace {

/// An open file, with libtiff's last complaint kept instead of printed.
class Tiff {
public:
    template <class Open>
    explicit Tiff(const Open& open) {
        const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
            TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), remember, &m_complaint);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), rememberLostData, &m_complaint);
        m_file.reset(open(options.get()));
    }

    [[nodiscard]] TIFF* get() const { return m_file.get(); }
    [[nodiscard]] const std::string& complaint() const { return m_complaint; }
    /// For complaints about tags that libtiff then did without.
    void forgive() const { m_complaint.clear(); }

    template <class Value>
    [[nodiscard]] Value field(std::uint32_t tag) const {
        Value value{};
        TIFFGetFieldDefaulted(get(), tag, &value);
        return value;
    }

private:
    static int remember(TIFF*, void* complaint, const char*, const char* format, va_list values) {
        std::array<char, 200> text{};
        if (std::vsnprintf(text.data(), text.size(), format, values) > 0)
            *static_cast<std::string*>(complaint) = text.data();
        return 1;
    }

    /// The JPEG and fax decoders only warn of damage, and make up the pixels.
    static int rememberLostData(TIFF* file, void* complaint, const char* module, const char* format,
                                va_list values) {
        const std::string_view from = module ? module : "";
        std::string warning;
        remember(file, &warning, module, format, values);
        if (from.starts_with("Fax") || (from == "JPEGLib" && (warning.starts_with("Corrupt") ||
                                                              warning.starts_with("Premature"))))
            *static_cast<std::string*>(complaint) = warning;
        return 1;
    }

    mutable std::string m_complaint;
    std::unique_ptr<TIFF, void (*)(TIFF*)> m_file{nullptr, TIFFClose};
};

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

/// Strips are read as tiles that span the width.
void readBlocks(const Tiff& tiff, const TiffPage& page, const StoredArray& into, Index item,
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

    std::uint32_t index = 0;
    for (Index plane = 0; plane < (planar ? page.samples : 1); ++plane) {
        for (Index top = 0; top < size.height; top += block.height) {
            const Index rows = std::min(block.height, size.height - top);
            for (Index left = 0; left < size.width; left += block.width, ++index) {
                // GDAL leaves out blocks of zeros.
                if (tiled && TIFFGetStrileOffset(tiff.get(), index) == 0 &&
                    tiff.complaint().empty())
                    std::memset(bytes, 0, rows * rowBytes);
                else if (read(tiff.get(), index, bytes, block.height * rowBytes) <
                             rows * rowBytes ||
                         !tiff.complaint().empty())
                    refuseDamaged(tiff, name);
                for (Index row = 0; row < rows; ++row)
                    placeSamples(page, bytes + row * rowBytes,
                                 std::min(block.width, size.width - left) * samples,
                                 into.address(item, plane, top + row, left),
                                 into.type().bytes * (planar ? page.samples : 1));
            }
        }
    }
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

/// The palette has 16 bits; as other readers do, this takes the upper 8.
void readPaletteColours(const Tiff& tiff, const TiffPage& page, const StoredArray& into, Index item,
                        const std::string& name) {
    std::array<std::uint16_t*, 3> palette{};
    if (page.samples != 1 || !page.isUnsigned() || page.bits > 16 ||
        !TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, palette.data(), &palette[1], &palette[2]))
        refuse(name, "its palette cannot be read");
    const StoredArray indices(page.type(), Shape{1, 1}.withSize(page.size), name);
    readBlocks(tiff, page, indices, 0, name);
    std::byte* out = into.address(item, 0, 0, 0);
    for (std::size_t at = 0; at < indices.bytes().size(); at += page.type().bytes) {
        std::uint16_t index = 0;
        std::memcpy(&index, &indices.bytes()[at], page.type().bytes);
        for (const std::uint16_t* levels : palette)
            *out++ = static_cast<std::byte>(levels[index] >> 8);
    }
}

/// What a reader of the pixels should know about the current page.
void describePage(const Tiff& tiff, const TiffPage& page, FileFacts& facts) {
    std::uint16_t extras = 0;
    std::uint16_t* kinds = nullptr;
    facts.alphaIsMultipliedIn = TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds) &&
                                extras > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    facts.whiteIsZero = page.photometric == PHOTOMETRIC_MINISWHITE;
    facts.bits = page.hasOddBits() && !facts.hasPalette ? page.bits : 0;
    const auto noteIf = [&](bool holds, const std::string& note) {
        if (holds)
            facts.notes.push_back(note);
    };
    noteIf(facts.alphaIsMultipliedIn, "alpha multiplied in");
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
    noteIf(planes > 1, concat("only the first of ", planes, " planes"));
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
    const auto [first, count] = chosenPages(options, facts.pages, name);
    const auto turnTo = [&](Index number) {
        if (!TIFFSetDirectory(tiff.get(), static_cast<tdir_t>(number)))
            refuseDamaged(tiff, name);
        tiff.forgive();
        if (const auto how = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
            !TIFFIsCODECConfigured(how))
            refuse(name, "its compression, number ", how,
                   ", cannot be read; save it with deflate or LZW");
        requireAllBlocks(tiff, file);
        return TiffPage(tiff);
    };
    const TiffPage page = turnTo(first);
    facts.orientation = page.orientation;
    facts.hasPalette = page.photometric == PHOTOMETRIC_PALETTE;
    const bool toRgb = page.isEncodedColour() || (facts.hasPalette && !options.paletteIndices);
    if (!isSupported(page.type()) && !page.isEncodedColour())
        refuse(name, "its samples of ", page.bits, " bits, in format ", page.sampleFormat,
               ", cannot be read");

    const StoredArray values(toRgb ? StoredType{} : page.type(),
                             Shape{count, toRgb ? 3 : page.samples}.withSize(page.size), name);
    const auto read = page.isEncodedColour() ? readEncodedColour
                      : toRgb                ? readPaletteColours
                                             : readBlocks;
    for (Index item = 0; item < count; ++item) {
        if (item > 0 && turnTo(first + item) != page)
            refuse(name, "page ", item + 1,
                   " differs from the first in size or type, so the pages make no batch");
        read(tiff, page, values, item, name);
    }

    describePage(tiff, page, facts);
    if (page.photometric == PHOTOMETRIC_SEPARATED && page.samples >= 4 && page.isUnsigned() &&
        (page.bits == 8 || page.bits == 16)) {
        facts.notes.emplace_back(kInksNote);
        return {inksToRgb(values, false, name), facts};
    }
    if (page.isEncodedColour())
        facts.notes.emplace_back("converted to 8-bit RGB");

    else if (page.photometric > PHOTOMETRIC_PALETTE)
        facts.notes.emplace_back("not RGB, and left as stored");
    return {values, facts};
}

void writeTiff(AtomicFile& file, const Image& image) {
    const TensorView pixels = image.pixels.view();
    // TIFF has neither bool nor bfloat16.
    const bool keepsType =
        image.storedType.kind != 'b' && image.storedType != StoredType::bfloat16();
    const StoredType type = keepsType ? image.storedType : StoredType::of(pixels.type);
    const Shape& shape = pixels.shape;
    const char* mode = shape.values() * type.bytes > 3'500'000'000 ? "w8" : "w";
    const Tiff tiff([&](TIFFOpenOptions* options) {
        return TIFFFdOpenExt(dup(file.descriptor()), file.path().c_str(), mode, options);
    });
    if (!tiff.get())
        failWrite(file.path());
    const auto set = [&](std::uint32_t tag, Index value) {
        TIFFSetField(tiff.get(), tag, static_cast<std::uint32_t>(value));
    };
    const bool colour = shape.channels == 3 || shape.channels == 4;
    set(TIFFTAG_IMAGEWIDTH, shape.width);
    set(TIFFTAG_IMAGELENGTH, shape.height);
    set(TIFFTAG_SAMPLESPERPIXEL, shape.channels);
    set(TIFFTAG_BITSPERSAMPLE, Index{8} * type.bytes);
    set(TIFFTAG_SAMPLEFORMAT, type.kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                              : type.kind == 'i' ? SAMPLEFORMAT_INT
                                                 : SAMPLEFORMAT_UINT);
    set(TIFFTAG_PHOTOMETRIC, colour                    ? PHOTOMETRIC_RGB
                             : image.facts.whiteIsZero ? PHOTOMETRIC_MINISWHITE
                                                       : PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff.get(), 0));
    std::vector<std::uint16_t> extras(shape.channels - (colour ? 3 : 1),
                                      image.facts.alphaIsMultipliedIn && shape.channels <= 4
                                          ? EXTRASAMPLE_ASSOCALPHA
                                      : colour ? EXTRASAMPLE_UNASSALPHA
                                               : EXTRASAMPLE_UNSPECIFIED);
    if (!extras.empty())
        TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()),
                     extras.data());

    Tensor line(pixels.type, {1, shape.channels, 1, shape.width}, Packing::Interleaved);
    const Index count = line.shape().values();
    std::vector<std::byte> stored(count * type.bytes);
    for (Index y = 0; y < shape.height; ++y) {
        copyValues(pixels.crop({0, y, shape.width, 1}), line.mutableView());
        encodeValues(type, line.view().data, count, stored.data());
        for (Index i = 0; image.original && i < count; ++i)
            std::memcpy(&stored[i * type.bytes],
                        image.original->address(0, i % shape.channels, y, i / shape.channels),
                        type.bytes);
        if (TIFFWriteScanline(tiff.get(), stored.data(), static_cast<std::uint32_t>(y), 0) < 0)
            failWrite(file.path());
    }
    if (TIFFFlush(tiff.get()) != 1)
        failWrite(file.path());
}

} // namespace warplens
