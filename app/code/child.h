// A program that runs under limits, in a process group of its own, and never through a shell.
#pragma once

#include "app/engine/progress.h"
#include "app/io/files.h"

#include <chrono>
#include <optional>

namespace warplens::code {

struct Limits {
    /// For one call of the code.
    double seconds = 10;
    /// Resident, of the whole group. By default 8 GB, or half of what is free if that is less.
    double bytes = usualBytes();

    static double usualBytes();
};

/// Why a child is no longer there.
struct Ending {
    enum class Kind { Exited, Signalled, TooSlow, TooLarge };

    Kind kind = Kind::Exited;
    /// The exit status, or the signal.
    int number = 0;

    [[nodiscard]] bool isSuccess() const { return kind == Kind::Exited && number == 0; }
    /// Such as "crashes (Segmentation fault)".
    [[nodiscard]] std::string text(const Limits& limits) const;
};

class Child {
public:
    /// `folder` is its working folder; empty for this process's. `settings` are NAME=VALUE, for
    /// its environment. It can talk on descriptor 3. Refuses a program that cannot be started.
    Child(const std::vector<std::string>& words, const Path& folder = {},
          const std::vector<std::string>& settings = {});
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    /// Ends the group.
    ~Child();

    /// Starts the clock for the calls below. They call `progress` while they wait, which may throw.
    void allow(const Limits& limits, Progress progress);

    /// These fail once it has ended or has passed a limit, and `ending` then says which.
    bool send(std::span<const std::byte> bytes);
    bool receive(std::span<std::byte> into);
    std::optional<std::string> receiveLine();
    /// Waits for it, within the limits.
    Ending ending();

    /// For a child that has passed a limit and is still there: the line that it answers SIGUSR1
    /// with.
    std::optional<std::string> askWhereItIs();
    /// The end of what it has printed since this was last called.
    std::string takeOutput();

private:
    using Clock = std::chrono::steady_clock;

    /// Waits until the channel is ready for `events`; with none, until the child has ended.
    bool await(short events);
    bool readOutput();
    void checkLimits();

    int m_process = 0;
    int m_channel = -1;
    int m_output = -1;
    std::string m_printed;
    std::optional<Ending> m_ending;
    Limits m_limits;
    Progress m_progress = ignoreProgress;
    Clock::time_point m_deadline = Clock::time_point::max();
    Clock::time_point m_nextWeighing{};
};

/// The folder of the running program.
Path programFolder();

} // namespace warplens::code
