#include "app/explain/search.h"

#include "app/document/grid_generator.h"
#include "app/explain/features.h"
#include "app/explain/mistakes.h"
#include "app/explain/nearest_fit.h"
#include "app/explain/placements.h"
#include "app/explain/value_fit.h"

namespace warplens::explain {
namespace {

/// A geometry that leaves more of the variance than this shows another part of the source.
constexpr double kUnlike = 0.45;
/// One that leaves less is in the right place, whether or not it explains the pixels.
constexpr double kInPlace = 0.05;
constexpr double kStandardErrorsOfSlack = 7;
constexpr double kLeastSlack = 0.001;
/// More would forgive what is not a coordinate's fault.
constexpr double kMostSlack = 0.012;
constexpr double kNearestSlack = 0.004;

struct Guess {
    Affine outputToSource;
    std::optional<Placement> placement{};
    double leftOver = 1;
};

ValueFit likenessOf(const Evidence& evidence, const Affine& matrix) {
    // Far beyond any source, and beyond what a backend takes.
    if (!(distanceBetween(matrix, {}, evidence.outputSize) < 1e9))
        return {};
    return fitValuesInEitherOrder(evidence, {Warp{matrix, evidence.outputSize,
                                                  Interpolation::Bilinear, WarpPadding::Border}});
}

/// What was meant comes first, so that it is the one reported among fits that tie.
std::vector<Guess> scoredGuesses(const Evidence& evidence,
                                 const std::optional<stage::Warp>& meant) {
    const Size source = evidence.source.size();
    const Size output = evidence.outputSize;
    std::vector<Affine> matrices;
    if (meant) {
        matrices.push_back(toOutputToSource(meant->matrix, meant->convention, source, output));
        for (const Mistake& mistake : mistakesOf(*meant, source, output))
            addOnce(matrices, mistake.outputToSource);
    }
    const Affine letterbox = letterboxMatrix(source, output);
    const double filling =
        std::min(static_cast<double>(source.width) / static_cast<double>(output.width),
                 static_cast<double>(source.height) / static_cast<double>(output.height));
    // What a kernel does that multiplies each coordinate by the scale, and no more.
    addOnce(matrices, Affine::scaling(
                          static_cast<double>(source.width) / static_cast<double>(output.width),
                          static_cast<double>(source.height) / static_cast<double>(output.height)));
    // A centre crop that fills the output, and the same after a resize to 256/224 of its size.
    for (const Affine& usual : {letterbox, turnAboutCentre(0, filling, output, source),
                                turnAboutCentre(0, filling * 0.875, output, source)})
        addOnce(matrices, usual);
    std::vector<Guess> guesses;
    guesses.reserve(matrices.size());
    for (const Affine& matrix : matrices)
        guesses.push_back({matrix, {}, likenessOf(evidence, matrix).leftOver});
    for (const Placement& placement : usualPlacements(evidence)) {
        const Affine centres = outputToSourceOf(placement, Anchoring::Centres);
        double leftOver = 1;
        for (const char* like :
             {"torch-bilinear", "torch-bilinear-aligned", "torch-nearest", "torch-area"})
            leftOver = std::min(
                leftOver,
                fitValuesInEitherOrder(evidence, {PlacedResize{placement, &resizeNamed(like)}})
                    .leftOver);
        guesses.push_back({centres, placement, leftOver});
    }
    return guesses;
}

void tryEachMode(Trials& trials, const Affine& matrix) {
    for (const Interpolation mode : choicesOf<Interpolation>())
        trials.tryWarp(matrix, mode);
}

/// Tries all that a roughly right matrix may be, the resizes first: they have no free numbers.
std::optional<Match> searchNear(const Evidence& evidence, Trials& trials, const Affine& rough,
                                bool reversed) {
    const Estimate bilinear = alignFinely(evidence, rough, Interpolation::Bilinear, reversed);
    if (!(likenessOf(evidence, bilinear.outputToSource).leftOver < kUnlike))
        return std::nullopt;
    for (const Anchoring anchoring : {Anchoring::Centres, Anchoring::Corners, Anchoring::Origin}) {
        for (const Placement& placement :
             placementsNear(evidence, bilinear.outputToSource, anchoring)) {
            trials.tryResizes(placement, anchoring);
            tryEachMode(trials, outputToSourceOf(placement, anchoring));
        }
    }
    if (auto match = trials.conclude(false))
        return match;

    const auto slackOf = [](const Estimate& estimate) {
        return std::clamp(kStandardErrorsOfSlack * estimate.error, kLeastSlack, kMostSlack);
    };
    const Estimate bicubic =
        alignFinely(evidence, bilinear.outputToSource, Interpolation::Bicubic, reversed);
    trials.tryWarp(bilinear.outputToSource, Interpolation::Bilinear, slackOf(bilinear));
    if (bicubic.error < 1)
        trials.tryWarp(bicubic.outputToSource, Interpolation::Bicubic, slackOf(bicubic));
    if (const auto nearest = fitNearest(evidence, bilinear.outputToSource, reversed))
        trials.tryWarp(*nearest, Interpolation::Nearest, kNearestSlack);
    return trials.conclude(true);
}

} // namespace

std::optional<Match> searchKnownGeometries(const Evidence& evidence, Trials& trials,
                                           const std::optional<stage::Warp>& meant) {
    const std::vector<Guess> guesses = scoredGuesses(evidence, meant);
    double least = 1;
    for (const Guess& guess : guesses)
        least = std::min(least, guess.leftOver);
    std::vector<Affine> tried;
    const auto tryOnce = [&](const Affine& matrix) {
        const auto isSame = [&](const Affine& other) {
            return distanceBetween(matrix, other, evidence.outputSize) < 1e-9;
        };
        if (std::none_of(tried.begin(), tried.end(), isSame))
            tryEachMode(trials, tried.emplace_back(matrix));
    };
    for (const Guess& guess : guesses) {
        // The score assumes a plain filter, which fits an enlarging `area` resize badly. So
        // placements get a looser limit.
        if (guess.leftOver > std::min(guess.placement ? 3 * least + 0.03 : 2 * least + 0.004, 0.9))
            continue;
        if (guess.placement)
            trials.tryResizes(*guess.placement);
        tryOnce(guess.outputToSource);
        // A matrix that is also a resize with a crop may tie with the libraries' resizes.
        for (const Placement& placement :
             placementsNear(evidence, guess.outputToSource, Anchoring::Centres)) {
            const auto isGuessed = [&](const Guess& other) { return other.placement == placement; };
            if (std::none_of(guesses.begin(), guesses.end(), isGuessed) &&
                distanceBetween(outputToSourceOf(placement, Anchoring::Centres),
                                guess.outputToSource, evidence.outputSize) < 1e-6)
                trials.tryResizes(placement, Anchoring::Centres);
        }
    }
    return trials.conclude(true);
}

std::optional<Match> searchAnyMatrix(const Evidence& evidence, Trials& trials,
                                     const std::optional<stage::Warp>& meant,
                                     const Progress& progress) {
    const Pyramid source(evidence.floatSource);
    const Pyramid output(evidence.theirs);
    std::vector<Guess> guesses = scoredGuesses(evidence, meant);
    std::stable_sort(guesses.begin(), guesses.end(),
                     [](const Guess& a, const Guess& b) { return a.leftOver < b.leftOver; });

    std::vector<Affine> tried;
    for (int effort = -1; effort < kFeatureEfforts; ++effort) {
        progress((effort + 1.0) / (kFeatureEfforts + 1));
        std::vector<Affine> starts =
            effort < 0 ? std::vector<Affine>{} : matchFeatures(source, output, effort);
        if (effort < 0 && guesses.front().leftOver < 0.75)
            starts.push_back(guesses.front().outputToSource);
        for (const Affine& start : starts) {
            // Fine detail is aligned best from the start itself, and blurred it can mislead.
            const Affine aligned = alignCoarsely(source, output, start);
            const ValueFit before = likenessOf(evidence, start);
            const ValueFit after = likenessOf(evidence, aligned);
            const Affine& rough = after.leftOver <= before.leftOver ? aligned : start;
            const ValueFit& likeness = after.leftOver <= before.leftOver ? after : before;
            const auto isSame = [&](const Affine& other) {
                return distanceBetween(rough, other, evidence.outputSize) < 0.3;
            };
            if (likeness.leftOver > 1.5 * kUnlike ||
                std::any_of(tried.begin(), tried.end(), isSame))
                continue;
            if (auto match =
                    searchNear(evidence, trials, tried.emplace_back(rough), likeness.map.reversed))
                return match;
        }
        if (effort >= 0 && trials.leastLeftOver() < kInPlace)
            break;
    }
    return std::nullopt;
}

std::optional<Match> searchGridReadings(const Evidence& evidence, Trials& trials,
                                        const GridRecipe& grid) {
    const Region whole = Region::whole(evidence.theirs.size());
    const bool isFile = grid.base == GridBase::File;
    for (const bool swapsAxes : {false, true}) {
        GridRecipe recipe = grid;
        if (swapsAxes && !isFile)
            break;
        if (swapsAxes) {
            const TensorView stored = grid.file.image->pixels.view();
            Tensor swapped(stored.type, stored.shape, Packing::Interleaved);
            for (const Index axis : {0, 1})
                copyValues(stored.channels(axis, 1), swapped.mutableView().channels(1 - axis, 1));
            recipe.file.image = std::make_shared<const Image>(grid.file.image->withPixels(swapped));
        }
        for (const GridUnits units : isFile ? choicesOf<GridUnits>() : std::vector{grid.units}) {
            recipe.units = units;
            for (const bool aligned : {false, true}) {
                Shape shape = evidence.source.shape();
                shape.batch = isFile ? grid.file.image->pixels.shape().batch : 1;
                const Tensor points = GridGenerator(recipe, shape, aligned).generate(whole, 0);
                for (const Interpolation mode : choicesOf<Interpolation>())
                    trials.tryGrid(
                        {{mode, GridPadding::Border, aligned}, units, swapsAxes, points});
            }
        }
        if (auto match = trials.conclude(true))
            return match;
    }
    return std::nullopt;
}

} // namespace warplens::explain
