#include "app/explain/fitted_filters.h"

#include "app/explain/simple_numbers.h"
#include "app/explain/value_fit.h"
#include "gpu/core/parallel.h"

namespace warplens::explain {
namespace {

using Score = std::function<double(double)>;

/// The lowest point of the parabola through three scores.
double vertexOf(const Score& score, double middle, double step) {
    const double before = score(middle - step);
    const double at = score(middle);
    const double after = score(middle + step);
    const double bend = before - 2 * at + after;
    return bend > 0 ? middle + step * (before - after) / (2 * bend) : NAN;
}

/// Nothing if it is not near any that is in use.
std::optional<double> cubicCoefficientBy(const Score& score) {
    constexpr double kPlay = 0.015;
    const double fitted = vertexOf(score, -0.75, 0.25);
    if (!(fitted > -1.05 && fitted < -0.05))
        return std::nullopt;
    const double quarters = std::round(fitted * 4) / 4;
    return std::abs(quarters - fitted) < 3 * kPlay ? quarters : simplest(fitted, kPlay).value;
}

/// The best of a few steps up to `most`, refined by two parabolas.
double lowestUpTo(const Score& score, double most) {
    constexpr int kSteps = 4;
    double step = most / kSteps;
    double best = step;
    double least = HUGE_VAL;
    for (int i = 1; i < kSteps; ++i) {
        if (const double own = score(i * step); own < least) {
            least = own;
            best = i * step;
        }
    }
    for (const double narrowing : {2.0, 5.0}) {
        step /= narrowing;
        const double vertex = vertexOf(score, best, step);
        best = std::isnan(vertex)
                   ? best
                   : std::clamp(vertex, std::max(best - 3 * step, step), best + 3 * step);
    }
    return best;
}

void addGaussians(const Evidence& evidence, const Placement& placement,
                  std::vector<PlacedResize>& found) {
    const Point shrink = shrinkOf(Homography::of(placement.outputToSource()), evidence.outputSize);
    const double strongest = std::max(shrink.x, shrink.y);
    if (strongest < 1.2 || placement.scale)
        return;
    const auto blurredBy = [&](double sigma) {
        return PlacedResize{placement, {"skimage-linear", {.sigma = std::vector{sigma}}}};
    };
    const double most = limits::kWidestGaussian * strongest;
    const double sigma = lowestUpTo(
        [&](double own) { return fitValuesInEitherOrder(evidence, {blurredBy(own)}).leftOver; },
        most);
    if (sigma <= most)
        found.push_back(blurredBy(simplest(sigma, 0.01 * sigma).value));
}

/// Finds the size between two bilinear resizes. Each size leaves a ripple of its own in the
/// sharpness, so a few hundred pixels tell thousands of sizes apart.
class SizeBetween {
public:
    SizeBetween(const Evidence& evidence, const PlacedResize& resize)
        : m_source(evidence.floatSource.view().crop(Region::of(resize.from))),
          m_to(resize.to.size()), m_channel(evidence.channels() > 2 ? 1 : 0) {
        const Sampling sampling{resize};
        const Zones zones(sampling, resize.source);
        const Region region = spreadOver(evidence.content, kPixels);
        for (Index i = 0; i < region.size().area(); ++i) {
            const Pixel pixel = pixelOf(region, i);
            const float value = evidence.theirValue(m_channel, pixel);
            if (zones.at(pixel) == Zone::Inside && std::isfinite(value))
                m_seen.push_back({{pixel.x - resize.to.x0, pixel.y - resize.to.y0}, value});
        }
    }

    [[nodiscard]] Size find() const {
        const Size from = m_source.size();
        // With the other axis left as it is, that one's error is the same for every width.
        Size best = bestOf(m_to.width, from.width, [&](Index width) {
            return Size{width, from.height};
        });
        best = bestOf(m_to.height, from.height, [&](Index height) {
            return Size{best.width, height};
        });
        return bestOf(m_to.width, from.width, [&](Index width) {
            return Size{width, best.height};
        });
    }

private:
    static constexpr Index kPixels = 200;
    using Taps = std::array<std::pair<Index, double>, 4>;

