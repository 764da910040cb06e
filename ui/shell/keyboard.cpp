#include "ui/shell/keyboard.h"

#include "ui/shell/tab_stops.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_list.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QKeyEvent>
#include <QScrollArea>

#include <algorithm>
#include <optional>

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

/// Nothing if the control that had it is gone.
std::optional<std::ptrdiff_t> placeOfFocus(const QWidget& window,
                                           const std::vector<TabStop>& stops) {
    for (const QWidget* control = window.focusWidget(); control;
         control = control->parentWidget()) {
        if (const auto stop = std::ranges::find(stops, control, &TabStop::widget);
            stop != stops.end())
            return stop - stops.begin();
    }
    return std::nullopt;
}

bool movesTheFocus(const QKeyEvent& key) {
    return key.key() == Qt::Key_Tab || key.key() == Qt::Key_Backtab || key.key() == Qt::Key_F6 ||
           key.keyCombination() == (Qt::CTRL | Qt::Key_K);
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
    // Queued, so that a panel that is being rebuilt has its new controls.
    connect(
        qApp, &QApplication::focusChanged, this,
        [this] {
            if (m_isInUse && m_window.isActiveWindow() && !QApplication::focusWidget())
                recoverFocus();
        },
        Qt::QueuedConnection);
}

void Keyboard::moveFocus(Stride stride, int direction) {
    const std::vector<TabStop> stops = tabStopsIn(m_window);
    if (stops.empty())
        return;
    const auto count = std::ssize(stops);
    const auto wrapped = [count](std::ptrdiff_t place) { return (place + count) % count; };
    const std::optional<std::ptrdiff_t> from = placeOfFocus(m_window, stops);
    if (!from && m_window.focusWidget())
        return recoverFocus();
    std::ptrdiff_t place = from.value_or(direction > 0 ? count - 1 : 0);
    const auto beginsAPart = [&](std::ptrdiff_t at) {
        return at == 0 || stops[at].part != stops[at - 1].part;
    };
    place = wrapped(place + direction);
    while (stride == Stride::Part && !beginsAPart(place))
        place = wrapped(place + direction);

    stops[place].widget->setFocus(direction > 0 ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    scrollIntoSight(*stops[place].widget);
}

void Keyboard::recoverFocus() {
    std::vector<TabStop> stops = tabStopsIn(m_window);
    std::erase_if(stops, [this](const TabStop& stop) { return stop.part != m_lastPart; });
    if (!m_isInUse || stops.empty())
        return handFocusToPicture(m_window);
    stops[std::min(m_lastPlace, std::ssize(stops) - 1)].widget->setFocus(Qt::TabFocusReason);
}

void Keyboard::notePlace() {
    const std::vector<TabStop> stops = tabStopsIn(m_window);
    if (const std::optional<std::ptrdiff_t> place = placeOfFocus(m_window, stops)) {
        m_lastPart = stops[*place].part;
        m_lastPlace =
            std::ranges::count(stops.begin(), stops.begin() + *place, m_lastPart, &TabStop::part);
    }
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
    case QEvent::WindowActivate:
        // A save in the user's editor rebuilds the findings while the window is not active.
        if (control == &m_window && m_isInUse && !m_window.focusWidget())
            recoverFocus();
        return false;
    case QEvent::FocusIn:
        if (m_isInUse && control->hasFocus()) {
            ring(control);
            notePlace();
        }
        return false;
    case QEvent::ShortcutOverride: {
        const auto& key = *static_cast<QKeyEvent*>(event);
        m_isInUse = m_isInUse || movesTheFocus(key);
        if (!control->hasFocus() ||
            !(typesIntoACell(*control, key) || pagesOrLeaves(*control, key)))
            return false;
        event->accept();
        return true;
    }
    case QEvent::KeyPress: {
        // Qt lets Enter press a button only in a dialog.
        auto* button = qobject_cast<QAbstractButton*>(control);
        if (!button || !isEnter(*static_cast<QKeyEvent*>(event)))
            return false;
        button->animateClick();
        return true;
    }
    default: return false;
    }
}

} // namespace warplens::ui
