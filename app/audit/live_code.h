// The user's code as a side of a window's comparison, where the same code meets many tasks.
#pragma once

#include "app/audit/audit.h"

namespace warplens::audit {

/// It belongs to one thread at a time.
class LiveCode {
public:
    LiveCode(const CodeSettings& settings, const code::Limits& limits, bool usesGpu)
        : m_subject(makeSubject(settings, limits, usesGpu)) {}

    /// Builds the files as they now are.
    void load(const Progress& progress);
    /// Binds first, unless the last task had the same kinds of stages and of source.
    Outcome run(const Task& task, const RunOptions& options, const Progress& progress);
    Report audit(const Task& task, const Progress& progress);
    /// These two are for code that has been run.
    [[nodiscard]] Description description() const { return m_subject->description(); }
    /// What a run with no output shows, as a report.
    [[nodiscard]] Report reportOf(const Outcome& outcome, const Task& task) const;

private:
    std::unique_ptr<Subject> m_subject;
    bool m_isLoaded = false;
    std::optional<Task> m_boundTo;
};

/// The document with the code's output as that side's file, to be compared by the audit's rule.
Document withCodeOutput(Document document, const Task& task, const SharedImage& output,
                        RanOn place);

} // namespace warplens::audit
