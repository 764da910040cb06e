#include "app/code/child.h"

#include "app/runner/protocol.h"
#include "app/text/format.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

namespace warplens::code {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostPrinted = 256 * 1024;

std::vector<char*> listOf(const std::vector<std::string>& words) {
    std::vector<char*> list;
    list.reserve(words.size() + 1);
    for (const std::string& word : words)
        list.push_back(const_cast<char*>(word.c_str()));
    list.push_back(nullptr);
    return list;
}

/// The archive brings its own libraries, which the user's compiler and Python must not load.
std::string withoutOwnLibraries(std::string_view searchPath) {
    std::vector<std::string_view> folders = splitAny(searchPath, ":");
    std::erase_if(folders,
                  [](std::string_view one) { return Path(one) == programFolder() / "lib"; });
    return fmt::format("{}", fmt::join(folders, ":"));
}

std::vector<std::string> environmentWith(std::vector<std::string> settings) {
    const std::size_t given = settings.size();
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view setting = *entry;
        const std::string name(setting.substr(0, setting.find('=') + 1));
        const auto hasName = [&](const std::string& one) { return one.starts_with(name); };
        if (std::none_of(settings.begin(), settings.begin() + std::ptrdiff_t(given), hasName))
            settings.push_back(name == "LD_LIBRARY_PATH="
                                   ? name + withoutOwnLibraries(setting.substr(name.size()))
                                   : std::string(setting));
    }
    return settings;
}

double residentBytesOfGroup(int group) {
    double pages = 0;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
        const std::optional<double> process = toNumber(entry.path().filename().string());
        if (!process || getpgid(static_cast<pid_t>(*process)) != group)
            continue;
        double size = 0;
        double resident = 0;
        std::ifstream(entry.path() / "statm") >> size >> resident;
        pages += resident;
    }
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

} // namespace

double Limits::usualBytes() {
    static const double bytes = std::min(8e9, availableMemory() / 2);
    return bytes;
}

std::string Ending::text(const Limits& limits) const {
    switch (kind) {
    case Kind::Exited: return fmt::format("ends its process, with status {}", number);
    case Kind::Signalled:
        return fmt::format("crashes ({})", sigdescr_np(number) ? sigdescr_np(number) : "a signal");
    case Kind::TooSlow: return fmt::format("does not end within {:g} s", limits.seconds);
    case Kind::TooLarge: break;
    }
    return fmt::format("takes more than {} of memory", describeBytes(limits.bytes));
}

Path programFolder() {
    static const Path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    return folder;
}

Child::Child(const std::vector<std::string>& words, const Path& folder,
             const std::vector<std::string>& settings) {
    std::array<int, 2> channel{};
    std::array<int, 2> output{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()) != 0 ||
        pipe2(output.data(), O_CLOEXEC) != 0)
        refuse(words.front(), "it cannot be started: ", std::strerror(errno));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, channel[1], runner::kChannel);
    posix_spawn_file_actions_addclosefrom_np(&actions, runner::kChannel + 1);
    if (!folder.empty())
        posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    const std::vector<std::string> environment = environmentWith(settings);
    const int failure = posix_spawnp(&m_process, words.front().c_str(), &actions, &attributes,
                                     listOf(words).data(), listOf(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(channel[1]);
    close(output[1]);
    m_channel = channel[0];
    m_output = output[0];
    if (failure != 0) {
        close(m_channel);
        close(m_output);
        refuse(printable(words.front()), "it cannot be started: ", std::strerror(failure));
    }
    fcntl(m_output, F_SETFL, O_NONBLOCK);
    const rlimit noCoreFile{};
    prlimit(m_process, RLIMIT_CORE, &noCoreFile, nullptr);
}

Child::~Child() {
    // It has not been reaped yet, so its number cannot have gone to another process.
    kill(-m_process, SIGKILL);
    waitpid(m_process, nullptr, 0);
    close(m_channel);
    close(m_output);
}

void Child::allow(const Limits& limits, Progress progress) {
    m_limits = limits;
    m_progress = std::move(progress);
    m_deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                    std::chrono::duration<double>(limits.seconds));
    m_nextWeighing = Clock::now() + 50ms;
}

