#include "app/explain/explain.h"

#include "app/document/grid_generator.h"
#include "app/document/job.h"
#include "app/document/recipe_grid.h"
#include "app/explain/answer.h"
#include "app/explain/causes.h"
#include "app/explain/colour_trip.h"
#include "app/explain/description.h"
#include "app/explain/detail.h"
#include "app/explain/intent.h"
#include "app/explain/paddings.h"
#include "app/explain/seams.h"
#include "app/explain/value_fit.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/memory_budget.h"

#include <set>

namespace warplens::explain {
namespace {

Explanation uninformative(const std::string& why) {
    return {Conclusion::Uninformative,
            "These files cannot decide it: " + why + '.',
            {{"Run the same code on a probe image, which has detail everywhere, and explain that "
              "output."}}};
}

std::optional<std::string> whyTooPlain(const Evidence& evidence) {
    if (isFlat(evidence.source))
        return "the source is flat, so every way of sampling it gives the same";
    if (isFlat(evidence.theirs))
        return "the output is flat, as if it was never written or was sampled wholly outside the "
               "source";
    if (std::min(evidence.source.size().area(), evidence.theirs.size().area()) <
        limits::kFewestPixels)
        return fmt::format("with fewer than {} pixels, too much would fit by chance",
                           limits::kFewestPixels);
    return std::nullopt;
}

void putFirst(Explanation& result, const std::vector<Finding>& findings) {
    result.findings.insert(result.findings.begin(), findings.begin(), findings.end());
}

Finding batchFinding(const std::vector<Index>& items) {
    constexpr std::size_t kMostNamed = 8;
    const std::span named(items.data(), std::min(items.size(), kMostNamed));
    return {
        fmt::format(
            "{} {}{} of the batch, counting from 0, {} not made as the rest. Check the "
            "kernel's batch index and its stride.",
            items.size() > 1 ? "Items" : "Item", fmt::join(named, ", "),
            items.size() > kMostNamed ? fmt::format(" and {} more", items.size() - kMostNamed) : "",
            items.size() > 1 ? "are" : "is"),
        "batch-item",
        {},
        items.size() > 1 ? fmt::format("makes {} items of the batch in another way", items.size())
                         : fmt::format("makes item {} of the batch in another way", items.front())};
}

class Explainer {
public:
    Explainer(const Question& question, Front front, Backend& cpu, const Progress& progress)
        : m_question(question), m_front(std::move(front)), m_cpu(cpu), m_progress(progress) {
        if (question.meant)
            m_agreement = agreementOf(question.source, *question.meant, *question.output, cpu);
    }

    Explanation run() {
        Explanation result = explainItem(0);
        // The first item may be the odd one, or have changed places with the second.
        Index most = m_matchedItems;
        for (const Index item : std::set<Index>{1, items() - 1}) {
            if (items() == 1 || 2 * most >= items())
                break;
            if (Explanation other = explainItem(item); m_matchedItems > most) {
                result = std::move(other);
                most = m_matchedItems;
            }
        }
        if (m_agreement) {
            if (const auto seams =
                    m_agreement->otherShape.empty() && !m_agreement->valuesPass(false)
                        ? seamsIn(m_question, m_cpu)
                        : std::nullopt) {
                // All else is as it was meant, so no other cause can be true.
                std::erase_if(result.findings,
                              [](const Finding& one) { return !one.cause.empty(); });
                putFirst(result, {*seams});
            }
            const Finding overall = describe(*m_agreement, m_question.isExact);
            const bool leads = result.causes().empty() || !overall.cause.empty();
            const auto lastCause =
                std::find_if(result.findings.rbegin(), result.findings.rend(),
                             [](const Finding& one) { return !one.cause.empty(); });
            result.findings.insert(leads ? result.findings.begin() : lastCause.base(), overall);
            if (m_agreement->lossToCast)
                putFirst(result, {*m_agreement->lossToCast});
            if (!m_agreement->otherLayout.empty())
                putFirst(result, {{m_agreement->otherLayout, "wrong-layout"}});
            addMeantAsFix(m_question, result.findings);
        }
        if (!m_front.note.empty())
            result.findings.push_back({m_front.note});
        if (result.answer)
            fitAnswerToFiles(result, *result.answer);
        return result;
    }

private:
    [[nodiscard]] Index items() const { return m_question.output->pixels.shape().batch; }

