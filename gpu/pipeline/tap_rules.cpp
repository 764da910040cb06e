#include "gpu/pipeline/tap_rules.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace warplens::taps {
namespace {

double sinc(double t) {
    return t == 0 ? 1 : std::sin(t * std::numbers::pi) / (t * std::numbers::pi);
}

Index floorOf(double value) {
    return static_cast<Index>(std::floor(value));
}

double real(Index value) {
    return static_cast<double>(value);
}

float single(Index value) {
    return static_cast<float>(value);
}

double halfPixelCoordinate(Index position, double shrink) {
    return (real(position) + 0.5) * shrink - 0.5;
}

void normalise(std::vector<double>& weights) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights)
        weight = sum == 0 ? weight : weight / sum;
}

void pick(const AxisResize& axis, Index index, ResizeTaps& taps) {
    taps.first = std::clamp<Index>(index, 0, axis.from - 1);
    taps.coordinate = real(taps.first);
    taps.weights.push_back(1);
}

double weightAt(const AxisResize& axis, double distance) {
    const ResizeSpec& spec = *axis.spec;
    return spec.kernel.weight(distance, spec.library == Library::Onnx
                                            ? axis.options.cubicCoefficient
                                            : spec.kernel.cubicCoefficient);
}

/// The kernel as it is, around `coordinate`.
void interpolate(const AxisResize& axis, double coordinate, ResizeTaps& taps) {
    const auto radius = static_cast<Index>(axis.spec->kernel.radius);
    taps.coordinate = coordinate;
    taps.first = floorOf(coordinate) + 1 - radius;
    for (Index index = taps.first; index < taps.first + 2 * radius; ++index)
        taps.weights.push_back(weightAt(axis, real(index) - coordinate));
}

/// `centre` counts from the image's edge, and the taps stay within `lowest` and `highest`.
void widen(const AxisResize& axis, double centre, Index lowest, Index highest, ResizeTaps& taps) {
    const double width = std::max(axis.shrink(), 1.0);
    const double support = axis.spec->kernel.radius * width;
    const double perPixel = 1 / width;
    taps.coordinate = centre - 0.5;
    taps.first = std::clamp(floorOf(centre - support + 0.5), lowest, highest - 1);
    const Index end = std::clamp(floorOf(centre + support + 0.5), taps.first + 1, highest);
    for (Index index = taps.first; index < end; ++index)
        taps.weights.push_back(weightAt(axis, (real(index) - centre + 0.5) * perPixel));
    normalise(taps.weights);
}

/// Gives the weight of each tap beyond the input to the pixel that it mirrors, as in dcb|abcd.
void mirrorInward(const AxisResize& axis, ResizeTaps& taps) {
    const Index end = taps.first + std::ssize(taps.weights);
    if (taps.first >= 0 && end <= axis.from)
        return;
    const Index period = std::max<Index>(2 * axis.from - 2, 1);
    const Index first = std::max<Index>(std::min(taps.first, period - (end - 1)), 0);
    const Index last = std::min(std::max(end - 1, -taps.first), axis.from - 1);
    std::vector<double> weights(last - first + 1);
    for (Index index = taps.first; index < end; ++index) {
        const Index phase = std::abs(index) % period;
        weights[std::min(phase, period - phase) - first] += taps.weights[index - taps.first];
    }
    taps.first = first;
    taps.weights = std::move(weights);
}

/// OpenCV inverts the scale, which is not always the same as dividing the other way round.
double openCvShrink(const AxisResize& axis) {
    return 1 / axis.factor.value_or(real(axis.to) / real(axis.from));
}

float openCvCoordinate(const AxisResize& axis, Index position) {
    return static_cast<float>(halfPixelCoordinate(position, openCvShrink(axis)));
}

/// Past the ends of a row OpenCV moves the coordinate, and past those of a column the taps.
void openCvPair(const AxisResize& axis, Index first, float fraction, ResizeTaps& taps) {
    if (axis.isAcross && (first < 0 || first >= axis.from - 1))
        return pick(axis, first, taps);
    taps.coordinate = real(first) + fraction;
    taps.first = first;
    taps.weights.assign({1 - fraction, fraction});
}

float torchShrink(const AxisResize& axis) {
    return axis.factor ? static_cast<float>(1 / *axis.factor) : single(axis.from) / single(axis.to);
}

/// What adding `step` to `sum` gives, `times` over. Between two powers of two every addition rounds
/// alike once the first has settled any tie, so such a stretch is taken in one jump.
double addedUp(double sum, double step, Index times) {
    while (times > 0) {
        std::array<double, 3> sums{};
        for (double& next : sums)
            next = sum = times-- > 0 ? sum + step : sum;
        if (times <= 0 || std::ilogb(sums[0]) != std::ilogb(sum))
            continue;
        const double gain = sums[2] - sums[1];
        const double room = (std::ldexp(2, std::ilogb(sum)) - sum) / gain - 1;
        const auto jumps = static_cast<Index>(std::clamp(room, 0.0, real(times)));
        sum += real(jumps) * gain;
        times -= jumps;
    }
    return sum;
}

