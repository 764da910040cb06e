#include "app/io/formats/formats.h"
#include "app/io/formats/tiff_file.h"
#include "app/io/palette.h"
#include "app/io/stored_values.h"

#include <algorithm>
#include <cstring>
#include <unistd.h>

namespace warplens {
namespace {

/// TIFF has neither bool nor bfloat16.
StoredType tiffTypeOf(const Image& image) {
    const StoredType type = image.storedType;
    return type.kind == 'b' || type == StoredType::bfloat16() ? StoredType::of(image.pixels.type())
                                                              : type;
}

/// Where the source does not say, three or four channels are taken for a picture.
std::vector<Band> bandsOfPage(const FileFacts& facts, Index channels) {
    if (std::ssize(facts.bands) == channels)
        return facts.bands;
    std::vector<Band> bands = pictureBands(channels == 3 || channels == 4 ? channels : 1);
    bands.resize(channels, Band::Other);
    return bands;
}

void setColourMap(const Tiff& tiff, const Palette& palette) {
    std::array<std::vector<std::uint16_t>, 3> levels;
    for (Index index = 0; index < Index{1} << palette.bits; ++index) {
        for (int colour = 0; colour < 3; ++colour)
            levels[colour].push_back(palette.at(index).levels[colour]);
    }
    TIFFSetField(tiff.get(), TIFFTAG_COLORMAP, levels[0].data(), levels[1].data(),
                 levels[2].data());
}

void setPageTags(const Tiff& tiff, const Image& image, Index channels) {
    const auto set = [&](std::uint32_t tag, Index value) {
        TIFFSetField(tiff.get(), tag, static_cast<std::uint32_t>(value));
    };
    const FileFacts& facts = image.facts;
    const StoredType type = tiffTypeOf(image);
    const std::vector<Band> bands = bandsOfPage(facts, channels);
    set(TIFFTAG_IMAGEWIDTH, image.pixels.size().width);
    set(TIFFTAG_IMAGELENGTH, image.pixels.size().height);
    set(TIFFTAG_SAMPLESPERPIXEL, channels);
    set(TIFFTAG_BITSPERSAMPLE, facts.bits > 0 ? facts.bits : 8 * type.bytes);
    set(TIFFTAG_SAMPLEFORMAT, type.kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                              : type.kind == 'i' ? SAMPLEFORMAT_INT
                                                 : SAMPLEFORMAT_UINT);
    set(TIFFTAG_PHOTOMETRIC, facts.palette                   ? PHOTOMETRIC_PALETTE
                             : facts.otherColourSpace != 0   ? facts.otherColourSpace
                             : bands.front() == Band::Colour ? PHOTOMETRIC_RGB
                             : facts.whiteIsZero             ? PHOTOMETRIC_MINISWHITE
                                                             : PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff.get(), 0));
    std::vector<std::uint16_t> extras;
    for (const Band band : bands) {
        if (band != Band::Grey && band != Band::Colour && band != Band::Unstated)
            extras.push_back(band == Band::Alpha             ? EXTRASAMPLE_UNASSALPHA
                             : band == Band::MultipliedAlpha ? EXTRASAMPLE_ASSOCALPHA
                                                             : EXTRASAMPLE_UNSPECIFIED);
    }
    // The fourth ink of CMYK is no extra.
    if (facts.otherColourSpace == PHOTOMETRIC_SEPARATED && !extras.empty())
        extras.erase(extras.begin());
    if (!extras.empty())
        TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()),
                     extras.data());
    if (facts.palette)
        setColourMap(tiff, *facts.palette);
    writeGeoTags(tiff, facts);
}

/// Packs `count` values of `bytes` each into `bits` each, in place, the highest bit first.
void packSamples(std::byte* row, Index count, int bytes, int bits) {
    std::byte* out = row;
    std::uint32_t waiting = 0;
    int waitingBits = 0;
    for (Index i = 0; i < count; ++i) {
        std::uint16_t value = 0;
        std::memcpy(&value, row + i * bytes, bytes);
        waiting = waiting << bits | value;
        for (waitingBits += bits; waitingBits >= 8; waitingBits -= 8)
            *out++ = static_cast<std::byte>(waiting >> (waitingBits - 8));
    }
    if (waitingBits > 0)
        *out = static_cast<std::byte>(waiting << (8 - waitingBits));
}

/// Returns false if the file could not be written.
bool writePage(const Tiff& tiff, const Image& image, Index firstChannel, Index channels) {
    setPageTags(tiff, image, channels);
    const TensorView pixels = image.pixels.view().channels(firstChannel, channels);
    const StoredType type = tiffTypeOf(image);
    const Index width = pixels.shape.width;
    Tensor line(pixels.type, {1, channels, 1, width}, Packing::Interleaved);
    std::vector<std::byte> row(channels * width * type.bytes);
    for (Index y = 0; y < pixels.shape.height; ++y) {
        if (image.original) {
            const StoredArray& values = *image.original;
            const Index step =
                Strides::packed(values.shape(), packingOf(values.layout())).column * type.bytes;
            for (Index channel = 0; channel < channels; ++channel) {
                const std::byte* from = values.address(0, firstChannel + channel, y, 0);
                for (Index x = 0; x < width; ++x)
                    std::memcpy(&row[(x * channels + channel) * type.bytes], from + x * step,
                                type.bytes);
            }
        } else {
            copyValues(pixels.crop({0, y, width, 1}), line.mutableView());
            encodeValues(type, line.view().data, channels * width, row.data());
        }
        if (image.facts.bits > 0)
            packSamples(row.data(), channels * width, type.bytes, image.facts.bits);
        if (TIFFWriteScanline(tiff.get(), row.data(), static_cast<std::uint32_t>(y), 0) < 0)
            return false;
    }
    return TIFFWriteDirectory(tiff.get()) == 1;
}

} // namespace

void writeTiff(AtomicFile& file, const Image& image) {
    const Shape& shape = image.pixels.shape();
    const char* mode = shape.values() * tiffTypeOf(image).bytes > 3'500'000'000 ? "w8" : "w";
    const Tiff tiff([&](TIFFOpenOptions* options) {
        return TIFFFdOpenExt(dup(file.descriptor()), file.path().c_str(), mode, options);
    });
    const Index perPage = image.facts.bandsArePages ? 1 : shape.channels;
    for (Index first = 0; first < shape.channels; first += perPage) {
        if (!tiff.get() || !writePage(tiff, image, first, perPage))
            failWrite(file.path());
    }
    if (!image.facts.mask)
        return;
    Image mask = image.facts.mask->toImage(file.path().string());
    mask.facts = {.bits = 1, .otherColourSpace = PHOTOMETRIC_MASK};
    TIFFSetField(tiff.get(), TIFFTAG_SUBFILETYPE, FILETYPE_MASK);
    if (!writePage(tiff, mask, 0, 1))
        failWrite(file.path());
}

} // namespace warplens
