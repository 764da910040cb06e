#include "app/io/yuv_guess.h"

#include "gpu/core/number_text.h"

#include <random>

namespace warplens {
namespace {

/// Chroma strays from the middle by less than this share of what the luma does.
constexpr double kMostChromaSpread = 0.7;
/// And on average by less than this share of the range.
constexpr double kMostChromaOffset = 0.17;

/// The mean, over scattered places, of how far samples lie from the middle and from their
/// neighbours.
struct SampleStatistics {
    double offMiddle = 0;
    /// To the next sample, and to the one after it.
    std::array<double, 2> steps{};
};

/// Every `every`-th sample from `first` on, in the rows from `top` up to `bottom`.
SampleStatistics statisticsOf(FileReader& file, const DumpShape& dump, Index top, Index bottom,
                              Index first, Index every) {
    constexpr int kPlaces = 400;
    const Index bytes = dump.type.bytes;
    const Index length = dump.shape.width * dump.shape.channels;
    const Index pitch = dump.rowPitch > 0 ? dump.rowPitch : length * bytes;
    std::minstd_rand dice;
    SampleStatistics found;
    for (int place = 0; place < kPlaces; ++place) {
        const Index row = top + static_cast<Index>(dice()) % (bottom - top);
        const Index column = first + static_cast<Index>(dice()) % (length / every - 2) * every;
        const std::string run =
            file.readText(dump.offset + row * pitch + column * bytes, (2 * every + 1) * bytes);
        // The last byte of a sample is its most significant.
        const auto at = [&](Index sample) {
            return static_cast<unsigned char>(run.at((sample * every + 1) * bytes - 1)) / 256.0;
        };
        found.offMiddle += std::abs(at(0) - 0.5) / kPlaces;
        found.steps[0] += std::abs(at(1) - at(0)) / kPlaces;
        found.steps[1] += std::abs(at(2) - at(0)) / kPlaces;
    }
    return found;
}

bool looksLikeChroma(const SampleStatistics& chroma, const SampleStatistics& luma) {
    return chroma.offMiddle < kMostChromaOffset &&
           chroma.offMiddle < kMostChromaSpread * luma.offMiddle;
}

/// Of a frame whose picture has that many rows and columns.
Shape frameShapeOf(Shape picture, YuvFormat format) {
    if (halvesRows(format))
        picture.height += picture.height / 2;
    else if (picture.channels == 1)
        picture.width *= 2;
    return picture;
}

std::string rowsByColumns(const Shape& shape) {
    return formatShape(shape.channels == 1 ? Dimensions{shape.height, shape.width}
                                           : Dimensions{shape.height, shape.width, shape.channels});
}

bool holdsWholeFrames(const Image& image, const Shape& frame, YuvFormat format) {
    const DumpExtent& dump = image.facts.dump.value();
    const Shape& given = image.pixels.shape();
    const Index bytes = frame.height * frame.width * dump.spanned / (given.height * given.width);
    // The last row needs no gap after it.
    const bool isWhole = dump.held % bytes == 0 || (frame == given && dump.held < bytes);
    return isWhole && (!halvesRows(format) || frame.height % 3 == 0);
}

/// What may have been meant by a shape that does not fit; empty if nothing is plain.
std::string shapeThatFits(const Image& image, YuvFormat format) {
    const Shape& given = image.pixels.shape();
    const Shape turned = given.withSize({given.height, given.width});
    const auto fits = [&](const Shape& frame) {
        return frame != given && holdsWholeFrames(image, frame, format);
    };
    std::string advice;
    if (const Shape frame = frameShapeOf(given, format); fits(frame))
        advice = concat(". A frame holds its chroma too, so for a picture ", given.width,
                        " wide and ", given.height, " high the shape is ", rowsByColumns(frame));
    if (given.height <= given.width)
        return advice;
    if (const Shape frame = frameShapeOf(turned, format); fits(frame))
        return concat(advice, ". A shape is rows x columns, so for a picture ", turned.width,
                      " wide and ", turned.height, " high it is ", rowsByColumns(frame));
    return fits(turned) ? concat(advice, ". A shape is rows x columns, so ", rowsByColumns(turned),
                                 " may be meant")
                        : advice;
}

bool couldBeFrames(const Image& image, YuvFormat format) {
    return image.facts.dump && image.pixels.shape().channels <= (halvesRows(format) ? 1 : 2);
}

} // namespace

std::optional<YuvFormat> yuvFormatByName(const Path& path) {
    const std::string extension = lowerCase(path.extension().string());
    return extension.empty() ? std::nullopt : findName<YuvFormat>(extension.substr(1));
}

std::optional<YuvFormat> guessYuvFormat(FileReader& file, const DumpShape& dump,
                                        std::optional<YuvFormat> named) {
    const Shape& shape = dump.shape;
    const bool isDeep = dump.type == StoredType::of(PixelType::U16);
    const bool isPacked = dump.layout == Layout::HWC && shape.channels == 2 && !isDeep;
    const bool hasPlanes = dump.layout == Layout::HW && shape.height % 3 == 0;
    if ((dump.type != StoredType::of(PixelType::U8) && !isDeep) || shape.width % 2 != 0 ||
        shape.width < 8 || !(isPacked || hasPlanes))
        return std::nullopt;
    if (named)
        return halvesRows(*named) == hasPlanes && (*named == YuvFormat::P010) == isDeep
                   ? named
                   : std::nullopt;
    if (isPacked) {
        const SampleStatistics even = statisticsOf(file, dump, 0, shape.height, 0, 2);
        const SampleStatistics odd = statisticsOf(file, dump, 0, shape.height, 1, 2);
        return looksLikeChroma(odd, even)   ? std::optional(YuvFormat::Yuyv)
               : looksLikeChroma(even, odd) ? std::optional(YuvFormat::Uyvy)
                                            : std::nullopt;
    }
    const Index lumaRows = shape.height / 3 * 2;
    const SampleStatistics chroma = statisticsOf(file, dump, lumaRows, shape.height, 0, 1);
    const SampleStatistics luma = statisticsOf(file, dump, 0, lumaRows, 0, 1);
    // Where U and V take turns, a sample is more like the next but one than like the next. If only
    // the last third is clearly so, it is NV12 even when its colours are vivid.
    const auto alternates = [](const SampleStatistics& part) {
        return 2 * part.steps[1] < part.steps[0];
    };
    if (alternates(luma) || !(alternates(chroma) || looksLikeChroma(chroma, luma)))
        return std::nullopt;
    return isDeep                               ? YuvFormat::P010
           : chroma.steps[1] <= chroma.steps[0] ? YuvFormat::Nv12
                                                : YuvFormat::I420;
}

bool looksLikeTallerFrame(FileReader& file, const DumpShape& dump) {
    DumpShape taller = dump;
    taller.shape = frameShapeOf(dump.shape, YuvFormat::Nv12);
    return dump.layout == Layout::HW && dump.shape.height % 2 == 0 &&
           (file.size() - dump.offset) % (taller.shape.height * dump.rowPitch) == 0 &&
           guessYuvFormat(file, taller, std::nullopt) && !guessYuvFormat(file, dump, std::nullopt);
}

void requireWholeFrames(const Image& image, YuvFormat format) {
    if (!couldBeFrames(image, format))
        return;
    const Shape& given = image.pixels.shape();
    const DumpExtent& dump = image.facts.dump.value();
    const bool isWhole = holdsWholeFrames(image, given, format);
    if (isWhole && !(halvesRows(format) && dump.looksTaller))
        return;
    const std::string advice = shapeThatFits(image, format);
    // With no bytes left over, the stage itself says what is wrong with the rows.
    if (advice.empty() && dump.held <= dump.spanned)
        return;
    refuse("format", "the dump's ", dump.held,
           isWhole ? " bytes do not look like " : " bytes are not whole ", nameOf(format),
           " frames of shape ", rowsByColumns(given),
           advice.empty() ? ". Check the shape, the row pitch and the offset" : advice);
}

std::string remarkOnFrames(const Image& image, YuvFormat format) {
    if (!couldBeFrames(image, format))
        return {};
    const DumpExtent& dump = image.facts.dump.value();
    if (dump.held < 2 * dump.spanned)
        return {};
    const Shape& given = image.pixels.shape();
    return concat("the dump holds ", dump.held / dump.spanned * given.batch, " frames of ",
                  pictureSizeOf(format, given), " pixels, and only the first ",
                  given.batch > 1 ? concat(given.batch, " are") : "is", " read",
                  shapeThatFits(image, format));
}

} // namespace warplens
