#include "ui/shell/keyboard.h"

#include "ui/shell/tab_stops.h"
#include "ui/widgets/file_list.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QKeyEvent>
#include <QScrollArea>

#include <algorithm>

namespace warplens::ui {
namespace {

bool typesIntoACell(const QWidget& control, const QKeyEvent& key) {
    const auto* table = qobject_cast<const QAbstractItemView*>(&control);
    return table && table->currentIndex().flags().testFlag(Qt::ItemIsEditable) &&
           !key.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier) &&
           !key.text().isEmpty() && key.text().front().isPrint();
}

/// A table, a text or a panel that scrolls is paged and left by keys. The list of files is not, as
/// its pages are the files.
bool pagesOrLeaves(const QWidget& control, const QKeyEvent& key) {
    const auto* area = qobject_cast<const QAbstractScrollArea*>(&control);
    return area && area->verticalScrollBarPolicy() != Qt::ScrollBarAlwaysOff &&
           !qobject_cast<const FileList*>(area) &&
           (key.key() == Qt::Key_PageUp || key.key() == Qt::Key_PageDown ||
            key.key() == Qt::Key_Escape);
}

void scrollIntoSight(QWidget& control) {
    for (QWidget* around = control.parentWidget(); around; around = around->parentWidget()) {
        if (auto* area = qobject_cast<QScrollArea*>(around))
            area->ensureWidgetVisible(&control);
    }
}

} // namespace

Keyboard::Keyboard(QWidget& window) : m_window(window) {
    QApplication::instance()->installEventFilter(this);
}

void Keyboard::moveFocus(Stride stride, int direction) {
    const std::vector<TabStop> stops = tabStopsIn(m_window);
    if (stops.empty())
        return;
    const auto count = std::ssize(stops);
    const auto wrapped = [count](std::ptrdiff_t place) { return (place + count) % count; };
    auto place = std::ranges::find(stops, m_window.focusWidget(), &TabStop::widget) - stops.begin();
    if (place == count)
        place = direction > 0 ? count - 1 : 0;
    const auto beginsAPart = [&](std::ptrdiff_t at) {
        return at == 0 || stops[at].part != stops[at - 1].part;
    };
    place = wrapped(place + direction);
    while (stride == Stride::Part && !beginsAPart(place))
        place = wrapped(place + direction);

    m_isInUse = true;
    stops[place].widget->setFocus(direction > 0 ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    scrollIntoSight(*stops[place].widget);
}

void Keyboard::ring(QWidget* control) {
    if (!m_ring && control)
        m_ring = new QFocusFrame(&m_window);
    if (m_ring)
        m_ring->setWidget(control);
}

bool Keyboard::eventFilter(QObject* watched, QEvent* event) {
    auto* control = qobject_cast<QWidget*>(watched);
    if (!control || control->window() != &m_window)
        return false;
    switch (event->type()) {
    case QEvent::MouseButtonPress:
        m_isInUse = false;
        ring(nullptr);
        return false;
    case QEvent::FocusIn:
        if (m_isInUse && control->hasFocus())
            ring(control);
        return false;
    case QEvent::ShortcutOverride: {
        const auto& key = *static_cast<QKeyEvent*>(event);
        if (!control->hasFocus() ||
            !(typesIntoACell(*control, key) || pagesOrLeaves(*control, key)))
            return false;
        event->accept();
        return true;
    }
    case QEvent::KeyPress: {
        // Qt lets Enter press a button only in a dialog.
        const int key = static_cast<QKeyEvent*>(event)->key();
        auto* button = qobject_cast<QAbstractButton*>(control);
        if (!button || (key != Qt::Key_Return && key != Qt::Key_Enter))
            return false;
        button->animateClick();
        return true;
    }
    default: return false;
    }
}

} // namespace warplens::ui
