#include "app/explain/search.h"

#include "app/document/grid_generator.h"
#include "app/explain/features.h"
#include "app/explain/mistakes.h"
#include "app/explain/nearest_fit.h"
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

struct Placement {
    Box from;
    Box to;
    bool operator==(const Placement&) const = default;
};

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

/// What is left of the output without the plain bars at its edges.
Box contentOf(const Evidence& evidence) {
    const Size size = evidence.theirs.size();
    Box content{size.width, size.height, 0, 0};
    const Pixel bar{size.width - 1, size.height - 1};
    const auto differs = [&](Pixel pixel) {
        for (Index channel = 0; channel < evidence.channels(); ++channel) {
            if (evidence.theirValue(channel, pixel) != evidence.theirValue(channel, bar))
                return true;
        }
        return false;
    };
    for (Index y = 0; y < size.height; ++y) {
        Index first = 0;
        Index end = size.width;
        while (first < end && !differs({first, y}))
            ++first;
        while (end > first && !differs({end - 1, y}))
            --end;
        if (first < end)
            content = {std::min(content.x0, first), std::min(content.y0, y),
                       std::max(content.x1, end), y + 1};
    }
    return content;
}

template <class T>
void addOnce(std::vector<T>& list, const T& item) {
    if (std::find(list.begin(), list.end(), item) == list.end())
        list.push_back(item);
}

std::vector<Placement> usualPlacements(const Evidence& evidence) {
    const Box source = Box::whole(evidence.source.size());
    const Size output = evidence.outputSize;
    const Box boxed = letterboxPlace(source.size(), output);
    std::vector<Placement> placements{{source, Box::whole(output)}};
    addOnce(placements, {source, boxed});
    addOnce(placements, {source, Box::whole(boxed.size())});
    if (const Box content = contentOf(evidence); !content.empty())
        addOnce(placements, {source, content});
    return placements;
}

/// What was meant comes first, so that it is the one reported among fits that tie.
std::vector<Guess> scoredGuesses(const Evidence& evidence,
                                 const std::optional<WarpSettings>& meant) {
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
        const Affine centres = outputToSourceOf(placement.from, placement.to, Anchoring::Centres);
        double leftOver = 1;
        for (const Behaviour behaviour : {Behaviour::TorchBilinear, Behaviour::TorchBilinearAligned,
                                          Behaviour::TorchNearest, Behaviour::TorchArea})
            leftOver = std::min(
                leftOver,
                fitValuesInEitherOrder(evidence, {Resize{behaviour, placement.from, placement.to}})
                    .leftOver);
        guesses.push_back({centres, placement, leftOver});
    }
    return guesses;
}

void tryEachMode(Trials& trials, const Affine& matrix) {
    for (const Interpolation mode : choicesOf<Interpolation>())
        trials.tryWarp(matrix, mode);
}

/// The whole pixels that a resize would have taken and made, if the matrix is that of one.
std::vector<Placement> placementsNear(const Evidence& evidence, const Affine& matrix,
                                      Anchoring anchoring) {
    const auto& m = matrix.m;
    const Size source = evidence.source.size();
    const Affine upright{{m[0], 0, m[2], 0, m[4], m[5]}};
    const auto back = upright.inverted();
    if (!back || m[0] < 0 || m[4] < 0 ||
        distanceBetween(matrix, upright, evidence.outputSize) > std::max({1.0, m[0], m[4]}))
        return {};
    // How far a box's first and last edges lie from its pixels' numbers, here and in the source.
    const auto [first, last] = anchoring == Anchoring::Centres   ? std::pair(0.5, 0.5)
                               : anchoring == Anchoring::Corners ? std::pair(0.0, 1.0)
                                                                 : std::pair(0.0, 0.0);
    const double floored = anchoring == Anchoring::Origin ? 0.5 : 0;
    const auto mapped = [&, first = first, last = last](const Box& box, const Affine& map) {
        const Point from =
            map({static_cast<double>(box.x0) - first, static_cast<double>(box.y0) - first});
        const Point to =
            map({static_cast<double>(box.x1) - last, static_cast<double>(box.y1) - last});
        return Box{std::llround(from.x + first), std::llround(from.y + first),
                   std::llround(to.x + last), std::llround(to.y + last)};
    };
    std::vector<Placement> placements;
    const auto add = [&](const Box& from, const Box& to) {
        if (!from.empty() && !to.empty() && source.contains({from.x0, from.y0}) &&
            source.contains({from.x1 - 1, from.y1 - 1}) &&
            to.size().area() < 16 * evidence.outputSize.area())
            addOnce(placements, {from, to});
    };
    add(Box::whole(source),
        mapped(Box::whole(source), *back * Affine::translation(-floored, -floored)));
    for (const Box& to : {Box::whole(evidence.outputSize), contentOf(evidence)})
        add(mapped(to, Affine::translation(floored, floored) * upright), to);
    return placements;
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
            const Affine exact = outputToSourceOf(placement.from, placement.to, anchoring);
            if (distanceBetween(exact, bilinear.outputToSource, evidence.outputSize) >
                std::max(0.75, exact.m[0] / 2))
                continue;
            trials.tryResizes(placement.from, placement.to, anchoring);
            tryEachMode(trials, exact);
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
                                           const std::optional<WarpSettings>& meant) {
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
        // An enlarging area filter is like none of those that a placement is scored with.
        if (guess.leftOver > std::min(guess.placement ? 3 * least + 0.03 : 2 * least + 0.004, 0.9))
            continue;
        if (guess.placement)
            trials.tryResizes(guess.placement->from, guess.placement->to);
        tryOnce(guess.outputToSource);
        // A matrix that is also a resize with a crop may tie with the libraries' resizes.
        for (const Placement& placement :
             placementsNear(evidence, guess.outputToSource, Anchoring::Centres)) {
            const auto isGuessed = [&](const Guess& other) { return other.placement == placement; };
            if (std::none_of(guesses.begin(), guesses.end(), isGuessed) &&
                distanceBetween(outputToSourceOf(placement.from, placement.to, Anchoring::Centres),
                                guess.outputToSource, evidence.outputSize) < 1e-6)
                trials.tryResizes(placement.from, placement.to, Anchoring::Centres);
        }
    }
    return trials.conclude(true);
}

std::optional<Match> searchAnyMatrix(const Evidence& evidence, Trials& trials,
                                     const std::optional<WarpSettings>& meant,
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
    const Window whole = Window::whole(evidence.theirs.size());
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
