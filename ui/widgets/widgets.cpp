#include "ui/widgets/widgets.h"

#include "ui/model/qt_text.h"
#include "ui/widgets/icons.h"

#include <QFontDatabase>
#include <QHBoxLayout>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QTextLayout>
#include <QToolButton>

namespace warplens::ui {

QLabel* plainLabel(const QString& text, const QString& name) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setObjectName(name);
    return label;
}

QLabel* paragraph(const QString& name) {
    QLabel* label = plainLabel({}, name);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long word, such as a path, must not widen the window.
    label->setMinimumWidth(1);
    return label;
}

QLabel* toned(const QString& text, const QString& name, Tone tone) {
    QLabel* label = paragraph(name);
    label->setText(text);
    setTone(label, tone);
    return label;
}

QFont fixedFont() {
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(QFont().pointSizeF() * 0.92);
    return fixed;
}

QPushButton* button(const QString& text, const QString& name, const QString& toolTip,
                    const std::function<void()>& onClick) {
    auto* made = described(new QPushButton(text), name, toolTip);
    if (onClick)
        QObject::connect(made, &QPushButton::clicked, made, onClick);
    return made;
}

QPushButton* actionButton(QAction* action, const QString& text, const QString& name) {
    QPushButton* made = button(text, name, action->toolTip(), [action] { action->trigger(); });
    made->setIcon(action->icon());
    made->setFocusPolicy(Qt::TabFocus);
    made->setEnabled(action->isEnabled());
    QObject::connect(action, &QAction::enabledChanged, made, &QWidget::setEnabled);
    return made;
}

QToolButton* iconButton(const QString& icon, const QString& name, const QString& toolTip) {
    auto* made = described(new QToolButton, name, toolTip);
    made->setIcon(iconNamed(icon));
    made->setAutoRaise(true);
    made->setFocusPolicy(Qt::TabFocus);
    return made;
}

QString sideName(int side) {
    return side == 0 ? "A" : "B";
}

QWidget* sideBadge(int side) {
    class Badge : public QWidget {
    public:
        explicit Badge(int side) : m_side(side) {
            setBold(this);
            setFixedSize(fontMetrics().height() + 2, fontMetrics().height() + 2);
        }

    protected:
        void paintEvent(QPaintEvent*) override {
            QPainter painter(this);
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(Qt::NoPen);
            painter.setBrush(kSideColours.at(m_side));
            painter.drawRoundedRect(rect(), 4, 4);
            painter.setPen(Qt::white);
            painter.drawText(rect(), Qt::AlignCenter, sideName(m_side));
        }

    private:
        int m_side;
    };
    return new Badge(side);
}

QMenu* popupMenu(QWidget* parent) {
    auto* menu = new QMenu(parent);
    menu->setObjectName("context");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setToolTipsVisible(true);
    return menu;
}

QWidget* rowOf(std::initializer_list<QWidget*> widgets) {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins(0, 0, 0, 0);
    for (QWidget* widget : widgets) {
        if (widget)
            layout->addWidget(widget);
        else
            layout->addStretch();
    }
    return row;
}

QWidget* columnOf(std::initializer_list<QWidget*> widgets, const QWidget* stretched) {
    auto* column = new QWidget;
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    for (QWidget* widget : widgets)
        layout->addWidget(widget, widget == stretched ? 1 : 0);
    return column;
}

QWidget* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setMinimumWidth(area->fontMetrics().averageCharWidth() * 47);
    return area;
}

void setBold(QWidget* widget) {
    QFont font = widget->font();
    font.setBold(true);
    widget->setFont(font);
}

ElidedLabel::ElidedLabel(const QString& name) {
    setObjectName(name);
    setTextFormat(Qt::PlainText);
}

void ElidedLabel::setFullText(const QString& full) {
    if (full == text())
        return;
    setText(full);
    setToolTip(full.isEmpty() ? full : literalToolTip(full));
}

void ElidedLabel::setLines(int lines) {
    if (std::exchange(m_lines, lines) == lines)
        return;
    updateGeometry();
    update();
}

QStringList ElidedLabel::shownLines() const {
    const int room = contentsRect().width() + 1;
    QStringList lines;
    QString rest = text();
    while (lines.size() + 1 < m_lines && fontMetrics().horizontalAdvance(rest) > room) {
        QTextLayout layout(rest, font());
        layout.beginLayout();
        QTextLine line = layout.createLine();
        line.setLineWidth(room);
        lines << rest.left(line.textLength());
        rest.remove(0, line.textLength());
    }
    return lines << fontMetrics().elidedText(rest, Qt::ElideRight, room);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, m_lines * fontMetrics().height()};
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setPen(palette().color(foregroundRole()));
    painter.drawText(contentsRect(), static_cast<int>(alignment()), shownLines().join('\n'));
}

} // namespace warplens::ui
