#include "app/explain/search.h"

#include "app/explain/features.h"
#include "app/explain/fitted_filters.h"
#include "app/explain/grid_search.h"
#include "app/explain/mistakes.h"
#include "app/explain/nearest_fit.h"
#include "app/explain/placements.h"
#include "app/explain/simple_numbers.h"
#include "app/explain/value_fit.h"
#include "gpu/core/contains.h"

namespace warplens::explain {
namespace {

using namespace limits;

constexpr std::array kAnchorings{Anchoring::Centres, Anchoring::Corners, Anchoring::Origin};

ValueFit likenessOf(const Evidence& evidence, const Homography& matrix) {
    if (!isUsable(matrix, evidence.outputSize))
        return {};
    return fitValuesInEitherOrder(evidence, {warpBy(matrix, evidence.outputSize)});
}

/// What was meant comes first, so that it is the one reported among fits that tie.
std::vector<Homography> likelyMatrices(Size source, Size output, const Leads& leads) {
    std::vector<Homography> matrices;
    const auto add = [&](const Affine& matrix) { addOnce(matrices, Homography::of(matrix)); };
    if (std::optional<stage::Warp> meant = leads.meant) {
        meant->size = output;
        matrices.push_back(meant->wholeOutputToSource(source));
        for (const Mistake& mistake : mistakesOf(*meant, source, output))
            add(mistake.outputToSource);
    }
    if (const auto earlier = leads.earlier ? leads.earlier->mapping() : std::nullopt;
        earlier && !leads.earlier->estimated)
        addOnce(matrices, *earlier);
    const double across = static_cast<double>(source.width) / static_cast<double>(output.width);
    const double down = static_cast<double>(source.height) / static_cast<double>(output.height);
    // What a kernel does that multiplies each coordinate by the scale, and no more.
    add(Affine::scaling(across, down));
    add(letterboxMatrix(source, output));
    add(letterboxMatrix(source, output, BoxAlignment::TopLeft));
    // A centre crop that fills the output, and the same after a resize to 256/224 of its size.
    for (const double share : {1.0, 0.875})
        add(turnAboutCentre(0, std::min(across, down) * share, output, source));
    return matrices;
}

double slackOf(const Estimate& estimate) {
    return std::clamp(kStandardErrorsOfSlack * estimate.error, kLeastSlack, kMostSlack);
}

} // namespace

Search::Guess Search::scored(const Homography& matrix) const {
    return {matrix, {}, likenessOf(m_evidence, matrix).leftOver};
}

Search::Guess Search::scored(const Placement& placement) const {
    const auto leftOverBy = [&](const char* like) {
        return fitValuesInEitherOrder(m_evidence, {PlacedResize{placement, {like}}}).leftOver;
    };
    Guess guess{Homography::of(placement.outputToSource()), placement};
    for (const Anchoring anchoring : kAnchorings)
        guess.leftOver = std::min(
            guess.leftOver, scored(Homography::of(placement.outputToSource({anchoring}))).leftOver);
    if (guess.leftOver < 0.95) {
        guess.wideLeftOver = leftOverBy("torch-bilinear-antialias");
        const Affine floored = placement.outputToSource({Anchoring::Origin, -0.5});
        const Sampling nearest{warpBy(floored, m_evidence.outputSize, Interpolation::Nearest)};
        guess.leftOver = std::min({guess.leftOver, guess.wideLeftOver,
                                   fitValuesInEitherOrder(m_evidence, nearest).leftOver});
    }
    return guess;
}

void Search::makeGuesses() {
    const auto score = [this](const auto& geometry) { return scored(geometry); };
    m_guesses = mapInParallel(
        likelyMatrices(m_evidence.source.size(), m_evidence.outputSize, m_leads), score);
    std::vector<Placement> placements = usualPlacements(m_evidence);
    if (m_leads.earlier && m_leads.earlier->resize())
        addOnce<Placement>(placements, *m_leads.earlier->resize());
    for (const Placement& placement : reorientedPlacements(m_evidence)) {
        if (scored(Homography::of(placement.outputToSource())).leftOver < kWorthAligning)
            placements.push_back(placement);
    }
    // A matrix that is also a resize with a crop may tie with the libraries' resizes.
    for (const Guess& guess : m_guesses) {
        const bool isMeant = m_leads.meant && &guess == &m_guesses.front();
        if (guess.leftOver > (isMeant ? kUnlike : kInPlace) || !guess.outputToSource.isAffine())
            continue;
        for (const Anchoring anchoring : kAnchorings) {
            for (const Placement& placement :
                 placementsNear(m_evidence, guess.outputToSource.topRows(), anchoring)) {
                // Padding the source is slow, and is tried only if nothing plainer fits.
                if ((isMeant || anchoring == Anchoring::Centres) && !placement.padsSource() &&
                    distanceBetween(placement.outputToSource({anchoring}), guess.outputToSource,
                                    m_evidence.outputSize) < 1e-6)
                    addOnce(placements, placement);
            }
        }
    }
    for (const Guess& guess : mapInParallel(placements, score))
        m_guesses.push_back(guess);
}

void Search::tryEachMode(const Homography& matrix) {
    const auto isSame = [&](const Homography& other) {
        return distanceBetween(matrix, other, m_evidence.outputSize) < 1e-9;
    };
    if (std::any_of(m_triedMatrices.begin(), m_triedMatrices.end(), isSame))
        return;
    m_triedMatrices.push_back(matrix);
    for (const Interpolation mode : choicesOf<Interpolation>())
        m_trials.tryWarp(warpBy(matrix, m_evidence.outputSize, mode));
}

void Search::tryResizes(const Guess& guess) {
    if (!guess.placement || contains(m_triedPlacements, *guess.placement))
        return;
    m_triedPlacements.push_back(*guess.placement);
    const Point shrink = shrinkOf(guess.outputToSource, m_evidence.outputSize);
    const bool mayBeWide = std::max(shrink.x, shrink.y) < 2.5 ||
                           kLikelyWideFilter.admits(guess.wideLeftOver, guess.leftOver);
    std::vector<PlacedResize> resizes = resizesAt(m_evidence, *guess.placement);
    std::erase_if(resizes, [&](const PlacedResize& resize) {
        return !mayBeWide &&
               (resize.filter() == Filter::Antialias || resize.filter() == Filter::Area);
    });
    m_trials.tryResizes(resizes);
}

std::optional<Match> Search::amongKnown() {
    if (m_leads.grid)
        return searchGridReadings(m_evidence, m_trials, *m_leads.grid);
    makeGuesses();
    double least = 1;
    for (const Guess& guess : m_guesses)
        least = std::min(least, guess.leftOver);
    for (const Guess& guess : m_guesses) {
        // What was meant may tie with a better guess, as a nearest filter on exact ties does.
        const bool isMeant = m_leads.meant && &guess == &m_guesses.front();
        if (!isMeant &&
            !(guess.placement ? kLikelyPlacement : kLikelyMatrix).admits(guess.leftOver, least))
            continue;
        // With this much left over, no library's resize is at that place.
        if (guess.leftOver < kUnlike)
            tryResizes(guess);
        tryEachMode(guess.outputToSource);
    }
    return m_trials.conclude(true);
}

void Search::tryPlacementsNear(const std::vector<Affine>& matrices) {
    std::vector<Placement> placements;
    for (const Affine& matrix : matrices) {
        for (const Anchoring anchoring : kAnchorings) {
            for (const Placement& placement : placementsNear(m_evidence, matrix, anchoring))
                addOnce(placements, placement);
        }
    }
    std::vector<Guess> guesses =
        mapInParallel(placements, [this](const Placement& one) { return scored(one); });
    std::stable_sort(guesses.begin(), guesses.end(),
                     [](const Guess& a, const Guess& b) { return a.leftOver < b.leftOver; });
    guesses.resize(std::min<std::size_t>(guesses.size(), 4));
    for (const Guess& guess : guesses) {
        if (!kBestPlacement.admits(guess.leftOver, guesses.front().leftOver) || !guess.placement)
            continue;
        tryResizes(guess);
        for (const Anchoring anchoring : kAnchorings)
            tryEachMode(Homography::of(guess.placement->outputToSource({anchoring})));
    }
}

/// Tries all that a roughly right matrix may be, the resizes first: they have no free numbers.
std::optional<Match> Search::near(const Homography& rough, Freedom freedom) {
    const Size output = m_evidence.outputSize;
    const bool reversed = likenessOf(m_evidence, rough).map.reversed;
    const Estimate bilinear = alignFinely(m_evidence, warpBy(rough, output), reversed, freedom);
    const double leftOver = likenessOf(m_evidence, bilinear.mapping()).leftOver;
    if (!(leftOver < kWorthAligning))
        return std::nullopt;
    if (freedom == Freedom::Affine) {
        const Affine& matrix = bilinear.warp.matrix;
        const Point shrink = shrinkOf(bilinear.mapping(), output);
        const bool mayBeAntialiased =
            std::max(shrink.x, shrink.y) > kAliasingShrink &&
            bilinear.error > kMostSlack / kStandardErrorsOfSlack &&
            !placementsNear(m_evidence, matrix, Anchoring::Centres).empty();
        tryPlacementsNear(mayBeAntialiased
                              ? std::vector{matrix, alignToBlurred(m_evidence, matrix, reversed)}
                              : std::vector{matrix});
        if (auto match = m_trials.conclude(false))
            return match;
    }
    if (leftOver < kUnlike) {
        if (auto match = withEstimatedWarp(bilinear, reversed, freedom))
            return match;
    }
    return withFittedFilter();
}

std::optional<Match> Search::withEstimatedWarp(const Estimate& bilinear, bool reversed,
                                               Freedom freedom) {
    std::vector<std::pair<stage::Warp, double>> estimates{{bilinear.warp, slackOf(bilinear)}};
    const auto addAligned = [&](const stage::Warp& start) {
        if (const Estimate found = alignFinely(m_evidence, start, reversed, freedom);
            found.error < 1)
            estimates.emplace_back(found.warp, slackOf(found));
    };
    addAligned(warpBy(bilinear.mapping(), m_evidence.outputSize, Interpolation::Bicubic));
    if (const auto cubic = withFittedCubic(m_evidence, estimates.back().first))
        addAligned(*cubic);
    // The freer fit may only have found a better affine matrix.
    for (std::size_t i = 0; freedom == Freedom::Perspective && i < estimates.size(); ++i) {
        const Size size = m_evidence.outputSize;
        stage::Warp flat = estimates[i].first;
        const Homography tilted = Sampling{flat}.mapping().value_or(Homography{});
        flat.setNumbers(flattened(tilted, size).m);
        if (distanceBetween(flat.matrix, tilted, size) > kSameMatrix)
            continue;
        const Estimate found = alignFinely(m_evidence, flat, reversed, Freedom::Affine);
        m_trials.tryWarp(found.warp, slackOf(found));
        if (auto match = m_trials.conclude(false))
            return match;
    }
    if (freedom == Freedom::Affine) {
        if (const auto nearest = fitNearest(m_evidence, bilinear.warp.matrix, reversed))
            estimates.emplace_back(warpBy(*nearest, m_evidence.outputSize, Interpolation::Nearest),
                                   kSteppedSlack);
        for (const auto& [warp, slack] : estimates) {
            // At the most slack, the estimate is of a filter that does not fit.
            if (slack >= kMostSlack && warp.mode == Interpolation::Bicubic)
                continue;
            stage::Warp simple = warp;
            for (const Affine& matrix : simplerMatrices(
                     warp.matrix, slack, m_evidence.source.size(), m_evidence.outputSize)) {
                simple.matrix = matrix;
                m_trials.tryWarp(simple);
            }
        }
        if (auto match = m_trials.conclude(false))
            return match;
    }
    for (const auto& [warp, slack] : estimates)
        m_trials.tryWarp(warp, slack);
    return m_trials.conclude(true);
}

std::optional<Match> Search::withFittedFilter() {
    const std::optional<Scored> resize = m_trials.nearestResize();
    const double least = m_trials.leastLeftOver();
    if (resize && resize->score < kUnlike && kLikelyMatrix.admits(resize->score, least)) {
        const PlacedResize& found = *resize->fit.sampling.resize();
        const std::size_t before = m_fittedPlacements.size();
        addOnce<Placement>(m_fittedPlacements, found);
        if (m_fittedPlacements.size() > before)
            m_trials.tryResizes(withFittedFilters(m_evidence, found));
    }
    return m_trials.conclude(true);
}

std::optional<Match> Search::byEstimating() {
    if (m_leads.grid)
        return std::nullopt;
    const Size size = m_evidence.outputSize;
    if (const std::optional<Scored> known = m_trials.nearestOther();
        known && known->score < kInPlace) {
        if (const auto cubic = withFittedCubic(m_evidence, *known->fit.sampling.warp()))
            m_trials.tryWarp(*cubic);
        if (auto match = m_trials.conclude(false))
            return match;
    }
    const Pyramid source(m_evidence.floatSource);
    const Pyramid output(m_evidence.tameTheirs);
    std::vector<Homography> tried;
    const auto searchFrom = [&](const Homography& start, Freedom freedom) -> std::optional<Match> {
        if (!isUsable(start, size))
            return std::nullopt;
        // Fine detail is aligned best from the start itself, and blurred it can mislead.
        const Guess before = scored(start);
        const Guess after = before.leftOver < kSurelyInPlace && freedom == Freedom::Affine
                                ? before
                                : scored(alignCoarsely(source, output, start, freedom));
        const Guess& rough = after.leftOver <= before.leftOver ? after : before;
        const auto isSame = [&](const Homography& other) {
            return distanceBetween(rough.outputToSource, other, size) < 0.3;
        };
        if (rough.leftOver > kWorthAligning || std::any_of(tried.begin(), tried.end(), isSame))
            return std::nullopt;
        return near(tried.emplace_back(rough.outputToSource), freedom);
    };

    const Guess& best =
        *std::min_element(m_guesses.begin(), m_guesses.end(),
                          [](const Guess& a, const Guess& b) { return a.leftOver < b.leftOver; });
    std::vector<Homography> starts;
    if (const auto earlier = m_leads.earlier ? m_leads.earlier->mapping() : std::nullopt)
        starts.push_back(*earlier);
    else if (best.leftOver < kWorthAligning)
        starts.push_back(best.outputToSource);
    for (int effort = 0; effort <= kFeatureEfforts; ++effort) {
        for (const Homography& start : starts) {
            if (auto match =
                    searchFrom(start, start.isAffine() ? Freedom::Affine : Freedom::Perspective))
                return match;
        }
        // A slight perspective looks like an affine matrix that is a little off everywhere.
        const std::optional<Scored> nearest = m_trials.nearestUnpadded();
        if (nearest && nearest->score < kUnlike) {
            const Homography start = nearest->fit.sampling.mapping().value_or(Homography{});
            const Guess tilted = scored(alignCoarsely(source, output, start, Freedom::Perspective));
            const Estimate fine = alignFinely(
                m_evidence,
                warpBy(tilted.leftOver < nearest->score ? tilted.outputToSource : start, size),
                nearest->fit.values.reversed, Freedom::Perspective);
            if (start.isAffine() && distanceBetween(fine.mapping(), start, size) > kSameMatrix &&
                scored(fine.mapping()).leftOver < 0.7 * nearest->score) {
                if (auto match = near(fine.mapping(), Freedom::Perspective))
                    return match;
            }
        }
        if (effort == kFeatureEfforts ||
            m_trials.leastLeftOver() <
                (effort == 0 && !m_leads.earlier ? kSurelyInPlace : kInPlace))
            break;
        starts = matchFeatures(source, output, effort);
    }
    return std::nullopt;
}

bool resembles(const Evidence& evidence, const Tensor& otherSource, const Leads& leads) {
    const Size output = evidence.outputSize;
    std::vector<Homography> matrices = likelyMatrices(otherSource.size(), output, leads);
    matrices.push_back(Homography::of(Anchor{}.matrix(otherSource.size(), output)));
    return std::any_of(matrices.begin(), matrices.end(), [&](const Homography& matrix) {
        if (!isUsable(matrix, output))
            return false;
        const Sampling sampling{warpBy(matrix, output)};
        Rendering rendering =
            Rendering::holding(evidence, sampling,
                               runStages(*evidence.backend, otherSource,
                                         sampling.stages(output, {0}), evidence.sample));
        return fitValuesInEitherOrder(evidence, sampling, rendering).leftOver < kWorthAligning;
    });
}

} // namespace warplens::explain
