#include "app/audit/sifting.h"

#include "app/audit/diagnosis.h"
#include "app/binding/name.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"

namespace warplens::audit {
namespace {

using binding::Doubt;
using binding::isAmong;

constexpr std::string_view kBreakdowns = "crash hang memory device-fault";
constexpr std::string_view kStrayAccesses =
    "out-of-bounds-read out-of-bounds-write misaligned race";
/// These are told without a search, and have their own sizes.
constexpr std::string_view kSeenDirectly =
    "unwritten overflow wrong-pitch batch-item size tie-rule";
constexpr std::string_view kNamedPlaces =
    "half-pixel align-corners inverted-matrix swapped-axes orientation wrong-layout";

bool isOfValues(std::string_view cause) {
    return !isAmong(cause, kBreakdowns) && !isAmong(cause, kStrayAccesses) &&
           !isAmong(cause, kSeenDirectly);
}

/// Whether a wrong guess of that kind could make such a finding.
bool couldCause(Doubt doubt, std::string_view cause, bool isRecognised) {
    const bool isOfPlace =
        isAmong(cause, "offset other-matrix inverted-matrix swapped-axes orientation unexplained");
    const bool isOfScale = isAmong(cause, "normalization unexplained");
    switch (doubt) {
    case Doubt::None: return false;
    // With wrong sizes, no pipeline would give the output.
    case Doubt::Shape:
    case Doubt::Launch: return !isRecognised && (cause == kUnexplained || !isOfValues(cause));
    case Doubt::Geometry: return !isRecognised || isOfPlace;
    case Doubt::Scaling: return !isRecognised || isOfScale;
    case Doubt::GeometryOrScaling: return !isRecognised || isOfPlace || isOfScale;
    case Doubt::Anything: break;
    }
    return !isRecognised || isOfValues(cause);
}

} // namespace

std::vector<Finding> siftFindings(std::vector<Finding> sightings) {
    const auto has = [&](const auto& holds) {
        return std::any_of(sightings.begin(), sightings.end(),
                           [&](const Finding& one) { return holds(one.cause); });
    };
    const auto hasAny = [&](std::string_view causes) {
        return has([&](const std::string& cause) { return isAmong(cause, causes); });
    };
    const auto drop = [&](std::string_view causes) {
        std::erase_if(sightings, [&](const Finding& one) { return isAmong(one.cause, causes); });
    };
    if (std::any_of(sightings.begin(), sightings.end(), [](const Finding& one) {
            return isOfValues(one.cause) &&
                   !isAmong(one.cause, "edge fill unexplained arithmetic truncation");
        }))
        std::erase_if(sightings, [](const Finding& one) { return one.isTentative; });
    // Samples in other places meet the edge elsewhere, and a wrong scale passes white.
    if (hasAny(kNamedPlaces) || hasAny("offset other-matrix"))
        drop("edge");
    if (hasAny("normalization"))
        drop("overflow");
    if (hasAny("overflow"))
        std::erase_if(sightings, [](const Finding& one) { return one.isTentative; });
    // A named mistake looks like a plain shift or scale at some sizes.
    if (hasAny(kNamedPlaces))
        drop("offset other-matrix tie-rule");
    if (hasAny("other-matrix"))
        drop("offset");
    // Past the end of a row lies the next row, and what stops a kernel is the stray access.
    if (hasAny("out-of-bounds-read"))
        drop("edge");
    if (hasAny(kStrayAccesses) || hasAny("crash"))
        drop("device-fault");
    const auto vague = std::find_if(sightings.begin(), sightings.end(),
                                    [](const Finding& one) { return one.cause == kUnexplained; });
    const std::optional<Finding> smallestVague =
        vague == sightings.end() ? std::nullopt : std::optional(*vague);
    if (has([](const std::string& cause) {
            return isOfValues(cause) && !isAmong(cause, "unexplained arithmetic");
        }))
        drop("unexplained arithmetic");
    if (hasAny("arithmetic overflow tie-rule") || hasAny(kStrayAccesses))
        drop(kUnexplained);

    std::vector<Finding> findings;
    for (const Finding& one : sightings) {
        if (std::none_of(findings.begin(), findings.end(),
                         [&](const Finding& other) { return other.cause == one.cause; }))
            findings.push_back(one);
    }
    std::stable_partition(findings.begin(), findings.end(),
                          [](const Finding& one) { return !isOfValues(one.cause); });
    // With one cause of wrong values, a case that was too small to search has that cause too.
    const auto ofValues = std::count_if(findings.begin(), findings.end(),
                                        [](const Finding& one) { return isOfValues(one.cause); });
    if (ofValues == 1 && smallestVague &&
        smallestVague->sourceSize.area() < findings.back().sourceSize.area()) {
        Finding& only = findings.back();
        only.text += fmt::format(" These figures are of a source of {} and an output of {}.",
                                 only.sourceSize, only.outputSize);
        only.sourceSize = smallestVague->sourceSize;
        only.outputSize = smallestVague->outputSize;
    }
    return findings;
}

void turnDoubtsIntoQuestions(Report& report) {
    std::vector<std::string> guesses;
    std::vector<std::string> seen;

    const std::vector<std::string> causes = report.causes();
    // An overflow spoils a trial, and is told only where all other values are near the meant ones.
    report.code.isRecognised = report.code.isRecognised || contains(causes, "overflow");
    // Threads that write where they should not, and not where they should, were launched otherwise.
    const bool writesElsewhere =
        contains(causes, "unwritten") && contains(causes, "out-of-bounds-write");
    std::erase_if(report.findings, [&](const Finding& finding) {
        bool isInDoubt = false;
        for (const BoundParameter& parameter : report.code.parameters) {
            const std::string guess = parameter.name + " = " + parameter.value;
            const bool isPastLimit = isAmong(finding.cause, "hang memory");
            if (isPastLimit && parameter.doubt != Doubt::Anything && !writesElsewhere)
                continue;
            if (!couldCause(parameter.doubt, finding.cause,
                            report.code.isRecognised &&
                                !(writesElsewhere && parameter.doubt == Doubt::Launch)))
                continue;
            isInDoubt = true;
            if (!contains(guesses, guess))
                guesses.push_back(guess);
        }
        if (isInDoubt)
            seen.push_back(finding.text);
        return isInDoubt;
    });
    // Code that was called in the wrong way says nothing about itself.
    if (!guesses.empty() && !report.code.isRecognised)
        report.findings.clear();
    if (!guesses.empty())
        report.questions.push_back(fmt::format(
            "{} right: {}? If so, bind {} so, and the audit will report what it saw: {}",
            guesses.size() == 1 ? "Is this guess" : "Are these guesses", fmt::join(guesses, "; "),
            guesses.size() == 1 ? "it" : "them", seen.front()));
}

bool hasFaultsOfMemory(std::span<const Finding> findings) {
    return std::any_of(findings.begin(), findings.end(), [](const Finding& one) {
        return isAmong(one.cause, kBreakdowns) ||
               isAmong(one.cause, "out-of-bounds-write misaligned");
    });
}

} // namespace warplens::audit
