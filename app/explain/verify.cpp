#include "app/explain/verify.h"

#include "gpu/compare/diff.h"
#include "gpu/compare/tap_spread.h"
#include "gpu/core/parallel.h"

#include <numeric>

namespace warplens::explain {
namespace {

/// Judges the values of one fit.
class Judge {
public:
    Judge(const Evidence& evidence, const Candidate& fit, bool hasRounded, double levels)
        : m_evidence(evidence), m_fit(fit), m_theirs(evidence.theirs.view()),
          m_ceiling(static_cast<float>(evidence.ceiling())) {
        const double magnitude = evidence.sourceRange.largestMagnitude();
        double blending = hasRounded ? 0 : 4e-6 * magnitude;
        // A resize has no coordinates to shift, so their float32 error is allowed for here.
        if (fit.sampling.resize() && fit.sampling.filter() != Filter::Nearest && !hasRounded) {
            const auto side = static_cast<double>(
                std::max(evidence.source.size().width, evidence.source.size().height));
            blending += (kBlendingError + kCoordinateErrorPerPixelOfSide * side) * magnitude;
        }
        m_blending = static_cast<float>(blending);
        m_stored = static_cast<float>(evidence.storedError(fit.values) * 1.1 + 2e-6 * magnitude +
                                      levels * evidence.level);
        m_saturates = evidence.theirsAreWhole() && !fit.values.onlyShifts();
        for (Index channel = 0; channel < evidence.channels(); ++channel)
            m_channels.push_back({fit.values.partnerOf(channel), fit.values.bias[channel],
                                  1 / fit.values.gain[channel]});
    }

    /// `boundsOf(source channel)` gives the least and the greatest unrounded value that it may
    /// have.
    template <class BoundsOf>
    [[nodiscard]] bool matches(Pixel pixel, const BoundsOf& boundsOf) const {
        return everyChannel(pixel, [&](Index own, float stored, float value) {
            const auto [lowest, highest] = boundsOf(own);
            if (!std::isfinite(lowest))
                return true; // it reads a hole in the source, which code treats in many ways
            return (value >= finished(lowest - m_blending, m_fit, m_ceiling) - m_stored ||
                    (m_saturates && stored == m_evidence.theirRange.highest && stored >= 127)) &&
                   (value <= finished(highest + m_blending, m_fit, m_ceiling) + m_stored ||
                    (m_saturates && stored == m_evidence.theirRange.lowest && stored <= 0));
        });
    }

    /// A quick and stricter `matches` for a row of the region, which settles nearly all pixels of a
    /// right fit. Sets the flag of each pixel that it leaves open.
    void flagDoubts(const TensorView& rendered, const Region& region, Index row,
                    std::uint8_t* flags) const {
        const TensorView theirs = m_theirs.crop(region);
        const bool rounds = m_fit.rounding != Rounding::None;
        const bool clamps = rounds || m_fit.clampsOvershoot;
        const float half = m_fit.rounding == Rounding::Round ? 0.5F : 0;
        const float lowest = clamps ? 0 : std::numeric_limits<float>::lowest();
        const float highest = clamps ? m_ceiling : std::numeric_limits<float>::max();
        const float allowed = m_stored;
        const Index width = region.width;
        for (Index number = 0; number < std::ssize(m_channels); ++number) {
            const Channel channel = m_channels[number];
            const float* ours = rendered.values<float>() + rendered.offset(0, channel.own, row, 0);
            const float* stored = theirs.values<float>() + theirs.offset(0, number, row, 0);
            const Index ourStep = rendered.strides.column;
            for (Index x = 0; x < width; ++x) {
                const float exact = ours[x * ourStep] + half;
                if (!(exact >= lowest && exact <= highest + half)) {
                    flags[x] = 1;
                    continue;
                }
                const float predicted =
                    rounds ? static_cast<float>(static_cast<int>(exact)) : exact;
                const float value = channel.undone(stored[x * theirs.strides.column]);
                if (!(value >= predicted - allowed && value <= predicted + allowed))
                    flags[x] = 1;
            }
        }
    }

