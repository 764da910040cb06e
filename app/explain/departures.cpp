#include "app/explain/departures.h"

#include "app/explain/agreement.h"
#include "app/explain/candidate.h"
#include "app/explain/geometry_departure.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "gpu/pipeline/text.h"

#include <numeric>

namespace warplens::explain {
namespace {

/// The values of one pixel's channels.
using Values = std::vector<double>;

Values valuesAt(const Tensor& sampled, Index i) {
    const TensorView view = sampled.view();
    Values values;
    for (Index channel = 0; channel < view.shape.channels; ++channel)
        values.push_back(valueAt(view, 0, channel, i / view.shape.width, i % view.shape.width));
    return values;
}

double weighed(const ChannelLine& line, const Values& pixel) {
    return std::inner_product(line.weights.begin(), line.weights.end(), pixel.begin(), 0.0);
}

std::string listText(const Values& values, int digits) {
    std::vector<std::string> words;
    for (const double value : values)
        words.push_back(formatNumber(std::abs(value) < 1e-6 ? 0 : value, digits));
    if (std::equal(words.begin() + 1, words.end(), words.begin()))
        return words.front();
    return fmt::format("({})", fmt::join(words, ", "));
}

/// One pipeline at a few thousand pixels of its first item.
struct Sampled {
    Sampled(const Job& job, const Region& sample, Backend& cpu)
        : outline(job), output(job.evaluate(cpu, sample, 0).values) {
        const Job before = job.upToStep(outline.firstStep);
        picture = outline.firstStep == 0
                      ? job.source().pixels.item(0)
                      : before.evaluate(cpu, Region::whole(outline.picture), 0).values;
        if (outline.mapping) {
            stage::Warp warp = warpBy(*outline.mapping, job.outputShape().size());
            warp.rounding = Rounding::None;
            plain = runStages(cpu, picture, {{warp}}, sample);
        }
    }

    /// In the picture's units.
    [[nodiscard]] double undone(Index channel, double value) const {
        return (value - outline.channels[channel].bias) / outline.channels[channel].gain;
    }
    [[nodiscard]] Point sampledBy(Pixel pixel) const {
        return outline.mapping.value_or(Homography{})(pointOf(pixel));
    }
    /// How far a pixel's sample lies within the picture.
    [[nodiscard]] double depthOf(Pixel pixel) const {
        return outline.mapping ? depthIn(outline.picture, sampledBy(pixel)) : HUGE_VAL;
    }

    Outline outline;
    Tensor output;
    Tensor picture;
    /// The picture, sampled there with a bilinear filter. Empty for a grid.
    Tensor plain;
};

class Comparer {
public:
    Comparer(const Job& found, const Job& meant, Backend& cpu)
        : m_meantJob(meant), m_cpu(cpu), m_size(meant.outputShape().size()),
          m_sample(spreadOver(m_size, limits::kSampledPixels)), m_found(found, m_sample, cpu),
          m_meant(meant, m_sample, cpu), m_level(levelOf(meant.source())) {}

    std::vector<Departure> run() {
        compareDecoding();
        compareGeometry();
        compareFilters();
        compareChannels();
        compareScaling();
        comparePadding();
        if (m_found.outline.truncates != m_meant.outline.truncates)
            add({m_found.outline.truncates
                     ? "Values are truncated, where they should be rounded. That darkens them by "
                       "half a level on average. Add 0.5 before the cast."
                     : "Values are not truncated, as they were meant to be.",
                 "truncation"},
                0.5);
        std::stable_sort(m_all.begin(), m_all.end(), [](const Departure& a, const Departure& b) {
            return a.effect > b.effect;
        });
        return m_all;
    }

private:
    void add(Finding finding, double effect, bool movesSamples = false) {
        if (finding.cause != "truncation" && effect >= 0.05)
            finding.text +=
                fmt::format(" It changes the output by {} levels in the root mean square.",
                            formatNumber(effect, effect < 10 ? 2 : 3));
        m_all.push_back({std::move(finding), effect, movesSamples});
    }

