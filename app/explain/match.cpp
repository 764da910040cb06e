#include "app/explain/match.h"

#include "app/explain/defects.h"
#include "app/explain/paddings.h"
#include "app/explain/residual_hints.h"

namespace warplens::explain {
namespace {

constexpr std::size_t kMostCloseFits = 8;

bool rendersAlike(const Candidate& a, const Candidate& b) {
    const Sampling& first = a.sampling;
    const Sampling& second = b.sampling;
    return a.fill == b.fill && first.slack == second.slack &&
           ((first.warp() && second.warp() && *first.warp() == *second.warp()) ||
            (first.resize() && second.resize() && *first.resize() == *second.resize()));
}

Index strictMisses(const Evidence& evidence, Candidate fit) {
    fit.sampling.slack = 0;
    return missesOf(evidence, fit).count;
}

/// The play of an estimated matrix can hide OpenCV 4's steps. Without it, the right arithmetic
/// misses far fewer pixels.
void dropWorseArithmetic(const Evidence& evidence, std::vector<Candidate>& fits) {
    const auto arithmeticOf = [](const Candidate& fit) {
        const stage::Warp* warp = fit.sampling.warp();
        return warp && fit.sampling.estimated && warp->mode != Interpolation::Nearest
                   ? std::optional(warp->arithmetic)
                   : std::nullopt;
    };
    const auto firstWith = [&](Arithmetic arithmetic) {
        return std::find_if(fits.begin(), fits.end(),
                            [&](const Candidate& fit) { return arithmeticOf(fit) == arithmetic; });
    };
    if (firstWith(Arithmetic::Float) == fits.end() || firstWith(Arithmetic::OpenCv4) == fits.end())
        return;
    const Index plain = strictMisses(evidence, *firstWith(Arithmetic::Float));
    const Index stepped = strictMisses(evidence, *firstWith(Arithmetic::OpenCv4));
    if (2 * std::max(plain, stepped) > 3 * std::min(plain, stepped) + 100)
        std::erase_if(fits, [&](const Candidate& fit) {
            return arithmeticOf(fit) == (plain > stepped ? Arithmetic::Float : Arithmetic::OpenCv4);
        });
}

/// A nearest warp matches whichever way its ties fall, but replays only one way. So it is nudged to
/// that side, and a resize that has the very pixels goes before it.
void settleTies(const Evidence& evidence, std::vector<Candidate>& fits) {
    Candidate& first = fits.front();
    if (!first.sampling.warp() || first.sampling.filter() != Filter::Nearest)
        return;
    Index fewest = strictMisses(evidence, first);
    if (fewest == 0)
        return;
    const auto isResize = [](const Candidate& fit) { return fit.sampling.resize() != nullptr; };
    if (const auto named = std::find_if(fits.begin(), fits.end(), isResize); named != fits.end()) {
        std::rotate(fits.begin(), named, named + 1);
        return;
    }
    const stage::Warp warp = *first.sampling.warp();
    for (int shift = 1; shift <= Rendering::kShifts; ++shift) {
        Candidate nudged = first;
        nudged.sampling.how = shiftedBy(warp, Rendering::offsetOf(shift, first.sampling.slack / 4));
        if (const Index misses = strictMisses(evidence, nudged); misses < fewest) {
            fewest = misses;
            first = nudged;
        }
    }
}

/// At a whole ratio, hundreds of resizes with their options and roundings tie. Checking one more on
/// every pixel is worth it only if that adds a library, a rounding or an order to the ties.
bool tellsNothingNew(const Candidate& fit, const std::vector<Candidate>& known) {
    const PlacedResize* resize = fit.sampling.resize();
    const auto hasItsLibrary = [&](const Candidate& other) {
        return other.sampling.resize() &&
               other.sampling.resize()->method.like == resize->method.like;
    };
    const auto hasItsValues = [&](const Candidate& other) {
        return other.rounding == fit.rounding && other.values.reversed == fit.values.reversed;
    };
    return resize && std::any_of(known.begin(), known.end(), hasItsLibrary) &&
           std::any_of(known.begin(), known.end(), hasItsValues);
}

std::optional<Match> verified(const Evidence& evidence, const std::vector<Candidate>& fits,
                              bool seekDefects, const KeepGoing& keepGoing) {
    const Region whole = Region::whole(evidence.theirs.size());
    Match match;
    Index fewest = seekDefects ? std::numeric_limits<Index>::max() : 0;
    std::vector<bool> done(fits.size());
    for (std::size_t first = 0; first < fits.size(); ++first) {
        Rendering rendering(evidence, fits[first].sampling, fits[first].fill, whole);
        for (std::size_t i = first; i < fits.size(); ++i) {
            const Candidate& fit = fits[i];
            if (done[i] || (i > first && !rendersAlike(fit, fits[first])))
                continue;
            done[i] = true;
            if (tellsNothingNew(fit, match.fits))
                continue;
            keepGoing();
            const Misses misses = missesOf(evidence, fit, rendering);
            const auto isDamaged = [&](Index at) {
                return std::any_of(match.defects.begin(), match.defects.end(), [&](const Box& box) {
                    return box.contains(pixelOf(whole, at));
                });
            };
            // The box around scattered values holds good pixels too, which a tie must match.
            bool matches =
                misses.count - misses.count / 8 <= fewest && (!match.fits.empty() || !seekDefects);
            for (Index at = 0; matches && misses.count > 0 && at < std::ssize(misses.flags); ++at)
                matches = misses.flags[at] == 0 || isDamaged(at);
            if (matches) {
                match.fits.push_back(fit);
            } else if (misses.count < fewest) {
                if (auto defects = locateDefects(evidence, fit, misses); !defects.empty()) {
                    match = {{fit}, std::move(defects)};
                    fewest = misses.count;
                }
            }
        }
    }
    dropWorseArithmetic(evidence, match.fits);
    if (match.fits.empty())
        return std::nullopt;
    settleTies(evidence, match.fits);
    return match;
}

std::vector<Candidate> amongTheBest(const std::vector<Scored>& all, bool seekDefects) {
    double fewest = seekDefects ? HUGE_VAL : 0;
    for (const Scored& entry : all)
        fewest = std::min(fewest, entry.score);
    std::vector<Candidate> best;
    for (const Scored& entry : all) {
        if (entry.score <= fewest + std::floor(fewest / 8))
            best.push_back(entry.fit);
    }
    return best;
}

/// The padding that misses the fewest pixels, and what that leaves. Nothing if it is not close.
std::optional<std::pair<Candidate, Remainder>> closest(const Evidence& evidence,
                                                       const Candidate& fit) {
    const Region whole = Region::whole(evidence.theirs.size());
    std::vector<Candidate> padded = withEachPadding(evidence, fit);
    for (const Candidate& hard : withHardEdges(evidence, fit))
        padded.push_back(hard);
    std::optional<std::pair<Candidate, Remainder>> best;
    for (const Candidate& one : padded) {
        const Zones zones(one.sampling, evidence.source.size());
        Rendering rendering(evidence, one.sampling, one.fill, whole);
        const Misses misses = missesOf(evidence, one, rendering, limits::kCloseError);
        if (misses.countIn(Zone::Inside, zones, whole) > 0)
            return std::nullopt;
        if (misses.countIn(Zone::Outside, zones, whole) > 0 ||
            (best && misses.count >= best->second.rimPixels))
            continue;
        const Misses exactly = missesOf(evidence, one, rendering);
        const bool differs = misses.count == 0 || exactly.countIn(Zone::Inside, zones, whole) > 0;
        best = {one, {.withinALevel = differs, .rimPixels = misses.count}};
        if (misses.count == 0)
            break;
    }
    return best;
}

} // namespace

std::optional<Match> exactMatch(const Evidence& evidence, const std::vector<Scored>& byMisses,
                                bool seekDefects, const KeepGoing& keepGoing) {
    const Region sample = spreadOver(evidence.theirs.size(), limits::kSampledPixels);
    const std::vector<Candidate> inside = amongTheBest(byMisses, seekDefects);
    // A hard edge and a clamp count only where nothing plainer fits.
    for (const bool isPlain : {true, false}) {
        keepGoing();
        std::vector<Scored> padded;
        const auto scoredPaddingsOf = [&](const Candidate& fit) {
            std::vector<Scored> scored;
            const auto add = [&](const std::vector<Candidate>& fits) {
                for (const Candidate& one : fits) {
                    Rendering rendering(evidence, one.sampling, one.fill, sample);
                    scored.push_back(
                        {one, static_cast<double>(missesOf(evidence, one, rendering).count)});
                }
            };
            if (fit.clampsOvershoot != isPlain)
                add(withEachPadding(evidence, fit));
            if (!isPlain)
                add(withHardEdges(evidence, fit));
            return scored;
        };
        for (const std::vector<Scored>& scored : mapInParallel(inside, scoredPaddingsOf))
            padded.insert(padded.end(), scored.begin(), scored.end());
        if (auto match =
                verified(evidence, amongTheBest(padded, seekDefects), seekDefects, keepGoing))
            return match;
    }
    return std::nullopt;
}

std::optional<Match> closeMatch(const Evidence& evidence, std::vector<Scored> byRms,
                                const KeepGoing& keepGoing) {
    std::stable_sort(byRms.begin(), byRms.end(),
                     [](const Scored& a, const Scored& b) { return a.score < b.score; });
    std::erase_if(byRms, [least = byRms.empty() ? 0 : byRms.front().score](const Scored& entry) {
        return entry.score > 1.1 * least + 0.02;
    });
    byRms.resize(std::min(byRms.size(), kMostCloseFits), {{{stage::Warp{}}}, 0});
    for (const bool coarse : {false, true}) {
        Match match;
        for (Scored entry : byRms) {
            keepGoing();
            if (coarse && (!entry.fit.sampling.warp() || entry.fit.sampling.isStepped()))
                continue;
            if (coarse)
                entry.fit.sampling.slack = limits::kCoarseSlack;
            const auto found = closest(evidence, entry.fit);
            if (!found ||
                (!match.fits.empty() && found->second.rimPixels > match.remainder.rimPixels))
                continue;
            if (match.fits.empty() || found->second.rimPixels < match.remainder.rimPixels)
                match = {{}, {}, found->second};
            match.fits.push_back(found->first);
        }
        if (match.fits.empty())
            continue;
        match.remainder.coarseCoordinates = coarse;
        const Candidate& first = match.fits.front();
        if (match.remainder.withinALevel && followsAPattern(evidence, first))
            return std::nullopt;
        return match;
    }
    return std::nullopt;
}

std::vector<Candidate> fitsOfItem(const Evidence& evidence, const Match& match) {
    const Region whole = Region::whole(evidence.theirs.size());
    std::vector<Candidate> holding;
    for (const Candidate& fit : match.fits) {
        Candidate own = fit;
        if (auto* grid = std::get_if<GridReading>(&own.sampling.how))
            grid->generate(evidence.source.size(), evidence.outputSize, evidence.item);
        const Zones zones(own.sampling, evidence.source.size());
        const Misses misses =
            missesOf(evidence, own, match.remainder.withinALevel ? limits::kCloseError : 0);
        bool holds = true;
        for (Index i = 0; holds && misses.count > 0 && i < std::ssize(misses.flags); ++i) {
            const Pixel pixel = pixelOf(whole, i);
            holds = misses.flags[i] == 0 ||
                    (match.remainder.rimPixels > 0 && zones.at(pixel) == Zone::Rim) ||
                    std::any_of(match.defects.begin(), match.defects.end(),
                                [&](const Box& box) { return box.contains(pixel); });
        }
        if (holds)
            holding.push_back(fit);
    }
    return holding;
}

} // namespace warplens::explain
