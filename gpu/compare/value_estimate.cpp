#include "gpu/compare/value_estimate.h"

#include "gpu/compare/near_taps.h"
#include "gpu/reference/pixel_definitions.h"
#include "gpu/reference/reference.h"

namespace warplens {
namespace {

/// Where the exact value is this near to a whole number, rounding has no choice.
constexpr double kWholeMargin = 0.001;
/// What the same few float32 operations may lose in another order, as a share of their operands.
constexpr double kReorderingError = 4e-7;

/// A library's resize may be a level off, as its weights and passes round in their own ways. Among
/// taps that differ by no more than this, as in a mask, a level is the whole picture. There it must
/// be a neighbour of the exact value.
constexpr double kMostMaskRange = 2;

bool givesTheSameBitsEverywhere(const Pass& pass) {
    if (const auto* change = std::get_if<ValueChange>(&pass.work))
        return !change->hasArithmetic() && change->finish.kind == Finish::Kind::None;
    const auto* operation = std::get_if<Operation>(&pass.work);
    const auto* warp = operation ? std::get_if<Warp>(operation) : nullptr;
    return pass.onlyMoves || (warp && warp->arithmetic == Arithmetic::OpenCv4);
}

/// Adds up what the taps' own doubts do to a blend.
struct BlendDoubt {
    double below = 0;
    double above = 0;
    double level = 0;
    bool isTie = false;
    TapSpread spread;