    /// The root mean square of `difference(sample, channel)` in levels. A pixel that `counts` turns
    /// down counts as 0.
    template <class Counts, class Difference>
    [[nodiscard]] double rmsOf(const Counts& counts, const Difference& difference) const {
        double sum = 0;
        const Index channels = std::ssize(m_meant.outline.channels);
        for (Index i = 0; i < m_sample.size().area(); ++i) {
            for (Index channel = 0; channel < channels && counts(pixelOf(m_sample, i)); ++channel) {
                const double apart = difference(i, channel);
                sum += std::isfinite(apart) ? apart * apart : 0;
            }
        }
        return std::sqrt(sum / static_cast<double>(m_sample.size().area() * channels)) / m_level;
    }
    template <class Difference>
    [[nodiscard]] double rmsInside(const Difference& difference) const {
        return rmsOf(
            [&](Pixel pixel) { return m_found.depthOf(pixel) >= 0 && m_meant.depthOf(pixel) >= 0; },
            difference);
    }
    /// What the meant pipeline samples, channel by channel of the picture.
    [[nodiscard]] Values meantPixel(Index i) const {
        return m_meant.plain.empty() ? valuesAt(m_meant.picture, i % m_meant.outline.picture.area())
                                     : valuesAt(m_meant.plain, i);
    }
    [[nodiscard]] double outputsApart(Index i, Index channel) const {
        return m_found.undone(channel, valuesAt(m_found.output, i)[channel]) -
               m_meant.undone(channel, valuesAt(m_meant.output, i)[channel]);
    }

    [[nodiscard]] bool bothSampleGrids() const {
        return m_found.outline.grid && m_meant.outline.grid;
    }

    /// Of what was meant, with that one option as it was found.
    template <class Option>
    [[nodiscard]] double effectOfGridOption(Option GridOptions::*option) const {
        Pipeline changed = m_meantJob.pipeline();
        firstOn<stage::Sample>(changed)->options.*option = m_found.outline.grid.value().*option;
        const Job job(std::make_shared<const Image>(m_meantJob.source()), changed, TileView::Batch);
        const Tensor other = job.evaluate(m_cpu, m_sample, 0).values;
        return rmsInside([&](Index i, Index channel) {
            return m_meant.undone(channel, valuesAt(other, i)[channel]) -
                   m_meant.undone(channel, valuesAt(m_meant.output, i)[channel]);
        });
    }

    void compareDecoding() {
        if (!m_found.outline.yuv || !m_meant.outline.yuv)
            return;
        const stage::Yuv& found = *m_found.outline.yuv;
        const stage::Yuv& meant = *m_meant.outline.yuv;
        const Index step =
            std::max<Index>(1, m_meant.outline.picture.area() / m_sample.size().area());
        const double effect = rmsInside([&](Index i, Index channel) {
            const Index at = (i * step + i) % m_meant.outline.picture.area();
            return valuesAt(m_found.picture, at)[channel % 3] -
                   valuesAt(m_meant.picture, at)[channel % 3];
        });
        const auto compare = [&](auto part, const char* cause, const char* what) {
            if (found.*part != meant.*part)
                add({fmt::format("The frame is decoded with the {} {}, where {} was meant.", what,
                                 nameOf(found.*part), nameOf(meant.*part)),
                     cause,
                     {},
                     fmt::format("decodes with the {} {}, not {}", what, nameOf(found.*part),
                                 nameOf(meant.*part))},
                    effect);
        };
        const bool isSwap = found.format != YuvFormat::I420 && meant.format != YuvFormat::I420 &&
                            halvesRows(found.format);
        compare(&stage::Yuv::format, isSwap ? "yuv-swapped" : "wrong-layout", "layout of");
        compare(&stage::Yuv::matrix, "yuv-matrix", "matrix");
        compare(&stage::Yuv::range, "yuv-range", "range");
        if (found.chroma == meant.chroma)
            compare(&stage::Yuv::siting, "yuv-chroma", "chroma siting");
        compare(&stage::Yuv::chroma, "yuv-chroma", "chroma filter");
    }

    /// The part of the output in which what was meant shows the picture.
    [[nodiscard]] Box shownPart() const {
        Box box{m_size.width, m_size.height, 0, 0};
        for (Index i = 0; i < m_sample.size().area(); ++i) {
            if (const Pixel at = pixelOf(m_sample, i); m_meant.depthOf(at) > -1)
                box = {std::min(box.x0, at.x), std::min(box.y0, at.y), std::max(box.x1, at.x + 1),
                       std::max(box.y1, at.y + 1)};
        }
        return box.empty() ? Box::whole(m_size) : box;
    }

