// Warplens's end of the talk with warplens-runner.
#pragma once

#include "app/code/builder.h"
#include "app/runner/protocol.h"

namespace warplens::code {

using Bytes = std::vector<std::byte>;

/// A request, and the bytes of each of its blocks; none for a block without contents.
struct Invocation {
    runner::Request request;
    std::vector<std::shared_ptr<const Bytes>> contents;
};

/// How the code ended, if it did not return.
struct Breakdown {
    enum class Kind {
        Crash,
        Hang,
        TooMuchMemory,
        /// It threw, asserted or exited, which may be its way to turn down an input.
        GaveUp,
        /// Not the code's fault: it cannot be run as it was built.
        CannotRun
    };

    Kind kind = Kind::Crash;
    /// What follows "The code", such as "crashes (Segmentation fault)".
    std::string text{};
    /// From the innermost.
    std::vector<runner::CodeAddress> callers{};

    static Breakdown of(const Ending& ending, const Limits& limits, std::string_view printed);
};

struct CallResult {
    std::optional<Breakdown> breakdown{};
    runner::Reply reply{};
    std::shared_ptr<Bytes> output{};
};

/// Keeps one process for many calls, and starts another after a breakdown.
class RunnerClient {
public:
    RunnerClient(Build build, const Limits& limits) : m_build(std::move(build)), m_limits(limits) {}
    RunnerClient(const RunnerClient&) = delete;
    RunnerClient& operator=(const RunnerClient&) = delete;
    ~RunnerClient();

    [[nodiscard]] const Build& build() const { return m_build; }
    CallResult call(const Invocation& invocation, const Progress& progress);

private:
    [[nodiscard]] Breakdown breakdownOf(Child& child, std::optional<std::string> lastWords) const;

    Build m_build;
    Limits m_limits;
    std::unique_ptr<Child> m_child;
};

} // namespace warplens::code