    void fitAnswerToFiles(Explanation& result, Answer& answer) const {
        const Shape made = Job(m_question.source, answer.pipeline, TileView::Batch).outputShape();
        const Shape& theirs = m_question.output->pixels.shape();
        if (made.channels != theirs.channels)
            result.findings.push_back({"The output has a fourth channel, which was not checked."});
        if (made.batch > theirs.batch)
            result.findings.push_back({"The source has more items than the output."});
        if (made.channels != theirs.channels || made.batch != theirs.batch)
            result.whyNotLoadable = "the two files differ in their channels or their batch";
        fitToFiles(answer, m_question);
    }

    Explanation explainItem(Index item) {
        m_matchedItems = 0;
        Evidence evidence = evidenceOf(m_question, m_front, item, m_cpu);
        if (const auto why = whyTooPlain(evidence))
            return uninformative(*why);
        Outcome outcome = inquire(m_question, m_front, std::move(evidence), m_progress);
        const Attempt& attempt = *outcome.attempt;
        // A wrong range of YUV looks like a gain and a bias that nobody would choose.
        const bool isDoubtful =
            !outcome.match ||
            (outcome.match->remainder.withinALevel &&
             !knownNormalisation(attempt.evidence, outcome.match->fits.front().values, 0.5));
        if (!isDoubtful)
            return matched(attempt, *outcome.match);

        const Trials& trials = attempt.search.trials();
        const std::optional<Candidate> nearest = outcome.match ? outcome.match->fits.front()
                                                 : trials.leastLeftOver() < limits::kNoLikeness
                                                     ? trials.nearest()
                                                     : std::nullopt;
        if (!nearest)
            return {Conclusion::Unexplained,
                    "Not explained: no part of the source was recognised in the output.",
                    {{"Check that this is the source that the output was made from, and that both "
                      "are read in the right layout. If you know the matrix that you meant, give "
                      "it."}}};
        const auto trip =
            findColourTrip(attempt.evidence, *nearest, m_question.source->facts.format == "JPEG");
        if (trip && !(outcome.match && trip->findings.front().cause.empty()))
            return describeTrip(attempt, *trip);
        return outcome.match ? matched(attempt, *outcome.match)
                             : describeNearest(attempt.evidence, attempt.front.stages, *nearest);
    }

    Explanation describeTrip(const Attempt& attempt, ColourTrip trip) const {
        if (m_agreement) {
            Match match{{withEachPadding(attempt.evidence, trip.fit).front()}};
            const bool isKnownPlace = !trip.fit.sampling.estimated;
            // Only what subsampled chroma cannot blur is sure here.
            for (const Finding& one :
                 againstMeant(m_question, *m_agreement, attempt, match, false)) {
                if (one.cause == "channel-order" || one.cause == "normalization" ||
                    one.cause == "orientation" ||
                    (isKnownPlace && (one.cause == "fill" || one.cause == "half-pixel")))
                    trip.findings.push_back(one);
            }
        }
        return describeNearest(attempt.evidence, attempt.front.stages, trip.fit, trip.findings);
    }

    /// Keeps the fits that hold for every item, and gives the items for which none does.
    std::vector<Index> checkOtherItems(const Attempt& attempt, Match& match) const {
        std::vector<Index> odd;
        for (Index item = 0; item < items() && !attempt.reread; ++item) {
            if (item == attempt.evidence.item)
                continue;
            m_progress(1);
            const Evidence other = evidenceOf(m_question, attempt.front, item, m_cpu,
                                              attempt.evidence.late.has_value());
            if (std::vector<Candidate> holding = fitsOfItem(other, match); holding.empty())
                odd.push_back(item);
            else
                match.fits = std::move(holding);
        }
        return odd;
    }

