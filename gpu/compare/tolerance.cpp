#include "gpu/compare/tolerance.h"

#include "gpu/core/tensor.h"
#include "gpu/reference/reference.h"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr double kRelativeRounding = 2e-6;
constexpr double kWarpCoordinateErrorPixels = 0.001;
constexpr double kGridCoordinateErrorPerPixelOfSide = 3e-7;

DiffClass tieOrMismatch(const reference::Footprint& footprint, double coordinateError) {
    const auto nearBoundary = [&](const reference::AxisTaps& axis) {
        return std::abs(axis.coordinate - std::floor(axis.coordinate) - 0.5) <= coordinateError;
    };
    return nearBoundary(footprint.x) || nearBoundary(footprint.y) ? DiffClass::Tie
                                                                  : DiffClass::Mismatch;
}

DiffClass within(double error, double bound) {
    return error <= bound ? DiffClass::Rounding : DiffClass::Mismatch;
}

double rangeOfTaps(const TensorView& source, const Warp& warp, const ValuePosition& at) {
    const auto footprint = reference::warpFootprint(warp, source.size(), at.pixel);
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;
    for (const auto& row : footprint.y) {
        for (const auto& column : footprint.x) {
            const double value = reference::tapValue(source, at.item, at.channel, column, row,
                                                     fillFor(warp.fill, at.channel));
            lowest = std::min(lowest, value);
            highest = std::max(highest, value);
        }
    }
    return highest - lowest;
}

Tolerance warpTolerance(const TensorView& source, double magnitude, const Warp& warp) {
    if (warp.arithmetic == Arithmetic::OpenCv4)
        return {};
    if (warp.mode == Interpolation::Nearest) {
        return {0, [=](const ValuePosition& at, double) {
                    return tieOrMismatch(reference::warpFootprint(warp, source.size(), at.pixel),
                                         kWarpCoordinateErrorPixels);
                }};
    }
    if (source.type == PixelType::U8)
        return {1};
    // The fill is part of the padded source.
    if (warp.padding == WarpPadding::Constant) {
        for (const double value : warp.fill)
            magnitude = std::fmax(magnitude, std::abs(value));
    }
    const double factor = warp.mode == Interpolation::Bicubic ? 2 : 1;
    const double everywhere =
        factor * kRelativeRounding * magnitude + (source.type == PixelType::U16 ? 1 : 0);
    return {everywhere, [=](const ValuePosition& at, double error) {
                return within(error, everywhere + factor * 2 * kWarpCoordinateErrorPixels *
                                                      rangeOfTaps(source, warp, at));
            }};
}

Tolerance gridTolerance(const TensorView& source, double magnitude, const GridSample& sample) {
    const double coordinateError =
        kGridCoordinateErrorPerPixelOfSide *
        static_cast<double>(std::max(source.shape.width, source.shape.height));
    const auto reach = [grid = sample.grid](const ValuePosition& at) {
        double largest = 1;
        for (const Index axis : {0, 1}) {
            const double g =
                valueAt(grid, grid.shape.batch == 1 ? 0 : at.item, axis, at.pixel.y, at.pixel.x);
            if (std::isfinite(g))
                largest = std::max(largest, std::abs(g));
        }
        return largest;
    };
    if (sample.options.mode == Interpolation::Nearest) {
        return {0, [=](const ValuePosition& at, double) {
                    return tieOrMismatch(
                        reference::gridFootprint(sample, source.size(), at.item, at.pixel),
                        coordinateError * reach(at));
                }};
    }
    const auto bound = [=](double gridReach) {
        return (kRelativeRounding + coordinateError * gridReach) * magnitude +
               (source.type == PixelType::F32 ? 0 : 1);
    };
    return {bound(1),
            [=](const ValuePosition& at, double error) { return within(error, bound(reach(at))); }};
}

} // namespace

Tolerance operationTolerance(const TensorView& source, double sourceMagnitude,
                             const Operation& operation) {
    if (const auto* warp = std::get_if<Warp>(&operation))
        return warpTolerance(source, sourceMagnitude, *warp);
    if (const auto* sample = std::get_if<GridSample>(&operation))
        return gridTolerance(source, sourceMagnitude, *sample);
    return {};
}

} // namespace warplens
