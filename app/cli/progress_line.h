#pragma once

#include "app/engine/progress.h"
#include "app/engine/time_left.h"

namespace warplens::cli {

/// A bar with the time left on a terminal, and a line now and then in a log.
class ProgressLine {
public:
    explicit ProgressLine(std::ostream& err);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    /// It also stops the work after SIGINT or SIGTERM. This must outlive it.
    Progress reporter();

private:
    void show(double share);

    std::ostream& m_err;
    bool m_onTerminal;
    bool m_drawn = false;
    TimeLeft m_timeLeft;
    TimeLeft::Clock::time_point m_last = TimeLeft::Clock::now();
};

} // namespace warplens::cli