    /// Whether both pick pixels, and each that was picked is as near as the one that was meant.
    [[nodiscard]] bool differsOnlyAtTies() const {
        bool holds = m_found.outline.picksNearest() && m_meant.outline.picksNearest();
        const auto isNearest = [](double found, double meant) {
            return std::abs(std::floor(found + 0.5 + 1e-6) - meant) < 0.5 + 1e-4;
        };
        for (Index i = 0; holds && i < m_sample.size().area(); ++i) {
            const Point found = m_found.sampledBy(pixelOf(m_sample, i));
            const Point meant = m_meant.sampledBy(pixelOf(m_sample, i));
            holds = isNearest(found.x, meant.x) && isNearest(found.y, meant.y);
        }
        return holds;
    }

    void compareGeometry() {
        const std::optional<GridOptions>& found = m_found.outline.grid;
        const std::optional<GridOptions>& meant = m_meant.outline.grid;
        if (found && meant && found->alignCorners != meant->alignCorners)
            add({fmt::format("grid_sample has align_corners={}, where {} was meant.",
                             found->alignCorners ? "True" : "False",
                             meant->alignCorners ? "True" : "False"),
                 "align-corners",
                 {},
                 found->alignCorners ? "has align_corners=True, not False"
                                     : "has align_corners=False, not True"},
                effectOfGridOption(&GridOptions::alignCorners), true);
        if (found || meant || differsOnlyAtTies())
            return;
        const stage::Warp* typed =
            m_meant.outline.filters.size() == 1 ? loneWarpOf(m_meantJob, m_meant.outline) : nullptr;
        const auto finding =
            geometryDeparture(m_found.outline, m_meant.outline, shownPart(), m_size, typed);
        if (!finding)
            return;
        add(*finding, rmsInside([&](Index i, Index channel) {
            const ChannelLine& line = m_meant.outline.channels[channel];
            return weighed(line, valuesAt(m_found.plain, i)) - weighed(line, meantPixel(i));
        }),
            true);
        m_isDisplaced = true;
    }

    void compareFilters() {
        const std::vector<FilterShape>& found = m_found.outline.filters;
        const std::vector<FilterShape>& meant = m_meant.outline.filters;
        const auto apart = [&](Index i, Index channel) { return outputsApart(i, channel); };
        if (found == meant || found.empty() || meant.empty())
            return compareTies();
        const auto names = [](const std::vector<FilterShape>& shapes) {
            std::string text;
            for (const FilterShape& shape : shapes)
                text += (text.empty() ? "" : " and then ") + shape.name;
            return text;
        };
        // Each is held against a bilinear filter at its own place, which leaves out all else.
        const auto fromPlain = [&](const Sampled& own) {
            return rmsInside([&](Index i, Index channel) {
                return own.undone(channel, valuesAt(own.output, i)[channel]) -
                       weighed(own.outline.channels[channel], valuesAt(own.plain, i));
            });
        };
        add({fmt::format("The filter is {}, where {} was meant.", names(found), names(meant)),
             "filter",
             {},
             fmt::format("has the filter {}, not {}", names(found), names(meant))},
            bothSampleGrids() ? effectOfGridOption(&GridOptions::mode)
            : m_meant.plain.empty() || m_found.plain.empty()
                ? rmsInside(apart)
                : std::max(fromPlain(m_found), fromPlain(m_meant)));
    }

    void compareTies() {
        if (!m_meant.outline.picksNearest() || m_isDisplaced ||
            m_found.outline.yuv != m_meant.outline.yuv ||
            m_found.outline.channels.front().weights != m_meant.outline.channels.front().weights)
            return;
        const double effect = rmsInside([&](Index i, Index channel) {
            const double apart = outputsApart(i, channel);
            return std::abs(apart) > 2 * m_level ? apart : 0;
        });
        if (effect > 0)
            add(tieRuleFinding(), effect);
    }

