#include "app/audit/live_code.h"

#include "app/audit/advice.h"
#include "app/audit/level_rule.h"
#include "app/audit/sifting.h"
#include "app/binding/vocabulary.h"

namespace warplens::audit {
namespace {

/// What a binding was chosen by, as against the numbers that it passes on.
bool bindsAlike(const Task& a, const Task& b) {
    const auto sameKind = [](const Stage& one, const Stage& other) {
        return one.kind.index() == other.kind.index() &&
               (!(one.as<stage::Cast>() || one.as<stage::Channels>() ||
                  one.as<stage::Normalize>()) ||
                one == other);
    };
    const auto isAffine = [](const Task& task) {
        return task.outline().mapping.value_or(Homography{}).isAffine();
    };
    const auto kindOf = [](const Image& image) {
        return std::tuple(image.pixels.type(), image.pixels.shape().channels, image.layout);
    };
    return std::equal(a.meant().begin(), a.meant().end(), b.meant().begin(), b.meant().end(),
                      sameKind) &&
           isAffine(a) == isAffine(b) && kindOf(*a.source()) == kindOf(*b.source());
}

} // namespace

void LiveCode::load(const Progress& progress) {
    m_boundTo.reset();
    m_isLoaded = false;
    m_subject->load(progress);
    m_isLoaded = true;
}

Outcome LiveCode::run(const Task& task, const RunOptions& options, const Progress& progress) {
    if (!m_isLoaded)
        load(progress);
    if (!m_boundTo || !bindsAlike(*m_boundTo, task)) {
        m_boundTo.reset();
        m_subject->bindTo(task, progress);
        m_boundTo = task;
    }
    try {
        return m_subject->run(task, options, progress);
    } catch (const binding::OptionNotTaken& lack) {
        refuse("binding", "the code has no option for ", lack.option, ", which the stages need");
    }
}

Report LiveCode::audit(const Task& task, const Progress& progress) {
    // The edits have paused, which is the time to get ready for the next drag.
    m_subject->speedUp(progress);
    return audit::audit(*m_subject, {task.meant(), task.source()}, task, progress);
}

Report LiveCode::reportOf(const Outcome& outcome, const Task& task) const {
    Report report{.code = description(), .findings = outcome.faults, .cases = 1};
    if (outcome.refusal)
        report.findings.push_back(*outcome.refusal);
    for (Finding& finding : report.findings) {
        finding.code = fixFor(finding.cause, task);
        finding.sourceSize = task.pictureSize();
        finding.outputSize = task.outputShape().size();
    }
    report.findings = siftFindings(report.findings);
    turnDoubtsIntoQuestions(report);
    return report;
}

Document withCodeOutput(Document document, const Task& task, const SharedImage& output,
                        RanOn place) {
    const int number = document.codeSide().value();
    Side& side = document.sides[number];
    const std::string title = side.code.value().title();
    side.file = {title + (place == RanOn::Cuda       ? " · GPU"
                          : place == RanOn::Emulated ? " · emulated"
                                                     : ""),
                 {},
                 output};
    side.codeTolerance = std::make_shared<const Tolerance>(levelTolerance(task, *output, number));
    return document;
}

} // namespace warplens::audit
