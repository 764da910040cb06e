#include "app/explain/trials.h"

#include "app/explain/defects.h"
#include "app/explain/value_fit.h"

namespace warplens::explain {
namespace {

/// A sampling whose median error is above this many levels cannot be mended by any rounding.
constexpr double kHopelessError = 1.3;
constexpr double kLargestDamagedShare = 0.45;
/// OpenCV's steps make an estimate worse than its statistics say.
constexpr double kLeastSteppedSlack = 0.004;
constexpr Index kLongestOpenCv4Side = 32766;

/// What coordinates computed in float32 lose.
double float32Slack(const Evidence& evidence) {
    const Size source = evidence.source.size();
    const Size output = evidence.outputSize;
    return 6e-7 * static_cast<double>(std::max(
                      {source.width, source.height, output.width, output.height, Index{200}}));
}

bool rendersAlike(const Candidate& a, const Candidate& b) {
    const auto key = [](const Candidate& fit) {
        const Sampling& sampling = fit.sampling;
        const Warp warp = sampling.warp() ? *sampling.warp() : Warp{};
        const PlacedResize resize = sampling.resize() ? *sampling.resize() : PlacedResize{};
        return std::tuple(fit.fill, sampling.slack, sampling.hardEdge, sampling.how.index(),
                          warp.outputToSource, warp.mode, warp.padding, warp.arithmetic, resize);
    };
    return !a.sampling.grid() && key(a) == key(b);
}

/// The fallbacks count only where nothing plainer fits.
int rankOf(const Candidate& fit) {
    return fit.sampling.hardEdge || fit.clampsOvershoot ? 1 : 0;
}

/// The play of an estimated matrix can hide OpenCV 4's steps. Without it, the right arithmetic
/// misses far fewer pixels.
void dropWorseArithmetic(const Evidence& evidence, std::vector<Candidate>& fits) {
    const auto arithmeticOf = [](const Candidate& fit) {
        const Warp* warp = fit.sampling.warp();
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
    const auto strictMisses = [&](Arithmetic arithmetic) {
        Candidate fit = *firstWith(arithmetic);
        fit.sampling.slack = 0;
        Rendering rendering(evidence, fit.sampling, fit.fill,
                            Region::whole(evidence.theirs.size()));
        return missesOf(evidence, fit, rendering).count;
    };
    const Index plain = strictMisses(Arithmetic::Float);
    const Index stepped = strictMisses(Arithmetic::OpenCv4);
    if (2 * std::max(plain, stepped) > 3 * std::min(plain, stepped) + 100)
        std::erase_if(fits, [&](const Candidate& fit) {
            return arithmeticOf(fit) == (plain > stepped ? Arithmetic::Float : Arithmetic::OpenCv4);
        });
}

} // namespace

void Trials::tryWarp(const Affine& outputToSource, Interpolation mode, double slack) {
    const bool estimated = slack > 0;
    Warp warp{outputToSource, m_evidence.outputSize, mode, WarpPadding::Border};
    trySampling({warp, std::max(slack, float32Slack(m_evidence)), false, estimated});
    const Size source = m_evidence.source.size();
    if (std::max(source.width, source.height) > kLongestOpenCv4Side)
        return;
    warp.arithmetic = Arithmetic::OpenCv4;
    trySampling({warp, estimated ? std::max(slack, kLeastSteppedSlack) : 0, false, estimated});
}

void Trials::tryResizes(const Placement& placement, std::optional<Anchoring> only) {
    const Size from = placement.from.size();
    const Size to = placement.to.size();
    for (const ResizeSpec& spec : resizeCatalogue()) {
        // ONNX's and TensorFlow's are not searched for: their coordinates are options of their own.
        if (spec.library == Library::Onnx || spec.library == Library::TensorFlow ||
            only.value_or(spec.anchoring) != spec.anchoring)
            continue;
        if (spec.name.starts_with("pillow12") &&
            !resizeNamed("pillow-bilinear").startsWithColumns(from, to))
            continue; // no different from Pillow 13's
        trySampling({PlacedResize{placement, &spec}});
        const bool mayHaveAlpha = m_evidence.source.type() == PixelType::U8 &&
                                  (m_evidence.channels() == 2 || m_evidence.channels() == 4);
        if (mayHaveAlpha && spec.library == Library::Pillow && spec.filter != Filter::Nearest)
            trySampling({PlacedResize{placement, &spec, AlphaUse::Plain}});
        // OpenCV's filters do not round alike in both directions, as the others' do.
        if (placement.flip && spec.library == Library::OpenCv && spec.filter != Filter::Nearest)
            trySampling(
                {PlacedResize{{placement.from, placement.to,
                               Mirroring{placement.flip->axes, !placement.flip->comesFirst}},
                              &spec}});
    }
}

void Trials::tryGrid(const GridReading& reading) {
    trySampling({reading, float32Slack(m_evidence)});
}

void Trials::trySampling(const Sampling& sampling) {
    m_keepGoing();
    Rendering rendering(m_evidence, sampling, {}, m_evidence.sample);
    const bool integers = m_evidence.hasIntegerSource();
    for (const bool reversed : {false, true}) {
        if (reversed && m_evidence.channels() < 2)
            break;
        Candidate fit{
            sampling, integers ? Rounding::Round : Rounding::None, {.reversed = reversed}};
        const ValueFit rough = fitValues(m_evidence, fit, rendering, true);
        if (rough.leftOver < m_leastLeftOver) {
            m_leastLeftOver = rough.leftOver;
            m_nearest = {sampling, m_evidence.theirsAreWhole ? fit.rounding : Rounding::None,
                         rough.map};
        }
        const double stored =
            rough.map.undoingError(m_evidence.theirStorageError, m_evidence.theirsAreWhole);
        if (!(rough.typicalError <= kHopelessError * m_evidence.level + stored))
            continue;
        const bool overshoots =
            sampling.filter() == Filter::Bicubic || sampling.filter() >= Filter::Antialias;
        for (const auto& [rounding, clamps] : {std::pair(Rounding::Round, false),
                                               {Rounding::Truncate, false},
                                               {Rounding::None, false},
                                               {Rounding::None, true}}) {
            if (integers ? clamps && !overshoots : clamps || rounding != Rounding::None)
                continue;
            fit = {sampling, rounding, {.reversed = reversed}, {}, clamps};
            const ValueMap estimate = fitValues(m_evidence, fit, rendering, true).map;

            Index fewest = std::numeric_limits<Index>::max();
            for (const ValueMap& map : likelyMaps(m_evidence, estimate)) {
                fit.values = map;
                const std::size_t before = m_entries.size();
                const Index misses = enter(fit, rendering);
                // An estimate stays only if it does better than the well-known map before it.
                if (misses >= fewest)
                    m_entries.erase(m_entries.begin() + static_cast<std::ptrdiff_t>(before),
                                    m_entries.end());
                fewest = std::min(fewest, misses);
                if (misses == 0)
                    break;
            }
        }
    }
}

std::vector<Candidate> Trials::withEachPadding(const Candidate& fit) const {
    std::vector<Candidate> fits;
    if (fit.sampling.grid()) {
        for (const GridPadding padding : choicesOf<GridPadding>())
            std::get<GridReading>(fits.emplace_back(fit).sampling.how).options.padding = padding;
        return fits;
    }
    if (Zones(fit.sampling, m_evidence.source.size()).allInside(m_evidence.theirs.size()))
        return {fit};
    if (fit.sampling.warp()) {
        for (const WarpPadding padding : choicesOf<WarpPadding>())
            std::get<Warp>(fits.emplace_back(fit).sampling.how).padding = padding;
        fits.front().fill = estimateFill(m_evidence, fits.front());
        // From a few pixels of the rim the estimate is rough, and the fill is most often 0.
        if (const Fill zeros(m_evidence.channels());
            !fits.front().fill.empty() && fits.front().fill != zeros) {
            fits.insert(fits.begin() + 1, Candidate(fits.front()))->fill = zeros;
        }
        if (fit.sampling.filter() == Filter::Nearest)
            return fits;
    }
    Candidate& hard = fits.emplace_back(fit);
    hard.sampling.hardEdge = fit.sampling.warp() != nullptr;
    hard.fill = estimateFill(m_evidence, hard);
    return fits;
}

Index Trials::enter(const Candidate& fit, Rendering& unpadded) {
    const Region& sample = m_evidence.sample;
    const Misses misses = missesOf(m_evidence, fit, unpadded);
    const Zones zones(fit.sampling, m_evidence.source.size());
    double inside = 0;
    double wrong = 0;
    for (Index i = 0; i < std::ssize(misses.flags); ++i) {
        if (zones.at({sample.pixelX(i % sample.width), sample.pixelY(i / sample.width)}) ==
            Zone::Inside) {
            ++inside;
            wrong += misses.flags[i];
        }
    }
    if (wrong <= kLargestDamagedShare * inside)
        m_entries.push_back({fit, static_cast<Index>(wrong)});
    return static_cast<Index>(wrong);
}

std::optional<Match> Trials::verify(const std::vector<Candidate>& fits, bool seekDefects) const {
    const Region whole = Region::whole(m_evidence.theirs.size());
    Match match;
    Index fewest = seekDefects ? std::numeric_limits<Index>::max() : 0;
    std::vector<bool> done(fits.size());
    for (std::size_t first = 0; first < fits.size(); ++first) {
        Rendering rendering(m_evidence, fits[first].sampling, fits[first].fill, whole);
        for (std::size_t i = first; i < fits.size(); ++i) {
            const Candidate& fit = fits[i];
            if (done[i] || (i > first && !rendersAlike(fit, fits[first])))
                continue;
            done[i] = true;
            m_keepGoing();
            const Misses misses = missesOf(m_evidence, fit, rendering);
            const auto isDamaged = [&](Index at) {
                return std::any_of(match.defects.begin(), match.defects.end(), [&](const Box& box) {
                    return box.contains({at % whole.width, at / whole.width});
                });
            };
            bool matches = !match.fits.empty() || !seekDefects;
            for (Index at = 0; matches && misses.count > 0 && at < std::ssize(misses.flags); ++at)
                matches = misses.flags[at] == 0 || isDamaged(at);
            if (matches) {
                match.fits.push_back(fit);
            } else if (misses.count < fewest) {
                if (auto defects = locateDefects(m_evidence, fit, misses); !defects.empty()) {
                    match = {{fit}, std::move(defects)};
                    fewest = misses.count;
                }
            }
        }
    }
    dropWorseArithmetic(m_evidence, match.fits);
    return match.fits.empty() ? std::nullopt : std::optional(match);
}

std::optional<Match> Trials::conclude(bool allowsDefects) {
    const std::vector<Entry> entries = allowsDefects ? std::exchange(m_entries, {}) : m_entries;
    for (const bool seekDefects : {false, true}) {
        if (seekDefects && !allowsDefects)
            break;
        const auto amongTheBest = [seekDefects](std::vector<Entry> all) {
            Index fewest = seekDefects ? std::numeric_limits<Index>::max() / 2 : 0;
            for (const Entry& entry : all)
                fewest = std::min(fewest, entry.sampledMisses);
            std::erase_if(
                all, [&](const Entry& entry) { return entry.sampledMisses > fewest + fewest / 8; });
            return all;
        };
        // Padding is left till now, as only a fit that is right inside has any use for it.
        std::vector<Entry> padded;
        for (const Entry& entry : amongTheBest(entries)) {
            for (const Candidate& fit : withEachPadding(entry.fit)) {
                Rendering rendering(m_evidence, fit.sampling, fit.fill, m_evidence.sample);
                padded.push_back({fit, missesOf(m_evidence, fit, rendering).count});
            }
        }
        padded = amongTheBest(padded);
        for (const int rank : {0, 1}) {
            std::vector<Candidate> fits;
            for (const Entry& entry : padded) {
                if (rankOf(entry.fit) == rank)
                    fits.push_back(entry.fit);
            }
            if (auto match = verify(fits, seekDefects))
                return match;
        }
    }
    return std::nullopt;
}

std::optional<Candidate> Trials::nearest() const {
    if (!m_nearest)
        return std::nullopt;
    Candidate plain = *m_nearest;
    plain.values = likelyMaps(m_evidence, plain.values).front();
    std::optional<Candidate> best;
    double least = HUGE_VAL;
    for (const Candidate& fit : withEachPadding(plain)) {
        m_keepGoing();
        if (const double rms = residualOf(m_evidence, fit).rms; !best || rms < least) {
            best = fit;
            least = rms;
        }
    }
    return best;
}

} // namespace warplens::explain
