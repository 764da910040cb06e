// Where Tab stops. Qt's own order is that in which the widgets were made, and it takes in the
// panels that lie behind another one's tab.
#pragma once

#include <vector>

class QWidget;

namespace warplens::ui {

struct TabStop {
    QWidget* widget;
    /// The bar or the panel that it lies in.
    const QWidget* part;
};

/// The controls that are in sight, in the order in which the window is read.
std::vector<TabStop> tabStopsIn(QWidget& window);

/// Qt keeps a panel that lies behind another one's tab shown, and moves it out of the window.
bool isInSight(const QWidget& panel);

} // namespace warplens::ui
