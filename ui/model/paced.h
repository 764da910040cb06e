#pragma once

#include "ui/model/workspace.h"

#include <QTimer>

namespace warplens::ui {

/// Calls `refresh` at once, except during a drag, when it does so ten times a second. Nobody reads
/// figures faster than that, and laying them out anew would delay the pictures.
inline std::function<void()> paced(const Workspace& workspace, QObject* owner,
                                   const std::function<void()>& refresh) {
    constexpr int kPaceMs = 100;
    auto* timer = new QTimer(owner);
    timer->setSingleShot(true);
    timer->setInterval(kPaceMs);
    QObject::connect(timer, &QTimer::timeout, owner, refresh);
    return [&workspace, timer, refresh] {
        if (!workspace.isInGesture())
            refresh();
        else if (!timer->isActive())
            timer->start();
    };
}

} // namespace warplens::ui
