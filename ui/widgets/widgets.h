// Small pieces that every panel uses.
#pragma once

#include "ui/widgets/theme.h"

#include <QLabel>

#include <functional>

class QMenu;
class QPushButton;
class QToolButton;

namespace warplens::ui {

/// Names a control for tests and screen readers, and gives it its tooltip.
template <class Widget>
Widget* described(Widget* widget, const QString& name, const QString& toolTip) {
    widget->setObjectName(name);
    widget->setToolTip(toolTip);
    widget->setAccessibleName(toolTip);
    return widget;
}

/// Never reads its text as markup.
QLabel* plainLabel(const QString& text = {}, const QString& name = {});
/// The same, wrapped and selectable.
QLabel* paragraph(const QString& name = {});
QLabel* toned(const QString& text, const QString& name, Tone tone);
/// For code.
QFont fixedFont();

QPushButton* button(const QString& text, const QString& name, const QString& toolTip,
                    const std::function<void()>& onClick = {});

/// Triggers the action, and has its tooltip and its icon.
QPushButton* actionButton(QAction* action, const QString& text, const QString& name);
/// A flat button with only an icon.
QToolButton* iconButton(const QString& icon, const QString& name, const QString& toolTip);
/// The letter of a side, on that side's colour.
QWidget* sideBadge(int side);
/// "A" or "B".
QString sideName(int side);

/// An empty context menu, which deletes itself once it has closed.
QMenu* popupMenu(QWidget* parent);

/// Side by side, with no margin. A null widget is a stretch.
QWidget* rowOf(std::initializer_list<QWidget*> widgets);

/// One above the other, with no margin and no gap. `stretched` takes the room that is left.
QWidget* columnOf(std::initializer_list<QWidget*> widgets, const QWidget* stretched);

/// Scrolls up and down only, and is wide enough for a form.
QWidget* scrolling(QWidget* content);

void setBold(QWidget* widget);

/// One line of plain text that gives way when there is no room; its tooltip has all of it.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const QString& name = {});

    void setFullText(const QString& full);
    /// Makes it that many lines high, over which the text is wrapped.
    void setLines(int lines);
    /// What is painted at the present width.
    [[nodiscard]] QStringList shownLines() const;
    [[nodiscard]] QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    int m_lines = 1;
};

} // namespace warplens::ui
