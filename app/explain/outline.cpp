#include "app/explain/outline.h"

#include "app/explain/limits.h"
#include "app/explain/matrices.h"
#include "app/text/format.h"

namespace warplens::explain {
namespace {

std::vector<long> profileOf(const FilterKernel& kernel, double coefficient) {
    std::vector<long> profile;
    for (const double distance : {0.3, 0.8, 1.4, 2.3}) {
        const bool reaches = kernel.weight && distance < kernel.radius;
        profile.push_back(reaches ? std::lround(1000 * kernel.weight(distance, coefficient)) : 0);
    }
    return profile;
}

FilterShape shapeOf(Interpolation mode, double coefficient = kUsualCubicCoefficient) {
    FilterShape shape{static_cast<Filter>(mode), {}, nameOf(mode)};
    if (mode != Interpolation::Bicubic)
        return shape;
    shape.profile = profileOf(resizeNamed("onnx-cubic").kernel, coefficient);
    shape.name += fmt::format(" with a = {:g}", coefficient);
    return shape;
}

FilterShape shapeOf(const Resample& resample) {
    const ResizeSpec& spec = *resample.named;
    const ResizeOptions& options = resample.x.options;
    const double coefficient =
        spec.library == Library::Onnx ? options.cubicCoefficient : spec.kernel.cubicCoefficient;
    FilterShape shape{filterOf(spec, options), profileOf(spec.kernel, coefficient)};
    if (spec.library == Library::Skimage)
        shape.profile = {std::lround(100 * resample.x.sigma()),
                         std::lround(100 * resample.y.sigma())};
    // A filter widens only to shrink.
    if (shape.family == Filter::Antialias && resample.x.shrink() <= 1 && resample.y.shrink() <= 1)
        shape.family = spec.kernel.radius == 1   ? Filter::Bilinear
                       : spec.kernel.radius == 2 ? Filter::Bicubic
                                                 : Filter::Lanczos;
    if (shape.family == Filter::Bicubic)
        shape = shapeOf(Interpolation::Bicubic, coefficient);
    else if (shape.family < Filter::Bicubic || shape.family == Filter::Area)
        shape.profile.clear();
    if (shape.name.empty())
        shape.name = shape.family == Filter::Antialias ? "antialiased" : nameOf(shape.family);
    shape.name += fmt::format(" ({})", spec.name);
    return shape;
}

class Tracer {
public:
    Tracer(const Job& job, Outline& outline) : m_job(job), m_outline(outline) {
        restart(0);
        startChannels(job.program().source().shape.channels);
        for (m_index = 0; m_index < job.steps().size(); ++m_index)
            std::visit([this](const auto& work) { this->trace(work); }, job.steps()[m_index].work);
    }

private:
    [[nodiscard]] const Step& step() const { return m_job.steps()[m_index]; }
    [[nodiscard]] Size input() const { return m_job.program().inputOf(m_index).size(); }

    void restart(std::size_t firstStep) {
        m_outline.firstStep = firstStep;
        m_outline.picture = m_job.program().inputOf(firstStep).size();
        m_outline.mapping = m_outline.unrounded = Homography{};
        m_outline.anchored = {};
        m_outline.filters.clear();
    }

    void startChannels(Index count) {
        m_outline.channels.assign(count, {std::vector<double>(count)});
        for (Index channel = 0; channel < count; ++channel)
            m_outline.channels[channel].weights[channel] = 1;
    }

    void move(const Homography& by) {
        m_outline.mapping =
            m_outline.mapping ? std::optional(*m_outline.mapping * by) : std::nullopt;
        for (Homography& variant : m_outline.anchored)
            variant = variant * by;
        if (m_letterbox != step().stage)
            m_outline.unrounded = m_outline.unrounded * by;
    }

    void pad(const Fill& fill, std::string edge) {
        m_outline.fill.clear();
        for (Index channel = 0; channel < step().shape.channels; ++channel)
            m_outline.fill.push_back(fillFor(fill, channel));
        m_outline.edge = std::move(edge);
        m_outline.repeatsEdge = false;
    }

    void trace(const YuvDecode&) {
        m_outline.yuv = *m_job.pipeline()[step().stage].as<stage::Yuv>();
        restart(m_index + 1);
        startChannels(3);
    }
    void trace(const TileBatch&) { restart(m_index + 1); }
    void trace(const TileSheet&) { restart(m_index + 1); }

    void trace(const Move& moved) {
        const Affine by = moved.outputToInput();
        move(Homography::of(by));
        const auto corners = cornersOf(Box::whole(step().shape.size()));
        if (std::any_of(corners.begin(), corners.end(),
                        [&](Point corner) { return depthIn(input(), by(corner)) < 0; }))
            pad(moved.fill, "ends sharply, and then the fill begins");
    }

    void trace(const Warp& warp) {
        trace(Perspective{Homography::of(warp.outputToSource), warp.outputSize, warp.mode,
                          warp.padding, warp.fill});
    }

