#include "ui/shell/tab_stops.h"

#include <QLayout>
#include <QMainWindow>
#include <QScrollArea>
#include <QScrollBar>
#include <QTabBar>

#include <algorithm>

namespace warplens::ui {
namespace {

void appendLaidOut(const QLayout& layout, QList<QWidget*>& widgets) {
    for (int i = 0; i < layout.count(); ++i) {
        if (QWidget* widget = layout.itemAt(i)->widget())
            widgets << widget;
        else if (const QLayout* inner = layout.itemAt(i)->layout())
            appendLaidOut(*inner, widgets);
    }
}

QList<QWidget*> childrenInOrder(const QWidget& parent) {
    QList<QWidget*> children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    if (const auto* frame = qobject_cast<const QMainWindow*>(&parent)) {
        // From the top down, with the column on the right last.
        std::ranges::stable_sort(children, {}, [frame](const QWidget* child) {
            return std::tuple(child->x() > frame->centralWidget()->geometry().right(), child->y(),
                              child->x());
        });
    } else if (parent.layout()) {
        QList<QWidget*> laidOut;
        appendLaidOut(*parent.layout(), laidOut);
        std::ranges::stable_sort(children, {},
                                 [&](QWidget* child) { return laidOut.indexOf(child); });
    } else {
        std::ranges::stable_sort(
            children, {}, [](const QWidget* child) { return std::pair(child->y(), child->x()); });
    }
    return children;
}

bool takesTab(const QWidget& widget) {
    // Keys can only scroll one of these.
    if (const auto* area = qobject_cast<const QScrollArea*>(&widget))
        return area->verticalScrollBar()->maximum() > 0;
    return (widget.focusPolicy() & Qt::TabFocus) != 0 && !widget.focusProxy();
}

void appendStops(const QWidget& parent, const QWidget* part, std::vector<TabStop>& stops) {
    const bool holdsParts = parent.inherits("QMainWindow");
    for (QWidget* child : childrenInOrder(parent)) {
        if (child->isWindow() || child->isHidden() || !child->isEnabled() ||
            (holdsParts && !isInSight(*child)))
            continue;
        const QWidget* own = holdsParts ? child : part;
        if (takesTab(*child))
            stops.push_back({child, own});
        appendStops(*child, own, stops);
    }
}

} // namespace

std::vector<TabStop> tabStopsIn(QWidget& window) {
    std::vector<TabStop> stops;
    appendStops(window, &window, stops);
    // The tabs above a panel belong to it.
    for (std::size_t i = 1; i < stops.size(); ++i) {
        if (qobject_cast<const QTabBar*>(stops[i - 1].part))
            stops[i - 1].part = stops[i].part;
    }
    return stops;
}

bool isInSight(const QWidget& panel) {
    return !panel.isHidden() && panel.geometry().right() > 0;
}

} // namespace warplens::ui
