#include "app/io/meaning.h"

#include "app/io/palette.h"
#include "app/text/format.h"

#include <algorithm>

namespace warplens {
namespace {

bool isPngDepth(int bits) {
    return bits == 1 || bits == 2 || bits == 4;
}

/// The bits of a value that are worth keeping in a file; 0 for all that its type has.
int depthOf(const Image& image) {
    if (image.storedType.kind == 'b')
        return image.pixels.shape().channels == 1 ? 1 : 0;
    const int bits = image.facts.bits;
    // A PGM's highest value may be any number, such as the last class, and so is no depth.
    if (image.facts.format == "PNM" && bits > 1)
        return 0;
    // Few programs read a TIFF of 7 or 15 bits, so only a TIFF of such a depth gives one.
    const bool isUsual = isPngDepth(bits) || bits == 10 || bits == 12 || bits == 14;
    return isUsual || image.facts.format == "TIFF" ? bits : 0;
}

bool holdsDepth(FileFormat format, const Image& image) {
    const int bits = depthOf(image);
    return bits == 0 || format == FileFormat::Tiff ||
           (format == FileFormat::Png && isPngDepth(bits) && image.pixels.shape().channels == 1);
}

bool holdsPalette(FileFormat format, const Image& image) {
    const Palette& palette = *image.facts.palette;
    const Shape& stored = image.indices ? image.indices->shape() : image.pixels.shape();
    // Only PNG's has transparency. Colours keep that in the others, unless indices were asked for.
    const bool losesAlpha = palette.channels == 4 && image.indices;
    if (format == FileFormat::Tiff)
        return !losesAlpha;
    return stored.channels == 1 && palette.bits <= 8 &&
           (format == FileFormat::Png || (format == FileFormat::Bmp && !losesAlpha));
}

/// Writers widen 8 bits by either 256 or 257.
bool needsSixteenBits(const Palette& palette) {
    return std::any_of(palette.entries.begin(), palette.entries.end(), [](const auto& entry) {
        return std::any_of(entry.levels.begin(), entry.levels.end(),
                           [](int level) { return level % 256 != 0 && level % 257 != 0; });
    });
}

/// Calls `change(value)` on a copy of the first `channels` channels of integer pixels.
template <class Change>
Tensor withChangedValues(const Tensor& pixels, Index channels, const Change& change) {
    Tensor copy = Tensor::copyOf(pixels.view(), Packing::Interleaved);
    const Shape& shape = copy.shape();
    withSampledType(copy.type(), [&]<class T>(T) {
        T* values = copy.mutableView().values<T>();
        for (Index pixel = 0; pixel < shape.values(); pixel += shape.channels) {
            for (Index i = pixel; i < pixel + channels; ++i)
                values[i] = static_cast<T>(change(static_cast<Index>(values[i])));
        }
    });
    return copy;
}

Image asIndexed(FileFormat format, const Image& image) {
    Image held = image.indices ? image.indices->toImage("source") : image;
    if (image.indices)
        held.facts = factsOfIndices(image.facts);
    // A fill may be an index that the palette lacks.
    Palette palette = *held.facts.palette;
    palette.growToHold(static_cast<Index>(finiteRange(held.pixels.view()).highest));
    const bool wholeBytes =
        format == FileFormat::Png ? !isPngDepth(palette.bits) : palette.bits % 8 == 0;
    held.facts.bits = wholeBytes ? 0 : palette.bits;
    held.facts.palette = std::make_shared<const Palette>(std::move(palette));
    return held;
}

} // namespace

std::vector<std::string> meaningLostIn(FileFormat format, const Image& image) {
    const FileFacts& facts = image.facts;
    std::vector<std::string> lost;
    const auto loseIf = [&](bool holds, const char* what) {
        if (holds)
            lost.emplace_back(what);
    };
    const bool isTiff = format == FileFormat::Tiff;
    const bool isArray = format == FileFormat::Npy;
    loseIf(facts.palette &&
               (!holdsPalette(format, image) || (!isTiff && needsSixteenBits(*facts.palette))),
           "palette");
    loseIf(!facts.transparentColour.empty() && format != FileFormat::Png, "transparent colour");
    if (isTiff)
        return lost;
    loseIf(facts.georeference != nullptr, "georeferencing");
    loseIf(facts.nodata.has_value(), "nodata value");
    loseIf(facts.mask != nullptr, "mask of valid pixels");
    loseIf(!facts.gdalMetadata.empty(), "GDAL metadata");
    loseIf(facts.whiteIsZero, "polarity");
    loseIf(!isArray && !holdsDepth(format, image), "bit depth");
    loseIf(!isArray && (facts.otherColourSpace != 0 ||
                        (!facts.bands.empty() &&
                         facts.bands != pictureBands(image.pixels.shape().channels))),
           "meaning of the bands");
    return lost;
}

std::string describeLoss(const Path& file, const std::vector<std::string>& lost) {
    std::string text = fmt::format("a {} file does not keep the ", file.extension().string());
    for (std::size_t i = 0; i < lost.size(); ++i)
        text += (i == 0 ? "" : i + 1 < lost.size() ? ", the " : " or the ") + lost[i];
    return text;
}

Image asHeldBy(FileFormat format, const Image& image) {
    if (image.facts.palette && holdsPalette(format, image))
        return asIndexed(format, image);
    Image held = image.indices ? image.withPixels(image.pixels) : image;
    held.facts.mask = image.facts.mask;
    held.facts.georeference = image.facts.georeference;
    held.facts.palette.reset();
    const int bits = depthOf(image);
    held.facts.bits = holdsDepth(format, image) ? bits : 0;
    if (!isInteger(image.pixels.type()))
        return held;

    const Index channels = image.pixels.shape().channels;
    const Index typeBits = 8 * bytesPerValue(image.pixels.type());
    const Index highest = (Index{1} << (bits > 0 ? bits : typeBits)) - 1;
    // A fill, or a bicubic overshoot, saturates at the depth as it does at the end of a type.
    if (held.facts.bits > 0 &&
        finiteRange(held.pixels.view()).highest > static_cast<double>(highest))
        held.pixels = withChangedValues(held.pixels, channels,
                                        [=](Index value) { return std::min(value, highest); });
    if (image.facts.whiteIsZero && format != FileFormat::Tiff)
        held.pixels = withChangedValues(
            held.pixels, 1, [=](Index value) { return std::max<Index>(highest - value, 0); });
    if (bits > 0 && (format == FileFormat::Jpeg || format == FileFormat::Bmp))
        held.pixels = withChangedValues(held.pixels, channels, [=](Index value) {
            return (std::min(value, highest) * 255 + highest / 2) / highest;
        });
    return held;
}

} // namespace warplens
