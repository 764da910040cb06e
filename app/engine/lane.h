#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace warplens {

/// A thread with room for one waiting task. A new task replaces the waiting one, while the running
/// one finishes: if it were dropped too, a fast drag would show nothing.
class Lane {
public:
    enum class Urgency {
        Foreground,
        /// Gives way to the UI thread and the foreground lanes whenever the cores are short.
        Background,
        /// The same, and leaves them two cores even while they rest: for work during a drag.
        BesideForeground
    };

    explicit Lane(Urgency urgency = Urgency::Foreground) : m_urgency(urgency) {}

    /// Tasks must not throw.
    void post(std::function<void()> task);

    /// For a long task to ask whether it should stop: another is waiting, or the lane is closing.
    [[nodiscard]] bool superseded() const;
    [[nodiscard]] bool idle() const;

private:
    void serve(const std::stop_token& stop);

    Urgency m_urgency;
    mutable std::mutex m_mutex;
    std::condition_variable_any m_posted;
    std::function<void()> m_waiting;
    bool m_running = false;
    std::stop_token m_stop;
    // Last, so that it is joined before the rest goes.
    std::jthread m_thread{[this](const std::stop_token& stop) { serve(stop); }};
};

} // namespace warplens