    Explanation matched(const Attempt& attempt, Match& match) {
        const Evidence& evidence = attempt.evidence;
        if (!showsShifts(evidence, match.fits.front()))
            return uninformative("the part of the source that is sampled is too plain to show "
                                 "where the samples were taken");
        const std::vector<Index> odd = checkOtherItems(attempt, match);
        m_matchedItems = items() - std::ssize(odd);
        const std::vector<Finding> causes =
            m_agreement ? againstMeant(m_question, *m_agreement, attempt, match, odd.empty())
                        : causesOf(evidence, m_question, match);
        Explanation result = describeMatch(evidence, attempt.front.stages, match);
        putFirst(result, causes);
        if (!m_question.meant && !m_question.matrix && !attempt.reread) {
            const AgainstUsual nearest = againstUsual(m_question, attempt, match);
            putFirst(result, nearest.findings);
            result.usual = nearest.usual;
        }

        const Candidate& fit = match.fits.front();
        if (const GridReading* grid = fit.sampling.grid();
            grid && (grid->swapsAxes || grid->shift != 0))
            result.whyNotLoadable = "no stage swaps a grid's axes, or shifts its points";
        if (fit.clampsOvershoot)
            result.whyNotLoadable = "no stage clamps floats";
        if (const std::optional<Rereading>& reread = attempt.reread) {
            putFirst(result, {{reread->text, reread->cause, reread->fix}});
            result.whyNotLoadable = "a pipeline reads every buffer in its own order";
            if (items() > 1)
                result.findings.push_back({"Only one item of the batch was read in that way."});
        }
        if (!odd.empty()) {
            putFirst(result, {batchFinding(odd),
                              {fmt::format("Item {}: {}", evidence.item, result.summary)}});
            result.verdict = Conclusion::Unexplained;
            result.summary =
                fmt::format("Not explained in {} of the {} items.", odd.size(), items());
        }
        return result;
    }

    const Question& m_question;
    Front m_front;
    Backend& m_cpu;
    const Progress& m_progress;
    std::optional<Agreement> m_agreement;
    /// By the last search.
    Index m_matchedItems = 0;
};

/// Refuses what cannot have been meant, and takes a grid out of what was.
Question checked(Question question) {
    const Shape& source = question.source->pixels.shape();
    const Size output = question.output->pixels.size();
    requireMemory(limits::kSearchBytesPerValue *
                      static_cast<double>(output.area() * question.output->pixels.shape().channels),
                  "output", fmt::format("the search's copies of {} pixels", output));
    if (std::optional<stage::Warp> warp = question.matrix) {
        warp->size = output;
        static_cast<void>(warp->wholeOutputToSource(source.size()));
    }
    if (question.grid) {
        if (const Size size = GridGenerator(*question.grid, source, false).size(); size != output)
            refuse("grid", "it has ", size, " points, but the output is ", output);
    }
    if (question.meant) {
        const Job job(question.source, *question.meant, TileView::Batch);
        const auto* sample = firstOn<stage::Sample>(*question.meant);
        if (sample && job.grid() && job.grid()->points->size() == output)
            question.grid = recipeOf(*sample);
    }
    return question;
}

} // namespace

std::vector<std::string> Explanation::causes() const {
    std::vector<std::string> all;
    for (const Finding& finding : findings) {
        if (!finding.cause.empty() && !contains(all, finding.cause))
            all.push_back(finding.cause);
    }
    return all;
}

std::string Explanation::codeToShow(std::size_t finding) const {
    const std::string& code = findings[finding].fix;
    const auto later = std::span(findings).subspan(finding + 1);
    return std::any_of(later.begin(), later.end(),
                       [&](const Finding& one) { return one.fix == code; })
               ? ""
               : code;
}

bool isQuickToSearch(const Image& source, const Image& output) {
    return output.pixels.size().area() <= limits::kMostOutputPixelsUnasked &&
           source.pixels.size().area() <= limits::kMostSourcePixelsUnasked;
}

Explanation explainOutput(const Question& asked, Backend& cpu, const Progress& progress) {
    const Question question = checked(asked);
    if (const std::optional<Front> front = usualFront(question))
        return Explainer(question, *front, cpu, progress).run();
    return {
        Conclusion::Unexplained,
        fmt::format(
            "Not explained: the source has {} and the output has {}, and no known step does that.",
            countOf(question.source->pixels.shape().channels, "channel"),
            question.output->pixels.shape().channels),
        {{"If the output's axes were read in the wrong order, say its layout.",
          question.meant ? "size" : ""}}};
}

} // namespace warplens::explain
