#include "app/explain/value_fit.h"

#include "app/explain/simple_numbers.h"
#include "app/text/format.h"

namespace warplens::explain {
namespace {

constexpr std::size_t kFewestValues = 12;
/// An estimate is off by this much if the rounding is not yet known.
constexpr double kSameMapLevels = 0.6;
/// How well a few thousand rounded values fix a gain, as a share of it.
constexpr double kGainPlay = 4e-4;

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
        // A branch here could not be predicted, and this is where the search spends its time.
        const auto counts = static_cast<double>(earlier.errorOf(pair) <= limit);
        const double x = counts * pair.ours;
        const double y = counts * pair.theirs;
        sums[0] += x;
        sums[1] += y;
        sums[2] += x * x;
        sums[3] += x * y;
        sums[4] += y * y;
        count += counts;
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
        const bool isSettled = next.gain == line.gain && next.bias == line.bias;
        line = next;
        if (isSettled || medians * typical < noise)
            break;
    }
    return line;
}

ValueMap uniformMap(Index channels, bool reversed, double gain, double bias) {
    return {reversed, std::vector<double>(channels, gain), std::vector<double>(channels, bias)};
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

/// A well-known normalisation, and then one scale and one zero point for all channels.
std::optional<ValueMap> asQuantised(const Evidence& evidence, const ValueMap& estimate) {
    const auto channels = static_cast<double>(evidence.channels());
    for (Normalisation& known : wellKnownNormalisations(evidence, estimate.reversed)) {
        ValueMap& map = known.map;
        Quantising by{0, 0};
        for (Index channel = 0; channel < evidence.channels(); ++channel)
            by.scale += map.gain[channel] / estimate.gain[channel] / channels;
        by.scale = simplest(by.scale, kGainPlay * by.scale).value;
        if (!(by.scale > 0) || known.name.empty())
            continue;
        by.zero = std::round(estimate.bias[0] - map.bias[0] / by.scale) + 0.0;
        for (Index channel = 0; channel < evidence.channels(); ++channel) {
            map.gain[channel] /= by.scale;
            map.bias[channel] = map.bias[channel] / by.scale + by.zero;
        }
        map.quantising = by;
        const NumberTraits& type = traitsOf(evidence.theirType);
        if (by.zero >= type.lowest && by.zero <= type.highest &&
            levelsBetween(evidence, map, estimate) < kSameMapLevels / 2)
            return map;
    }
    return std::nullopt;
}

/// People write a gain or its inverse, and a mean, in levels or as a share of 255.
ValueMap inSimpleNumbers(const Evidence& evidence, ValueMap map) {
    const auto shortest = [](double value, double play, std::initializer_list<int> powers) {
        SimpleNumber best{value, 99};
        for (const int power : powers) {
            for (const double unit : {1.0, power > 0 ? 1 / 255.0 : 255.0}) {
                const double written = std::pow(value, power) * (power > 0 ? unit : 1 / unit);
                const SimpleNumber one = simplest(written, std::abs(written * play / value));
                if (one.digits < best.digits)
                    best = {std::pow(one.value * (power > 0 ? 1 / unit : unit), power), one.digits};
            }
        }
        return best.value;
    };
    for (Index channel = 0; channel < evidence.channels(); ++channel) {
        double& gain = map.gain[channel];
        const double mean = -map.bias[channel] / gain;
        const double play = 255 * kGainPlay * evidence.level;
        gain = shortest(gain, kGainPlay * std::abs(gain), {1, -1});
        map.bias[channel] = std::abs(mean) <= play ? 0 : -gain * shortest(mean, play, {1});
    }
    return map;
}

} // namespace

ValueFit fitValues(const Evidence& evidence, const Candidate& fit, Rendering& rendering,
                   bool robust) {
    const Region& region = rendering.region();
    const std::vector<Pixel>& inside = rendering.inside();
    ValueFit result{uniformMap(evidence.channels(), fit.values.reversed, 1, 0)};
    if (inside.size() < kFewestValues)
        return result;

    const TensorView ours = rendering.values(fit.rounding).view();
    const TensorView theirs = evidence.tameTheirs.view().crop(region);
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
            const ValuePair pair{finished(plane[ours.offset(0, 0, at.y, at.x)], fit, ceiling),
                                 theirs.values<float>()[theirs.offset(0, channel, at.y, at.x)]};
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
    return fitValuesInEitherOrder(evidence, sampling, rendering);
}

ValueFit fitValuesInEitherOrder(const Evidence& evidence, const Sampling& sampling,
                                Rendering& rendering) {
    const ValueFit same = fitValues(evidence, {sampling}, rendering, false);
    const ValueFit reversed =
        fitValues(evidence, {sampling, Rounding::None, {.reversed = true}}, rendering, false);
    return reversed.leftOver < same.leftOver ? reversed : same;
}

std::vector<Normalisation> wellKnownNormalisations(const Evidence& evidence, bool reversed) {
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

std::optional<Normalisation> knownNormalisation(const Evidence& evidence, const ValueMap& map,
                                                double levels) {
    std::optional<Normalisation> nearest;
    for (const Normalisation& known : wellKnownNormalisations(evidence, map.reversed)) {
        if (const double apart = levelsBetween(evidence, known.map, map); apart < levels) {
            nearest = known;
            levels = apart;
        }
    }
    return nearest;
}

std::vector<ValueMap> likelyMaps(const Evidence& evidence, const ValueMap& estimate) {
    if (evidence.theirsAreWhole() && evidence.hasIntegerSource()) {
        // A gain of almost 1 would only excuse wrong values as the rounding of a scale.
        ValueMap shifted = uniformMap(evidence.channels(), estimate.reversed, 1, 0);
        const double middle = (evidence.sourceRange.lowest + evidence.sourceRange.highest) / 2;
        for (Index channel = 0; channel < evidence.channels(); ++channel)
            shifted.bias[channel] =
                std::round(estimate.bias[channel] + (estimate.gain[channel] - 1) * middle) + 0.0;
        if (levelsBetween(evidence, shifted, estimate) < 3)
            return {shifted};
    }
    if (const auto known = knownNormalisation(evidence, estimate, kSameMapLevels))
        return {known->map, estimate};
    const auto quantised =
        evidence.theirsAreWhole() ? asQuantised(evidence, estimate) : std::nullopt;
    return {quantised.value_or(inSimpleNumbers(evidence, estimate)), estimate};
}

} // namespace warplens::explain
