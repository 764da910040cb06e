#include "app/explain/explain.h"

#include "app/document/grid_generator.h"
#include "app/explain/answer.h"
#include "app/explain/causes.h"
#include "app/explain/description.h"
#include "app/explain/memory_mistakes.h"
#include "app/explain/search.h"
#include "app/explain/value_fit.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::explain {
namespace {

/// A nearest fit that leaves more of the variance than this is no help.
constexpr double kNoLikeness = 0.5;
constexpr Index kFewestPixels = 64;

/// Brings the two to the same channels, where the difference is a matter of course.
std::optional<std::string> matchChannels(Tensor& source, Tensor& output) {
    const Index ours = source.shape().channels;
    const Index theirs = output.shape().channels;
    const auto firstThree = [](const Tensor& pixels) {
        return Tensor::copyOf(pixels.view().channels(0, 3), pixels.view().packing());
    };
    if (ours == 4 && theirs == 3) {
        source = firstThree(source);
        return "The source's fourth channel is left out.";
    }
    if (ours == 3 && theirs == 4) {
        output = firstThree(output);
        return "The output has a fourth channel, which was not checked.";
    }
    if (ours == 1 && theirs == 3) {
        TensorView repeated = source.view();
        repeated.shape.channels = 3;
        repeated.strides.channel = 0;
        source = Tensor::copyOf(repeated, Packing::Planar);
        return "The grey source is repeated in three channels.";
    }
    return std::nullopt;
}

bool isFlat(const Tensor& pixels) {
    for (Index channel = 0; channel < pixels.shape().channels; ++channel) {
        const TensorView plane = pixels.view().channels(channel, 1);
        // The sample settles nearly every picture without reading all of it.
        for (const TensorView& part : {plane.crop(spreadOver(plane.size(), 1000)), plane}) {
            if (const ValueRange range = finiteRange(part); range.highest > range.lowest)
                return false;
        }
    }
    return true;
}

/// Whether the source, where it is sampled, has the detail to show a shift in every direction.
/// Stripes do not, nor does a ramp, whose shift looks like a bias.
bool showsShifts(const Evidence& evidence, const Candidate& fit) {
    const std::optional<Affine> matrix = fit.sampling.matrix();
    if (!matrix)
        return true;
    const Region region = spreadOver(evidence.theirs.size(), 12000);
    const auto shifted = [&](double x, double y) {
        return Sampling{Warp{Affine::translation(x, y) * *matrix, evidence.outputSize,
                             Interpolation::Bilinear, WarpPadding::Border}};
    };
    Rendering still(evidence, shifted(0, 0), {}, region);
    const TensorView before = still.values(Rounding::None).view();
    const Sampling inner{Warp{*matrix, evidence.outputSize, Interpolation::Bicubic}};
    const Zones zones(inner, evidence.source.size());
    const double noise =
        std::max(evidence.level,
                 2 * fit.values.undoingError(evidence.theirStorageError, evidence.theirsAreWhole));
    for (const Point by : {Point{1, 0}, {0, 1}, {1, 1}, {1, -1}}) {
        Rendering moved(evidence, shifted(by.x, by.y), {}, region);
        const TensorView after = moved.values(Rounding::None).view();
        Index telling = 0;
        for (Index channel = 0; channel < evidence.channels(); ++channel) {
            std::vector<float> changes;
            for (Index i = 0; i < region.size().area(); ++i) {
                const Pixel at{i % region.width, i / region.width};
                const double change = valueAt(after, 0, channel, at.y, at.x) -
                                      valueAt(before, 0, channel, at.y, at.x);
                if (std::isfinite(change) &&
                    zones.at({region.pixelX(at.x), region.pixelY(at.y)}) == Zone::Inside)
                    changes.push_back(static_cast<float>(change));
            }
            const double usual = medianOf(changes);
            telling += std::count_if(changes.begin(), changes.end(), [&](float change) {
                return std::abs(change - usual) > 1.05 * noise;
            });
        }
        if (telling < 8)
            return false;
    }
    return true;
}

/// Under a mirrored or wrapped padding many matrices give the same pixels. This takes the one that
/// puts the output's centre inside the source.
void foldIntoSource(Candidate& fit, Size source) {
    Warp* warp = std::get_if<Warp>(&fit.sampling.how);
    if (!warp || !fit.sampling.estimated || warp->padding <= WarpPadding::Border)
        return;
    const Point centre = warp->outputToSource(centreOf(warp->outputSize));
    const auto fold = [&](double* row, double at, Index length) {
        const double start = warp->padding == WarpPadding::Reflect101 ? 0 : -0.5;
        const double span = static_cast<double>(length) - 1 - 2 * start;
        const double copy = span > 0 ? std::floor((at - start) / span) : 0;
        row[2] -= copy * span;
        if (warp->padding != WarpPadding::Wrap && std::fmod(copy, 2) != 0) {
            std::transform(row, row + 3, row, std::negate());
            row[2] += 2 * start + span;
        }
    };
    fold(warp->outputToSource.m.data(), centre.x, source.width);
    fold(warp->outputToSource.m.data() + 3, centre.y, source.height);
}

Explanation uninformative(const std::string& why) {
    return {Conclusion::Uninformative,
            "These files cannot decide it: " + why + '.',
            {{"Run the same code on a probe image, which has detail everywhere, and explain that "
              "output."}}};
}

class Inquiry {
public:
    Inquiry(const Question& question, Backend& cpu, const Progress& progress)
        : m_question(question), m_cpu(cpu), m_progress(progress),
          m_source(question.source->pixels.item(0)), m_output(question.output->pixels.item(0)) {
        if (question.source->pixels.shape().batch > 1 || question.output->pixels.shape().batch > 1)
            m_notes.push_back({"Only the first image of the batch was explained."});
        if (const auto note = matchChannels(m_source, m_output))
            m_notes.push_back({*note});
    }

