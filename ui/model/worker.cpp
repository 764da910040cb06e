#include "ui/model/worker.h"

namespace warplens::ui {

void Worker::start(Work work, OnError onError) {
    m_lane.post([this, ticket = ++m_ticket, work = std::move(work), onError = std::move(onError)] {
        int reported = -1;
        const Progress progress = [&](double share) {
            if (m_cancelled == ticket || m_lane.superseded())
                cancelWork();
            if (const auto percent = static_cast<int>(share * 100);
                std::exchange(reported, percent) != percent)
                deliver(ticket, [this, percent] { emit progressed(percent); });
        };
        Action outcome;
        try {
            outcome = work(progress);
        } catch (...) {
            outcome = [onError, error = currentError()] { onError(error); };
        }
        deliver(ticket, [this, outcome] {
            setBusy(false);
            if (outcome)
                outcome();
        });
    });
    setBusy(true);
}

void Worker::deliver(int ticket, const Action& action) {
    QMetaObject::invokeMethod(
        this,
        [this, ticket, action] {
            if (ticket == m_ticket)
                action();
        },
        Qt::QueuedConnection);
}

void Worker::setBusy(bool busy) {
    if (std::exchange(m_busy, busy) != busy)
        emit busyChanged();
}

} // namespace warplens::ui
