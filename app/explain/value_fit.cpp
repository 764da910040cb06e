#include "app/explain/value_fit.h"

#include "app/text/format.h"

namespace warplens::explain {
namespace {

constexpr std::size_t kFewestValues = 12;

struct ValuePair {
    float ours;
    float theirs;
};

struct Line {
    double gain = 0;
    double bias = 0;
    double ourVariance = 0;
    double theirVariance = 0;
    double ourMean = 0;

    [[nodiscard]] float errorOf(ValuePair pair) const {
        return static_cast<float>(std::abs(gain * pair.ours + bias - pair.theirs));
    }
};

/// Through the pairs that are within `limit` of `earlier`.
Line lineThrough(const std::vector<ValuePair>& pairs, const Line& earlier, double limit) {
    double count = 0;
    std::array<double, 5> sums{};
    for (const ValuePair pair : pairs) {
        if (earlier.errorOf(pair) > limit)
            continue;
        const double x = pair.ours;
        const double y = pair.theirs;
        sums = {sums[0] + x, sums[1] + y, sums[2] + x * x, sums[3] + x * y, sums[4] + y * y};
        ++count;
    }
    for (double& sum : sums)
        sum /= std::max(count, 1.0);
    const double ourVariance = sums[2] - sums[0] * sums[0];
    const double theirVariance = sums[4] - sums[1] * sums[1];
    // On a flat side, such as a letterbox's bar, rounding errors would pass for a perfect match.
    const bool bothVary = ourVariance > 1e-10 * sums[2] && theirVariance > 1e-10 * sums[4];
    const double gain = bothVary ? (sums[3] - sums[0] * sums[1]) / ourVariance : 0;
    return {gain, sums[1] - gain * sums[0], gain == 0 ? 0 : ourVariance, theirVariance, sums[0]};
}

double typicalErrorOf(const Line& line, const std::vector<ValuePair>& pairs) {
    // The median of a part of them is as good, and most of the time goes into finding it.
    const std::size_t step = pairs.size() / 400 + 1;
    std::vector<float> errors;
    for (std::size_t i = 0; i < pairs.size(); i += step)
        errors.push_back(line.errorOf(pairs[i]));
    return medianOf(errors);
}

/// Drops the pairs that are far off, again and again. Flat areas would otherwise be all that is
/// left of an image with a plain background, so a pair that repeats the one before counts once.
Line trimmedLine(std::vector<ValuePair> pairs, Line line, double noise) {
    pairs.erase(std::unique(pairs.begin(), pairs.end(),
                            [](ValuePair a, ValuePair b) {
                                return a.ours == b.ours && a.theirs == b.theirs;
                            }),
                pairs.end());
    const double variance = line.ourVariance;
    for (const double medians : {3.0, 2.5, 2.5, 3.0, 4.0, 5.0}) {
        const double typical = typicalErrorOf(line, pairs);
        const Line next = lineThrough(pairs, line, std::max(medians * typical, noise));
        if (next.ourVariance < variance / 1000)
            break;
        line = next;
        if (medians * typical < noise)
            break;
    }
    return line;
}

ValueMap uniformMap(Index channels, bool reversed, double gain, double bias) {
    return {reversed, std::vector<double>(channels, gain), std::vector<double>(channels, bias)};
}

std::vector<Normalisation> wellKnown(const Evidence& evidence, bool reversed) {
    const Index channels = evidence.channels();
    const double top = evidence.hasIntegerSource()        ? evidence.ceiling()
                       : evidence.sourceRange.highest > 2 ? 255
                                                          : 1;
    const auto uniform = [&](double gain, double bias) {
        return uniformMap(channels, reversed, gain, bias);
    };
    std::vector<Normalisation> known{
        {"", uniform(1, 0)},
        {fmt::format("divided by {}", top), uniform(1 / top, 0)},
        {"multiplied by 255", uniform(255, 0)},
        {"scaled to ±1", uniform(2 / top, -1)},
        {"less 128", uniform(1, -128)},
        {"less 127.5 and divided by 128", uniform(1.0 / 128, -127.5 / 128)}};
    if (channels != 3)
        return known;
    using Triple = std::array<double, 3>;
    const auto addStatistics = [&](const char* owner, const Triple& mean, const Triple& deviation) {
        for (const bool blueFirst : {false, true}) {
            ValueMap map = uniform(0, 0);
            for (int channel = 0; channel < 3; ++channel) {
                const int colour = blueFirst ? 2 - channel : channel;
                map.gain[channel] = 1 / (top * deviation[colour]);
                map.bias[channel] = -mean[colour] / deviation[colour];
            }
            known.push_back(
                {fmt::format("normalised with {} mean and deviation{}", owner,
                             blueFirst == reversed ? "" : ", red's on blue and blue's on red"),
                 map});
            for (double& gain : map.gain)
                gain *= top;
            if (top > 1)
                known.push_back(
                    {fmt::format("{}, but not divided by {} first", known.back().name, top), map});
        }
    };
    addStatistics("ImageNet's", {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225});
    addStatistics("CLIP's", {0.48145466, 0.4578275, 0.40821073},
                  {0.26862954, 0.26130258, 0.27577711});
    return known;
}

/// In source levels, over the source's range.
double levelsBetween(const Evidence& evidence, const ValueMap& a, const ValueMap& b) {
    double widest = 0;
    for (Index channel = 0; channel < evidence.channels(); ++channel) {
        for (const double value : {evidence.sourceRange.lowest, evidence.sourceRange.highest})
            widest = std::max(widest, std::abs(((a.gain[channel] - b.gain[channel]) * value +
                                                a.bias[channel] - b.bias[channel]) /
                                               a.gain[channel]));
    }
    return widest / evidence.level;
}

} // namespace

ValueFit fitValues(const Evidence& evidence, const Candidate& fit, Rendering& rendering,
                   bool robust) {
    const Region& region = rendering.region();
    const Zones zones(fit.sampling, evidence.source.size());
    std::vector<Pixel> inside;
    for (Index row = 0; row < region.height; ++row) {
        for (Index column = 0; column < region.width; ++column) {
            if (zones.at({region.pixelX(column), region.pixelY(row)}) == Zone::Inside)
                inside.push_back({column, row});
        }
    }
    ValueFit result{uniformMap(evidence.channels(), fit.values.reversed, 1, 0)};
    if (inside.size() < kFewestValues)
        return result;

    const TensorView ours = rendering.values(fit.rounding).view();
    const auto ceiling = static_cast<float>(evidence.ceiling());
    std::vector<Line> lines;
    double gainSum = 0;
    double varied = 0;
    double matched = 0;
    double typicalError = 0;
    for (Index channel = 0; channel < evidence.channels(); ++channel) {
        const float* plane =
            ours.values<float>() + ours.offset(0, result.map.partnerOf(channel), 0, 0);
        std::vector<ValuePair> pairs;
        pairs.reserve(inside.size());
        for (const Pixel at : inside) {
            const ValuePair pair{
                finished(plane[ours.offset(0, 0, at.y, at.x)], fit, ceiling),
                evidence.theirValue(channel, {region.pixelX(at.x), region.pixelY(at.y)})};
            if (std::isfinite(pair.ours + pair.theirs))
                pairs.push_back(pair);
        }
        Line line = lineThrough(pairs, {}, HUGE_VAL);
        if (line.gain != 0) {
            matched += line.gain * line.gain * line.ourVariance / line.theirVariance;
            if (robust)
                line = trimmedLine(pairs, line, evidence.theirStorageError);
            typicalError =
                std::max(typicalError, typicalErrorOf(line, pairs) / std::abs(line.gain));
            gainSum += line.gain;
            ++varied;
        }
        lines.push_back(line);
    }
    if (gainSum == 0)
        return result;
    for (Index channel = 0; channel < evidence.channels(); ++channel) {
        // A flat channel, such as opaque alpha, does not show its gain; it takes the others'.
        const Line& line = lines[channel];
        result.map.gain[channel] = line.gain != 0 ? line.gain : gainSum / varied;
        result.map.bias[channel] =
            line.bias - (line.gain != 0 ? 0 : gainSum / varied * line.ourMean);
    }
    result.typicalError = typicalError;
    result.leftOver = 1 - matched / varied;
    return result;
}

ValueFit fitValuesInEitherOrder(const Evidence& evidence, const Sampling& sampling) {
    Rendering rendering(evidence, sampling, {}, evidence.sample);
    const ValueFit same = fitValues(evidence, {sampling}, rendering, false);
    const ValueFit reversed =
        fitValues(evidence, {sampling, Rounding::None, {.reversed = true}}, rendering, false);
    return reversed.leftOver < same.leftOver ? reversed : same;
}

std::optional<Normalisation> knownNormalisation(const Evidence& evidence, const ValueMap& map,
                                                double levels) {
    std::optional<Normalisation> nearest;
    for (const Normalisation& known : wellKnown(evidence, map.reversed)) {
        if (const double apart = levelsBetween(evidence, known.map, map); apart < levels) {
            nearest = known;
            levels = apart;
        }
    }
    return nearest;
}

std::vector<ValueMap> likelyMaps(const Evidence& evidence, const ValueMap& estimate) {
    if (evidence.theirsAreWhole && evidence.hasIntegerSource()) {
        // A gain of almost 1 would only excuse wrong values as the rounding of a scale.
        ValueMap shifted = uniformMap(evidence.channels(), estimate.reversed, 1, 0);
        const double middle = (evidence.sourceRange.lowest + evidence.sourceRange.highest) / 2;
        for (Index channel = 0; channel < evidence.channels(); ++channel)
            shifted.bias[channel] =
                std::round(estimate.bias[channel] + (estimate.gain[channel] - 1) * middle) + 0.0;
        if (levelsBetween(evidence, shifted, estimate) < 3)
            return {shifted};
    }
    if (const auto known = knownNormalisation(evidence, estimate, 0.6))
        return {known->map, estimate};
    return {estimate};
}

Fill estimateFill(const Evidence& evidence, const Candidate& fit) {
    const Size size = evidence.theirs.size();
    const Zones zones(fit.sampling, evidence.source.size());
    const bool blends = fit.sampling.warp() && !fit.sampling.hardEdge;
    const double probe = 255 * evidence.level;
    const double lostToRounding = fit.rounding == Rounding::Truncate ? 0.5 : 0;
    std::vector<std::vector<float>> pure(evidence.channels());
    std::vector<double> weighted(evidence.channels());
    std::vector<double> squares(evidence.channels());
    // Whatever of the output lies beyond the source, its edges have some of it.
    for (const Region& region :
         {evidence.sample, Region{0, 0, size.width, 1}, Region{0, size.height - 1, size.width, 1},
          Region{0, 0, 1, size.height}, Region{size.width - 1, 0, 1, size.height}}) {
        Rendering dark(evidence, fit.sampling, {0}, region);
        Rendering bright(evidence, fit.sampling, {probe}, region);
        for (Index i = 0; i < region.size().area(); ++i) {
            const Pixel at{i % region.width, i / region.width};
            const Pixel pixel{region.pixelX(at.x), region.pixelY(at.y)};
            const Zone zone = zones.at(pixel);
            for (Index channel = 0; channel < evidence.channels() && zone != Zone::Inside;
                 ++channel) {
                const Index own = fit.values.partnerOf(channel);
                const double value =
                    (evidence.theirValue(channel, pixel) - fit.values.bias[channel]) /
                    fit.values.gain[channel];
                const auto predicted = [&](Rendering& rendering) {
                    return valueAt(rendering.values(Rounding::None).view(), 0, own, at.y, at.x);
                };
                if (!std::isfinite(value))
                    continue;
                const double weight = zone == Zone::Outside ? 1
                                      : blends ? (predicted(bright) - predicted(dark)) / probe
                                               : 0;
                if (weight == 1) {
                    pure[own].push_back(static_cast<float>(value));
                } else if (std::abs(weight) > 1e-3) {
                    weighted[own] += weight * (value + lostToRounding - predicted(dark));
                    squares[own] += weight * weight;
                }
            }
        }
    }
    Fill fill(evidence.channels());
    for (Index channel = 0; channel < evidence.channels(); ++channel) {
        const bool seen = !pure[channel].empty();
        if (!seen && squares[channel] == 0)
            return {};
        const double value = seen ? medianOf(pure[channel]) : weighted[channel] / squares[channel];
        const double stored = fit.values.undoingError(evidence.theirStorageError, false);
        const double doubt = seen || fit.rounding == Rounding::None
                                 ? 2 * stored + 1e-3 * evidence.level
                                 : 0.5 + 1 / std::sqrt(squares[channel]);
        fill[channel] = value;
        for (const double usual : {std::round(value) + 0.0, 127.0, 128.0, 114.0, 255.0, 0.0})
            fill[channel] = std::abs(value - usual) <= doubt ? usual : fill[channel];
    }
    return fill;
}

} // namespace warplens::explain
