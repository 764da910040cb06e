#include "app/io/raw_guess.h"

#include "app/io/stored_values.h"
#include "app/io/yuv_guess.h"
#include "app/text/format.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace warplens {
namespace {

constexpr std::size_t kMostGuesses = 8;
constexpr Index kLongestAspect = 8;
constexpr Index kWindowBytes = 4 << 20;
constexpr int kProbes = 1500;

/// Widths and heights that cameras and networks use. Only these are tried with a gap after each
/// row.
constexpr Size kUsualSizes[] = {{224, 224},   {299, 299},   {300, 300},  {320, 240},   {416, 416},
                                {608, 608},   {640, 360},   {640, 480},  {640, 640},   {800, 600},
                                {1024, 768},  {1280, 720},  {1280, 960}, {1280, 1024}, {1920, 1080},
                                {1920, 1200}, {2560, 1440}, {3840, 2160}};

struct Guess {
    Shape shape;
    Layout layout;
    Index rowPitch = 0;
    double roughness = 0;
    std::optional<YuvFormat> yuv{};
};

std::vector<Guess> fittingGuesses(Index bytes, Index valueBytes) {
    std::vector<Guess> guesses;
    for (const auto& [channels, layout] : {std::pair<Index, Layout>{1, Layout::HW},
                                           {3, Layout::HWC},
                                           {3, Layout::CHW},
                                           {4, Layout::HWC},
                                           {4, Layout::CHW},
                                           {2, Layout::HWC},
                                           {2, Layout::CHW}}) {
        const Index pixels =
            bytes % (channels * valueBytes) == 0 ? bytes / channels / valueBytes : 0;
        for (Index side = 1; side * side <= pixels; ++side) {
            if (pixels % side != 0 || pixels / side > kLongestAspect * side)
                continue;
            guesses.push_back({{1, channels, side, pixels / side}, layout});
            if (side * side != pixels)
                guesses.push_back({{1, channels, pixels / side, side}, layout});
        }
        for (const Size size : kUsualSizes) {
            const Index rows = size.height * (layout == Layout::CHW ? channels : 1);
            const Index rowBytes = size.width * valueBytes * (layout == Layout::CHW ? 1 : channels);
            const Index pitch = bytes % rows == 0 ? bytes / rows : 0;
            if (pitch > rowBytes && pitch < rowBytes + 512 && pitch % 32 == 0)
                guesses.push_back({Shape{1, channels}.withSize(size), layout, pitch});
            // The same as a 4:2:0 frame.
            const Index frameRows = size.height * 3 / 2;
            const Index framePitch = bytes % frameRows == 0 ? bytes / frameRows : 0;
            if (channels == 1 && framePitch > rowBytes && framePitch < rowBytes + 512 &&
                framePitch % 32 == 0)
                guesses.push_back({{1, 1, frameRows, size.width}, layout, framePitch});
        }
    }
    return guesses;
}

/// The mean difference between values that lie `step` bytes apart, as a share of their size.
double roughnessAt(FileReader& file, StoredType type, std::string_view region, Index windowStart,
                   Index step) {
    const Index start = windowStart + step;
    const std::string later = file.readText(start, std::ssize(region));
    const Index values = std::ssize(later) / type.bytes;
    std::minstd_rand dice;
    double sum = 0;
    for (int probe = 0; probe < kProbes && values > 0; ++probe) {
        const Index at = static_cast<Index>(dice()) % values * type.bytes;
        const auto a = static_cast<double>(
            decodeExactly(type, reinterpret_cast<const std::byte*>(&region[at])));
        const auto b = static_cast<double>(
            decodeExactly(type, reinterpret_cast<const std::byte*>(&later[at])));
        const double share = a == b ? 0 : std::abs(a - b) / (std::abs(a) + std::abs(b));
        sum += std::isfinite(share) ? share : 1;
    }
    return values > 0 ? sum / kProbes : 1;
}

/// Puts each shape that is likely a YUV frame before the plain one, and at the very front if the
/// file's name says so.
void addYuvGuesses(FileReader& file, StoredType type, Index offset, std::vector<Guess>& guesses) {
    const std::optional<YuvFormat> named = yuvFormatByName(file.name());
    std::vector<Guess> all;
    auto certain = all.size();
    for (const Guess& guess : guesses) {
        // Samples that take turns are smoothest when they are taken for channels, so a frame is
        // often found as two or four of those.
        const auto [batch, channels, height, width] = guess.shape;
        std::vector<Guess> frames{guess};
        if (guess.layout == Layout::HWC && channels % 2 == 0)
            frames = {{{1, 1, height, channels * width}, Layout::HW, guess.rowPitch},
                      {{1, 2, height, channels / 2 * width}, Layout::HWC, guess.rowPitch}};
        for (Guess& frame : frames) {
            frame.yuv = guessYuvFormat(
                file, {type, offset, frame.rowPitch, frame.shape, frame.layout}, named);
            const auto isSame = [&](const Guess& other) {
                return other.yuv == frame.yuv && other.shape == frame.shape;
            };
            if (frame.yuv && std::none_of(all.begin(), all.end(), isSame))
                all.insert(named ? all.begin() + static_cast<std::ptrdiff_t>(certain++) : all.end(),
                           frame);
        }
        all.push_back(guess);
    }
    guesses = all;
}

} // namespace

