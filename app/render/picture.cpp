#include "app/render/picture.h"

#include "gpu/core/parallel.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

template <class T>
class Shader {
public:
    explicit Shader(const ValueRange& range)
        : m_lowest(range.lowest),
          m_gain(range.highest == range.lowest ? 0 : 255 / (range.highest - range.lowest)) {
        for (unsigned value = 0; value < m_table.size(); ++value)
            m_table[value] = scale(value);
    }

    unsigned operator()(T value) const {
        if constexpr (sizeof(T) == 1)
            return m_table[value];
        else
            return scale(value);
    }

private:
    [[nodiscard]] unsigned scale(double value) const {
        const double level = m_gain == 0 ? 128 : (value - m_lowest) * m_gain + 0.5;
        return level >= 255 ? 255 : level > 0 ? static_cast<unsigned>(level) : 0;
    }

    double m_lowest;
    double m_gain;
    std::array<unsigned, 256> m_table{};
};

Colour nonFiniteColour(float red, float green, float blue) {
    if (std::isnan(red) || std::isnan(green) || std::isnan(blue))
        return kNanColour;
    return std::max({red, green, blue}) == HUGE_VALF ? kPositiveInfinityColour
                                                     : kNegativeInfinityColour;
}

template <class T>
void shade(const TensorView& values, const Display& display, Picture& picture) {
    const Shader<T> shader(display.range);
    const Index channels = values.shape.channels;
    const bool grey = display.channel || channels == 1;
    const Index first = std::min(display.channel.value_or(0), channels - 1);
    const Index next = grey ? 0 : values.strides.channel;
    const bool hasBlue = grey || channels > 2;
    parallelRows(values.shape, [&](Index, Index y) {
        const T* pixel = values.values<T>() + values.offset(0, first, y, 0);
        Colour* out = &picture.colours[y * values.shape.width];
        for (Index x = 0; x < values.shape.width; ++x, pixel += values.strides.column) {
            const T red = pixel[0];
            const T green = pixel[next];
            const T blue = pixel[hasBlue ? 2 * next : 0];
            out[x] = rgb(shader(red), shader(green), hasBlue ? shader(blue) : 0);
            if constexpr (std::is_floating_point_v<T>) {
                if (!std::isfinite(red) || !std::isfinite(green) || !std::isfinite(blue))
                    out[x] = nonFiniteColour(red, green, blue);
            }
        }
    });
}

/// No motion is white, and the longest vector that the range allows is a pure hue.
void shadeFlow(const TensorView& values, const ValueRange& range, Picture& picture) {
    const double longest = std::max({std::abs(range.lowest), std::abs(range.highest), 1e-30});
    parallelRows(values.shape, [&](Index, Index y) {
        const int width = static_cast<int>(values.shape.width);
        cv::Mat_<cv::Vec3f> row(1, width);
        Colour* out = &picture.colours[y * width];
        for (int x = 0; x < width; ++x) {
            const auto across = static_cast<float>(valueAt(values, 0, 0, y, x));
            const auto down = static_cast<float>(valueAt(values, 0, 1, y, x));
            const bool isFinite = std::isfinite(across) && std::isfinite(down);
            const auto length = static_cast<float>(std::hypot(across, down) / longest);
            out[x] = isFinite ? 0 : nonFiniteColour(across, down, 0);
            row(x) = isFinite ? cv::Vec3f(cv::fastAtan2(down, across), std::min(length, 1.0F), 255)
                              : cv::Vec3f();
        }
        cv::cvtColor(row, row, cv::COLOR_HSV2RGB);
        for (int x = 0; x < width; ++x) {
            const cv::Vec3b colour = row(x);
            out[x] = out[x] != 0 ? out[x] : rgb(colour[0], colour[1], colour[2]);
        }
    });
}

ValueRange usualRange(const Image& image) {
    if (image.storedType.kind == 'b')
        return {0, 1};
    if (image.facts.bits > 0)
        return {0, std::ldexp(1, image.facts.bits) - 1};
    if (isInteger(image.pixels.type()))
        return {0, image.pixels.type() == PixelType::U8 ? 255.0 : 65535.0};
    const ValueRange range = image.rangeOfData.value_or(image.range);
    if (range.lowest >= 0 && range.highest <= 1)
        return {0, 1};
    // With zero in it, so that zero padding never looks like the darkest pixel.
    return {std::min(range.lowest, 0.0), std::max(range.highest, 0.0)};
}

ValueRange blackToWhite(const ValueRange& range, const Image& image) {
    return image.facts.whiteIsZero ? ValueRange{range.highest, range.lowest} : range;
}

} // namespace

std::optional<Pixel> Picture::sampleOf(Pixel pixel) const {
    const Pixel sample{(pixel.x - region.x) / region.step, (pixel.y - region.y) / region.step};
    const bool shown = region.size().contains(sample) &&
                       Pixel{region.pixelX(sample.x), region.pixelY(sample.y)} == pixel;
    return shown ? std::optional(sample) : std::nullopt;
}

ValueRange defaultRange(const Image& image) {
    return blackToWhite(usualRange(image), image);
}

ValueRange normalisedRange(const Image& image) {
    return blackToWhite(image.rangeOfData.value_or(image.range), image);
}

Picture render(const Tensor& values, const Region& region, const Display& display) {
    Picture picture(region);
    picture.values = values;
    if (display.style == ChannelStyle::Flow && !display.channel && values.shape().channels == 2)
        shadeFlow(values.view(), display.range, picture);
    else
        withSampledType(values.type(),
                        [&]<class T>(T) { shade<T>(values.view(), display, picture); });
    return picture;
}

Colour greyOf(double value, const ValueRange& range) {
    if (!std::isfinite(value))
        return nonFiniteColour(static_cast<float>(value), 0, 0);
    const double share = range.highest == range.lowest
                             ? 0.5
                             : (value - range.lowest) / (range.highest - range.lowest);
    const auto level = static_cast<unsigned>(std::lround(255 * std::clamp(share, 0.0, 1.0)));
    return rgb(level, level, level);
}

ChannelStyle usualStyle(const Image& image, Index channels) {
    return channels > 4                        ? ChannelStyle::Montage
           : image.facts.format == kFlowFormat ? ChannelStyle::Flow
                                               : ChannelStyle::Colour;
}

Image toImage(const Picture& picture) {
    Tensor pixels(PixelType::U8, Shape{1, 3}.withSize(picture.region.size()), Packing::Interleaved);
    auto* next = pixels.mutableView().values<std::uint8_t>();
    for (const Colour colour : picture.colours) {
        for (const int shift : {16, 8, 0})
            *next++ = static_cast<std::uint8_t>(colour >> shift);
    }
    return Image::of(pixels);
}

} // namespace warplens