    Explanation run() {
        Explanation result = search();
        result.findings.insert(result.findings.end(), m_notes.begin(), m_notes.end());
        if (!result.answer)
            return result;
        fitToFiles(*result.answer, m_question);
        if (const Shape& theirs = m_question.output->pixels.shape();
            theirs.channels != m_output.shape().channels ||
            theirs.batch != m_question.source->pixels.shape().batch)
            result.whyNotLoadable = "the two files differ in their channels or their batch";
        return result;
    }

private:
    Explanation search() {
        if (m_source.shape().channels != m_output.shape().channels)
            return {Conclusion::Unexplained,
                    fmt::format("Not explained: the source has {} and the output has {}, and no "
                                "known step does that.",
                                countOf(m_source.shape().channels, "channel"),
                                m_output.shape().channels),
                    {{"If the output's axes were read in the wrong order, say its layout."}}};
        if (isFlat(m_source))
            return uninformative("the source is flat, so every way of sampling it gives the same");
        if (isFlat(m_output))
            return uninformative("the output is flat, as if it was never written or was sampled "
                                 "wholly outside the source");
        if (std::min(m_source.size().area(), m_output.size().area()) < kFewestPixels)
            return uninformative(fmt::format(
                "with fewer than {} pixels, too much would fit by chance", kFewestPixels));

        if (const auto reread = m_question.grid ? std::nullopt : rereadOutput(m_output)) {
            Evidence evidence(m_source, reread->pixels, *m_question.output, m_cpu);
            evidence.outputSize = m_output.size();
            Trials trials(evidence, keepGoing());
            if (const auto match = searchAll(evidence, trials, stageOf(reporter(), 0, 0.2)))
                return explained(evidence, *match, reread);
        }
        const Evidence evidence(m_source, m_output, *m_question.output, m_cpu);
        Trials trials(evidence, keepGoing());
        if (const auto match = searchAll(evidence, trials, stageOf(reporter(), 0.2, 0.8)))
            return explained(evidence, *match, std::nullopt);
        for (int which = 0;
             which < kSourceRereadings && trials.leastLeftOver() > 0.05 && !m_question.grid;
             ++which) {
            reporter()(0.8 + 0.2 * which / kSourceRereadings);
            if (const auto reread = rereadSource(m_source, which)) {
                const Evidence misread(reread->pixels, m_output, *m_question.output, m_cpu);
                Trials again(misread, keepGoing());
                if (const auto match = searchKnownGeometries(misread, again, m_question.meant))
                    return explained(misread, *match, reread);
            }
        }
        return unexplained(evidence,
                           trials.leastLeftOver() < kNoLikeness ? trials.nearest() : std::nullopt);
    }