bool Child::readOutput() {
    std::array<char, 65536> buffer{};
    const ssize_t count = read(m_output, buffer.data(), buffer.size());
    // The start says what went wrong first, and the end what happened last.
    if (count > 0 && m_printed.append(buffer.data(), count).size() > kMostPrinted)
        m_printed.erase(kMostPrinted / 2, m_printed.size() - kMostPrinted);
    return count > 0;
}

void Child::checkLimits() {
    m_progress(0);
    const Clock::time_point now = Clock::now();
    if (now > m_deadline) {
        m_ending = {Ending::Kind::TooSlow};
    } else if (now > m_nextWeighing) {
        m_nextWeighing = now + 50ms;
        if (residentBytesOfGroup(m_process) > m_limits.bytes)
            m_ending = {Ending::Kind::TooLarge};
    }
}

bool Child::await(short events) {
    bool isPrinting = true;
    for (;;) {
        std::array<pollfd, 2> watched{
            {{events ? m_channel : -1, events, 0}, {isPrinting ? m_output : -1, POLLIN, 0}}};
        // Once its output has closed, its end is a moment away.
        poll(watched.data(), watched.size(), m_ending ? 0 : isPrinting ? 20 : 1);
        if (watched[1].revents)
            isPrinting = readOutput();
        if (watched[0].revents)
            return true;
        if (m_ending)
            return false;
        siginfo_t status{};
        waitid(P_PID, m_process, &status, WEXITED | WNOHANG | WNOWAIT);
        if (status.si_pid != 0)
            m_ending = {status.si_code == CLD_EXITED ? Ending::Kind::Exited
                                                     : Ending::Kind::Signalled,
                        status.si_status};
        else
            checkLimits();
    }
}

bool Child::send(std::span<const std::byte> bytes) {
    while (!bytes.empty() && await(POLLOUT)) {
        const ssize_t sent =
            ::send(m_channel, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && errno != EAGAIN)
            return false;
        bytes = bytes.subspan(std::max<ssize_t>(sent, 0));
    }
    return bytes.empty();
}

bool Child::receive(std::span<std::byte> into) {
    while (!into.empty() && await(POLLIN)) {
        const ssize_t count = recv(m_channel, into.data(), into.size(), MSG_DONTWAIT);
        if (count <= 0)
            return false;
        into = into.subspan(count);
    }
    return into.empty();
}

std::optional<std::string> Child::receiveLine() {
    constexpr std::size_t kMostBytes = 16'000'000;
    std::string line;
    std::array<char, 4096> buffer{};
    while (line.size() < kMostBytes && await(POLLIN)) {
        const ssize_t count =
            recv(m_channel, buffer.data(), buffer.size(), MSG_PEEK | MSG_DONTWAIT);
        if (count <= 0)
            break;
        const std::string_view next(buffer.data(), count);
        const std::size_t end = next.find('\n');
        line += next.substr(0, end);
        recv(m_channel, buffer.data(), end == std::string_view::npos ? next.size() : end + 1, 0);
        if (end != std::string_view::npos)
            return line;
    }
    return std::nullopt;
}

Ending Child::ending() {
    await(0);
    return m_ending.value_or(Ending{});
}

std::optional<std::string> Child::askWhereItIs() {
    const std::optional<Ending> reason = std::exchange(m_ending, std::nullopt);
    allow({.seconds = 0.5, .bytes = HUGE_VAL}, ignoreProgress);
    kill(m_process, SIGUSR1);
    std::optional<std::string> line = receiveLine();
    m_ending = reason;
    return line;
}

std::string Child::takeOutput() {
    // A few reads empty the pipe, and a child that goes on printing cannot hold this up.
    for (int reads = 0; reads < 4 && readOutput(); ++reads) {
    }
    return std::exchange(m_printed, {});
}

} // namespace warplens::code
