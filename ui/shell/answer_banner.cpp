#include "ui/shell/answer_banner.h"

#include "gpu/core/number_text.h"
#include "ui/model/code_model.h"
#include "ui/model/diagnosis.h"
#include "ui/model/paced.h"
#include "ui/model/qt_text.h"
#include "ui/shell/commands.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

namespace warplens::ui {

AnswerBanner::AnswerBanner(Model& model, Commands& commands)
    : m_model(model), m_headline(new ElidedLabel("verdict")), m_figures(new ElidedLabel("figures")),
      m_bound(new ElidedLabel("bound")), m_details(rowOf({m_figures, m_bound})),
      m_show(actionButton(commands.action("worst"), "Show me", "banner.show")),
      m_fix(actionButton(commands.action("copy.fix"), "Copy the fix", "banner.fix")) {
    QFont large = font();
    large.setBold(true);
    large.setPointSizeF(large.pointSizeF() * 1.2);
    m_headline->setFont(large);
    setTone(m_bound, Tone::Quiet);
    for (QWidget* part : std::initializer_list<QWidget*>{m_headline, m_bound, m_details})
        part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_figures->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Preferred);
    m_details->layout()->setSpacing(16);
    setFixedHeight(2 * m_headline->fontMetrics().height() + 8);

    auto* words = new QVBoxLayout;
    words->setSpacing(0);
    words->addWidget(m_headline);
    words->addWidget(m_details);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 3, 8, 3);
    layout->addLayout(words, 1);
    layout->addWidget(
        rowOf({m_show, m_fix, actionButton(commands.action("report"), "Report", "banner.report"),
               plainLabel(" Tolerance"), makeTolerance()}));

    const auto follow = paced(model.workspace(), this, [this] { refresh(); });
    connect(&model, &Model::resultsChanged, this, follow);
    connect(&model.workspace(), &Workspace::problemChanged, this, follow);
    connect(&model.code(), &CodeModel::changed, this, follow);
    connect(&model.diagnosis(), &Diagnosis::changed, this, follow);
}

QWidget* AnswerBanner::makeTolerance() {
    Workspace& workspace = m_model.workspace();
    auto* field = new TextField([&workspace](const QString& text) {
        workspace.edit("Change tolerance", [&](Document& document) {
            document.tolerance.reset();
            if (!text.trimmed().isEmpty())
                document.tolerance = parseNumber(text.toStdString(), "tolerance");
        });
    });
    field->setPlaceholderText("auto");
    field->setFixedWidth(fontMetrics().horizontalAdvance("0.00001") + 12);
    connect(&workspace, &Workspace::documentChanged, field, [&workspace, field] {
        const auto& tolerance = workspace.document().tolerance;
        field->showValue(tolerance ? numberText(*tolerance) : "");
    });
    return described(field, "tolerance",
                     "The largest absolute error that passes. Leave it empty to hold each value to "
                     "what a correct kernel can give, and to look for a bias.");
}

void AnswerBanner::refresh() {
    const Answer answer = answerOf(m_model);
    if (std::exchange(m_answer, answer).tone != answer.tone)
        update();
    m_headline->setFullText(answer.headline);
    setTone(m_headline, answer.tone);
    m_figures->setFullText(answer.figures);
    m_bound->setFullText(answer.bound);
    const auto& diff = m_model.results().diff;
    m_show->setVisible(diff && !m_model.stale() && !diff->verdict.passed());
    m_fix->setVisible(!answer.fix.isEmpty());
    // A long error takes the line that has little else to say.
    const bool wraps =
        (m_model.stale() || answer.figures.isEmpty()) &&
        m_headline->fontMetrics().horizontalAdvance(answer.headline) > m_headline->width();
    m_headline->setLines(wraps ? 2 : 1);
    m_details->setHidden(wraps || (answer.figures.isEmpty() && answer.bound.isEmpty()));
}

void AnswerBanner::resizeEvent(QResizeEvent*) {
    refresh();
}

void AnswerBanner::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const bool isLoud = m_answer.tone == Tone::Bad || m_answer.tone == Tone::Warning;
    const QColor colour =
        m_answer.tone == Tone::Plain ? palette().highlight().color() : colourOf(m_answer.tone);
    painter.fillRect(rect(), palette().base());
    painter.fillRect(rect(), withAlpha(colour, isLoud ? 34 : 0));
    painter.fillRect(0, 0, 4, height(), colour);
    painter.fillRect(0, height() - 1, width(), 1, palette().mid());
}

} // namespace warplens::ui
