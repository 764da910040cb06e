#include "ui/shell/answer.h"

#include "app/explain/headline.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "ui/model/code_model.h"
#include "ui/model/diagnosis.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/widgets.h"

namespace warplens::ui {
namespace {

constexpr const char* kBetweenFigures = "  ·  ";

QString mismatchesText(const DiffPreview& diff) {
    const DiffStatistics& statistics = diff.verdict.statistics;
    const Index notFinite = statistics.count(DiffClass::NonFiniteMismatch);
    return toQt(fmt::format(
        "{} of {}{}", formatCount(statistics.mismatches()),
        countOf(statistics.pixels(), diff.sampled ? "sample" : "pixel"),
        notFinite > 0 ? fmt::format(", {} by NaN or infinity", formatCount(notFinite)) : ""));
}

QString figuresOf(const DiffPreview& diff, double progress, const Shape& shape) {
    const DiffStatistics& statistics = diff.verdict.statistics;
    QStringList figures{"max " + numberText(statistics.maxError, 4),
                        "mean " + numberText(statistics.meanError(), 3)};
    const ValuePosition& worst = statistics.worst;
    if (!diff.verdict.passed())
        figures << QString("worst at %1, %2").arg(worst.pixel.x).arg(worst.pixel.y) +
                       (shape.batch > 1 ? QString(" of item %1").arg(worst.item) : "") +
                       (shape.channels > 3 ? QString(", channel %1").arg(worst.channel) : "");
    if (diff.verdict.bias && statistics.mismatches() > 0)
        figures << toQt(formatCount(statistics.mismatches()) + " beyond the bound");
    if (diff.sampled)
        figures << QString("sampled; checking all, %1%").arg(static_cast<int>(progress * 100));
    else if (statistics.mismatches() == 0)
        figures << toQt("all " + countOf(statistics.pixels(), "pixel"));
    return figures.join(kBetweenFigures);
}

Answer verdictOf(const DiffPreview& diff, bool ownTolerance) {
    const DiffStatistics& statistics = diff.verdict.statistics;
    if (const std::optional<Bias>& bias = diff.verdict.bias)
        return {toQt("✗ Biased: " + bias->describe("A", "B")), Tone::Bad};
    if (statistics.mismatches() > 0)
        return {"✗ A and B differ in " + mismatchesText(diff), Tone::Bad};
    QString text = statistics.count(DiffClass::Equal) == statistics.pixels()
                       ? "A and B are identical"
                   : ownTolerance ? "A and B agree within the tolerance"
                                  : "A and B agree within rounding";
    if (const Index ties = statistics.count(DiffClass::Tie); ties > 0)
        text += toQt(", apart from " + countOf(ties, "tie"));
    // Samples can prove a mismatch, but not that there is none.
    return diff.sampled ? Answer{text + " where sampled", Tone::Quiet}
                        : Answer{"✓ " + text, Tone::Good};
}

/// Only a verdict on the whole is a pass, so one on a cut has neither the tick nor its colour.
void limitToCut(Answer& answer, const SidesCut& cut) {
    answer.headline += toQt(" after " + cut.after[0] +
                            (cut.after[1] == cut.after[0] ? "" : " and " + cut.after[1]));
    if (answer.tone == Tone::Bad)
        return;
    answer.headline =
        answer.headline.remove("✓ ") +
        (cut.laterStagesDiffer ? "; their later stages differ" : "; later stages are not compared");
    answer.tone = answer.tone == Tone::Good ? Tone::Plain : answer.tone;
}

/// The causes take the headline, and the count that it had leads the figures.
void leadWith(Answer& answer, const QString& headline, Tone tone) {
    if (answer.tone == Tone::Bad && !answer.bound.isEmpty())
        answer.figures.prepend(answer.headline.remove("✗ ").replace("A and B differ", "Differs") +
                               kBetweenFigures);
    answer.headline = headline;
    answer.tone = tone;
}

void addFix(Answer& answer, const std::string& code) {
    if (!answer.fix.contains(toQt(code)))
        answer.fix += (answer.fix.isEmpty() ? "" : "\n\n") + toQt(code);
}

void addAudit(Answer& answer, const CodeModel& code, int side) {
    if (code.isOutputOld() && answer.tone == Tone::Good)
        answer.tone = Tone::Quiet;
    if (!code.report() || code.report()->findings.empty())
        return;
    std::vector<std::string> phrases;
    for (const audit::Finding& finding : code.report()->findings) {
        phrases.push_back(explain::phraseFor(finding.cause, finding.brief));
        addFix(answer, finding.code);
    }
    // One picture can be right although the code is not.
    if (answer.headline.startsWith("✓ "))
        leadWith(answer,
                 answer.headline.mid(2) +
                     toQt(" here, but the audit finds that " +
                          explain::headlineOf(sideName(side).toStdString(), phrases)),
                 Tone::Warning);
    else if (answer.tone == Tone::Bad && code.isReportCurrent())
        leadWith(answer, "✗ " + toQt(explain::headlineOf(sideName(side).toStdString(), phrases)),
                 Tone::Bad);
}

/// For stages that Warplens chose itself, of which agreement proves nothing.
void describeGuess(Answer& answer, const Diagnosis& diagnosis) {
    const int side = diagnosis.subject().value_or(1);
    const auto& found = diagnosis.answer();
    if (!found) {
        answer = diagnosis.waitsToBeAsked()
                     ? Answer{"The files are large; press E to find out how " + sideName(side) +
                                  " was made",
                              Tone::Plain}
                 : diagnosis.failure().isEmpty()
                     ? Answer{"Finding out how " + sideName(side) + " was made…"}
                     : Answer{diagnosis.failure(), Tone::Warning};
        return;
    }
    constexpr std::array kTonesByWeight{Tone::Plain, Tone::Warning, Tone::Bad};
    const explain::Impression impression =
        explain::impressionOf(sideName(side).toStdString(), *found);
    answer.tone = kTonesByWeight.at(static_cast<int>(impression.weight));
    answer.headline = (answer.tone == Tone::Bad ? "✗ " : "") + toQt(impression.headline);
    const bool departs = found->usual && !found->usual->stages.empty();
    answer.figures = sideName(1 - side) + " is a guess" +
                     (departs ? toQt(": " + found->usual->name) : ", made from " + sideName(side)) +
                     ". Press T or drop a pipeline to say what you meant" +
                     (answer.bound.isEmpty() ? "" : kBetweenFigures + answer.figures);
    answer.bound.clear();
    if (departs)
        addFix(answer, found->usual->code);
}

void addDiagnosis(Answer& answer, const Model& model) {
    const Diagnosis& diagnosis = model.diagnosis();
    const auto& found = diagnosis.answer();
    if (diagnosis.isGuessing() && (answer.tone == Tone::Bad || model.document().stagesAreGuessed)) {
        describeGuess(answer, diagnosis);
    } else if (answer.tone != Tone::Bad) {
        return;
    } else if (found && !found->causes().empty()) {
        leadWith(answer,
                 "✗ " + toQt(explain::headlineOf(
                            sideName(diagnosis.subject().value_or(1)).toStdString(), *found)),
                 Tone::Bad);
    } else if (diagnosis.waitsToBeAsked()) {
        answer.figures.prepend(QString("The files are large; press E to search for the cause") +
                               kBetweenFigures);
    } else if (diagnosis.busy()) {
        answer.figures.prepend(QString("Finding out why…") + kBetweenFigures);
    }
    for (const explain::Finding& finding :
         found ? std::span(found->findings) : std::span<const explain::Finding>()) {
        if (!finding.cause.empty())
            addFix(answer, finding.fix);
    }
}

Answer answerWithoutOutput(const CodeModel& code) {
    if (code.needsConsent())
        return {"The session's code has not been run. See the Audit panel.", Tone::Warning};
    if (code.failure())
        return {"✗ " + toQt(code.failure()->summary()), Tone::Bad};
    if (const auto& report = code.report())
        return {report->findings.empty() ? toQt(report->summary())
                                         : "✗ " + toQt(report->findings.front().text),
                Tone::Bad};
    return {code.isStopped() ? "The code was stopped" : "Building and running the code…"};
}

Answer comparedAnswer(const Model& model, const DiffPreview& diff) {
    const Workspace& workspace = model.workspace();
    const std::optional<int> codeSide = model.document().codeSide();
    Answer answer = verdictOf(diff, model.document().tolerance.has_value());
    answer.figures = figuresOf(diff, model.results().sweepProgress, model.job()->outputShape());
    answer.bound = toQt("Bound: " + diff.verdict.bound);
    // Equal values in another type are still not the buffer that a network expects.
    if (const Comparison& shown = *workspace.shown(); shown.type(0) != shown.type(1))
        answer.figures.prepend(
            toQt(fmt::format("A is {} and B is {}", nameOf(shown.type(0)), nameOf(shown.type(1)))) +
            kBetweenFigures);
    if (const std::optional<SidesCut>& cut = workspace.cut())
        limitToCut(answer, *cut);
    else if (workspace.wantsCut() && !codeSide)
        answer.headline += ", at their ends";
    if (codeSide)
        addAudit(answer, model.code(), *codeSide);
    else
        addDiagnosis(answer, model);
    if (answer.tone == Tone::Good && std::ranges::all_of(model.document().sides, &Side::isPlain))
        answer.figures.prepend(
            QString("Both are Warplens's own; drop your output or your kernel to compare that") +
            kBetweenFigures);
    // A newer edit is on its way, so these figures are not its final word.
    if (diff.revision != model.results().revision && !diff.sampled)
        answer.tone = Tone::Quiet;
    return answer;
}

} // namespace

Answer answerOf(const Model& model) {
    const Results& results = model.results();
    const auto& problem = model.workspace().problem();
    if (model.stale())
        return {sentence(problem ? problem->what() : results.failure), Tone::Bad,
                model.job() ? "The pictures show the last settings that worked." : ""};
    if (problem && model.document().codeSide() && !model.code().hasOutput())
        return answerWithoutOutput(model.code());
    if (problem) {
        Answer answer{"✗ A and B cannot be compared, as their shapes differ", Tone::Bad,
                      toQt(problem->what()).section(": ", 1)};
        addDiagnosis(answer, model);
        return answer;
    }
    return results.diff && model.job() ? comparedAnswer(model, *results.diff)
                                       : Answer{"Computing…"};
}

} // namespace warplens::ui
