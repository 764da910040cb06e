#include "app/explain/trials.h"

#include "app/explain/paddings.h"
#include "app/explain/value_fit.h"

namespace warplens::explain {
namespace {

constexpr Index kLongestOpenCv4Side = 32766;

/// What coordinates computed in float32 lose.
double float32Slack(const Evidence& evidence) {
    const Size source = evidence.source.size();
    const Size output = evidence.outputSize;
    return 6e-7 * static_cast<double>(std::max(
                      {source.width, source.height, output.width, output.height, Index{200}}));
}

/// Free numbers always fit a little better, so they must do clearly better to count.
double handicapped(double error, bool hasFreeNumbers) {
    return hasFreeNumbers ? 1.03 * error + 0.005 : error;
}

} // namespace

void Trials::tryWarp(stage::Warp warp, double slack) {
    const bool estimated = slack > 0;
    if (!isUsable(Sampling{warp}.mapping().value_or(Homography{}), m_evidence.outputSize))
        return;
    trySampling({warp, std::max(slack, float32Slack(m_evidence)), estimated});
    const Size source = m_evidence.source.size();
    if (std::max(source.width, source.height) > kLongestOpenCv4Side || warp.isPerspective() ||
        warp.cubicCoefficient != kUsualCubicCoefficient)
        return;
    warp.arithmetic = Arithmetic::OpenCv4;
    trySampling({warp, estimated ? std::max(slack, limits::kSteppedSlack) : 0, estimated});
}

void Trials::tryResizes(const std::vector<PlacedResize>& resizes) {
    m_keepGoing();
    const auto tryAlone = [this](const PlacedResize& resize) {
        auto own = std::make_unique<Trials>(m_evidence, [] {});
        own->trySampling({resize});
        return own;
    };
    for (const std::unique_ptr<Trials>& own : mapInParallel(resizes, tryAlone)) {
        m_byMisses.insert(m_byMisses.end(), own->m_byMisses.begin(), own->m_byMisses.end());
        m_byRms.insert(m_byRms.end(), own->m_byRms.begin(), own->m_byRms.end());
        if (own->leastLeftOver() < (m_nearestResize ? m_nearestResize->score : 1))
            m_nearestResize = own->m_nearestResize;
    }
}

void Trials::tryGrid(const GridReading& reading) {
    trySampling({reading, float32Slack(m_evidence)});
}

void Trials::trySampling(const Sampling& sampling) {
    m_keepGoing();
    Rendering rendering(m_evidence, sampling, {}, m_evidence.sample);
    const bool integers = m_evidence.hasIntegerSource();
    const auto inOrder = [&](bool reversed) {
        return Candidate{
            sampling, integers ? Rounding::Round : Rounding::None, {.reversed = reversed}};
    };
    const std::array leftOvers{
        fitValues(m_evidence, inOrder(false), rendering, false).leftOver,
        m_evidence.channels() < 2
            ? HUGE_VAL
            : fitValues(m_evidence, inOrder(true), rendering, false).leftOver};
    for (const bool reversed : {false, true}) {
        if (leftOvers[reversed ? 1 : 0] > limits::kLikelyOrder * leftOvers[reversed ? 0 : 1] + 1e-4)
            continue;
        const Candidate fit = inOrder(reversed);
        const ValueFit rough = fitValues(m_evidence, fit, rendering, true);
        std::optional<Scored>& nearest = sampling.resize() ? m_nearestResize : m_nearestOther;
        if (rough.leftOver < (nearest ? nearest->score : 1))
            nearest = {
                {sampling, m_evidence.theirsAreWhole() ? fit.rounding : Rounding::None, rough.map},
                rough.leftOver};
        if (!(rough.typicalError <=
              limits::kHopelessError * m_evidence.level + m_evidence.storedError(rough.map)))
            continue;
        const bool overshoots =
            sampling.filter() == Filter::Bicubic || sampling.filter() >= Filter::Antialias;
        for (const auto& [rounding, clamps] : {std::pair(Rounding::Round, false),
                                               {Rounding::Truncate, false},
                                               {Rounding::None, false},
                                               {Rounding::None, true}}) {
            if (integers ? !clamps || overshoots : !clamps && rounding == Rounding::None)
                tryValues({sampling, rounding, {.reversed = reversed}, {}, clamps}, rendering);
        }
    }
}

void Trials::tryValues(Candidate fit, Rendering& unpadded) {
    const std::vector<Pixel>& inside = unpadded.inside();
    const ValueMap estimate = fitValues(m_evidence, fit, unpadded, true).map;
    double fewest = limits::kLargestDamagedShare * static_cast<double>(inside.size()) + 1;
    for (const ValueMap& map : likelyMaps(m_evidence, estimate)) {
        fit.values = map;
        const double rms = rmsInside(m_evidence, fit, unpadded);
        if (rms <= limits::kCloseRms + m_evidence.storedError(map) / m_evidence.level)
            m_byRms.push_back(
                {fit, handicapped(handicapped(rms, fit.sampling.estimated), map == estimate)});
        const std::vector<std::uint8_t> flags = missesOf(m_evidence, fit, unpadded).flags;
        double misses = 0;
        for (const Pixel at : inside)
            misses += flags[at.y * m_evidence.sample.width + at.x];
        // An estimate stays only if it does better than the well-known map before it.
        if (misses < fewest)
            m_byMisses.push_back({fit, misses});
        fewest = std::min(fewest, misses);
        if (misses == 0)
            break;
    }
}

std::optional<Match> Trials::conclude(bool allowsDefects) {
    const std::vector<Scored> entries = allowsDefects ? std::exchange(m_byMisses, {}) : m_byMisses;
    if (auto match = exactMatch(m_evidence, entries, false, m_keepGoing))
        return match;
    return allowsDefects ? exactMatch(m_evidence, entries, true, m_keepGoing) : std::nullopt;
}

std::optional<Match> Trials::concludeClose() const {
    return closeMatch(m_evidence, m_byRms, m_keepGoing);
}

const std::optional<Scored>& Trials::nearestUnpadded() const {
    // A resize has no free numbers, so it wins a near tie.
    return m_nearestResize &&
                   (!m_nearestOther || m_nearestResize->score < 1.02 * m_nearestOther->score)
               ? m_nearestResize
               : m_nearestOther;
}

double Trials::leastLeftOver() const {
    const std::optional<Scored>& nearest = nearestUnpadded();
    return nearest ? nearest->score : 1;
}

std::optional<Candidate> Trials::nearest() const {
    const std::optional<Scored>& unpadded = nearestUnpadded();
    if (!unpadded)
        return std::nullopt;
    Candidate plain = unpadded->fit;
    plain.values = likelyMaps(m_evidence, plain.values).front();
    std::optional<Candidate> best;
    double least = HUGE_VAL;
    for (const Candidate& fit : withEachPadding(m_evidence, plain)) {
        m_keepGoing();
        if (const double rms = residualOf(m_evidence, fit).rms; !best || rms < least) {
            best = fit;
            least = rms;
        }
    }
    return best;
}

} // namespace warplens::explain
