#include "ui/shell/verdict_bar.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "ui/model/code_model.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QGridLayout>

namespace warplens::ui {
namespace {

std::pair<QString, Tone> verdictOf(const DiffPreview& diff, bool ownTolerance,
                                   const std::array<std::string, 2>& sides) {
    const DiffStatistics& statistics = diff.verdict.statistics;
    const std::string unit = diff.sampled ? "sample" : "pixel";
    if (const std::optional<Bias>& bias = diff.verdict.bias)
        return {toQt("✗ Biased: " + bias->describe(sides[0], sides[1])), Tone::Bad};
    if (statistics.mismatches() > 0) {
        const Index notFinite = statistics.count(DiffClass::NonFiniteMismatch);
        return {toQt(fmt::format(
                    "✗ {} of {}{}{}", formatCount(statistics.mismatches()),
                    countOf(statistics.pixels(), unit),
                    statistics.mismatches() == 1 ? " mismatches" : " mismatch",
                    notFinite > 0 ? fmt::format(", {} by NaN or infinity", formatCount(notFinite))
                                  : "")),
                Tone::Bad};
    }
    QString text = statistics.count(DiffClass::Equal) == statistics.pixels() ? "Identical"
                   : ownTolerance ? "Within the tolerance"
                                  : "Within rounding";
    if (const Index ties = statistics.count(DiffClass::Tie); ties > 0)
        text += toQt(", apart from " + countOf(ties, "tie"));
    // Samples can prove a mismatch, but not that there is none.
    return diff.sampled ? std::pair(text + " where sampled", Tone::Quiet)
                        : std::pair("✓ " + text, Tone::Good);
}

/// Only a verdict on the whole is a pass, so one on a cut has neither the tick nor its colour.
std::pair<QString, Tone> verdictOnCut(std::pair<QString, Tone> verdict, const SidesCut& cut) {
    verdict.first += toQt(" after " + cut.after[0] +
                          (cut.after[1] == cut.after[0] ? "" : " and " + cut.after[1]));
    if (verdict.second == Tone::Bad)
        return verdict;
    return {verdict.first.remove("✓ ") + (cut.laterStagesDiffer
                                              ? "; the sides' later stages differ"
                                              : "; later stages are not compared"),
            verdict.second == Tone::Good ? Tone::Plain : verdict.second};
}

/// One picture can be right although the code is not.
std::pair<QString, Tone> verdictOnCode(std::pair<QString, Tone> verdict, const CodeModel& code) {
    if (verdict.second == Tone::Good && code.report() && !code.report()->findings.empty())
        verdict = {verdict.first.remove("✓ ") +
                       toQt(fmt::format(" here, but the audit finds: {}",
                                        fmt::join(code.report()->causes(), ", "))),
                   Tone::Warning};
    return {verdict.first,
            code.isOutputOld() && verdict.second == Tone::Good ? Tone::Quiet : verdict.second};
}

std::pair<QString, Tone> verdictWithoutOutput(const CodeModel& code) {
    if (code.needsConsent())
        return {"The session's code has not been run. See the Audit panel.", Tone::Warning};
    if (code.failure())
        return {"✗ " + toQt(code.failure()->summary()), Tone::Bad};
    if (const auto& report = code.report())
        return {report->findings.empty() ? toQt(report->summary())
                                         : "✗ " + toQt(report->findings.front().text),
                Tone::Bad};
    return {code.isStopped() ? "The code was stopped" : "Building and running the code…",
            Tone::Quiet};
}

QString figuresOf(const DiffPreview& diff, double progress, Index batch) {
    const DiffStatistics& statistics = diff.verdict.statistics;
    QString text =
        QString("max %1  ·  mean %2")
            .arg(numberText(statistics.maxError, 4), numberText(statistics.meanError(), 3));
    if (statistics.worstCell.diffClass != DiffClass::Equal)
        text += QString("  ·  worst at %1, %2")
                    .arg(statistics.worst.pixel.x)
                    .arg(statistics.worst.pixel.y) +
                (batch > 1 ? QString(" of item %1").arg(statistics.worst.item) : "");
    if (diff.verdict.bias && statistics.mismatches() > 0)
        text += toQt("  ·  " + formatCount(statistics.mismatches()) + " beyond the bound");
    return text + "  ·  " +
           (diff.sampled
                ? QString("sampled; checking all, %1%").arg(static_cast<int>(progress * 100))
                : toQt("all " + countOf(statistics.pixels(), "pixel")));
}

} // namespace

VerdictBar::VerdictBar(Model& model)
    : m_model(model), m_verdict(new ElidedLabel("verdict")), m_figures(new ElidedLabel("figures")),
      m_bound(new ElidedLabel("bound")) {
    setBold(m_verdict);
    setTone(m_bound, Tone::Quiet);
    for (QWidget* label : {m_verdict, m_figures, m_bound})
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* heatmap = described(new QComboBox, "heatmap",
                              "Colour the difference by its size, by its sign, or by its class");
    heatmap->addItems({"Absolute", "Signed", "Classes"});
    connect(heatmap, &QComboBox::currentIndexChanged, this, [&model](int index) {
        model.changeView(
            [=](ViewOptions& view) { view.heatmap = static_cast<HeatmapMode>(index); });
    });

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(6, 2, 4, 2);
    layout->setVerticalSpacing(0);
    layout->addWidget(m_verdict, 0, 0);
    layout->addWidget(m_figures, 1, 0);
    layout->addWidget(m_bound, 2, 0, 1, 2);
    layout->addWidget(
        rowOf({plainLabel("Tolerance"), makeTolerance(), plainLabel(" Heatmap"), heatmap}), 0, 1, 2,
        1);
    layout->setColumnStretch(0, 1);

    connect(&model, &Model::resultsChanged, this, &VerdictBar::refresh);
    connect(&model.workspace(), &Workspace::problemChanged, this, &VerdictBar::refresh);
    connect(&model.code(), &CodeModel::changed, this, &VerdictBar::refresh);
}

QWidget* VerdictBar::makeTolerance() {
    Workspace& workspace = m_model.workspace();
    auto* field = new TextField([&workspace](const QString& text) {
        workspace.edit("Change tolerance", [&](Document& document) {
            document.tolerance.reset();
            if (!text.trimmed().isEmpty())
                document.tolerance = parseNumber(text.toStdString(), "tolerance");
        });
    });
    field->setPlaceholderText("auto");
    field->setFixedWidth(fontMetrics().horizontalAdvance("0.000001") + 12);
    connect(&workspace, &Workspace::documentChanged, field, [&workspace, field] {
        const auto& tolerance = workspace.document().tolerance;
        field->showValue(tolerance ? numberText(*tolerance) : "");
    });
    return described(field, "tolerance",
                     "The largest absolute error that passes. Leave it empty to hold each value to "
                     "what a correct kernel can give, and to look for a bias.");
}

void VerdictBar::refresh() {
    const Results& results = m_model.results();
    const auto& problem = m_model.workspace().problem();
    std::pair<QString, Tone> verdict{"Computing…", Tone::Quiet};
    QString figures;
    QString bound;
    if (m_model.stale()) {
        verdict = {sentence(problem ? problem->what() : results.failure), Tone::Bad};
        figures = m_model.job() ? "The pictures show the last settings that worked." : "";
    } else if (problem && m_model.document().codeSide() && !m_model.code().hasOutput()) {
        verdict = verdictWithoutOutput(m_model.code());
    } else if (problem) {
        verdict = {m_model.document().sides[0].isFile() || m_model.document().sides[1].isFile()
                       ? "The file is not compared, as it does not fit the output"
                       : "The sides are not compared, as their shapes differ",
                   Tone::Bad};
        figures = toQt(problem->what()).section(": ", 1);
    } else if (results.diff && m_model.job()) {
        // A newer edit is on its way, so these figures are not its final word.
        const bool outdated = results.diff->revision != results.revision;
        const auto label = [&](int side) {
            return results.sides[side] ? results.sides[side]->label : "";
        };
        verdict = verdictOf(*results.diff, m_model.document().tolerance.has_value(),
                            {label(0), label(1)});
        if (const std::optional<SidesCut>& cut = m_model.workspace().cut())
            verdict = verdictOnCut(verdict, *cut);
        else if (m_model.workspace().wantsCut() && !m_model.document().codeSide())
            verdict.first += ", at the sides' ends";
        if (m_model.document().codeSide())
            verdict = verdictOnCode(verdict, m_model.code());
        bound = toQt("Bound: " + results.diff->verdict.bound);
        verdict.second = outdated && !results.diff->sampled ? Tone::Quiet : verdict.second;
        figures =
            figuresOf(*results.diff, results.sweepProgress, m_model.job()->outputShape().batch);
    }
    // An error takes the lines that have nothing else to say.
    const bool hidesBound = m_model.stale();
    const bool hidesFigures = hidesBound && figures.isEmpty();
    m_bound->setHidden(hidesBound);
    m_figures->setHidden(hidesFigures);
    m_verdict->setLines(hidesFigures ? 3 : hidesBound ? 2 : 1);
    m_verdict->setFullText(verdict.first);
    setTone(m_verdict, verdict.second);
    m_figures->setFullText(figures);
    m_bound->setFullText(bound);
}

} // namespace warplens::ui
