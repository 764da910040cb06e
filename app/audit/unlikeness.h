// Scores a trial run, so that bindings can be told apart before any of them is right.
#pragma once

#include "app/audit/subject.h"

namespace warplens::audit {

using binding::kUnrecognised;

class Trial {
public:
    explicit Trial(Task task);

    [[nodiscard]] const Task& task() const { return m_task; }
    /// 0 if the values are within a level.
    [[nodiscard]] double unlikenessOf(const Outcome& outcome) const;

private:
    Task m_task;
    Tensor m_expected;
};

/// What was meant, as float32.
Tensor expectedOf(const Task& task);
/// For each channel of the output, what one level of the source comes to.
std::vector<double> levelsOf(const Task& task);
/// The fastest backend on the host. Any thread may use it.
Backend& hostBackend();

} // namespace warplens::audit