    void trace(const Perspective& warp) {
        move(warp.outputToSource);
        m_outline.filters.push_back(shapeOf(warp.mode, warp.cubicCoefficient));
        m_outline.edge = fmt::format("has {} padding", nameOf(warp.padding));
        m_outline.repeatsEdge = warp.padding == WarpPadding::Border;
        if (warp.edge)
            pad(warp.fill,
                fmt::format("is cut off by a range test, {:g} px before the first pixel's "
                            "centre and {:g} px past the last one's",
                            warp.edge->before, warp.edge->after));
        else if (warp.padding == WarpPadding::Constant)
            pad(warp.fill, "blends into the fill");
    }

    void trace(const GridStep& grid) {
        m_outline.mapping.reset();
        m_outline.grid = grid.options;
        m_outline.filters.push_back(shapeOf(grid.options.mode));
        m_outline.edge = fmt::format("has {} padding", nameOf(grid.options.padding));
    }

    void trace(const Resample& resample) {
        const Size to = step().shape.size();
        const std::optional<Point> scale =
            resample.x.factor && resample.y.factor
                ? std::optional(Point{*resample.x.factor, *resample.y.factor})
                : std::nullopt;
        const auto by = [&](const Anchor& anchor) {
            return Homography::of(anchor.matrix(input(), to, scale));
        };
        if (const auto* letterbox = m_job.pipeline()[step().stage].as<stage::Letterbox>()) {
            m_letterbox = step().stage;
            const Size boxed = m_job.program().formats[step().stage + 1].shape.size();
            m_outline.unrounded =
                m_outline.unrounded * Homography::of(letterbox->matrixOf(input(), boxed));
        }
        const auto before = m_outline.anchored;
        move(by(Anchor::of(*resample.named, resample.x.options)));
        for (std::size_t i = 0; i < before.size(); ++i)
            m_outline.anchored[i] = before[i] * by({static_cast<Anchoring>(i)});
        if (to != input())
            m_outline.filters.push_back(shapeOf(resample));
        if (m_outline.fill.empty()) {
            m_outline.edge = "repeats its edge pixels, as in a resize";
            m_outline.repeatsEdge = true;
        }
    }

    void trace(const ValueChange& change) {
        const bool makesGrey = change.mix == ChannelMix::Grey || change.mix == ChannelMix::Weighted;
        if (makesGrey)
            mix({change.grey.red, change.grey.green, change.grey.blue});
        std::vector<ChannelLine> lines;
        std::vector<double> fill;
        for (const ChannelRule& rule : change.channels) {
            const auto changed = [&](double value) {
                return (value / rule.divide - rule.mean) / rule.deviation + change.finish.zero;
            };
            const ChannelLine& line = m_outline.channels[rule.from];
            lines.push_back(
                {line.weights, line.gain / rule.divide / rule.deviation, changed(line.bias)});
            if (!m_outline.fill.empty())
                fill.push_back(changed(m_outline.fill[rule.from]));
        }
        m_outline.channels = lines;
        m_outline.fill = fill;
        m_outline.truncates = m_outline.truncates || change.finish.kind == Finish::Kind::Truncate;
    }

    void mix(const std::array<double, 3>& shares) {
        ChannelLine grey{std::vector<double>(m_outline.channels.front().weights.size()), 0};
        double fill = 0;
        for (std::size_t colour = 0; colour < shares.size(); ++colour) {
            const ChannelLine& line = m_outline.channels[colour];
            for (std::size_t i = 0; i < grey.weights.size(); ++i)
                grey.weights[i] += shares[colour] * line.weights[i];
            grey.bias += shares[colour] * line.bias;
            fill += m_outline.fill.empty() ? 0 : shares[colour] * m_outline.fill[colour];
        }
        grey.gain = m_outline.channels.front().gain;
        m_outline.channels = {grey};
        m_outline.fill.assign(m_outline.fill.empty() ? 0 : 1, fill);
    }

    const Job& m_job;
    Outline& m_outline;
    std::size_t m_index = 0;
    /// The stage whose steps `unrounded` has taken as one warp.
    std::optional<std::size_t> m_letterbox;
};

} // namespace

Outline::Outline(const Job& job) {
    const Tracer tracer(job, *this);
}

const stage::Warp* loneWarpOf(const Job& job, const Outline& outline) {
    const stage::Warp* warp = firstOn<stage::Warp>(job.pipeline());
    const bool isLone = warp && warp->outputSize(outline.picture) == job.outputShape().size() &&
                        warp->wholeOutputToSource(outline.picture) == outline.mapping;
    return isLone ? warp : nullptr;
}

bool liesElsewhere(const Outline& found, const Outline& meant, const Box& part) {
    if (!found.mapping || !meant.mapping)
        return false;
    const auto placeOf = [](const Outline& own, const Outline& other) {
        return own.picksNearest() && !other.picksNearest()
                   ? own.anchored[static_cast<int>(Anchoring::Centres)]
                   : own.mapping.value_or(Homography{});
    };
    return std::min(distanceBetween(*found.mapping, *meant.mapping, part),
                    distanceBetween(placeOf(found, meant), placeOf(meant, found), part)) >=
           limits::kSameMatrix;
}

} // namespace warplens::explain
