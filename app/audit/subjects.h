// The kinds of Subject, and what they share.
#pragma once

#include "app/audit/subject.h"
#include "app/code/runner_client.h"

namespace warplens::audit {

std::unique_ptr<Subject> makeCompiledSubject(const CodeSettings& settings,
                                             const code::Limits& limits, bool usesGpu);
std::unique_ptr<Subject> makePythonSubject(const CodeSettings& settings,
                                           const code::Limits& limits);
std::unique_ptr<Subject> makeCommandSubject(const CodeSettings& settings,
                                            const code::Limits& limits);

/// Refuses code that cannot be run at all.
Outcome outcomeOf(const code::Breakdown& breakdown, const code::SourceLine& where);

/// The source as the code gets it.
Image sourceFor(const Task& task, bool feedsBgr);
/// Reads what the code wrote. Axes that are in doubt are those that were meant.
Outcome outcomeInFile(const Path& file, const Task& task);

} // namespace warplens::audit
