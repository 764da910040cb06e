#include "app/explain/colour_trip.h"

#include "app/explain/value_fit.h"
#include "app/text/format.h"

namespace warplens::explain {
namespace {

using Colour = std::array<double, 3>;

constexpr Index kBlockSide = 8;
constexpr Index kBlockPixels = kBlockSide * kBlockSide;
constexpr Index kMostBlocks = 300;

struct Coding {
    YuvMatrix matrix = YuvMatrix::Bt601;
    YuvRange range = YuvRange::Limited;
    bool operator==(const Coding&) const = default;

    /// The shares of red, green and blue in the luma.
    [[nodiscard]] Colour shares() const {
        return matrix == YuvMatrix::Bt601 ? Colour{0.299, 0.587, 0.114}
                                          : Colour{0.2126, 0.7152, 0.0722};
    }
    [[nodiscard]] double lumaOf(const Colour& rgb) const {
        const auto [red, green, blue] = shares();
        return red * rgb[0] + green * rgb[1] + blue * rgb[2];
    }
    [[nodiscard]] double black() const { return range == YuvRange::Limited ? 16 : 0; }
    [[nodiscard]] double lumaScale() const { return range == YuvRange::Limited ? 219.0 / 255 : 1; }
    [[nodiscard]] double chromaScale() const {
        return range == YuvRange::Limited ? 224.0 / 255 : 1;
    }

    /// With the chroma around 0.
    [[nodiscard]] Colour encode(const Colour& rgb) const {
        const double luma = lumaOf(rgb);
        return {black() + lumaScale() * luma,
                chromaScale() * (rgb[2] - luma) / (2 - 2 * shares()[2]),
                chromaScale() * (rgb[0] - luma) / (2 - 2 * shares()[0])};
    }
    [[nodiscard]] Colour decode(const Colour& yuv) const {
        const auto [kr, kg, kb] = shares();
        const double luma = (yuv[0] - black()) / lumaScale();
        const double red = luma + yuv[2] / chromaScale() * (2 - 2 * kr);
        const double blue = luma + yuv[1] / chromaScale() * (2 - 2 * kb);
        const auto byte = [](double value) { return std::clamp(value, 0.0, 255.0); };
        return {byte(red), byte((luma - kr * red - kb * blue) / kg), byte(blue)};
    }
};

struct Trip {
    Coding there;
    Coding back;
    bool swapsChroma = false;

    [[nodiscard]] int mistakes() const {
        return (there.matrix != back.matrix ? 1 : 0) + (there.range != back.range ? 1 : 0) +
               (swapsChroma ? 1 : 0);
    }
    [[nodiscard]] Colour operator()(const Colour& rgb) const {
        Colour yuv = there.encode(rgb);
        if (swapsChroma)
            std::swap(yuv[1], yuv[2]);
        return back.decode(yuv);
    }
};

std::vector<Trip> everyTrip() {
    std::vector<Coding> codings;
    for (const YuvMatrix matrix : {YuvMatrix::Bt601, YuvMatrix::Bt709}) {
        for (const YuvRange range : choicesOf<YuvRange>())
            codings.push_back({matrix, range});
    }
    std::vector<Trip> trips;
    for (const bool swaps : {false, true}) {
        for (const Coding& there : codings) {
            for (const Coding& back : codings)
                trips.push_back({there, back, swaps});
        }
    }
    return trips;
}

/// The pixels of some blocks that lie well inside the picture, block after block.
struct Blocks {
    std::vector<Colour> sampled;
    std::vector<Colour> theirs;

    Blocks(const Evidence& evidence, const Sampling& sampling) {
        const Size size = evidence.theirs.size();
        Rendering rendering(evidence, sampling, {}, Region::whole(size));
        const TensorView values = rendering.values(Rounding::Round).view();
        const Zones zones(sampling, evidence.source.size());
        const Region grid =
            spreadOver(Size{size.width / kBlockSide, size.height / kBlockSide}, kMostBlocks);
        for (Index block = 0; block < grid.size().area(); ++block) {
            const Pixel corner{pixelOf(grid, block).x * kBlockSide,
                               pixelOf(grid, block).y * kBlockSide};
            const Region pixels{corner.x, corner.y, kBlockSide, kBlockSide};
            bool isInside = true;
            for (Index i = 0; i < kBlockPixels; ++i)
                isInside = isInside && zones.at(pixelOf(pixels, i)) == Zone::Inside;
            for (Index i = 0; isInside && i < kBlockPixels; ++i) {
                const auto [x, y] = pixelOf(pixels, i);
                sampled.push_back({valueAt(values, 0, 0, y, x), valueAt(values, 0, 1, y, x),
                                   valueAt(values, 0, 2, y, x)});
                theirs.push_back({evidence.theirValue(0, {x, y}), evidence.theirValue(1, {x, y}),
                                  evidence.theirValue(2, {x, y})});
            }
        }
    }
};

std::vector<Colour> blockMeansOf(const std::vector<Colour>& pixels) {
    std::vector<Colour> means(pixels.size() / kBlockPixels);
    for (Index i = 0; i < std::ssize(pixels); ++i) {
        for (const int channel : {0, 1, 2})
            means[i / kBlockPixels][channel] += pixels[i][channel] / kBlockPixels;
    }
    return means;
}

Colour undone(const ValueMap& map, const Colour& value) {
    Colour plain{};
    for (const int channel : {0, 1, 2})
        plain[map.partnerOf(channel)] = (value[channel] - map.bias[channel]) / map.gain[channel];
    return plain;
}

/// The root mean square of `measure`, from ours to theirs.
template <class Measure>
double rmsBetween(const std::vector<Colour>& ours, const std::vector<Colour>& theirs,
                  const ValueMap& map, const Measure& squared) {
    double sum = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) {
        const Colour plain = undone(map, theirs[i]);
        sum += squared(Colour{plain[0] - ours[i][0], plain[1] - ours[i][1], plain[2] - ours[i][2]});
    }
    return std::sqrt(sum / static_cast<double>(ours.size()));
}

double meanSquare(const Colour& apart) {
    return (apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]) / 3;
}

