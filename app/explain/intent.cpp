#include "app/explain/intent.h"

#include "app/explain/answer.h"
#include "app/explain/causes.h"
#include "app/explain/departures.h"
#include "app/explain/headline.h"
#include "app/export/code.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "gpu/pipeline/text.h"

namespace warplens::explain {
namespace {

/// Counts the parts that differ, and touches no pixels, as a hundred fits can tie.
int unlikenessOf(const Outline& found, const Outline& meant, const Box& part) {
    const std::array differs{liesElsewhere(found, meant, part), found.filters != meant.filters,
                             found.grid != meant.grid,
                             found.channels.front().weights != meant.channels.front().weights,
                             found.truncates != meant.truncates};
    // The edge may be written differently, and never be sampled.
    return 2 * static_cast<int>(std::count(differs.begin(), differs.end(), true)) +
           (found.edge != meant.edge ? 1 : 0);
}

/// Of the fit that has the fewest, and its place among the fits.
std::pair<std::vector<Departure>, std::ptrdiff_t>
fewestDepartures(const Question& question, const Attempt& attempt, const Match& match,
                 const std::function<Pipeline(const Pipeline& found)>& meantFor) {
    const auto jobsOf = [&](std::ptrdiff_t i) {
        const Pipeline found =
            answerOf(attempt.evidence, match.fits[i], attempt.front.stages).pipeline;
        return std::pair(Job(question.source, found, TileView::Batch),
                         Job(question.source, meantFor(found), TileView::Batch));
    };
    std::vector<int> unlikeness;
    for (std::ptrdiff_t i = 0; i < std::ssize(match.fits); ++i) {
        const auto [found, meant] = jobsOf(i);
        unlikeness.push_back(
            unlikenessOf(Outline(found), Outline(meant), attempt.evidence.content));
    }
    const auto best = std::min_element(unlikeness.begin(), unlikeness.end()) - unlikeness.begin();
    const auto [found, meant] = jobsOf(best);
    return {departuresOf(found, meant, *attempt.evidence.backend), best};
}

std::string codeOf(const Question& question, const Pipeline& pipeline) {
    return std::string(trimmed(
        pipelineCode({question.source, pipeline, TileView::Batch}, CodeFlavour::OpenCvPython)));
}

/// For an output that differs although no stage departs.
Finding lastDifference(const Question& question, const Agreement& agreement, const Attempt& attempt,
                       const Candidate& fit) {
    const auto* found = firstOn<stage::Yuv>(attempt.front.stages);
    const auto* meant = firstOn<stage::Yuv>(question.meant.value());
    if (found && meant && found->like != meant->like)
        return {
            fmt::format("The frame is decoded with like={}, where like={} was meant. OpenCV rounds "
                        "in its own way, and takes a luma below 16 as black. If training decodes "
                        "as this does, say so in the yuv stage.",
                        nameOf(found->like), nameOf(meant->like)),
            "arithmetic"};
    if (fit.sampling.filter() == Filter::Nearest && agreement.largestLevels > limits::kCloseError)
        return tieRuleFinding();
    return {
        "The stages are those that were meant, but they are computed or rounded in another way.",
        "arithmetic"};
}

struct Usual {
    const char* owner;
    Pipeline geometry;
    /// Libraries stretch in many ways, and none of them is a fault.
    bool hasOneWay;
};

std::vector<Usual> usualGeometries(Size output) {
    const auto parsed = [&](std::string_view text) {
        Pipeline stages =
            parsePipeline(fmt::format(fmt::runtime(text), concat(output), output.width));
        std::erase_if(stages, [](const Stage& one) {
            return one.as<stage::Normalize>() || one.as<stage::Cast>();
        });
        return stages;
    };
    std::vector<Usual> all{
        {"a plain resize", parsed("resize {0}"), false},
        {"Ultralytics' letterbox", parsed("letterbox {0}"), true},
        {"YOLOX's letterbox", parsed("letterbox {0} align=top-left"), true},
        {"the letterbox as one warp", parsed("letterbox {0} like=letterbox-affine"), true}};
    if (output.width == output.height) {
        all.push_back({"torchvision's classifiers' crop", parsed("imagenet {1}"), false});
        all.push_back({"CLIP's crop", parsed("clip {1}"), false});
    }
    return all;
}

/// The usual geometry, with all else as it was found.
Pipeline withGeometry(const Pipeline& found, const Pipeline& geometry) {
    const auto movesPixels = [](const Stage& one) {
        return !one.as<stage::Channels>() && !one.as<stage::Normalize>() && !one.as<stage::Cast>();
    };
    const auto first = std::find_if(found.begin(), found.end(), movesPixels);
    Pipeline stages = Pipeline(found.begin(), first) + geometry;
    std::remove_copy_if(first, found.end(), std::back_inserter(stages), movesPixels);
    return stages;
}

} // namespace

std::vector<Finding> againstMeant(const Question& question, const Agreement& agreement,
                                  const Attempt& attempt, Match& match, bool holdsForAllItems) {
    const Pipeline& meant = question.meant.value();
    auto [departures, best] =
        fewestDepartures(question, attempt, match, [&](const Pipeline&) { return meant; });
    // Of nearest fits only the first is known to replay, as its ties have been settled.
    if (match.fits[best].sampling.filter() != Filter::Nearest)
        std::rotate(match.fits.begin(), match.fits.begin() + best, match.fits.begin() + best + 1);
    if (agreement.valuesPass(question.isExact))
        return {};

    std::vector<Finding> findings;
    for (const Departure& departure : departures)
        findings.push_back(departure.finding);
    for (const Finding& fault : plainFaultsOf(question, match)) {
        // The file's orientation, and a range test, say more than the departure does.
        const auto same = std::find_if(findings.begin(), findings.end(), [&](const Finding& one) {
            return one.cause == fault.cause && fault.cause != "defect";
        });
        if (same == findings.end())
            findings.push_back(fault);
        else
            *same = fault;
    }
    if (findings.empty() && holdsForAllItems && !attempt.reread && agreement.otherShape.empty())
        findings.push_back(lastDifference(question, agreement, attempt, match.fits.front()));
    return findings;
}

void addMeantAsFix(const Question& question, std::vector<Finding>& findings) {
    std::string code;
    for (Finding& finding : findings) {
        if (finding.cause.empty() || finding.cause == "defect" || !finding.fix.empty())
            continue;
        if (code.empty())
            code = codeOf(question, question.meant.value());
        finding.fix = code;
    }
}

AgainstUsual againstUsual(const Question& question, const Attempt& attempt, const Match& match) {
    const Evidence& evidence = attempt.evidence;
    const std::optional<Homography> found = match.fits.front().sampling.mapping();
    if (!found)
        return {};
    const Point shrink = shrinkOf(*found, evidence.outputSize);
    const auto picture = std::make_shared<const Image>(Image::of(evidence.source));
    std::optional<Usual> nearest;
    double least = limits::kNearUsual * std::max({shrink.x, shrink.y, 1.0});
    for (const Usual& usual : usualGeometries(evidence.outputSize)) {
        const Outline outline(Job(picture, usual.geometry));
        const double apart =
            distanceBetween(*found, outline.mapping.value_or(Homography{}), evidence.content);
        // The letterbox as one warp is the nearest only if it is the very one.
        const bool isWarp =
            firstOn<stage::Letterbox>(usual.geometry) &&
            firstOn<stage::Letterbox>(usual.geometry)->method.like == stage::Letterbox::kAsWarp;
        const bool blends = match.fits.front().sampling.warp() && !match.fits.front().fill.empty();
        if (isWarp ? apart < limits::kSameMatrix && least >= limits::kSameMatrix && blends
                   : apart < least - 1e-6) {
            nearest = usual;
            least = apart;
        }
    }
    if (!nearest)
        return {};

    const auto usualFor = [&](const Pipeline& own) { return withGeometry(own, nearest->geometry); };
    std::vector<Departure> departures = fewestDepartures(question, attempt, match, usualFor).first;
    // A filter is a free choice in a plain resize, and truncation is named in any case.
    std::erase_if(departures, [&](const Departure& one) {
        return one.finding.cause == "truncation" ||
               (!nearest->hasOneWay && one.finding.cause == "edge") ||
               (!one.movesSamples && nearest->geometry.size() == 1 && !nearest->hasOneWay);
    });
    const std::string name =
        fmt::format("{} ({})", nearest->owner, formatPipeline(nearest->geometry));
    if (departures.empty())
        return nearest->hasOneWay || nearest->geometry.size() > 1
                   ? AgainstUsual{{{fmt::format("This is {}.", name)}},
                                  UsualPipeline{nearest->owner}}
                   : AgainstUsual{};
    const bool isFault =
        nearest->hasOneWay && std::any_of(departures.begin(), departures.end(),
                                          [](const Departure& one) { return one.movesSamples; });
    const Pipeline own = answerOf(evidence, match.fits.front(), attempt.front.stages).pipeline;
    std::vector<Finding> findings;
    for (const Departure& departure : departures) {
        Finding finding = departure.finding;
        const std::string_view meant = " was meant";
        for (std::size_t at = 0; (at = finding.text.find(meant)) != std::string::npos;)
            finding.text.replace(at, meant.size(), " is usual");
        findings.push_back({finding.text, isFault ? finding.cause : "",
                            isFault ? codeOf(question, usualFor(own)) : "",
                            phraseFor(finding.cause, finding.brief)});
    }
    findings.front().text =
        fmt::format("The nearest usual pipeline is {}. {}", name, findings.front().text);
    Answer usual{usualFor(own), {}, {}, {}, {}};
    fitToFiles(usual, question);
    return {findings,
            UsualPipeline{nearest->owner, usual.pipeline, codeOf(question, usualFor(own))}};
}

} // namespace warplens::explain