    void add(const ValueEstimate& tap, double weight) {
        if (weight == 0)
            return;
        const double down = tap.value - tap.lowest;
        const double up = tap.highest - tap.value;
        below += std::abs(weight) * (weight > 0 ? down : up);
        above += std::abs(weight) * (weight > 0 ? up : down);
        level = std::max(level, tap.level);
        isTie = isTie || tap.isTie;
    }
};

/// Either neighbour of an exact value may be taken, unless that is whole.
void roundToLevels(ValueEstimate& estimate, double zero, double lowest, double highest) {
    const auto saturated = [&](double whole) { return std::clamp(whole + zero, lowest, highest); };
    estimate.lowest = saturated(std::floor(estimate.lowest + kWholeMargin));
    estimate.highest = saturated(std::ceil(estimate.highest - kWholeMargin));
    estimate.level = estimate.lowest < estimate.highest ? std::max(estimate.level, 1.0) : 0;
}

} // namespace

struct ValueEstimator::PointSample {
    reference::Footprint footprint;
    Interpolation mode = Interpolation::Nearest;
    WarpPadding padding = WarpPadding::Constant;
    double fill = 0;
    /// In pixels; below 0 for a coordinate that is exact.
    double coordinateError = -1;
};

ValueEstimator::ValueEstimator(const Tensor& input, double inputLevels, std::vector<Pass> passes,
                               const NodataFinder& nodata)
    : m_input(input), m_levels(inputLevels), m_passes(std::move(passes)), m_nodata(nodata) {
    while (m_levels == 0 && m_exactPasses < m_passes.size() &&
           givesTheSameBitsEverywhere(m_passes[m_exactPasses]))
        ++m_exactPasses;
    for (std::size_t pass = m_exactPasses; pass < m_passes.size(); ++pass) {
        if (std::holds_alternative<YuvDecode>(m_passes[pass].work)) {
            m_exactPasses = pass + 1;
            m_levels = decodingDoubtIn(m_passes[pass].type);
        }
    }
}

Shape ValueEstimator::shapeBefore(std::size_t pass) const {
    return pass == 0 ? m_input.shape() : m_passes[pass - 1].shape();
}

PixelType ValueEstimator::typeBefore(std::size_t pass) const {
    return pass == 0 ? m_input.type() : m_passes[pass - 1].type;
}

const Tensor& ValueEstimator::exactResult() const {
    std::call_once(m_computed, [this] {
        m_exactResult =
            Tensor(typeBefore(m_exactPasses), shapeBefore(m_exactPasses), Packing::Interleaved);
        reference::runPasses(m_input.view(), std::span(m_passes).first(m_exactPasses),
                             m_exactResult.mutableView());
    });
    return m_exactResult;
}

ValueEstimate ValueEstimator::after(std::size_t count, Index channel, Pixel sample) const {
    if (count == m_exactPasses) {
        const double value =
            valueAt((count == 0 ? m_input : exactResult()).view(), 0, channel, sample.y, sample.x);
        return {value, value - m_levels, value + m_levels, m_levels};
    }
    const std::size_t index = count - 1;
    const Pass& pass = m_passes[index];
    if (const auto* change = std::get_if<ValueChange>(&pass.work))
        return ofChange(index, *change, channel, sample);
    if (const auto* separable = std::get_if<Separable>(&pass.work))
        return ofSeparable(index, *separable, channel, sample);
    const Pixel pixel{pass.region.pixelX(sample.x), pass.region.pixelY(sample.y)};
    if (const auto* warp = std::get_if<Perspective>(&pass.work))
        return ofPerspective(index, *warp, channel, pixel);
    return ofOperation(index, std::get<Operation>(pass.work), channel, pixel);
}

ValueEstimate ValueEstimator::ofPerspective(std::size_t pass, Perspective warp, Index channel,
                                            Pixel pixel) const {
    const Size input = shapeBefore(pass).size();
    const double fill = fillFor(warp.fill, channel);
    const std::optional<HardEdge> edge = std::exchange(warp.edge, std::nullopt);
    const reference::Footprint footprint = reference::warpFootprint(warp, input, pixel);
    ValueEstimate estimate =
        ofPoint(pass, {footprint, warp.mode, warp.padding, fill, kWarpCoordinateError}, channel);
    const auto isCutOff = [&](double play) {
        return edge && HardEdge{edge->before + play, edge->after + play}.excludes(
                           {footprint.x.coordinate, footprint.y.coordinate}, input);
    };
    const double stored = reference::storedAs(m_passes[pass].type, fill);
    if (isCutOff(kWarpCoordinateError))
        return {stored};
    if (isCutOff(-kWarpCoordinateError))
        return {isCutOff(0) ? stored : estimate.value, std::min(estimate.lowest, stored),
                std::max(estimate.highest, stored), estimate.level, true};
    return estimate;
}

ValueEstimate ValueEstimator::ofOperation(std::size_t pass, const Operation& operation,
                                          Index channel, Pixel pixel) const {
    const Size input = shapeBefore(pass).size();
    if (const auto* warp = std::get_if<Warp>(&operation))
        return ofPoint(pass,
                       {reference::warpFootprint(*warp, input, pixel), warp->mode, warp->padding,
                        fillFor(warp->fill, channel),
                        m_passes[pass].onlyMoves ? -1 : kWarpCoordinateError},
                       channel);
    if (const auto* grid = std::get_if<GridSample>(&operation)) {
        const reference::Footprint footprint = reference::gridFootprint(*grid, input, 0, pixel);
        const double reach =
            std::fmax(std::fmax(std::abs(footprint.x.coordinate), std::abs(footprint.y.coordinate)),
                      static_cast<double>(std::max(input.width, input.height)));
        return ofPoint(pass,
                       {footprint, grid->options.mode, reference::tapPadding(grid->options), 0,
                        std::min(2 * kCoordinateErrorPerPixelOfSide * reach, 0.5)},
                       channel);
    }
    const auto& sheet = std::get<TileSheet>(operation);
    return ofPoint(
        pass,
        {.footprint = reference::pixelFootprint(reference::sheetToSource(sheet.plan, pixel), input),
         .fill = fillFor(sheet.fill, channel)},
        channel);
}

ValueEstimate ValueEstimator::ofPoint(std::size_t pass, const PointSample& point,
                                      Index channel) const {
    if (point.footprint.isNotANumber())
        return {isInteger(m_passes[pass].type) ? 0 : NAN};
    const Size input = shapeBefore(pass).size();
    const NearTaps columns(point.footprint.x, point.mode, point.padding, input.width,
                           point.coordinateError);
    const NearTaps rows(point.footprint.y, point.mode, point.padding, input.height,
                        point.coordinateError);
    BlendDoubt doubt;
    TapSpread reachable;
    double exact = 0;
    for (const NearTap& row : rows) {
        for (const NearTap& column : columns) {
            const ValueEstimate tap = reference::readsFill(column, row)
                                          ? ValueEstimate{point.fill}
                                          : after(pass, channel, {column.source, row.source});
            const double weight = row.weight * column.weight;
            const bool isMarginal = row.isMarginal || column.isMarginal;
            doubt.add(tap, weight);
            doubt.isTie =
                doubt.isTie ||
                (isMarginal && (point.mode == Interpolation::Nearest || !std::isfinite(tap.value)));
            exact += weight == 0 && isMarginal ? 0 : weight * tap.value;
            reachable.add(tap.lowest);
            reachable.add(tap.highest);
            if (weight != 0 || !m_nodata.isNodata(tap.value))
                doubt.spread.add(tap.value);
        }
    }
    const PixelType type = m_passes[pass].type;
    ValueEstimate estimate{reference::storedAs(type, exact), reachable.lowest, reachable.highest,
                           doubt.level, doubt.isTie};
    if (point.mode != Interpolation::Nearest) {
        double slack = modeFactor(point.mode) * (kBlendingError * doubt.spread.magnitude() +
                                                 2 * point.coordinateError * doubt.spread.range());
        // For integers the slack counts only where it reaches past the middle between two levels.
        slack = !isInteger(type) ? slack : type == PixelType::U8 ? 0 : std::max(slack - 0.5, 0.0);
        estimate.lowest = exact - doubt.below - slack;
        estimate.highest = exact + doubt.above + slack;
    }
    if (isInteger(type))
        roundToLevels(estimate, 0, 0, traitsOf(numberTypeOf(type)).highest);
    return estimate;
}

ValueEstimate ValueEstimator::ofSeparable(std::size_t pass, const Separable& separable,
                                          Index channel, Pixel sample) const {
    const Size stored = shapeBefore(pass).size();
    const Size input = separable.isTransposed ? Size{stored.height, stored.width} : stored;
    const Pixel at = separable.isTransposed ? Pixel{sample.y, sample.x} : sample;
    const TapSpan& columns = separable.across.spans[at.x];
    const TapSpan& rows = separable.down.spans[at.y];
    const auto tapAt = [&](Index x, Index y) {
        const Pixel within{std::clamp<Index>(x, 0, input.width - 1),
                           std::clamp<Index>(y, 0, input.height - 1)};
        return after(pass, channel, separable.isTransposed ? Pixel{within.y, within.x} : within);
    };
    if (separable.across.mostTaps == 1 && separable.down.mostTaps == 1)
        return tapAt(columns.first, rows.first);

    const double unit = separable.weighing == Weighing::BlockMean
                            ? 1 / (static_cast<double>(columns.count) * rows.count)
                            : std::ldexp(1, -separable.across.bits - separable.down.bits);
    const PixelType type = m_passes[pass].type;
    BlendDoubt doubt;
    bool hasIdleTap = false;
    double exact = 0;
    double sumOfWeights = 0;
    const double value = reference::separableValue(separable, type, at, [&](Index x, Index y) {
        const ValueEstimate tap = tapAt(x, y);
        const double weight = unit *
                              separable.across.weights[columns.firstWeight + x - columns.first] *
                              separable.down.weights[rows.firstWeight + y - rows.first];
        doubt.add(tap, weight);
        exact += weight * tap.value;
        sumOfWeights += weight;
        hasIdleTap = hasIdleTap || weight == 0;
        if (weight != 0 || (!isInteger(type) && !m_nodata.isNodata(tap.value)))
            doubt.spread.add(tap.value);
        return tap.value;
    });
    // On a pixel's centre, the least error in a float coordinate reads the pixel before it too.
    if (hasIdleTap && !isInteger(type)) {
        for (const ValueEstimate& tap :
             {tapAt(columns.first - 1, rows.first), tapAt(columns.first, rows.first - 1)}) {
            if (!m_nodata.isNodata(tap.value))
                doubt.spread.add(tap.value);
        }
    }
    double slack = kBlendingError * doubt.spread.magnitude() +
                   kCoordinateErrorPerPixelOfSide *
                       static_cast<double>(separable.longestInputSide) * doubt.spread.range();
    if (isInteger(type))
        slack = doubt.spread.range() > kMostMaskRange ? std::floor(1 + slack) : 0;
    ValueEstimate estimate{value, value - doubt.below - slack, value + doubt.above + slack,
                           doubt.level, doubt.isTie};
    if (isInteger(type) && doubt.spread.range() > 0 && slack == 0) {
        exact = std::clamp(exact / sumOfWeights, 0.0, traitsOf(numberTypeOf(type)).highest);
        estimate.lowest = std::min(value, exact) - doubt.below;
        estimate.highest = std::max(value, exact) + doubt.above;
    }
    if (isInteger(type))
        roundToLevels(estimate, 0, 0, traitsOf(numberTypeOf(type)).highest);
    return estimate;
}

ValueEstimate ValueEstimator::ofChange(std::size_t pass, const ValueChange& change, Index channel,
                                       Pixel sample) const {
    const ChannelRule& rule = change.channels[channel];
    const Index channels = shapeBefore(pass).channels;
    const PixelType type = typeBefore(pass);
    ValueEstimate in = after(pass, rule.from, sample);
    if (change.mix != ChannelMix::None) {
        std::array<ValueEstimate, 4> all;
        for (Index from = 0; from < channels; ++from) {
            all.at(from) = after(pass, from, sample);
            in.level = std::max(in.level, all.at(from).level);
            in.isTie = in.isTie || all.at(from).isTie;
        }
        const auto mixOf = [&](double ValueEstimate::*colour, double ValueEstimate::*alpha) {
            return reference::mixedValue(change, type, channels, rule.from, [&](Index from) {
                return all.at(from).*(from == rule.from ? colour : alpha);
            });
        };
        // More alpha makes a divided colour darker; all else grows with its inputs.
        const bool divides = change.mix == ChannelMix::DivideAlpha;
        in.value = mixOf(&ValueEstimate::value, &ValueEstimate::value);
        in.lowest =
            std::min(in.value, mixOf(&ValueEstimate::lowest,
                                     divides ? &ValueEstimate::highest : &ValueEstimate::lowest));
        in.highest =
            std::max(in.value, mixOf(&ValueEstimate::highest,
                                     divides ? &ValueEstimate::lowest : &ValueEstimate::highest));
        if (divides && all.at(channels - 1).lowest < 1 && all.at(channels - 1).highest > 0 &&
            rule.from < channels - 1)
            in = {in.value, 0, 255, in.level, in.isTie};
        // Each library has its own weights for grey, to within a level.
        if ((change.mix == ChannelMix::Grey || change.mix == ChannelMix::Weighted) &&
            (all[0].value != all[1].value || all[1].value != all[2].value)) {
            const double slack = isInteger(type) ? 1
                                                 : kReorderingError * (std::abs(all[0].value) +
                                                                       std::abs(all[1].value) +
                                                                       std::abs(all[2].value));
            in = {in.value, in.lowest - slack, in.highest + slack,
                  std::max(in.level, isInteger(type) ? 1.0 : 0.0), in.isTie};
        }
    }

    const auto mapped = [&](double value) {
        return (value / rule.divide - rule.mean) / rule.deviation;
    };
    const double noise = rule.onlyCopies()
                             ? 0
                             : kReorderingError *
                                   (std::abs(in.value / rule.divide) + std::abs(rule.mean)) /
                                   std::abs(rule.deviation);
    const double unfinished = reference::ruledValue(rule, in.value);
    const Finish& finish = change.finish;
    ValueEstimate out{reference::finishedValue(finish, unfinished),
                      std::min(mapped(in.lowest), mapped(in.highest)) - noise,
                      std::max(mapped(in.lowest), mapped(in.highest)) + noise,
                      in.level / std::abs(static_cast<double>(rule.divide) * rule.deviation),
                      in.isTie};
    if (finish.kind == Finish::Kind::Truncate) {
        out.lowest = reference::finishedValue(finish, out.lowest);
        out.highest = reference::finishedValue(finish, out.highest);
        out.level =
            std::max(out.level,
                     std::abs(unfinished - std::nearbyint(unfinished)) > kWholeMargin ? 1.0 : 0.0);
    } else if (finish.givesWhole()) {
        roundToLevels(out, finish.zero, finish.lowest, finish.highest);
    } else if (finish.kind != Finish::Kind::None &&
               (out.lowest != out.value || out.highest != out.value)) {
        // The neighbour on either side passes, as for a level.
        const double step =
            stepOf(finish.kind == Finish::Kind::Float16 ? NumberType::F16 : NumberType::BF16,
                   std::abs(out.value));
        out.lowest -= step;
        out.highest += step;
    }
    return out;
}

} // namespace warplens
