#include "gpu/compare/operation_tolerance.h"

#include "gpu/compare/near_taps.h"
#include "gpu/compare/tap_spread.h"
#include "gpu/reference/reference.h"

#include <limits>

namespace warplens {
namespace {

using reference::AxisTaps;
using reference::Footprint;
using reference::Tap;

/// Where a warp or a grid samples, and how well float32 can know that.
struct Sampler {
    Interpolation mode;
    WarpPadding padding;
    Fill fill;
    std::function<Footprint(const ValuePosition&)> footprintAt;
    /// In pixels.
    std::function<double(const ValuePosition&)> coordinateErrorAt;
    /// Whether float32 finds a coordinate exactly if it is a whole number.
    bool wholeIsExact;
    /// From the largest tap, the range of the taps, and the coordinate's error.
    std::function<double(double, double, double)> slack;
    double largestMagnitude;
};

class SamplingRule : public ExpectingRule {
public:
    SamplingRule(const NumberView& source, Sampler sampler, const Finishing& finishing)
        : ExpectingRule(finishing), m_source(source), m_sampler(std::move(sampler)) {}

protected:
    [[nodiscard]] const Sampler& sampler() const { return m_sampler; }

    /// Far out on a mirrored or repeated image, float32 cannot tell one pixel from the next.
    [[nodiscard]] bool isPhaseLost(const ValuePosition& at) const {
        return m_sampler.padding != WarpPadding::Constant &&
               m_sampler.padding != WarpPadding::Border && m_sampler.coordinateErrorAt(at) >= 0.5;
    }

    /// Calls `visit(value, column, row)`.
    template <class Visit>
    void forNearTaps(const ValuePosition& at, const Footprint& footprint,
                     const Visit& visit) const {
        const double error = m_sampler.coordinateErrorAt(at);
        const NearTaps columns(footprint.x, m_sampler.mode, m_sampler.padding, m_source.shape.width,
                               error);
        for (const NearTap& row : NearTaps(footprint.y, m_sampler.mode, m_sampler.padding,
                                           m_source.shape.height, error)) {
            for (const NearTap& column : columns)
                visit(reference::readsFill(column, row)
                          ? fillFor(m_sampler.fill, at.channel)
                          : m_source.at(at.item, at.channel, row.source, column.source),
                      column, row);
        }
    }

private:
    NumberView m_source;
    Sampler m_sampler;
};

class NearestRule final : public SamplingRule {
public:
    using SamplingRule::SamplingRule;

    /// On a boundary between pixels either of them is right, but no other value.
    [[nodiscard]] DiffClass classOf(const ValuePair& pair) const override {
        const DiffClass plain = SamplingRule::classOf(pair);
        if (plain == DiffClass::Rounding)
            return plain;
        if (pair.isFinite() && isPhaseLost(pair.at))
            return DiffClass::Tie;
        bool first = false;
        bool second = false;
        forNearTaps(pair.at, sampler().footprintAt(pair.at),
                    [&](Number value, const Tap&, const Tap&) {
                        first = first || accepts(pair.first, pair.at.channel, {value});
                        second = second || accepts(pair.second, pair.at.channel, {value});
                    });
        return first && second ? DiffClass::Tie : plain;
    }

private:
    [[nodiscard]] Expected expected(const ValuePair& pair) const override {
        return {ourValue(pair)};
    }
    [[nodiscard]] double largestSlack(const ValuePair&) const override { return 0; }
};

class BlendingRule final : public SamplingRule {
public:
    BlendingRule(const NumberView& source, double magnitude, Sampler sampler,
                 const Finishing& finishing)
        : SamplingRule(source, std::move(sampler), finishing), m_nodata(source, magnitude) {}

    [[nodiscard]] DiffClass classOf(const ValuePair& pair) const override {
        if (pair.isFinite())
            return SamplingRule::classOf(pair);
        const Blend blend = blendAt(pair.at);
        const auto fits = [&](Number value) {
            return std::isfinite(value) ? accepts(value, pair.at.channel, blend.expected)
                                        : blend.mayBeSpoilt;
        };
        return fits(pair.first) && fits(pair.second) ? DiffClass::Tie
                                                     : DiffClass::NonFiniteMismatch;
    }

private:
    struct Blend {
        Expected expected;
        /// The least error in the coordinate or the sum decides whether the result is finite.
        bool mayBeSpoilt = false;
    };

    [[nodiscard]] Blend blendAt(const ValuePosition& at) const {
        const Footprint footprint = sampler().footprintAt(at);
        if (footprint.isNotANumber())
            return {{NAN}};
        const double error = sampler().coordinateErrorAt(at);
        const auto isExact = [&](const AxisTaps& axis) {
            return sampler().wholeIsExact && axis.padded == std::floor(axis.padded);
        };
        const bool exactX = isExact(footprint.x);
        const bool exactY = isExact(footprint.y);
        Blend blend;
        TapSpread spread;
        if (isPhaseLost(at)) {
            spread.add(-sampler().largestMagnitude);
            spread.add(sampler().largestMagnitude);
        }
        double sum = 0;
        double skippedWeight = 0;
        forNearTaps(at, footprint, [&](Number tap, const NearTap& column, const NearTap& row) {
            const auto value = static_cast<double>(tap);
            const bool neverCounts = (exactX && column.weight == 0) || (exactY && row.weight == 0);
            const double weight = row.weight * column.weight;
            if (std::isfinite(value) || !(column.isMarginal || row.isMarginal)) {
                sum += weight * value;
            } else {
                blend.mayBeSpoilt = blend.mayBeSpoilt || (column.isMarginal && !exactX) ||
                                    (row.isMarginal && !exactY);
                skippedWeight += std::abs(weight);
            }
            if (!neverCounts || !m_nodata.isNodata(value))
                spread.add(value);
        });
        // Bicubic's weights reach 1.9 together, so a partial sum may overflow.
        constexpr double kFloatMax = std::numeric_limits<float>::max();
        if (sampler().mode == Interpolation::Bicubic && spread.magnitude() > kFloatMax / 2 &&
            spread.magnitude() <= kFloatMax)
            blend.mayBeSpoilt = true;
        blend.expected = {sum, sampler().slack(spread.magnitude(), spread.range(), error) +
                                   skippedWeight * spread.magnitude()};
        return blend;
    }

