#include "app/io/samples.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <opencv2/imgproc.hpp>

#include <cmath>
#include <numbers>

namespace warplens {
namespace {

constexpr std::string_view kPrefix = "sample:";
constexpr std::string_view kStandInPrefix = "blank:";

template <class T, class Value>
Tensor generate(PixelType type, Size size, Index channels, const Value& valueAt) {
    Tensor image(type, Shape{1, channels}.withSize(size), Packing::Interleaved);
    T* next = image.mutableView().values<T>();
    for (Index y = 0; y < size.height; ++y) {
        for (Index x = 0; x < size.width; ++x) {
            for (Index channel = 0; channel < channels; ++channel)
                *next++ = static_cast<T>(valueAt(x, y, channel));
        }
    }
    return image;
}

/// From 0 to 1. The rings reach one cycle in two pixels at `radius`.
double zonePlate(double x, double y, double radius) {
    return 0.5 + 0.5 * std::cos(std::numbers::pi * (x * x + y * y) / (2 * radius));
}

/// Nothing in it is symmetric, so a flip, a turn or swapped channels show at a glance.
Tensor chart() {
    constexpr int kCell = 80;
    constexpr int kColumns = 12;
    constexpr int kRows = 8;
    constexpr int kWidth = kColumns * kCell;
    constexpr int kHeight = kRows * kCell;
    Tensor image = generate<std::uint8_t>(
        PixelType::U8, {kWidth, kHeight}, 3, [](Index x, Index y, Index channel) {
            const Index shade = (x / kCell + y / kCell) % 2 * 24;
            const std::array colour{40 + x * 170 / kWidth, 60 + y * 130 / kHeight,
                                    200 - x * 130 / kWidth};
            return colour[channel] + shade;
        });
    cv::Mat canvas(kHeight, kWidth, CV_8UC3, image.mutableView().data);
    const cv::Scalar white(255, 255, 255);
    const auto label = [&](const std::string& text, cv::Point at, double scale) {
        cv::putText(canvas, text, at, cv::FONT_HERSHEY_DUPLEX, scale, white, 2, cv::LINE_AA);
    };
    for (int row = 0; row < kRows; ++row) {
        for (int column = 0; column < kColumns; ++column)
            label(fmt::format("{}{}", static_cast<char>('A' + row), column + 1),
                  {column * kCell + 12, row * kCell + 48}, 0.9);
    }

    const cv::Rect plate(3 * kCell, 2 * kCell, 3 * kCell, 4 * kCell);
    canvas(plate).forEach<cv::Vec3b>([&](cv::Vec3b& pixel, const int* at) {
        const double value = zonePlate(at[1] - plate.width / 2.0, at[0] - plate.height / 2.0, 480);
        pixel = cv::Vec3b::all(cv::saturate_cast<uchar>(255 * value));
    });
    for (int channel = 0; channel < 3; ++channel) {
        cv::Scalar colour(30, 30, 30);
        colour[channel] = channel == 1 ? 190 : 240;
        const cv::Rect patch((6 + channel) * kCell, 2 * kCell, kCell, 2 * kCell);
        canvas(patch) = colour;
        label(std::string(1, "RGB"[channel]), patch.tl() + cv::Point(22, 98), 1.7);
    }
    canvas({6 * kCell, 4 * kCell, 3 * kCell, 2 * kCell})
        .forEach<cv::Vec3b>([](cv::Vec3b& pixel, const int* at) {
            const int square = 1 << (at[1] / kCell * 2);
            const int value = at[0] < kCell ? at[1] * 255 / (3 * kCell - 1)
                                            : (at[0] / square + at[1] / square) % 2 * 255;
            pixel = cv::Vec3b::all(static_cast<uchar>(value));
        });
    return image;
}

Tensor pixelsOf(Sample sample) {
    switch (sample) {
    case Sample::Chart: break;
    case Sample::Numbered:
        return generate<float>(PixelType::F32, {4, 4}, 1,
                               [](Index x, Index y, Index) { return y * 4 + x + 1; });
    case Sample::Checkerboard:
        return generate<std::uint8_t>(PixelType::U8, {256, 256}, 1, [](Index x, Index y, Index) {
            return (x / 16 + y / 16) % 2 * 255;
        });
    case Sample::ZonePlate:
        return generate<float>(PixelType::F32, {512, 512}, 1, [](Index x, Index y, Index) {
            return zonePlate(static_cast<double>(x) - 255.5, static_cast<double>(y) - 255.5, 256);
        });
    case Sample::Ramp:
        // Each pixel holds its own x and y, so an output pixel tells where it was sampled.
        return generate<float>(PixelType::F32, {256, 256}, 2, [](Index x, Index y, Index channel) {
            return channel == 0 ? x : y;
        });
    }
    return chart();
}

} // namespace

Path pathOf(Sample sample) {
    return fmt::format("{}{}", kPrefix, nameOf(sample));
}

std::optional<Sample> sampleNamedBy(const Path& path) {
    const std::string_view text = path.native();
    if (!text.starts_with(kPrefix))
        return std::nullopt;
    return parseName<Sample>(text.substr(kPrefix.size()), "sample");
}

Image makeSample(Sample sample) {
    return Image::of(pixelsOf(sample));
}

Path standInPath(const std::string& name, Size size) {
    return fmt::format("{}{}/{}", kStandInPrefix, size, name);
}

bool isStandIn(const Path& path) {
    return path.native().starts_with(kStandInPrefix);
}

Image makeStandIn(const Path& path) {
    const Size size =
        parseSize(path.begin()->native().substr(kStandInPrefix.size()), path.string());
    Tensor pixels(PixelType::U8, {1, 1, size.height, size.width}, Packing::Interleaved,
                  path.string());
    std::fill_n(pixels.mutableView().data, size.area(), std::byte{28});
    Image image = Image::of(pixels);
    image.facts.notes = {"a blank, as the image was not found"};
    return image;
}

} // namespace warplens
