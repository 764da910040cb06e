#include "ui/stages/points_panel.h"

#include "app/document/formula.h"
#include "gpu/core/number_text.h"
#include "ui/model/qt_text.h"
#include "ui/stages/number_fields.h"
#include "ui/stages/pair_table.h"
#include "ui/widgets/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QMenu>
#include <QPushButton>
#include <QVBoxLayout>

namespace warplens::ui {
namespace {

std::string pastedPointsText() {
    return QGuiApplication::clipboard()->text().toStdString();
}

QString pairsAsCsv(const std::vector<PointPair>& pairs) {
    std::string text = "x,y,to_x,to_y\n";
    for (const auto& [from, to] : pairs)
        text += formatList(std::array{from.x, from.y, to.x, to.y}) + '\n';
    return toQt(text);
}

std::pair<QString, Tone> fitStatusOf(const PointTool& tool) {
    const FitState& fit = tool.fit();
    if (tool.isGathering())
        return {tool.prompt() +
                    ", or aim with the arrows and press Enter. You can also paste them all.",
                Tone::Plain};
    if (tool.pairs().empty())
        return {"Choose a task, add points by clicking the source, or paste pairs.", Tone::Quiet};
    if (!fit.refusal.empty())
        return {"Not fitted: " + toQt(fit.refusal) + '.', Tone::Warning};
    const auto pixels = [](double distance) { return toQt(tidyNumber(distance, 2, 3)) + " px"; };
    const std::optional<std::size_t> worst = fit.worst();
    const QString residuals = worst ? QString("RMS error %1. Pair %2 is worst, at %3.")
                                          .arg(pixels(fit.residuals.rms))
                                          .arg(*worst + 1)
                                          .arg(pixels(fit.residuals.distances[*worst]))
                                    : "Every point lands on its target.";
    if (!fit.isFitted)
        return {"The matrix has been changed since the fit. " + residuals, Tone::Warning};
    return {residuals, Tone::Plain};
}

} // namespace

PointsPanel::PointsPanel(PointTool& tool) : m_tool(tool) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 2, 0, 6);
    layout->setSpacing(4);
    layout->addWidget(
        rowOf({makePlacingButton(Placing::Face, "Align a face", "warp.face",
                                 "Click or paste five landmarks, and get ArcFace's 112 × 112 crop"),
               makePlacingButton(Placing::Page, "Rectify a page", "warp.page",
                                 "Click or paste four corners, and get an upright rectangle")}));
    layout->addWidget(described(
        new PairTable(tool), "warp.pairs",
        "Type over a number, or press F2 and nudge it with Up and Down. Delete removes the pair."));
    layout->addWidget(makeStatus());
    layout->addWidget(rowOf({makeKindChoice(), makeEntry()}));
    layout->addWidget(
        rowOf({makePlacingButton(Placing::Pairs, "Click to add", "warp.add points",
                                 "While this is on, each click on the source adds a point"),
               button("Paste", "warp.paste points",
                      "Paste points or pairs as NumPy, Python, JSON or a spreadsheet prints them",
                      [&tool] { tool.paste(pastedPointsText()); }),
               makeMenu()}));
}

QWidget* PointsPanel::makePlacingButton(Placing placing, const QString& text, const QString& name,
                                        const QString& toolTip) {
    QPushButton* made = button(text, name, toolTip, [this, placing] {
        window()->installEventFilter(this);
        m_tool.setPlacing(m_tool.placing() == placing ? Placing::Nothing : placing);
        if (!m_tool.prompt().isEmpty())
            handFocusToPicture(*this);
    });
    made->setCheckable(true);
    connect(&m_tool, &PointTool::fitChanged, made,
            [this, made, placing] { made->setChecked(m_tool.placing() == placing); });
    return made;
}

bool PointsPanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::KeyPress && m_tool.placing() != Placing::Nothing &&
        static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape)
        m_tool.setPlacing(Placing::Nothing);
    return QWidget::eventFilter(watched, event);
}

QWidget* PointsPanel::makeKindChoice() {
    auto* choice = described(new WheelSafe<QComboBox>, "warp.fit",
                             "The kind of fit\n"
                             "similarity: turns, scales and shifts; two pairs or more\n"
                             "affine: also stretches and shears; three or more\n"
                             "homography: also has perspective; four or more");
    for (const FitKind kind : choicesOf<FitKind>())
        choice->addItem(toQt(nameOf(kind)));
    connect(choice, &QComboBox::activated, this,
            [this](int index) { m_tool.setKind(static_cast<FitKind>(index)); });
    connect(&m_tool, &PointTool::fitChanged, choice,
            [this, choice] { choice->setCurrentIndex(static_cast<int>(m_tool.kind())); });
    return rowOf({plainLabel("Fit"), choice});
}

QWidget* PointsPanel::makeStatus() {
    QLabel* status = paragraph("warp.residuals");
    connect(&m_tool, &PointTool::fitChanged, status, [this, status] {
        const auto [text, tone] = fitStatusOf(m_tool);
        status->setText(text);
        setTone(status, tone);
    });
    return status;
}

QWidget* PointsPanel::makeEntry() {
    auto* entry = new TextField([this](const QString& typed) {
        if (!typed.trimmed().isEmpty())
            m_tool.paste(withExpressionsEvaluated(typed.toStdString()));
    });
    entry->setPlaceholderText("Add x, y");
    entry->keepFocusAfterEnter();
    entry->setRevertHandler([this] { m_tool.workspace().edit({}, [](Document&) {}); });
    entry->setPasteHandler([this](const QString& pasted) {
        const bool isMany = splitAny(pasted.toStdString(), " \t\r\n,;").size() > 1;
        if (isMany)
            m_tool.paste(pasted.toStdString());
        return isMany;
    });
    connect(&m_tool.workspace(), &Workspace::documentChanged, entry,
            [entry] { entry->showValue({}); });
    return described(entry, "warp.add", "Type a point as x, y or a pair as x, y, to x, to y");
}

QWidget* PointsPanel::makeMenu() {
    QPushButton* more = button("More", "warp.more", "Targets, copying and removing");
    auto* menu = new QMenu(more);
    more->setMenu(menu);
    menu->addAction("Paste as the targets", this,
                    [this] { m_tool.pasteTargets(pastedPointsText()); });
    menu->addAction("Copy the pairs", this,
                    [this] { QGuiApplication::clipboard()->setText(pairsAsCsv(m_tool.pairs())); });
    menu->addAction("Fit again", &m_tool, &PointTool::fitAgain);
    menu->addSeparator();
    QAction* remove = menu->addAction("Remove the chosen pair", this,
                                      [this] { m_tool.remove(m_tool.chosenPair().value()); });
    menu->addAction("Remove all", &m_tool, &PointTool::clear);
    connect(menu, &QMenu::aboutToShow, this,
            [this, remove] { remove->setEnabled(m_tool.chosenPair().has_value()); });
    connect(&m_tool, &PointTool::fitChanged, more,
            [this, more] { more->setEnabled(!m_tool.pairs().empty()); });
    return more;
}

} // namespace warplens::ui
