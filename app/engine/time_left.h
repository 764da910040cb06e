#pragma once

#include "app/text/format.h"
#include "gpu/core/error.h"

#include <chrono>
#include <cmath>
#include <optional>

namespace warplens {

/// Estimates from the pace since its first reading, so work that resumes half done is judged right.
class TimeLeft {
public:
    using Clock = std::chrono::steady_clock;

    /// Such as "3 min left"; empty until there is something to go by.
    std::string textAt(double share, Clock::time_point now = Clock::now()) {
        if (!m_first || m_first->second == 0)
            m_first = {now, share};
        const double elapsed = std::chrono::duration<double>(now - m_first->first).count();
        if (elapsed < 1 || share <= m_first->second || share >= 1)
            return {};
        const double seconds = elapsed * (1 - share) / (share - m_first->second);
        return seconds < 90     ? fmt::format("{} s left", std::ceil(seconds))
               : seconds < 5400 ? fmt::format("{} min left", std::round(seconds / 60))
                                : fmt::format("{} h left", std::round(seconds / 360) / 10);
    }

private:
    std::optional<std::pair<Clock::time_point, double>> m_first;
};

} // namespace warplens
