#include "app/runner/last_words.h"

#include "app/runner/cuda/warplens_emulation.h"
#include "app/runner/library.h"

#include <execinfo.h>
#include <unistd.h>

#include <charconv>
#include <csignal>

namespace warplens::runner {
namespace {

// All of this runs in a signal handler, perhaps on a ruined heap, and so allocates nothing.

void say(std::string_view text) {
    static_cast<void>(!write(kChannel, text.data(), text.size()));
}

void sayNumber(std::uint64_t number) {
    std::array<char, 24> digits{};
    say({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

using Frames = std::array<void*, 48>;

/// `interrupted` is where a signal came. Every other frame is a return address, just past its call.
[[noreturn]] void endWithCallers(const void* interrupted) {
    Frames frames{};
    const int count = backtrace(frames.data(), static_cast<int>(frames.size()));
    say(R"(,"code":[0)");
    for (const void* frame : std::span(frames).first(count)) {
        if (const CodeAddress address = codeAddressOf(frame)) {
            say(",");
            sayNumber(frame == interrupted ? address : address - 1);
        }
    }
    say("]}\n");
    _exit(1);
}

void onSignal(int signal, siginfo_t*, void* context) {
    const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
    const auto interrupted = machine.pc;
#else
    const auto interrupted = machine.gregs[REG_RIP];
#endif
    say(R"({"signal":)");
    sayNumber(signal);
    endWithCallers(reinterpret_cast<const void*>(interrupted)); // NOLINT(performance-no-int-to-ptr)
}

} // namespace

void reportSignals() {
    // The first backtrace loads the unwinder.
    Frames frames{};
    backtrace(frames.data(), 1);
    // A stack of its own, as the crash may be that the usual one is full.
    static std::array<char, 256 * 1024> stack;
    const stack_t other{stack.data(), 0, stack.size()};
    sigaltstack(&other, nullptr);
    struct sigaction action {};
    action.sa_sigaction = onSignal;
    action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGUSR1})
        sigaction(signal, &action, nullptr);
}

void reportFailure(const std::string& why) {
    say(nlohmann::json{{"failed", why}}.dump(-1, ' ', true,
                                             nlohmann::json::error_handler_t::replace) +
        '\n');
    _exit(1);
}

} // namespace warplens::runner

void warplens_refuse(const char* feature) {
    using namespace warplens::runner;
    say(R"({"refused":")");
    say(feature);
    say("\"");
    endWithCallers(nullptr);
}
