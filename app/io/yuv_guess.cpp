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

} // namespace warplens