    [[nodiscard]] Expected expected(const ValuePair& pair) const override {
        return blendAt(pair.at).expected;
    }

    [[nodiscard]] double largestSlack(const ValuePair& pair) const override {
        const double magnitude = sampler().largestMagnitude;
        return sampler().slack(magnitude, 2 * magnitude, sampler().coordinateErrorAt(pair.at));
    }

    NodataFinder m_nodata;
};

Sampler samplerOf(const Warp& warp, Size source, double magnitude, const Finishing& finishing) {
    // The coordinate's error could be worth more, but 8-bit kernels stay within a level.
    const double most = finishing.result == NumberType::U8 ? 0.499 : HUGE_VAL;
    if (warp.padding == WarpPadding::Constant) {
        for (const double value : warp.fill)
            magnitude = std::isfinite(value) ? std::max(magnitude, std::abs(value)) : magnitude;
    }
    const auto hasFewBits = [](double entry) { return std::floor(entry * 256) == entry * 256; };
    const auto& entries = warp.outputToSource.m;
    return {
        warp.mode,
        warp.padding,
        warp.fill,
        [=](const ValuePosition& at) { return reference::warpFootprint(warp, source, at.pixel); },
        [](const ValuePosition&) { return kWarpCoordinateError; },
        !finishing.normalisesCoordinates && std::all_of(entries.begin(), entries.end(), hasFewBits),
        [most, factor = modeFactor(warp.mode)](double largest, double range, double error) {
            return std::min(factor * (kBlendingError * largest + 2 * error * range), most);
        },
        magnitude};
}

Sampler samplerOf(const GridSample& sample, Size source, double magnitude, const Region& region) {
    const auto inGrid = [region](Pixel pixel) {
        return Pixel{(pixel.x - region.x) / region.step, (pixel.y - region.y) / region.step};
    };
    const auto coordinateErrorAt = [=, grid = NumberView(sample.grid)](const ValuePosition& at) {
        const Pixel pixel = inGrid(at.pixel);
        double reach = 1;
        for (const Index axis : {0, 1}) {
            const auto g = static_cast<double>(
                grid.at(grid.shape.batch == 1 ? 0 : at.item, axis, pixel.y, pixel.x));
            reach = std::isfinite(g) ? std::max(reach, std::abs(g)) : reach;
        }
        return kCoordinateErrorPerPixelOfSide * reach *
               static_cast<double>(std::max(source.width, source.height));
    };
    return {sample.options.mode,
            reference::tapPadding(sample.options),
            {0},
            [=](const ValuePosition& at) {
                return reference::gridFootprint(sample, source, at.item, inGrid(at.pixel));
            },
            coordinateErrorAt,
            true,
            [magnitude, factor = modeFactor(sample.options.mode)](double largest, double range,
                                                                  double error) {
                return kBlendingError * std::min(factor * largest, magnitude) +
                       error * std::min(factor * range, magnitude);
            },
            magnitude};
}

} // namespace

Tolerance operationTolerance(const NumberView& source, double sourceMagnitude,
                             const Operation& operation, const Finishing& finishing,
                             const Region& gridRegion) {
    const auto* warp = std::get_if<Warp>(&operation);
    const auto* sample = std::get_if<GridSample>(&operation);
    if (!warp && !sample)
        return exactTolerance(finishing, "values are only moved");
    // OpenCV blends float64 in float64, which our float32 cannot match.
    if (warp && warp->arithmetic == Arithmetic::OpenCv4 && finishing.source != NumberType::F64)
        return exactTolerance(finishing, "OpenCV 4's arithmetic is exact");

    const Size size = source.shape.size();
    Sampler sampler = warp ? samplerOf(*warp, size, sourceMagnitude, finishing)
                           : samplerOf(*sample, size, sourceMagnitude, gridRegion);
    if (sampler.mode == Interpolation::Nearest) {
        const auto rule = std::make_shared<NearestRule>(source, std::move(sampler), finishing);
        return {0, 0, rule, rule->movingStatement("0, or either pixel at a tie")};
    }
    const auto rule =
        std::make_shared<BlendingRule>(source, sourceMagnitude, std::move(sampler), finishing);
    const bool isWhole = traitsOf(finishing.result).isInteger();
    // The plain part spares most floats a look at their taps, the largest of which is no smaller.
    return {0, isWhole ? 0 : kBlendingError / 2, rule, rule->blendingStatement()};
}

} // namespace warplens
