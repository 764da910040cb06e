#include "app/engine/lane.h"

#include "gpu/core/parallel.h"

#include <sys/resource.h>
#include <unistd.h>
#include <utility>

namespace warplens {

void Lane::post(std::function<void()> task) {
    {
        const std::scoped_lock lock(m_mutex);
        std::swap(m_waiting, task);
    }
    m_posted.notify_one();
}

bool Lane::superseded() const {
    const std::scoped_lock lock(m_mutex);
    return m_waiting || m_stop.stop_requested();
}

bool Lane::idle() const {
    const std::scoped_lock lock(m_mutex);
    return !m_waiting && !m_running;
}

void Lane::serve(const std::stop_token& stop) {
    // On Linux, niceness belongs to a thread.
    if (m_urgency != Urgency::Foreground)
        setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + 10);
    if (m_urgency == Urgency::BesideForeground)
        leaveCoresFree(2);
    std::unique_lock lock(m_mutex);
    m_stop = stop;
    while (m_posted.wait(lock, stop, [&] { return static_cast<bool>(m_waiting); }) &&
           !stop.stop_requested()) {
        std::function<void()> task = std::exchange(m_waiting, nullptr);
        m_running = true;
        lock.unlock();
        task();
        task = nullptr;
        lock.lock();
        m_running = false;
    }
}

} // namespace warplens
