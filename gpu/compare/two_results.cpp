#include "gpu/compare/two_results.h"

#include <algorithm>
#include <iomanip>

namespace warplens {
namespace {

/// A normalisation subtracts numbers of about the size of its results, and leaves their rounding
/// errors in the results near zero. So the bound has a floor, which goes by the ordinary magnitude.
/// No normalisation gives values above the first limit, and the second keeps the floor small.
constexpr double kLargestNormalisedValue = 256;
constexpr double kLargestFloorMagnitude = 4;

/// A pair that makes up more of the sample is padding or nodata, and counts once.
constexpr double kCommonShare = 0.05;

/// What a short chain of arithmetic in a floating-point type may lose, as a share of the value.
double arithmeticError(NumberType type) {
    return type == NumberType::F64 ? 1e-10 : type == NumberType::F32 ? 1e-5 : 2 * stepOf(type, 1);
}

double floorMagnitude(std::span<const ValuePair> sample) {
    std::vector<double> magnitudes;
    for (const ValuePair& pair : sample) {
        if (pair.isFinite() && pair.smallerMagnitude() <= kLargestNormalisedValue)
            magnitudes.push_back(pair.smallerMagnitude());
    }
    return std::min(ordinaryMagnitude(std::move(magnitudes)), kLargestFloorMagnitude);
}

/// The sample must show such a loss, as it can miss all the large values of a sparse result.
bool losesNormalisedValues(std::span<const ValuePair> sample) {
    return std::ranges::any_of(sample,
                               [](const ValuePair& pair) {
                                   return pair.isFinite() && pair.first != pair.second;
                               }) &&
           std::ranges::none_of(sample, [](const ValuePair& pair) {
               return pair.isFinite() && pair.largerMagnitude() > kLargestNormalisedMagnitude;
           });
}

std::string figure(double value) {
    return concat(std::setprecision(2), value);
}

std::vector<ValuePair> withCommonPairsOnce(std::span<const ValuePair> sample) {
    std::vector<ValuePair> sorted;
    std::copy_if(sample.begin(), sample.end(), std::back_inserter(sorted),
                 [](const ValuePair& pair) { return pair.isFinite(); });
    const auto before = [](const ValuePair& a, const ValuePair& b) {
        return std::pair(a.first, a.second) < std::pair(b.first, b.second);
    };
    std::stable_sort(sorted.begin(), sorted.end(), before);
    const double most = kCommonShare * static_cast<double>(sorted.size());
    std::vector<ValuePair> kept;
    for (auto run = sorted.begin(); run != sorted.end();) {
        const auto end = std::upper_bound(run, sorted.end(), *run, before);
        kept.insert(kept.end(), run, static_cast<double>(end - run) > most ? run + 1 : end);
        run = end;
    }
    return kept;
}

} // namespace

Tolerance typedTolerance(double absolute) {
    if (!(absolute >= 0))
        refuse("tolerance", "it must be 0 or more");
    return {absolute, 0, {}, concat(absolute, ", as given")};
}

Tolerance toleranceOfNormalisedWholes(SideTypes types) {
    const bool firstIsWhole = traitsOf(types[0]).isInteger();
    const double bound = arithmeticError(types[firstIsWhole ? 1 : 0]) * kLargestNormalisedMagnitude;
    return {bound,
            0,
            {},
            concat(figure(bound), ", as a cast to ", nameOf(types[firstIsWhole ? 0 : 1]),
                   " loses values this small")};
}

Tolerance toleranceForTypes(SideTypes types, std::span<const ValuePair> sample) {
    const NumberType coarser = coarserOf(types[0], types[1]);
    const NumberType finer = coarser == types[0] ? types[1] : types[0];
    if (traitsOf(finer).isInteger())
        return {0, 0, {}, "0, as both sides are integers"};
    if (traitsOf(coarser).isInteger() && losesNormalisedValues(sample))
        return toleranceOfNormalisedWholes(types);
    if (traitsOf(coarser).isInteger()) {
        const double relative =
            traitsOf(finer).isCoarse() ? stepOf(finer, 1) / 2 : arithmeticError(finer) / 10;
        return {0.5,
                relative,
                {},
                concat("half a level of ", nameOf(coarser), ", plus ", figure(relative),
                       " of each value")};
    }
    const double relative = arithmeticError(coarser);
    const double floor = relative * floorMagnitude(sample);
    // The least values of a type have steps of their own, which no share of them covers.
    return {std::max(floor, stepOf(coarser, 0)),
            relative,
            {},
            concat(figure(relative), " of each value", floor > 0 ? " plus " + figure(floor) : "",
                   ", for ", nameOf(coarser))};
}

std::optional<Bias> biasBetween(SideTypes types, const Tolerance& tolerance,
                                std::span<const ValuePair> sample) {
    if (std::all_of(sample.begin(), sample.end(),
                    [](const ValuePair& pair) { return pair.first == pair.second; }))
        return std::nullopt;
    const NumberType coarser = coarserOf(types[0], types[1]);
    const std::vector<ValuePair> pairs = withCommonPairsOnce(sample);
    const auto biasIn = [&](LeanUnit unit) {
        BiasTally tally;
        for (const ValuePair& pair : pairs) {
            const double one = unit == LeanUnit::Bound ? tolerance.boundAt(pair)
                                                       : stepOf(coarser, pair.largerMagnitude());
            const double lean = static_cast<double>(pair.second - pair.first) / one;
            tally.add(pair, std::abs(lean) <= 1 ? lean : HUGE_VAL, unit);
        }
        return tally.bias();
    };
    if (traitsOf(coarser).isInteger())
        return biasIn(LeanUnit::Level);
    // Steps are the measure of a single rounding to 16 bits, and the bound that of longer work.
    const std::optional<Bias> bySteps =
        traitsOf(coarser).isCoarse() ? biasIn(LeanUnit::Step) : std::nullopt;
    return bySteps ? bySteps : biasIn(LeanUnit::Bound);
}

Verdict compareResults(const NumberView& first, const NumberView& second, SideTypes types,
                       std::optional<double> typed, const BandSink& sink) {
    constexpr Index kBandPixels = 1 << 20;
    requireSameShape(first.shape, second.shape);
    const Size size = first.shape.size();
    const std::vector<ValuePair> sample =
        typed ? std::vector<ValuePair>() : samplePairs(first, second, Region::whole(size));
    const Tolerance tolerance = typed ? typedTolerance(*typed) : toleranceForTypes(types, sample);

    Verdict verdict{{}, biasBetween(types, tolerance, sample), tolerance.statement};
    const Index rows = ceilDiv(kBandPixels, size.width);
    for (Index top = 0; top < size.height; top += rows) {
        const Region band{0, top, size.width, std::min(rows, size.height - top)};
        const Diff found = diff(first.crop(band), second.crop(band), tolerance, band);
        verdict.statistics.merge(found.statistics);
        if (sink)
            sink(found.map);
    }
    verdict.boundAtWorst =
        boundAtWorst(first, second, tolerance, Region::whole(size), verdict.statistics);
    return verdict;
}

} // namespace warplens