    void compareChannels() {
        const auto& found = m_found.outline.channels;
        const auto& meant = m_meant.outline.channels;
        const double effect = rmsInside([&](Index i, Index channel) {
            return weighed(found[channel], meantPixel(i)) - weighed(meant[channel], meantPixel(i));
        });
        if (effect < limits::kLeastEffect)
            return;
        Values mirrored = meant.front().weights;
        std::reverse(mirrored.begin(), mirrored.begin() + std::min<Index>(3, std::ssize(mirrored)));
        if (meant.size() > 1 || found.front().weights == mirrored)
            add({"Red and blue are swapped. Reverse the channels, or stop reversing them.",
                 "channel-order"},
                effect);
        else
            add({fmt::format("Grey has the weights {}, where {} were meant.",
                             listText(found.front().weights, 4),
                             listText(meant.front().weights, 4)),
                 "grey-weights"},
                effect);
        m_changesChannels = true;
    }

    /// For quantised integers: how far all values are moved, if that is half a step or whole ones.
    [[nodiscard]] std::optional<double> commonShiftInSteps() const {
        if (m_meantJob.storedOutputType().isFloat() || m_meant.outline.channels.front().gain == 1)
            return std::nullopt;
        ValueRange shifts{HUGE_VAL, -HUGE_VAL};
        for (std::size_t channel = 0; channel < m_meant.outline.channels.size(); ++channel) {
            const ChannelLine& found = m_found.outline.channels[channel];
            const ChannelLine& meant = m_meant.outline.channels[channel];
            for (const double value : {0.0, 255 * m_level}) {
                const double shift = (found.gain - meant.gain) * value + found.bias - meant.bias;
                shifts = {std::min(shifts.lowest, shift), std::max(shifts.highest, shift)};
            }
        }
        const double middle = (shifts.lowest + shifts.highest) / 2;
        const bool isPlain = std::abs(middle + 0.5) < 0.25 || std::abs(middle) > 0.75;
        return isPlain && shifts.highest - shifts.lowest < 0.75 ? std::optional(middle)
                                                                : std::nullopt;
    }

    void compareScaling() {
        const auto& found = m_found.outline.channels;
        const auto& meant = m_meant.outline.channels;
        const double effect = rmsOf([](Pixel) { return true; },
                                    [&](Index i, Index channel) {
                                        const double value = weighed(meant[channel], meantPixel(i));
                                        return m_meant.undone(channel, found[channel].gain * value +
                                                                           found[channel].bias) -
                                               value;
                                    });
        if (effect < limits::kLeastEffect)
            return;
        if (const std::optional<double> steps = commonShiftInSteps())
            return add(std::abs(*steps + 0.5) < 0.25
                           ? Finding{"Values are truncated when they are quantised, where they "
                                     "should be rounded.",
                                     "truncation"}
                           : Finding{fmt::format("The zero point is off by {:+.0f}.", *steps),
                                     "normalization"},
                       effect);
        const auto formula = [](const std::vector<ChannelLine>& lines) {
            Values means;
            Values divisors;
            for (const ChannelLine& line : lines) {
                means.push_back(-line.bias / line.gain);
                divisors.push_back(1 / line.gain);
            }
            const std::string mean = listText(means, 5);
            const std::string divisor = listText(divisors, 5);
            return fmt::format("{}{}", mean == "0" ? "x" : fmt::format("(x − {})", mean),
                               divisor == "1" ? "" : " / " + divisor);
        };
        add({fmt::format("A value x becomes {}, where {} was meant.", formula(found),
                         formula(meant)),
             "normalization",
             {},
             // A figure for each channel is too long for a headline.
             formula(found).size() + formula(meant).size() > 40
                 ? ""
                 : fmt::format("gives {}, not {}", formula(found), formula(meant))},
            effect);
    }

    [[nodiscard]] static Values fillOf(const Sampled& own) {
        Values fill;
        for (Index channel = 0; channel < std::ssize(own.outline.fill); ++channel)
            fill.push_back(own.undone(channel, own.outline.fill[channel]));
        return fill;
    }

