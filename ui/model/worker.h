#pragma once

#include "app/engine/lane.h"
#include "app/engine/progress.h"

#include <QObject>

#include <atomic>

namespace warplens::ui {

/// Does slow work off the UI thread, one piece at a time; new work cancels the old.
class Worker : public QObject {
    Q_OBJECT

public:
    using Action = std::function<void()>;
    /// Runs on the worker's thread, and returns what the UI thread is to do with its result.
    using Work = std::function<Action(const Progress&)>;
    using OnError = std::function<void(const Error&)>;

    explicit Worker(Lane::Urgency urgency = Lane::Urgency::Foreground) : m_lane(urgency) {}

    /// `onError` runs on the UI thread, for a cancellation too.
    void start(Work work, OnError onError);
    void cancel() { m_cancelled = m_ticket; }
    [[nodiscard]] bool busy() const { return m_busy; }

signals:
    void busyChanged();
    void progressed(int percent);

private:
    void deliver(int ticket, const Action& action);
    void setBusy(bool busy);

    int m_ticket = 0;
    bool m_busy = false;
    std::atomic<int> m_cancelled{0};
    Lane m_lane;
};

} // namespace warplens::ui