    static Taps tapsAt(Index position, Index from, Index between, Index to) {
        const auto pairAt = [](Index at, Index length, Index resized) {
            const double exact = (static_cast<double>(at) + 0.5) * static_cast<double>(length) /
                                     static_cast<double>(resized) -
                                 0.5;
            const double within = std::clamp(exact, 0.0, static_cast<double>(length - 1));
            const auto first = static_cast<Index>(within);
            const double past = within - static_cast<double>(first);
            return std::array{std::pair(first, 1 - past),
                              std::pair(std::min(first + 1, length - 1), past)};
        };
        Taps taps;
        std::size_t next = 0;
        for (const auto& [middle, share] : pairAt(position, between, to)) {
            for (const auto& [index, weight] : pairAt(middle, from, between))
                taps[next++] = {index, share * weight};
        }
        return taps;
    }

    /// The square of the correlation.
    [[nodiscard]] double likeness(Size between) const {
        std::array<double, 6> sums{};
        for (const auto& [pixel, theirs] : m_seen) {
            const Taps columns = tapsAt(pixel.x, m_source.shape.width, between.width, m_to.width);
            double ours = 0;
            for (const auto& [y, down] :
                 tapsAt(pixel.y, m_source.shape.height, between.height, m_to.height)) {
                for (const auto& [x, across] : columns)
                    ours += down * across *
                            m_source.values<float>()[m_source.offset(0, m_channel, y, x)];
            }
            if (std::isfinite(ours))
                sums = {sums[0] + 1,
                        sums[1] + ours,
                        sums[2] + theirs,
                        sums[3] + ours * ours,
                        sums[4] + theirs * theirs,
                        sums[5] + ours * theirs};
        }
        const auto& [n, x, y, xx, yy, xy] = sums;
        return (n * xy - x * y) * (n * xy - x * y) / ((n * xx - x * x) * (n * yy - y * y) + 1e-300);
    }

    [[nodiscard]] Size bestOf(Index to, Index from,
                              const std::function<Size(Index)>& sizeOf) const {
        const Index least = std::max<Index>(std::min(to, from) / 2, 2);
        std::vector<double> scores(std::max<Index>(std::max(to, from) - least, 1));
        parallelFor(std::ssize(scores), 64, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i)
                scores[i] = likeness(sizeOf(least + i));
        });
        return sizeOf(least + (std::max_element(scores.begin(), scores.end()) - scores.begin()));
    }

    TensorView m_source;
    Size m_to;
    Index m_channel;
    std::vector<std::pair<Pixel, double>> m_seen;
};

void addTwoResizes(const Evidence& evidence, PlacedResize resize,
                   std::vector<PlacedResize>& found) {
    if (resize.turn || resize.flip || !resize.takesWholeSource())
        return;
    // One by a scale may have come nearest by chance.
    resize.scale.reset();
    const Size between = SizeBetween(evidence, resize).find();
    if (between == resize.to.size() || between == resize.from.size())
        return;
    for (const char* first : {"opencv-linear", "opencv-area"})
        found.push_back(
            {static_cast<const Placement&>(resize), {}, EarlierResize{between, {first}}});
}

} // namespace

std::optional<stage::Warp> withFittedCubic(const Evidence& evidence, stage::Warp warp) {
    warp.mode = Interpolation::Bicubic;
    warp.arithmetic = Arithmetic::Float;
    const auto fitted = cubicCoefficientBy([&](double a) {
        warp.cubicCoefficient = a;
        return fitValuesInEitherOrder(evidence, {warp}).leftOver;
    });
    if (!fitted || *fitted == kUsualCubicCoefficient)
        return std::nullopt;
    warp.cubicCoefficient = std::max(*fitted, -1.0);
    return warp;
}

std::vector<PlacedResize> withFittedFilters(const Evidence& evidence, const PlacedResize& resize) {
    const Placement& placement = resize;
    const Anchoring anchoring = Anchor::of(resize.method).anchoring;
    std::vector<PlacedResize> found;
    ResizeMethod cubic{"onnx-cubic"};
    cubic.options.antialiases = resize.filter() == Filter::Antialias;
    cubic.options.coordinates = anchoring == Anchoring::Corners  ? OnnxCoordinates::AlignCorners
                                : anchoring == Anchoring::Origin ? OnnxCoordinates::Asymmetric
                                                                 : OnnxCoordinates::HalfPixel;
    if (const auto fitted = cubicCoefficientBy([&](double a) {
            cubic.options.cubicCoefficient = a;
            return fitValuesInEitherOrder(evidence, {PlacedResize{placement, cubic}}).leftOver;
        })) {
        cubic.options.cubicCoefficient = *fitted;
        found.push_back({placement, cubic});
    }
    if (anchoring == Anchoring::Centres) {
        addGaussians(evidence, placement, found);
        addTwoResizes(evidence, resize, found);
    }
    return found;
}

} // namespace warplens::explain
