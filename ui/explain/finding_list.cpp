#include "ui/explain/finding_list.h"

#include "app/render/heatmap.h"
#include "ui/canvas/colour_bar.h"
#include "ui/canvas/drawing.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QToolButton>
#include <QVBoxLayout>

namespace warplens::ui {
namespace {

constexpr Index kResidualSide = 280;
constexpr qsizetype kMostLinesShown = 6;

QLabel* toned(const QString& text, const QString& name, Tone tone) {
    QLabel* label = paragraph(name);
    label->setText(text);
    setTone(label, tone);
    return label;
}

QWidget* codeBox(const QString& code, const QString& name) {
    auto* box = new QFrame;
    box->setFrameShape(QFrame::StyledPanel);
    box->setBackgroundRole(QPalette::Base);
    box->setAutoFillBackground(true);
    QLabel* text = paragraph(name);
    // A whole program would push the later findings out of sight.
    const qsizetype lines = code.count('\n') + 1;
    const bool isFolded = lines > kMostLinesShown;
    box->setToolTip(isFolded ? "<pre>" + code.toHtmlEscaped() + "</pre>" : "");
    // Code has few spaces, so it may also break after a bracket or a comma.
    text->setText((isFolded ? QString("# %1 lines of Python").arg(lines) : QString(code))
                      .replace('(', QStringLiteral("(\u200B"))
                      .replace('=', QStringLiteral("=\u200B")));
    text->setTextInteractionFlags(Qt::NoTextInteraction);
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(text->font().pointSizeF() * 0.92);
    text->setFont(fixed);
    auto* copy = described(new QToolButton, name + ".copy", "Copy this code");
    copy->setText("Copy");
    copy->setAutoRaise(true);
    QObject::connect(copy, &QToolButton::clicked,
                     [code] { QGuiApplication::clipboard()->setText(code); });
    auto* layout = new QHBoxLayout(box);
    layout->setContentsMargins(6, 3, 2, 3);
    layout->addWidget(text, 1);
    layout->addWidget(copy, 0, Qt::AlignTop);
    return box;
}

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
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(fontMetrics().averageCharWidth() * 46);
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
    const bool hasFaults = answer.hasFit() && !answer.causes().empty();
    QLabel* summary =
        toned(toQt(answer.summary), "explain.summary",
              hasFaults ? Tone::Warning : kTones.at(static_cast<int>(answer.verdict)));
    setBold(summary);
    layout->addWidget(summary);
    for (std::size_t i = 0; i < answer.findings.size(); ++i) {
        const explain::Finding& finding = answer.findings[i];
        const bool isFault = !finding.cause.empty();
        layout->addWidget(toned((isFault ? "⚠ " : "") + toQt(finding.text),
                                QString("explain.finding%1").arg(i),
                                isFault ? Tone::Warning : Tone::Plain));
        if (const std::string code = answer.codeToShow(i); !code.empty())
            layout->addWidget(codeBox(toQt(code), QString("explain.code%1").arg(i)));
    }
    if (answer.answer &&
        (answer.verdict != explain::Conclusion::Explained || !answer.defects.empty())) {
        layout->addWidget(toned(
            "Where your output differs from the fit, in the source's units:", {}, Tone::Quiet));
        layout->addWidget(residualPicture(answer));
        auto* bar = new ColourBar;
        bar->setScale(HeatmapMode::Absolute, answer.residualScale, false);
        layout->addWidget(bar);
    }
    layout->addStretch();
}

} // namespace warplens::ui
