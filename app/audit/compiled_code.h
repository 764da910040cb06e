// One build of the user's CUDA or C++, ready to be called.
#pragma once

#include "app/audit/subjects.h"
#include "app/binding/arguments.h"

namespace warplens::audit {

class CompiledCode {
public:
    CompiledCode(code::Build build, const code::Limits& limits);

    [[nodiscard]] const code::Build& build() const { return m_runner.build(); }
    [[nodiscard]] const std::vector<code::Function>& functions() const { return m_functions; }

    /// `onHost` lists the blocks that the launcher itself touches, and a traced run brings it up to
    /// date.
    Outcome call(binding::PackedCall packed, const Task& task, const RunOptions& options,
                 std::vector<int>& onHost, const Progress& progress);

    /// Moves a call that was packed for another build of the same code to this one's addresses.
    void adopt(binding::PackedCall& packed, const CompiledCode& other) const;

private:
    [[nodiscard]] std::vector<code::Frame> framesAt(runner::CodeAddress address);
    [[nodiscard]] code::SourceLine lineAt(runner::CodeAddress address);
    [[nodiscard]] ThreadTrace traceOf(const runner::WatchedThread& thread,
                                      const binding::PackedCall& packed);

    code::RunnerClient m_runner;
    code::DebugInfo m_debugInfo;
    std::vector<code::Function> m_functions;
    std::map<runner::CodeAddress, std::vector<code::Frame>> m_frames;
};

/// Puts a stray access, a race or a failed launch into words.
Finding describeFault(const runner::Fault& fault, const binding::PackedCall& packed);

} // namespace warplens::audit