std::vector<Colour> after(const Trip& trip, std::vector<Colour> pixels) {
    std::transform(pixels.begin(), pixels.end(), pixels.begin(), trip);
    return pixels;
}

std::vector<Finding> findingsOf(const Trip& trip, double effect) {
    const std::string size =
        fmt::format("The colours are off by {:.2g} levels in the root mean square.", effect);
    const std::string fix = fmt::format("yuv nv12 matrix={} range={}", nameOf(trip.there.matrix),
                                        nameOf(trip.there.range));
    std::vector<Finding> findings;
    if (trip.swapsChroma)
        findings.push_back(
            {"U and V are swapped, as when NV21 is decoded as NV12, or YV12 as I420. "
             "Decode the frame as the other of the two. " +
                 size,
             "yuv-swapped"});
    if (trip.there.range != trip.back.range)
        findings.push_back(
            {fmt::format("The frame has the {} range of YUV, and is decoded as if it "
                         "had the {} one. {}",
                         nameOf(trip.there.range), nameOf(trip.back.range), size),
             "yuv-range", fix});
    if (trip.there.matrix != trip.back.matrix)
        findings.push_back({fmt::format("The frame was encoded with the YUV matrix {}, and is "
                                        "decoded with {}. {}",
                                        nameOf(trip.there.matrix), nameOf(trip.back.matrix), size),
                            "yuv-matrix", fix});
    return findings;
}

} // namespace

std::optional<ColourTrip> findColourTrip(const Evidence& evidence, const Candidate& nearest,
                                         bool isJpeg) {
    const Size size = evidence.theirs.size();
    if (evidence.channels() != 3 || evidence.source.type() != PixelType::U8 ||
        std::min(size.width, size.height) < 3 * kBlockSide)
        return std::nullopt;
    const Blocks blocks(evidence, nearest.sampling);
    if (std::ssize(blocks.sampled) < 9 * kBlockPixels)
        return std::nullopt;
    const std::vector<Colour> theirMeans = blockMeansOf(blocks.theirs);

    struct Best {
        Trip trip{};
        ValueMap map{};
        double error = HUGE_VAL;
    };
    // By the number of mistakes.
    std::array<Best, 4> best;
    for (const Trip& trip : everyTrip()) {
        const std::vector<Colour> means = blockMeansOf(after(trip, blocks.sampled));
        for (const bool reversed : {false, true}) {
            for (const Normalisation& known : wellKnownNormalisations(evidence, reversed)) {
                const double error = rmsBetween(means, theirMeans, known.map, meanSquare);
                if (Best& own = best[trip.mistakes()]; error < own.error)
                    own = {trip, known.map, error};
            }
        }
    }
    // One more mistake is named only if it fits clearly better.
    const Best* chosen = best.data();
    for (const Best& other : best)
        chosen = other.error < limits::kClearlyBetter * chosen->error ? &other : chosen;

    const std::vector<Colour> predicted = after(chosen->trip, blocks.sampled);
    const double inLuma =
        rmsBetween(predicted, blocks.theirs, chosen->map, [&](const Colour& apart) {
            return std::pow(chosen->trip.back.lumaOf(apart), 2);
        });
    const double inColour = rmsBetween(predicted, blocks.theirs, chosen->map, meanSquare);
    if (!(chosen->error <= limits::kYuvNoise && inLuma <= limits::kYuvNoise))
        return std::nullopt;
    Candidate fit = nearest;
    fit.values = chosen->map;
    if (chosen->trip.mistakes() > 0) {
        const double effect = rmsBetween(blocks.sampled, blocks.theirs, chosen->map, meanSquare);
        return ColourTrip{fit, findingsOf(chosen->trip, effect)};
    }
    // Rounding and another filter would differ in the luma as much as in the colours.
    if (inLuma > limits::kLumaShare * inColour)
        return std::nullopt;
    const std::string sizes = fmt::format(
        "The luma agrees to {:.2g} levels in the root mean square, and the colours only to {:.2g}.",
        inLuma, inColour);
    if (isJpeg)
        return ColourTrip{
            fit,
            {{"Another JPEG decoder read the file, which enlarges its chroma in "
              "another way. " +
                  sizes + " Decode with the same library as in training.",
              "jpeg-decoder", "image = cv2.imread(path)[..., ::-1]  # libjpeg-turbo"}}};
    return ColourTrip{
        fit, {{"The picture went through subsampled YUV, and was decoded rightly. " + sizes}}};
}

} // namespace warplens::explain