float onnxCoordinate(const AxisResize& axis, Index position) {
    const float scale =
        axis.factor ? static_cast<float>(*axis.factor) : single(axis.to) / single(axis.from);
    const float at = single(position);
    const float halfPixel = (at + 0.5F) / scale - 0.5F;
    switch (axis.options.coordinates) {
    case OnnxCoordinates::HalfPixel: break;
    case OnnxCoordinates::HalfPixelSymmetric:
        // ONNX Runtime takes this one sum in float64.
        return static_cast<float>(single(axis.from) / 2 *
                                      (1 - single(axis.to) / (scale * single(axis.from))) +
                                  (at + 0.5) / scale - 0.5);
    case OnnxCoordinates::PytorchHalfPixel: return axis.to > 1 ? halfPixel : 0;
    case OnnxCoordinates::AlignCorners:
        return axis.to > 1 ? at * single(axis.from - 1) / single(axis.to - 1) : 0;
    case OnnxCoordinates::Asymmetric: return at / scale;
    case OnnxCoordinates::TfHalfPixelForNn: return (at + 0.5F) / scale;
    }
    return halfPixel;
}

} // namespace

double box(double distance, double) {
    return distance > -0.5 && distance <= 0.5 ? 1 : 0;
}

double triangle(double distance, double) {
    return std::max(1 - std::abs(distance), 0.0);
}

double hamming(double distance, double) {
    if (distance == 0)
        return 1;
    // Pillow writes the two constants as float32.
    return std::abs(distance) < 1
               ? sinc(distance) * (0.54F + 0.46F * std::cos(distance * std::numbers::pi))
               : 0;
}

double cubic(double distance, double coefficient) {
    const double t = std::abs(distance);
    const double a = coefficient;
    return t < 1   ? ((a + 2) * t - (a + 3)) * t * t + 1
           : t < 2 ? (((t - 5) * t + 8) * t - 4) * a
                   : 0;
}

double lanczos3(double distance, double) {
    return std::abs(distance) < 3 ? sinc(distance) * sinc(distance / 3) : 0;
}

double lanczos4(double distance, double) {
    return std::abs(distance) < 4 ? sinc(distance) * sinc(distance / 4) : 0;
}

double cubicSpline(double distance, double) {
    // A sum of B-splines, one on each pixel, whose heights alternate and die away.
    const double ratio = std::numbers::sqrt3 - 2;
    double sum = 0;
    for (Index pixel = floorOf(distance) - 1; pixel <= floorOf(distance) + 2; ++pixel) {
        const double t = std::abs(distance - real(pixel));
        const double bump = t < 1 ? 2.0 / 3 - t * t * (2 - t) / 2 : std::pow(2 - t, 3) / 6;
        sum += std::numbers::sqrt3 * std::pow(ratio, real(std::abs(pixel))) * bump;
    }
    return sum;
}

void centred(const AxisResize& axis, Index position, ResizeTaps& taps) {
    interpolate(axis, halfPixelCoordinate(position, openCvShrink(axis)), taps);
}

void antialiased(const AxisResize& axis, Index position, ResizeTaps& taps) {
    widen(axis, (real(position) + 0.5) * axis.shrink(), 0, axis.from, taps);
}

void openCvNearest(const AxisResize& axis, Index position, ResizeTaps& taps) {
    pick(axis, floorOf(real(position) * openCvShrink(axis)), taps);
}

void openCvLinear(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const float coordinate = openCvCoordinate(axis, position);
    openCvPair(axis, floorOf(coordinate), coordinate - std::floor(coordinate), taps);
}

void openCvCubic(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const float coordinate = openCvCoordinate(axis, position);
    const float x = coordinate - std::floor(coordinate);
    const auto a = static_cast<float>(axis.spec->kernel.cubicCoefficient);
    const auto inner = [a](float t) { return ((a + 2) * t - (a + 3)) * t * t + 1; };
    const float outer = ((a * (x + 1) - 5 * a) * (x + 1) + 8 * a) * (x + 1) - 4 * a;
    taps.coordinate = coordinate;
    taps.first = floorOf(coordinate) - 1;
    taps.weights.assign({outer, inner(x), inner(1 - x), 1 - outer - inner(x) - inner(1 - x)});
}

void openCvLanczos(const AxisResize& axis, Index position, ResizeTaps& taps) {
    interpolate(axis, openCvCoordinate(axis, position), taps);
    normalise(taps.weights);
}