    [[nodiscard]] bool isFill(Pixel pixel) const {
        return !m_fit.fill.empty() && everyChannel(pixel, [&](Index own, float, float value) {
            return std::abs(value - m_fit.fill[own]) <= m_stored;
        });
    }

private:
    struct Channel {
        Index own;
        double bias;
        double inverseGain;

        [[nodiscard]] float undone(float stored) const {
            return static_cast<float>((stored - bias) * inverseGain);
        }
    };

    template <class Test>
    [[nodiscard]] bool everyChannel(Pixel pixel, const Test& test) const {
        const float* stored = m_theirs.values<float>() + m_theirs.offset(0, 0, pixel.y, pixel.x);
        for (const Channel& channel : m_channels) {
            if (!test(channel.own, *stored, channel.undone(*stored)))
                return false;
            stored += m_theirs.strides.channel;
        }
        return true;
    }

    const Evidence& m_evidence;
    const Candidate& m_fit;
    TensorView m_theirs;
    std::vector<Channel> m_channels;
    float m_ceiling;
    float m_blending;
    float m_stored;
    bool m_saturates;
};

/// A bar may have been added after the values were changed, so that the source's type cannot hold
/// its fill, and the rendering does not have it.
bool isInBar(const Sampling& sampling, Pixel pixel) {
    return sampling.resize() && !sampling.resize()->to.contains(pixel);
}

float renderedValue(const TensorView& view, Index channel, Pixel at) {
    return view.values<float>()[view.offset(0, channel, at.y, at.x)];
}

} // namespace

Index Misses::countIn(Zone zone, const Zones& zones, const Region& region) const {
    Index found = 0;
    for (Index i = 0; count > 0 && i < std::ssize(flags); ++i)
        found += flags[i] != 0 && zones.at(pixelOf(region, i)) == zone ? 1 : 0;
    return found;
}

Misses missesOf(const Evidence& evidence, const Candidate& fit, Rendering& rendering,
                double levels) {
    const Region& region = rendering.region();
    const Judge judge(evidence, fit, rendering.hasRounded(fit.rounding), levels);
    Misses misses{std::vector<std::uint8_t>(region.size().area())};
    const TensorView rendered = rendering.values(fit.rounding).view();
    const auto isStorable = [&](double fill) {
        return fill == std::clamp(std::round(fill), 0.0, evidence.ceiling());
    };
    const bool rendersItsBars =
        !fit.sampling.resize() ||
        (!fit.fill.empty() && std::all_of(fit.fill.begin(), fit.fill.end(), isStorable));
    parallelRows(rendered.shape, [&](Index, Index row) {
        std::uint8_t* flags = misses.flags.data() + row * region.width;
        judge.flagDoubts(rendered, region, row, flags);
        for (Index column = 0; !rendersItsBars && column < region.width; ++column) {
            if (isInBar(fit.sampling, {region.pixelX(column), region.pixelY(row)}))
                flags[column] = 1;
        }
    });
    const auto clearWhere = [&](const auto& matches) {
        parallelRows(evidence.source.shape().withSize(region.size()), [&](Index, Index row) {
            std::uint8_t* flags = misses.flags.data() + row * region.width;
            for (Index column = 0; column < region.width; ++column) {
                if (flags[column] == 0)
                    continue;
                const Pixel pixel{region.pixelX(column), region.pixelY(row)};
                if (isInBar(fit.sampling, pixel) ? judge.isFill(pixel)
                                                 : matches(Pixel{column, row}, pixel))
                    flags[column] = 0;
            }
        });
        misses.count = std::count(misses.flags.begin(), misses.flags.end(), 1);
    };
    const auto clearAsIn = [&](int shift) {
        const TensorView view = rendering.values(fit.rounding, shift).view();
        clearWhere([&](Pixel at, Pixel pixel) {
            return judge.matches(pixel, [&](Index channel) {
                const float value = renderedValue(view, channel, at);
                return std::pair(value, value);
            });
        });
    };

    clearAsIn(0);
    if (misses.count == 0 || fit.sampling.slack == 0)
        return misses;
    if (fit.sampling.isStepped()) {
        for (int shift = 1; shift <= Rendering::kShifts && misses.count > 0; ++shift)
            clearAsIn(shift);
        return misses;
    }
    std::array<TensorView, Rendering::kShifts + 1> views;
    for (int shift = 0; shift <= Rendering::kShifts; ++shift)
        views[shift] = rendering.values(fit.rounding, shift).view();
    clearWhere([&](Pixel at, Pixel pixel) {
        return judge.matches(pixel, [&](Index channel) {
            std::pair bounds(HUGE_VALF, -HUGE_VALF);
            for (const TensorView& view : views) {
                const float value = renderedValue(view, channel, at);
                if (std::isnan(value))
                    return std::pair(value, value);
                bounds = {std::min(bounds.first, value), std::max(bounds.second, value)};
            }
            // Between the shifts there may be a peak, at a pixel's centre.
            const float peak = (bounds.second - bounds.first) / 4;
            return std::pair(bounds.first - peak, bounds.second + peak);
        });
    });
    return misses;
}

Misses missesOf(const Evidence& evidence, const Candidate& fit, double levels) {
    Rendering rendering(evidence, fit.sampling, fit.fill, Region::whole(evidence.theirs.size()));
    return missesOf(evidence, fit, rendering, levels);
}

double rmsInside(const Evidence& evidence, const Candidate& fit, Rendering& rendering) {
    const TensorView ours = rendering.values(fit.rounding).view();
    const TensorView theirs = evidence.theirs.view().crop(rendering.region());
    const auto ceiling = static_cast<float>(evidence.ceiling());
    const bool saturates = evidence.theirsAreWhole() && !fit.values.onlyShifts();
    const ValueRange kept = saturates ? evidence.theirRange : ValueRange{-HUGE_VAL, HUGE_VAL};
    double squares = 0;
    double count = 0;
    for (Index channel = 0; channel < evidence.channels(); ++channel) {
        const Index own = fit.values.partnerOf(channel);
        const double gain = fit.values.gain[channel];
        const double bias = fit.values.bias[channel];
        double sum = 0;
        for (const Pixel at : rendering.inside()) {
            const double stored =
                gain * finished(renderedValue(ours, own, at), fit, ceiling) + bias;
            const double error =
                renderedValue(theirs, channel, at) - std::clamp(stored, kept.lowest, kept.highest);
            sum += std::isfinite(error) ? error * error : 0;
            count += std::isfinite(error) ? 1 : 0;
        }
        squares += sum / (gain * gain);
    }
    return count > 0 ? std::sqrt(squares / count) / evidence.level : HUGE_VAL;
}

Residual residualOf(const Evidence& evidence, const Candidate& fit) {
    const Region whole = Region::whole(evidence.theirs.size());
    Rendering rendering(evidence, fit.sampling, fit.fill, whole);
    const TensorView rendered = rendering.values(fit.rounding).view();
    Residual residual{Tensor::copyOf(rendered, rendered.packing()),
                      fit.values.undo(evidence.theirs)};
    const MutableTensorView predicted = residual.predicted.mutableView();
    const MutableTensorView observed = residual.observed.mutableView();
    const auto ceiling = static_cast<float>(evidence.ceiling());
    parallelRows(predicted.shape, [&](Index, Index y) {
        for (Index x = 0; x < whole.width; ++x) {
            const bool filled = isInBar(fit.sampling, {x, y}) && !fit.fill.empty();
            for (Index channel = 0; channel < predicted.shape.channels; ++channel) {
                float& value = predicted.values<float>()[predicted.offset(0, channel, y, x)];
                value =
                    filled ? static_cast<float>(fit.fill[channel]) : finished(value, fit, ceiling);
                if (std::isnan(value))
                    observed.values<float>()[observed.offset(0, channel, y, x)] = value;
            }
        }
    });
    Diff difference = diff(residual.observed.view(), predicted, {evidence.level / 2}, whole);
    residual.largest = difference.statistics.maxError;
    residual.rms = difference.statistics.rmsError();
    residual.map = std::move(difference.map);
    return residual;
}

} // namespace warplens::explain
