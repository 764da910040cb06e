#include "ui/explain/finding_list.h"

#include "app/render/heatmap.h"
#include "ui/canvas/colour_bar.h"
#include "ui/canvas/drawing.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QVBoxLayout>

namespace warplens::ui {
namespace {

constexpr Index kResidualSide = 250;

/// Max-pooled, so that a dead column stays in sight.
QWidget* residualPicture(const explain::Explanation& answer) {
    const Size size = answer.residual.region.size();
    const Index step = ceilDiv(std::max(size.width, size.height), kResidualSide);
    ErrorMap pooled({0, 0, ceilDiv(size.width, step), ceilDiv(size.height, step), step});
    pooled.absorb(answer.residual);
    const Picture picture = renderHeatmap(pooled, HeatmapMode::Absolute, answer.residualScale);
    QLabel* label = plainLabel({}, "explain.residual");
    label->setPixmap(QPixmap::fromImage(
        imageOf(picture).copy().scaled(kResidualSide, kResidualSide, Qt::KeepAspectRatio)));
    return label;
}

} // namespace

FindingList::FindingList() {
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setObjectName("explain.findings");
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(fontMetrics().averageCharWidth() * 40);
}

QVBoxLayout* FindingList::startOver() {
    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(0, 4, 4, 0);
    layout->setSpacing(8);
    setWidget(content);
    return layout;
}

void FindingList::showText(const QString& text) {
    QVBoxLayout* layout = startOver();
    layout->addWidget(toned(text, "explain.summary", Tone::Quiet));
    layout->addStretch();
}

void FindingList::showAnswer(const explain::Explanation& answer) {
    constexpr std::array kTones{Tone::Good, Tone::Bad, Tone::Warning, Tone::Warning};
    QVBoxLayout* layout = startOver();
    // Green would say that the output is right, and it is only understood.
    const bool hasFaults = answer.hasFit() && (!answer.causes().empty() ||
                                               (answer.usual && !answer.usual->stages.empty()));
    QLabel* summary =
        toned(toQt(answer.summary), "explain.summary",
              hasFaults ? Tone::Warning : kTones.at(static_cast<int>(answer.verdict)));
    setBold(summary);
    layout->addWidget(summary);
    for (std::size_t i = 0; i < answer.findings.size(); ++i) {
        const explain::Finding& finding = answer.findings[i];
        const bool isFault = !finding.cause.empty();
        QLabel* text = toned(toQt(finding.text), QString("explain.finding%1").arg(i), Tone::Plain);
        if (isFault) {
            QLabel* cause = toned(toQt(finding.cause), {}, Tone::Bad);
            setBold(cause);
            layout->addWidget(columnOf({cause, text}, nullptr));
        } else {
            layout->addWidget(text);
        }
        if (const std::string code = answer.codeToShow(i); !code.empty())
            layout->addWidget(codeBox(toQt(code), QString("explain.code%1").arg(i)));
    }
    if (answer.answer &&
        (answer.verdict != explain::Conclusion::Explained || !answer.defects.empty())) {
        layout->addWidget(toned(
            "Where your output differs from the fit, in the source's units:", {}, Tone::Quiet));
        layout->addWidget(residualPicture(answer));
        auto* bar = new ColourBar;
        bar->setScale(HeatmapMode::Absolute, answer.residualScale, false, false);
        layout->addWidget(bar);
    }
    layout->addStretch();
}

} // namespace warplens::ui