void openCvArea(const AxisResize& axis, Index position, ResizeTaps& taps) {
    constexpr double kLeastShare = 1e-3;
    const double shrink = openCvShrink(axis);
    const double begin = real(position) * shrink;
    const double end = begin + shrink;
    const double width = std::min(shrink, real(axis.from) - begin);
    const Index last = std::min(floorOf(end), axis.from - 1);
    const Index firstWhole = std::min(-floorOf(-begin), last);
    taps.coordinate = halfPixelCoordinate(position, shrink);
    taps.first = firstWhole;
    if (real(firstWhole) - begin > kLeastShare) {
        --taps.first;
        taps.weights.push_back((real(firstWhole) - begin) / width);
    }
    taps.weights.insert(taps.weights.end(), last - firstWhole, 1 / width);
    if (end - real(last) > kLeastShare)
        taps.weights.push_back(std::min({end - real(last), 1.0, width}) / width);
}

void openCvBlock(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const Index side = std::llround(axis.shrink());
    taps.coordinate = halfPixelCoordinate(position, real(side));
    taps.first = std::min(position * side, axis.from - 1);
    taps.weights.assign(std::min(side, axis.from - taps.first), 1);
}

void openCvEnlargingArea(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const double scale = axis.factor.value_or(real(axis.to) / real(axis.from));
    const Index first = floorOf(real(position) * openCvShrink(axis));
    const auto past = static_cast<float>(real(position + 1) - real(first + 1) * scale);
    openCvPair(axis, first, past <= 0 ? 0 : past - std::floor(past), taps);
}

void torchNearest(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const float half = axis.spec->anchoring == Anchoring::Centres ? 0.5F : 0;
    pick(axis, floorOf((single(position) + half) * torchShrink(axis)), taps);
}

void torchInterpolated(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const float at = single(position);
    if (axis.spec->anchoring == Anchoring::Centres)
        interpolate(axis, std::fma(torchShrink(axis), at + 0.5F, -0.5F), taps);
    else
        interpolate(axis, axis.to > 1 ? single(axis.from - 1) / single(axis.to - 1) * at : 0, taps);
}

void torchArea(const AxisResize& axis, Index position, ResizeTaps& taps) {
    taps.first = position * axis.from / axis.to;
    const Index count = ceilDiv((position + 1) * axis.from, axis.to) - taps.first;
    taps.coordinate = real(taps.first) + real(count - 1) / 2;
    taps.weights.assign(count, 1 / real(count));
}

void pillowNearest(const AxisResize& axis, Index position, ResizeTaps& taps) {
    // Pillow adds the shrink up from pixel to pixel, and its ties fall as that sum rounds.
    pick(axis, floorOf(addedUp(axis.shrink() / 2, axis.shrink(), position)), taps);
}

void onnxNearest(const AxisResize& axis, Index position, ResizeTaps& taps) {
    // ONNX Runtime takes a coordinate that is this near to a half as a tie.
    constexpr double kHalf = 0.5 + 1e-6;
    const double coordinate = onnxCoordinate(axis, position);
    switch (axis.options.nearest) {
    case OnnxNearest::RoundPreferFloor: return pick(axis, -floorOf(kHalf - coordinate), taps);
    case OnnxNearest::RoundPreferCeil: return pick(axis, floorOf(coordinate + kHalf), taps);
    case OnnxNearest::Floor: return pick(axis, floorOf(coordinate), taps);
    case OnnxNearest::Ceil: return pick(axis, -floorOf(-coordinate), taps);
    }
}

void onnxInterpolated(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const double coordinate = onnxCoordinate(axis, position);
    // Unlike Pillow's, its taps go on past the edge, and read the pixel there.
    constexpr Index kFarthest = Index{1} << 30;
    if (axis.options.antialiases)
        widen(axis, coordinate + 0.5, -kFarthest, kFarthest, taps);
    else
        interpolate(axis, coordinate, taps);
}

void tensorFlow1(const AxisResize& axis, Index position, ResizeTaps& taps) {
    interpolate(axis, single(position) * torchShrink(axis), taps);
}

void scipyZoom(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const double step = axis.to > 1 ? real(axis.from - 1) / real(axis.to - 1) : 0;
    interpolate(axis, real(position) * step, taps);
    mirrorInward(axis, taps);
}

void skimageResize(const AxisResize& axis, Index position, ResizeTaps& taps) {
    const double sigma = axis.sigma();
    const Index radius = floorOf(4 * sigma + 0.5);
    std::vector<double> bell;
    for (Index offset = -radius; offset <= radius; ++offset)
        bell.push_back(offset == 0 ? 1 : std::exp(-0.5 * std::pow(real(offset) / sigma, 2)));
    normalise(bell);

    interpolate(axis, halfPixelCoordinate(position, axis.shrink()), taps);
    std::vector<double> both(taps.weights.size() + bell.size() - 1);
    for (std::size_t tap = 0; tap < taps.weights.size(); ++tap) {
        for (std::size_t i = 0; i < bell.size(); ++i)
            both[tap + i] += taps.weights[tap] * bell[i];
    }
    taps.first -= radius;
    taps.weights = std::move(both);
    mirrorInward(axis, taps);
}

} // namespace warplens::taps
