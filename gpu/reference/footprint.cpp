#include "gpu/reference/footprint.h"

#include "gpu/pipeline/tap_rules.h"
#include "gpu/reference/opencv4.h"

#include <algorithm>
#include <cmath>

namespace warplens::reference {
namespace {

Index modulo(Index value, Index divisor) {
    const Index remainder = value % divisor;
    return remainder < 0 ? remainder + divisor : remainder;
}

/// Clamps first, because converting a huge value to an integer is undefined.
Index toIndex(double wholeNumber) {
    return static_cast<Index>(std::clamp(wholeNumber, -0x1p60, 0x1p60));
}

/// Places the taps about `axis.padded`, which for nearest is rounded by `round`.
AxisTaps withTaps(AxisTaps axis, Interpolation mode, Index length, WarpPadding padding,
                  double (*round)(double), double cubicCoefficient = kUsualCubicCoefficient) {
    const auto cubicKernel = [&](double t) { return taps::cubic(t, cubicCoefficient); };
    const auto add = [&](Index position, double weight) {
        axis.taps[axis.count++] = {position, padIndex(position, length, padding), weight};
    };
    const double whole = std::floor(axis.padded);
    const double a = axis.padded - whole;
    const Index i = toIndex(whole);
    switch (mode) {
    case Interpolation::Nearest: add(toIndex(round(axis.padded)), 1); break;
    case Interpolation::Bilinear:
        add(i, 1 - a);
        add(i + 1, a);
        break;
    case Interpolation::Bicubic:
        add(i - 1, cubicKernel(a + 1));
        add(i, cubicKernel(a));
        add(i + 1, cubicKernel(1 - a));
        add(i + 2, cubicKernel(2 - a));
        break;
    }
    return axis;
}

double roundHalfUp(double value) {
    return std::floor(value + 0.5);
}

double roundHalfToEven(double value) {
    return std::nearbyint(value);
}

template <class Real>
Real unnormalise(Real g, Index length, bool alignCorners) {
    const auto n = static_cast<Real>(length);
    return alignCorners ? (g + 1) / 2 * (n - 1) : ((g + 1) * n - 1) / 2;
}

double reflectCoordinate(double u, Index length, bool alignCorners) {
    const double low = alignCorners ? 0 : -0.5;
    const auto span = static_cast<double>(alignCorners ? length - 1 : length);
    if (span == 0)
        return 0;
    const double e = std::fmod(std::abs(u - low), 2 * span);
    return low + std::min(e, 2 * span - e);
}

/// NaN goes to the first pixel.
double clampCoordinate(double u, Index length) {
    return std::isnan(u) ? 0 : std::clamp(u, 0.0, static_cast<double>(length - 1));
}

AxisTaps gridAxis(const GridOptions& options, Index length, float g) {
    const bool nearest = options.mode == Interpolation::Nearest;
    // In f64, nearest would pick another pixel than PyTorch in many near-ties.
    const double u = nearest ? unnormalise<float>(g, length, options.alignCorners)
                             : unnormalise<double>(g, length, options.alignCorners);
    AxisTaps axis{.coordinate = u, .padded = u};

    if (options.mode == Interpolation::Bicubic) {
        if (!std::isfinite(u))
            return axis;
        return withTaps(axis, options.mode, length, tapPadding(options), roundHalfToEven);
    }
    if (options.padding == GridPadding::Border) {
        axis.padded = clampCoordinate(u, length);
    } else if (options.padding == GridPadding::Reflection) {
        axis.padded = clampCoordinate(reflectCoordinate(u, length, options.alignCorners), length);
    } else if (!std::isfinite(u)) {
        if (nearest)
            axis.taps[axis.count++] = {kOutside, kOutside, 1};
        return axis;
    }
    return withTaps(axis, options.mode, length, WarpPadding::Constant, roundHalfToEven);
}

} // namespace

Index padIndex(Index position, Index length, WarpPadding padding) {
    if (position >= 0 && position < length)
        return position;
    switch (padding) {
    case WarpPadding::Constant: break;
    case WarpPadding::Border: return std::clamp<Index>(position, 0, length - 1);
    case WarpPadding::Reflect: {
        const Index q = modulo(position, 2 * length);
        return q < length ? q : 2 * length - 1 - q;
    }
    case WarpPadding::Reflect101: {
        const Index q = length == 1 ? 0 : modulo(position, 2 * length - 2);
        return q < length ? q : 2 * length - 2 - q;
    }
    case WarpPadding::Wrap: return modulo(position, length);
    }
    return kOutside;
}

WarpPadding tapPadding(const GridOptions& options) {
    if (options.padding == GridPadding::Reflection)
        return options.alignCorners ? WarpPadding::Reflect101 : WarpPadding::Reflect;
    return options.padding == GridPadding::Border ? WarpPadding::Border : WarpPadding::Constant;
}

Footprint pixelFootprint(Pixel pixel, Size source) {
    const auto axis = [](Index position, Index length) {
        const auto coordinate = static_cast<double>(position);
        return AxisTaps{coordinate,
                        coordinate,
                        1,
                        {Tap{position, padIndex(position, length, WarpPadding::Constant), 1}}};
    };
    return {axis(pixel.x, source.width), axis(pixel.y, source.height)};
}

Footprint pointFootprint(Point at, Size source, Interpolation mode, WarpPadding padding) {
    return {withTaps({at.x, at.x}, mode, source.width, padding, roundHalfUp),
            withTaps({at.y, at.y}, mode, source.height, padding, roundHalfUp)};
}

Footprint warpFootprint(const Warp& warp, Size source, Pixel output) {
    const Point at =
        warp.arithmetic == Arithmetic::OpenCv4
            ? openCv4Coordinate(warp, output)
            : warp.outputToSource({static_cast<double>(output.x), static_cast<double>(output.y)});
    return pointFootprint(at, source, warp.mode, warp.padding);
}

Footprint warpFootprint(const Perspective& warp, Size source, Pixel output) {
    const Point at =
        warp.outputToSource({static_cast<double>(output.x), static_cast<double>(output.y)});
    const auto along = [&](double coordinate, Index length) {
        if (warp.edge && warp.edge->excludes(at, source))
            return AxisTaps{coordinate, coordinate, 1, {Tap{kOutside, kOutside, 1}}};
        return withTaps({coordinate, coordinate}, warp.mode, length, warp.padding, roundHalfUp,
                        warp.cubicCoefficient);
    };
    return {along(at.x, source.width), along(at.y, source.height)};
}

Footprint gridFootprint(const GridOptions& options, Size source, float gridX, float gridY) {
    return {gridAxis(options, source.width, gridX), gridAxis(options, source.height, gridY)};
}

} // namespace warplens::reference
