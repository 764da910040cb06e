#include "app/cli/progress_line.h"

#include "app/cli/commands.h"

#include <iostream>
#include <unistd.h>

namespace warplens::cli {
namespace {

constexpr int kBarWidth = 30;
constexpr const char* kClearLine = "\r\033[K";

} // namespace

ProgressLine::ProgressLine(std::ostream& err)
    : m_err(err), m_onTerminal(&err == &std::cerr && isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
    if (m_drawn)
        m_err << kClearLine;
}

Progress ProgressLine::reporter() {
    return [this](double share) {
        stopIfInterrupted(share);
        show(share);
    };
}

void ProgressLine::show(double share) {
    const auto now = TimeLeft::Clock::now();
    const std::string left = m_timeLeft.textAt(share, now);
    if (now - m_last < std::chrono::milliseconds(m_onTerminal ? 100 : 5000))
        return;
    m_last = now;
    const auto filled = static_cast<std::size_t>(share * kBarWidth);
    m_err << (m_onTerminal ? kClearLine : "") << '[' << std::string(filled, '#')
          << std::string(kBarWidth - filled, '.') << "] " << static_cast<int>(share * 100) << '%'
          << (left.empty() ? "" : ", " + left) << (m_onTerminal ? "" : "\n") << std::flush;
    m_drawn = m_onTerminal;
}

} // namespace warplens::cli
