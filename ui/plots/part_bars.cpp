#include "ui/plots/part_bars.h"

#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPushButton>
#include <QToolTip>
#include <QVBoxLayout>

#include <cmath>

namespace warplens::ui {

PartBars::PartBars(Model& model, Part part) : m_model(model), m_part(part) {
    const QString name = "errors." + partName();
    described(this, name,
              "The largest error of each " + partName() + ". A click or an arrow key shows one.");
    setFocusPolicy(Qt::StrongFocus);
    m_worst = button({}, name + ".worst", "Show the " + partName() + " that differs most",
                     [this] { choose(worstOf(m_errors)); });
    QLabel* heading = plainLabel("Largest error by " + partName());
    setBold(heading);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 2, 8, 0);
    layout->addWidget(rowOf({heading, nullptr, m_worst}));
    layout->addStretch();
    connect(&model, &Model::resultsChanged, this, &PartBars::refresh);
    connect(&model, &Model::viewChanged, this, qOverload<>(&QWidget::update));
    refresh();
}

QString PartBars::partName() const {
    return m_part == Part::Channel ? "channel" : "item";
}

std::optional<Index> PartBars::shownPart() const {
    return m_part == Part::Channel ? m_model.view().channel : m_model.view().item;
}

void PartBars::choose(Index part) {
    if (part < 0 || part >= std::ssize(m_errors))
        return;
    const bool differs = m_errors[part].largest > 0;
    m_model.changeView([&](ViewOptions& view) {
        if (m_part == Part::Channel)
            view.channel = part;
        // A channel is shown in the item where it is worst.
        view.item = m_part == Part::Item ? part : differs ? m_errors[part].where.item : view.item;
    });
}

void PartBars::refresh() {
    const auto& sweep = m_model.results().sweep;
    if (sweep && m_isCurrent)
        return;
    m_isCurrent = sweep && m_model.results().diff;
    const Shape shape = m_model.job() ? m_model.job()->outputShape() : Shape{};
    const Index count = m_part == Part::Channel ? shape.channels : shape.batch;
    if (sweep)
        m_errors = m_part == Part::Channel ? sweep->parts.byChannel : sweep->parts.byItem;
    if (!m_model.results().diff || std::ssize(m_errors) != count)
        m_errors.clear();
    const Index worst = worstOf(m_errors);
    const bool differs = !m_errors.empty() && m_errors[worst].largest > 0;
    m_worst->setText(differs ? QString("Worst: %1 %2").arg(partName()).arg(worst)
                             : "No difference");
    m_worst->setEnabled(differs);
    if (m_part == Part::Item && parentWidget())
        setVisible(count > 1);
    update();
}

QRectF PartBars::barArea() const {
    const double left = fontMetrics().horizontalAdvance("0.00e-00") + 12;
    return QRectF(rect()).adjusted(left, m_worst->height() + 8, -8, -fontMetrics().height() - 4);
}

std::optional<Index> PartBars::partAt(double x) const {
    const double share = (x - barArea().left()) / barArea().width();
    if (m_errors.empty() || share < 0 || share >= 1)
        return std::nullopt;
    return static_cast<Index>(share * static_cast<double>(m_errors.size()));
}

void PartBars::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const QRectF area = barArea();
    const QColor quiet = colourOf(Tone::Quiet);
    painter.setPen(palette().mid().color());
    painter.drawLine(area.bottomLeft(), area.bottomRight());
    double top = 0;
    for (const PartError& error : m_errors)
        top = std::isfinite(error.largest) ? std::max(top, error.largest) : top;
    painter.setPen(quiet);
    const QRectF axis(0, area.top() - 4, area.left() - 6, area.height() + 8);
    painter.drawText(axis, Qt::AlignRight | Qt::AlignBottom, "0");
    if (top > 0)
        painter.drawText(axis, Qt::AlignRight | Qt::AlignTop, numberText(top, 3));

    const double slot =
        area.width() / static_cast<double>(std::max<std::size_t>(m_errors.size(), 1));
    const auto labelEvery = static_cast<Index>(
        std::ceil((fontMetrics().horizontalAdvance(QString::number(m_errors.size())) + 8) / slot));
    const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
    for (Index part = 0; part < std::ssize(m_errors); ++part) {
        const PartError& error = m_errors[part];
        const QRectF column(area.left() + static_cast<double>(part) * slot, area.top(), slot,
                            area.height());
        if (part == shownPart())
            painter.fillRect(column, withAlpha(accent, hasFocus() ? 80 : 40));
        const double share = error.largest == 0             ? 0
                             : std::isfinite(error.largest) ? error.largest / top
                                                            : 1;
        const double height = share == 0 ? 0 : std::max(share * area.height(), 1.0);
        const double width = std::clamp(slot * 0.8, 1.0, 48.0);
        painter.fillRect(
            QRectF(column.center().x() - width / 2, area.bottom() - height, width, height),
            withAlpha(error.mismatches ? colourOf(Tone::Bad) : quiet, m_isCurrent ? 220 : 110));
        if (part % labelEvery == 0)
            painter.drawText(
                QRectF(column.center().x() - 30, area.bottom() + 2, 60, fontMetrics().height()),
                Qt::AlignCenter, QString::number(part));
    }
}

void PartBars::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<Index> part = partAt(event->position().x());
        part && event->button() == Qt::LeftButton)
        choose(*part);
}

void PartBars::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        choose(shownPart().value_or(-1) + (event->key() == Qt::Key_Right ? 1 : -1));
    else
        QWidget::keyPressEvent(event);
}

bool PartBars::event(QEvent* event) {
    const auto* help = event->type() == QEvent::ToolTip ? static_cast<QHelpEvent*>(event) : nullptr;
    const std::optional<Index> part = help ? partAt(help->x()) : std::nullopt;
    if (!part)
        return QWidget::event(event);
    QToolTip::showText(help->globalPos(),
                       QString("%1 %2: %3")
                           .arg(sentence(partName().toStdString()))
                           .arg(*part)
                           .arg(numberText(m_errors[*part].largest, 4)),
                       this);
    return true;
}

} // namespace warplens::ui