    std::optional<Match> searchAll(const Evidence& evidence, Trials& trials,
                                   const Progress& progress) const {
        progress(0);
        if (m_question.grid)
            return searchGridReadings(evidence, trials, *m_question.grid);
        if (auto match = searchKnownGeometries(evidence, trials, m_question.meant))
            return match;
        return searchAnyMatrix(evidence, trials, m_question.meant, stageOf(progress, 0.2, 1));
    }

    Explanation explained(const Evidence& evidence, Match match,
                          const std::optional<Rereading>& reread) const {
        if (!showsShifts(evidence, match.fits.front()))
            return uninformative("the part of the source that is sampled is too plain to show "
                                 "where the samples were taken");
        for (Candidate& fit : match.fits) {
            if (!m_question.meant)
                foldIntoSource(fit, evidence.source.size());
        }
        Explanation result = describeMatch(evidence, match);
        std::vector<Finding> causes = causesOf(evidence, m_question, match);
        if (const GridReading* grid = match.fits.front().sampling.grid(); grid && grid->swapsAxes)
            result.whyNotLoadable = "no stage swaps a grid's axes";
        if (reread) {
            causes.insert(causes.begin(), {reread->text, reread->cause, reread->fix});
            result.whyNotLoadable = "a pipeline reads every buffer in its own order";
        }
        result.findings.insert(result.findings.begin(), causes.begin(), causes.end());
        return result;
    }

    static Explanation unexplained(const Evidence& evidence,
                                   const std::optional<Candidate>& nearest) {
        if (!nearest)
            return {Conclusion::Unexplained,
                    "Not explained: no part of the source was recognised in the output.",
                    {{"Check that this is the source that the output was made from, and that both "
                      "are read in the right layout. "
                      "If you know the matrix that you meant, give it."}}};
        return describeNearest(evidence, *nearest);
    }

    Progress reporter() {
        return [this](double share) { m_progress(m_share = share); };
    }
    std::function<void()> keepGoing() {
        return [this] { m_progress(m_share); };
    }

    const Question& m_question;
    Backend& m_cpu;
    const Progress& m_progress;
    double m_share = 0;
    Tensor m_source;
    Tensor m_output;
    std::vector<Finding> m_notes;
};

} // namespace

std::vector<std::string> Explanation::causes() const {
    std::vector<std::string> all;
    for (const Finding& finding : findings) {
        if (!finding.cause.empty() && std::find(all.begin(), all.end(), finding.cause) == all.end())
            all.push_back(finding.cause);
    }
    return all;
}

Explanation explainOutput(const Question& question, Backend& cpu, const Progress& progress) {
    const Size source = question.source->pixels.size();
    const Size output = question.output->pixels.size();
    if (question.meant)
        toOutputToSource(question.meant->matrix, question.meant->convention, source, output);
    if (question.grid) {
        const Size size =
            GridGenerator(*question.grid, question.source->pixels.shape(), false).size();
        if (size != output)
            refuse("grid", "it has ", size, " points, but the output is ", output);
    }
    return Inquiry(question, cpu, progress).run();
}

} // namespace warplens::explain
