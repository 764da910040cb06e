#include "app/io/tiff_codec.h"

#include "app/io/stored_values.h"
#include "gpu/core/memory_budget.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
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
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), remember, nullptr);
        m_file.reset(open(options.get()));
    }

    [[nodiscard]] TIFF* get() const { return m_file.get(); }
    [[nodiscard]] const std::string& complaint() const { return m_complaint; }

    template <class Value>
    [[nodiscard]] Value field(std::uint32_t tag) const {
        Value value = 0;
        TIFFGetFieldDefaulted(get(), tag, &value);
        return value;
    }

private:
    static int remember(TIFF*, void* complaint, const char*, const char* format, va_list values) {
        std::array<char, 200> text{};
        if (complaint && std::vsnprintf(text.data(), text.size(), format, values) > 0)
            *static_cast<std::string*>(complaint) = text.data();
        return 1;
    }

    std::string m_complaint;
    std::unique_ptr<TIFF, void (*)(TIFF*)> m_file{nullptr, TIFFClose};
};

[[noreturn]] void refuseDamaged(const Tiff& tiff, const Path& path) {
    refuse(path.string(), "the file is damaged or cut short (", tiff.complaint(), ')');
}

/// Strips are read as tiles that span the width. Returns whether all values were exact.
bool readBlocks(const Tiff& tiff, const Path& path, StoredType type,
                const MutableTensorView& into) {
    const Shape& shape = into.shape;
    const bool tiled = TIFFIsTiled(tiff.get()) != 0;
    const bool planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const Size block =
        tiled ? Size{tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                     tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH)}
              : Size{shape.width, std::min<Index>(shape.height,
                                                  tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP))};
    const Index samples = planar ? 1 : shape.channels;
    Tensor buffer(PixelType::U8, Shape{1, samples * type.bytes}.withSize(block),
                  Packing::Interleaved, path.string());
    const MutableTensorView& bytes = buffer.mutableView();
    const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;

    bool exact = true;
    std::uint32_t index = 0;
    for (Index plane = 0; plane < (planar ? shape.channels : 1); ++plane) {
        for (Index top = 0; top < shape.height; top += block.height) {
            const Index rows = std::min(block.height, shape.height - top);
            for (Index left = 0; left < shape.width; left += block.width) {
                if (read(tiff.get(), index++, bytes.data, bytes.spanBytes()) <
                    rows * bytes.strides.row)
                    refuseDamaged(tiff, path);
                for (Index row = 0; row < rows; ++row)
                    exact &= decodeValues(type, bytes.address(0, 0, row, 0),
                                          std::min(block.width, shape.width - left) * samples,
                                          into.address(0, plane, top + row, left),
                                          planar ? shape.channels : 1);
            }
        }
    }
    return exact;
}

} // namespace

std::optional<Image> readPlainTiff(const Path& path) {
    // "m": a mapped file that another program shortens would crash the reader.
    const Tiff tiff(
        [&](TIFFOpenOptions* options) { return TIFFOpenExt(path.c_str(), "rm", options); });
    if (!tiff.get())
        refuseDamaged(tiff, path);
    const auto photometric = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
    const auto format = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const auto bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const StoredType type{format == SAMPLEFORMAT_UINT     ? 'u'
                          : format == SAMPLEFORMAT_INT    ? 'i'
                          : format == SAMPLEFORMAT_IEEEFP ? 'f'
                                                          : '?',
                          bits / 8};
    if ((photometric != PHOTOMETRIC_MINISBLACK && photometric != PHOTOMETRIC_RGB) ||
        bits % 8 != 0 || !isSupported(type) ||
        tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION) > ORIENTATION_TOPLEFT)
        return std::nullopt;

    Tensor pixels(type.pixelType(),
                  {1, tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                   tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                   tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)},
                  Packing::Interleaved, path.string());
    const bool exact = readBlocks(tiff, path, type, pixels.mutableView());
    Image image = Image::of(pixels);
    image.storedType = type;
    image.lostPrecision = !exact;
    image.pages = TIFFNumberOfDirectories(tiff.get());
    return image;
}

void writeTiff(AtomicFile& file, const TensorView& pixels) {
    const Shape& shape = pixels.shape;
    const char* mode = bytesOf(pixels.type, shape) > 3.5e9 ? "w8" : "w";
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
    set(TIFFTAG_BITSPERSAMPLE, 8 * bytesPerValue(pixels.type));
    set(TIFFTAG_SAMPLEFORMAT,
        pixels.type == PixelType::F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    set(TIFFTAG_PHOTOMETRIC, colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff.get(), 0));
    std::vector<std::uint16_t> extras(shape.channels - (colour ? 3 : 1),
                                      colour ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
    if (!extras.empty())
        TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()),
                     extras.data());

    Tensor line(pixels.type, {1, shape.channels, 1, shape.width}, Packing::Interleaved);
    for (Index y = 0; y < shape.height; ++y) {
        copyValues(pixels.crop({0, y, shape.width, 1}), line.mutableView());
        if (TIFFWriteScanline(tiff.get(), line.mutableView().data, static_cast<std::uint32_t>(y),
                              0) < 0)
            failWrite(file.path());
    }
    if (TIFFFlush(tiff.get()) != 1)
        failWrite(file.path());
}

} // namespace warplens
