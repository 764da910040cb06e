#include "app/report/figure.h"

#include "app/code/scratch_folder.h"
#include "app/io/write.h"
#include "gpu/core/number_text.h"

#include <opencv2/imgproc.hpp>

#include <cmath>

namespace warplens::report {
namespace {

constexpr Index kLongestOverview = 800;
/// A photograph is too large as a PNG, and becomes a JPEG.
constexpr std::size_t kMostLosslessBytes = 200'000;
constexpr int kOverviewQuality = 90;

Index longerSideOf(Size size) {
    return std::max(size.width, size.height);
}

std::string base64Of(std::string_view bytes) {
    constexpr std::string_view kDigits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view group = bytes.substr(at, 3);
        unsigned bits = 0;
        for (std::size_t i = 0; i < 3; ++i)
            bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0);
        for (std::size_t i = 0; i < 4; ++i)
            text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

/// The writers only write files.
std::string encodedAs(const char* format, const Image& image) {
    const code::ScratchFolder folder;
    AtomicFile file(folder.path() / fmt::format("picture.{}", format), Overwrite::Refuse);
    writeImage(file, image, kOverviewQuality);
    file.commit(false);
    FileReader written(file.path());
    return written.readText(0, written.size());
}

Html embeddedImage(const char* format, std::string_view bytes, Size size, std::string_view name,
                   const RingPlace& ring) {
    // A strip of one row would be too thin to see.
    constexpr double kMostAspect = 24;
    // Enlarged less than this, square pixels come out in uneven sizes.
    constexpr Index kLongestCoarse = 200;
    const double aspect = static_cast<double>(size.width) / static_cast<double>(size.height);
    const Html mark =
        ring ? markup(R"(<span class="ring" style="left:{}%;top:{}%"></span>)",
                      fmt::format("{:.2f}", 100 * ring->x), fmt::format("{:.2f}", 100 * ring->y))
             : Html();
    return markup(R"(<div class="picture" style="--aspect:{}">)"
                  R"(<img class="{}" alt="{}" src="data:image/{};base64,{}">{}</div>)",
                  formatNumber(std::clamp(aspect, 1 / kMostAspect, kMostAspect)),
                  longerSideOf(size) <= kLongestCoarse ? "coarse" : "fine", name, format,
                  Html::trusted(base64Of(bytes)), mark);
}

/// Each value counts once, so that a fill or what was never written is only an outlier.
std::optional<ValueRange> rangeWithoutOutliers(const TensorView& values) {
    constexpr Index kSampledPixels = 20'000;
    const Index pixels = values.size().area();
    std::vector<double> seen;
    for (Index i = 0; i < pixels; i += (pixels / kSampledPixels) | 1) {
        for (Index channel = 0; channel < values.shape.channels; ++channel)
            seen.push_back(
                valueAt(values, 0, channel, i / values.shape.width, i % values.shape.width));
    }
    std::erase_if(seen, [](double value) { return !std::isfinite(value); });
    std::sort(seen.begin(), seen.end());
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    if (seen.size() < 2)
        return std::nullopt;
    const std::size_t tail = seen.size() / 100;
    return ValueRange{seen[tail], seen[seen.size() - 1 - tail]};
}

} // namespace

Region overviewOf(Size size) {
    // Twice as many as are shown, to be averaged, which calms the aliasing of fine patterns.
    const Index step = ceilDiv(longerSideOf(size), 2 * kLongestOverview);
    return {0, 0, ceilDiv(size.width, step), ceilDiv(size.height, step), step};
}

Display displayFor(const Tensor& values, Index channel, ValueRange usual) {
    const Index channels = values.shape().channels;
    Display display{.range = usual};
    if (channels == 2 || channels > 4 || (channels == 4 && channel == 3))
        display.channel = channel < channels ? channel : 0;
    const Tensor shown = display.channel ? values.channels(*display.channel, 1)
                                         : values.channels(0, std::min<Index>(channels, 3));
    const std::optional<ValueRange> own = rangeWithoutOutliers(shown.view());
    const auto [lowest, highest] = std::minmax(usual.lowest, usual.highest);
    const double span = highest - lowest;
    // A dark photograph should look dark. One of many channels has no such look to keep.
    const double leastShare = display.channel ? 0.5 : 1.0 / 12;
    if (own && (own->highest - own->lowest < leastShare * span || own->lowest < lowest - span ||
                own->highest > highest + span))
        display.range = usual.lowest > usual.highest ? ValueRange{own->highest, own->lowest} : *own;
    return display;
}

std::string describeDisplay(const Display& display) {
    return fmt::format("{}lack is {} and white is {}.",
                       display.channel ? fmt::format("Channel {}; b", *display.channel) : "B",
                       formatNumber(display.range.lowest, 5),
                       formatNumber(display.range.highest, 5));
}

Html overviewImage(const Picture& picture, std::string_view name, const RingPlace& ring) {
    Image image = toImage(picture);
    Size size = picture.region.size();
    if (const Index longest = longerSideOf(size); longest > kLongestOverview) {
        const auto asMat = [](Tensor& pixels) {
            return cv::Mat(static_cast<int>(pixels.size().height),
                           static_cast<int>(pixels.size().width), CV_8UC3,
                           pixels.mutableView().data);
        };
        size = {ceilDiv(size.width * kLongestOverview, longest),
                ceilDiv(size.height * kLongestOverview, longest)};
        Tensor smaller(PixelType::U8, Shape{1, 3}.withSize(size), Packing::Interleaved);
        cv::Mat target = asMat(smaller);
        cv::resize(asMat(image.pixels), target, target.size(), 0, 0, cv::INTER_AREA);
        image = Image::of(smaller);
    }
    const std::string lossless = encodedAs("png", image);
    return lossless.size() <= kMostLosslessBytes
               ? embeddedImage("png", lossless, size, name, ring)
               : embeddedImage("jpeg", encodedAs("jpg", image), size, name, ring);
}

Html exactImage(const Picture& picture, std::string_view name, const RingPlace& ring) {
    return embeddedImage("png", encodedAs("png", toImage(picture)), picture.region.size(), name,
                         ring);
}

Html figure(const Html& caption, const Html& image, const Html& below) {
    return markup(R"(<figure class="card"><figcaption>{}</figcaption><div class="frame">{}</div>)"
                  "{}</figure>\n",
                  caption, image, below);
}

std::string cssColour(Colour colour) {
    return fmt::format("#{:06x}", colour & 0xFFFFFF);
}

} // namespace warplens::report