    void comparePadding() {
        const Values found = fillOf(m_found);
        Values meant = fillOf(m_meant);
        const auto isOutside = [&](Pixel pixel) {
            return m_meant.depthOf(pixel) < -0.5 && m_found.depthOf(pixel) < -0.5;
        };
        const auto isSame = [&](const Values& other) {
            return std::equal(found.begin(), found.end(), other.begin(), other.end(),
                              [&](double a, double b) { return std::abs(a - b) < 0.3 * m_level; });
        };
        const bool bothFill = !found.empty() && !meant.empty();
        const bool fillDeparts = bothFill && !isSame(meant) &&
                                 !(m_changesChannels && isSame({meant.rbegin(), meant.rend()})) &&
                                 readsBeyond(m_found) && readsBeyond(m_meant);
        if (fillDeparts)
            add({fmt::format("The fill is {}, where {} was meant.", listText(found, 4),
                             listText(meant, 4)),
                 "fill",
                 {},
                 fmt::format("fills with {}, not {}", listText(found, 4), listText(meant, 4))},
                rmsOf(isOutside,
                      [&](Index, Index channel) { return found[channel] - meant[channel]; }));

        if (m_found.outline.edge == m_meant.outline.edge ||
            (m_found.outline.repeatsEdge && m_meant.outline.repeatsEdge) || !readsBeyond(m_meant) ||
            !readsBeyond(m_found))
            return;
        // With the samples in other places, two edges that both end in a fill cannot but differ.
        if (bothFill &&
            (m_isDisplaced || m_meant.outline.picksNearest() || !samplesAtTheEdge(m_meant)))
            return;
        const double atEdge = rmsOf(
            [&](Pixel pixel) {
                return !m_meant.outline.mapping ||
                       (m_meant.depthOf(pixel) < 0 && !(fillDeparts && isOutside(pixel)));
            },
            [&](Index i, Index channel) { return outputsApart(i, channel); });
        add({fmt::format("The picture {}, where one was meant that {}.", m_found.outline.edge,
                         m_meant.outline.edge),
             "edge",
             {},
             fmt::format("pads in another way: its picture {}", m_found.outline.edge)},
            bothSampleGrids() ? effectOfGridOption(&GridOptions::padding) : atEdge);
    }

    /// Whether a sample on the output's middle row or column has taps on both sides of the edge.
    [[nodiscard]] bool samplesAtTheEdge(const Sampled& own) const {
        const auto straddles = [&](Pixel pixel) {
            return std::abs(own.depthOf(pixel) + 0.5) < 0.5;
        };
        bool found = !isUpright(own.outline.mapping.value_or(Homography{}).topRows());
        for (Index x = 0; x < m_size.width; ++x)
            found = found || straddles({x, m_size.height / 2});
        for (Index y = 0; y < m_size.height; ++y)
            found = found || straddles({m_size.width / 2, y});
        return found;
    }

    /// Whether any of the output's corners samples so near the picture's edge that it shows.
    [[nodiscard]] bool readsBeyond(const Sampled& own) const {
        const auto corners = cornersOf(Box::whole(m_size));
        return !own.outline.mapping ||
               std::any_of(corners.begin(), corners.end(), [&](Point corner) {
                   return depthIn(own.outline.picture, (*own.outline.mapping)(corner)) < 0;
               });
    }

    const Job& m_meantJob;
    Backend& m_cpu;
    Size m_size;
    Region m_sample;
    Sampled m_found;
    Sampled m_meant;
    double m_level;
    std::vector<Departure> m_all;
    bool m_isDisplaced = false;
    bool m_changesChannels = false;
};

} // namespace

Finding tieRuleFinding() {
    return {"Where a sample lies exactly between two pixels, the other one is taken.", "tie-rule"};
}

std::vector<Departure> departuresOf(const Job& found, const Job& meant, Backend& cpu) {
    if (found.outputShape().size() != meant.outputShape().size() ||
        found.outputShape().channels != meant.outputShape().channels)
        return {};
    return Comparer(found, meant, cpu).run();
}

Explanation explainDepartures(const SharedImage& source, const Pipeline& found,
                              const Pipeline& meant, Backend& cpu) {
    const Job theirs(source, found, TileView::Batch);
    const Job ours(source, meant, TileView::Batch);
    const auto pictureOf = [](const Job& job) {
        const Outline outline(job);
        return std::tuple(outline.picture, outline.channels.front().weights.size(),
                          outline.mapping.has_value());
    };
    Explanation result;
    if (pictureOf(theirs) == pictureOf(ours)) {
        for (const Departure& departure : departuresOf(theirs, ours, cpu))
            result.findings.push_back(departure.finding);
    }
    // The fix for a pipeline is the other one.
    for (Finding& finding : result.findings)
        finding.fix = formatPipeline(meant);
    result.summary = result.findings.empty()
                         ? "No usual departure was found between the two pipelines."
                         : fmt::format("The pipelines differ in {}.",
                                       countOf(std::ssize(result.findings), "way"));
    return result;
}

} // namespace warplens::explain
