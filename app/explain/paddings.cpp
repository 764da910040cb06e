#include "app/explain/paddings.h"

namespace warplens::explain {
namespace {

constexpr Index kMostPixelsForEdges = 250'000;

/// The output's value in the source's units.
double undoneValue(const Evidence& evidence, const Candidate& fit, Index channel, Pixel pixel) {
    return (evidence.theirValue(channel, pixel) - fit.values.bias[channel]) /
           fit.values.gain[channel];
}

/// From the pixels within `box`. Empty if none of them reads it. `blends` is for a warp with
/// constant padding, whose rim then counts too.
Fill estimateFill(const Evidence& evidence, const Candidate& fit, const Box& box, bool blends) {
    const Zones zones(fit.sampling, evidence.source.size());
    const PlacedResize* resize = fit.sampling.resize();
    const double probe = 255 * evidence.level;
    const double lostToRounding = fit.rounding == Rounding::Truncate ? 0.5 : 0;
    std::vector<std::vector<float>> pure(evidence.channels());
    std::vector<double> weighted(evidence.channels());
    std::vector<double> squares(evidence.channels());
    // Whatever of the output lies beyond the source, its edges have some of it.
    for (const Region& region :
         {spreadOver(box, limits::kSampledPixels), Region::of({box.x0, box.y0, box.x1, box.y0 + 1}),
          Region::of({box.x0, box.y1 - 1, box.x1, box.y1}),
          Region::of({box.x0, box.y0, box.x0 + 1, box.y1}),
          Region::of({box.x1 - 1, box.y0, box.x1, box.y1})}) {
        Rendering dark(evidence, fit.sampling, {0}, region);
        Rendering bright(evidence, fit.sampling, {probe}, region);
        for (Index i = 0; i < region.size().area(); ++i) {
            const Pixel pixel = pixelOf(region, i);
            const Zone zone =
                resize && !resize->to.contains(pixel) ? Zone::Outside : zones.at(pixel);
            for (Index channel = 0; channel < evidence.channels() && zone != Zone::Inside;
                 ++channel) {
                const Index own = fit.values.partnerOf(channel);
                const double value = undoneValue(evidence, fit, channel, pixel);
                const auto predicted = [&](Rendering& rendering) {
                    return valueAt(rendering.values(Rounding::None).view(), 0, own,
                                   i / region.width, i % region.width);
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
        const double doubt = seen || fit.rounding == Rounding::None
                                 ? 1.1 * evidence.storedError(fit.values) + 1e-3 * evidence.level
                                 : 0.5 + 1 / std::sqrt(squares[channel]);
        fill[channel] = value;
        for (const double usual : {std::round(value) + 0.0, 127.0, 128.0, 114.0, 255.0, 0.0})
            fill[channel] = std::abs(value - usual) <= doubt ? usual : fill[channel];
    }
    return fill;
}

/// The likeliest first.
std::vector<Fill> likelyFills(const Evidence& evidence, const Candidate& fit, bool blends) {
    const Box whole = Box::whole(evidence.theirs.size());
    std::vector<Fill> fills{estimateFill(evidence, fit, whole, blends)};
    if (fills.front().empty())
        return fills;
    // The plain part of the output may be one that was never written.
    if (evidence.content != whole && fit.sampling.warp()) {
        if (const Fill own = estimateFill(evidence, fit, evidence.content, blends); !own.empty())
            addOnce(fills, own);
    }
    // From a few pixels of the rim the estimate is rough, and the fill is most often 0.
    addOnce(fills, Fill(evidence.channels()));
    return fills;
}

/// The margins that best part the pixels that are the fill from those that are not.
HardEdge edgeOf(const Evidence& evidence, const Candidate& fit, const Fill& fill) {
    // A little less stands for the same test with ≥ in place of >. The last is that of a cast
    // to int, which rounds toward zero.
    constexpr std::array kMargins{0.5, 0.0, 1.0, -1.0, 0.499, -0.001, 0.999, -1.001, 1.499};
    const Zones zones(fit.sampling, evidence.source.size());
    const Size source = evidence.source.size();
    const Region region = spreadOver(evidence.theirs.size(), kMostPixelsForEdges);
    const double play = 1.1 * evidence.storedError(fit.values) + 1e-3 * evidence.level;
    std::array<std::array<Index, kMargins.size()>, 2> wrong{};
    for (Index i = 0; i < region.size().area(); ++i) {
        const Pixel pixel = pixelOf(region, i);
        const Point at = zones.sampledBy(pixel);
        const double depth = depthIn(source, at);
        if (std::abs(depth) > 1.6)
            continue;
        bool isFill = true;
        for (Index channel = 0; channel < evidence.channels(); ++channel)
            isFill = isFill && std::abs(undoneValue(evidence, fit, channel, pixel) -
                                        fill[fit.values.partnerOf(channel)]) <= play;
        auto& side = wrong[depth == std::min(at.x, at.y) ? 0 : 1];
        for (std::size_t k = 0; k < kMargins.size(); ++k)
            side[k] += isFill != (depth < -kMargins[k]) ? 1 : 0;
    }
    const auto bestOf = [&](const auto& side) {
        return kMargins[std::min_element(side.begin(), side.end()) - side.begin()];
    };
    return {bestOf(wrong[0]), bestOf(wrong[1])};
}

Candidate paddedBy(Candidate fit, WarpPadding padding) {
    std::get<stage::Warp>(fit.sampling.how).padding = padding;
    return fit;
}

} // namespace

std::vector<Candidate> withEachPadding(const Evidence& evidence, const Candidate& fit) {
    std::vector<Candidate> fits;
    if (fit.sampling.grid()) {
        for (const GridPadding padding : choicesOf<GridPadding>())
            std::get<GridReading>(fits.emplace_back(fit).sampling.how).options.padding = padding;
        return fits;
    }
    if (!Zones(fit.sampling, evidence.source.size()).readsPadding(evidence.theirs.size()))
        return {fit};
    const bool isWarp = fit.sampling.warp() != nullptr;
    const Candidate filled = isWarp ? paddedBy(fit, WarpPadding::Constant) : fit;
    for (const Fill& fill : likelyFills(evidence, filled, isWarp))
        fits.emplace_back(filled).fill = fill;
    for (const WarpPadding padding : choicesOf<WarpPadding>()) {
        if (isWarp && padding != WarpPadding::Constant)
            fits.push_back(paddedBy(fit, padding));
    }
    return fits;
}

std::vector<Candidate> withHardEdges(const Evidence& evidence, const Candidate& fit) {
    const stage::Warp* warp = fit.sampling.warp();
    if (!warp || warp->arithmetic != Arithmetic::Float)
        return {};
    Fill fill = likelyFills(evidence, fit, false).front();
    const bool isSeen = !fill.empty();
    // With no pixel well outside, a corner is the likeliest to have failed the test.
    for (Index own = 0; !isSeen && own < evidence.channels(); ++own)
        fill.push_back(std::round(undoneValue(evidence, fit, fit.values.partnerOf(own), {0, 0})));
    std::vector<Fill> fills{fill};
    if (!isSeen)
        addOnce(fills, Fill(evidence.channels()));

    std::vector<Candidate> fits;
    for (const Fill& tried : fills) {
        if (!std::all_of(tried.begin(), tried.end(), [](double v) { return std::isfinite(v); }))
            continue;
        Candidate hard = fit;
        hard.fill = tried;
        std::get<stage::Warp>(hard.sampling.how).edge = edgeOf(evidence, fit, tried);
        for (const WarpPadding padding : {WarpPadding::Border, WarpPadding::Constant})
            fits.push_back(paddedBy(hard, padding));
    }
    return fits;
}

} // namespace warplens::explain