std::vector<ReadOptions> guessRawReadings(FileReader& file, StoredType type, Index offset) {
    if (offset < 0 || offset >= file.size())
        return {};
    const Index bytes = file.size() - offset;
    std::vector<Guess> guesses = fittingGuesses(bytes, type.bytes);
    // From the middle, as a letterboxed image starts with a blank bar.
    const Index start =
        offset + std::max<Index>(bytes - kWindowBytes, 0) / 2 / type.bytes * type.bytes;
    const std::string region = file.readText(start, kWindowBytes);
    std::map<Index, double> known;
    const auto roughness = [&](Index step) {
        if (!known.contains(step))
            known[step] = roughnessAt(file, type, region, start, step);
        return known[step];
    };
    for (Guess& guess : guesses) {
        const Strides strides = Strides::packed(guess.shape, packingOf(guess.layout));
        const double aspect =
            static_cast<double>(guess.shape.width) / static_cast<double>(guess.shape.height);
        const bool usual = aspect == 1 || std::count(std::begin(kUsualSizes), std::end(kUsualSizes),
                                                     guess.shape.size()) > 0;
        guess.roughness = roughness(strides.column * type.bytes) +
                          roughness(guess.rowPitch > 0 ? guess.rowPitch : strides.row * type.bytes);
        // Planes, and one tall grey image of them, are equally smooth.
        const bool threeChannels = guess.shape.channels == 3;
        guess.roughness =
            (guess.roughness + 1e-6) * (1 + 0.02 * std::abs(std::log(aspect / 1.3)) -
                                        (usual ? 0.03 : 0) - (threeChannels ? 0.005 : 0));
    }
    std::stable_sort(guesses.begin(), guesses.end(),
                     [](const Guess& a, const Guess& b) { return a.roughness < b.roughness; });

    guesses.resize(std::min(guesses.size(), kMostGuesses));
    addYuvGuesses(file, type, offset, guesses);
    std::vector<ReadOptions> readings;
    for (const Guess& guess : std::span(guesses).first(std::min(guesses.size(), kMostGuesses))) {
        ReadOptions& reading = readings.emplace_back();
        reading.layout = guess.layout;
        reading.raw = RawFormat{type,           dimensionsOf(guess.shape, guess.layout),
                                guess.rowPitch, offset,
                                false,          guess.yuv};
    }
    return readings;
}

std::string describeRawShape(const ReadOptions& reading) {
    const RawFormat raw = reading.raw.value_or(RawFormat{});
    if (raw.yuv && reading.layout)
        return fmt::format("{}, {} of {}{}", formatShape(raw.dimensions), nameOf(*raw.yuv),
                           pictureSizeOf(*raw.yuv, shapeOf(raw.dimensions, *reading.layout)),
                           raw.rowPitch > 0 ? fmt::format(", row pitch {}", raw.rowPitch) : "");
    return fmt::format("{}{}{}", formatShape(raw.dimensions),
                       reading.layout ? ' ' + nameOf(*reading.layout) : "",
                       raw.rowPitch > 0 ? fmt::format(", row pitch {}", raw.rowPitch) : "");
}

} // namespace warplens
