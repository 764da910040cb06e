#include "app/code/runner_client.h"

#include "app/code/symbols.h"
#include "app/code/toolchain.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <csignal>

namespace warplens::code {
namespace {

using nlohmann::json;

/// For loading the libraries and starting the GPU, which is not the code's own time.
constexpr double kSecondsToStart = 30;

std::string lastLineOf(std::string_view printed) {
    const std::vector<std::string_view> lines = splitAny(printed, "\r\n");
    std::string last(lines.empty() ? "" : trimmed(lines.back()).substr(0, 400));
    std::erase_if(last, [](unsigned char letter) { return std::iscntrl(letter); });
    return last;
}

std::optional<Breakdown> missingSymbolIn(std::string_view text) {
    constexpr std::string_view kBefore = "undefined symbol: ";
    const std::size_t at = text.find(kBefore);
    if (at == std::string_view::npos)
        return std::nullopt;
    const std::string symbol(splitAny(text.substr(at + kBefore.size()), "\n, ").at(0));
    return Breakdown{
        Breakdown::Kind::CannotRun,
        fmt::format("needs {}, which none of its files defines. Add the file that does",
                    demangled(symbol))};
}

} // namespace

Breakdown Breakdown::of(const Ending& ending, const Limits& limits, std::string_view printed) {
    Breakdown result{Kind::Crash, ending.text(limits)};
    if (ending.kind == Ending::Kind::TooSlow)
        return {Kind::Hang, result.text};
    if (ending.kind == Ending::Kind::TooLarge)
        return {Kind::TooMuchMemory, result.text};
    if (ending.kind == Ending::Kind::Exited || ending.number == SIGABRT)
        result.kind = Kind::GaveUp;
    if (const std::string last = lastLineOf(printed); !last.empty())
        result.text += fmt::format(", after it printed \"{}\"", last);
    return result;
}

RunnerClient::~RunnerClient() {
    std::error_code ignored;
    std::filesystem::remove(m_build.library, ignored);
}

Breakdown RunnerClient::breakdownOf(Child& child, std::optional<std::string> lastWords) const {
    Ending ending = child.ending();
    if (!lastWords &&
        (ending.kind == Ending::Kind::TooSlow || ending.kind == Ending::Kind::TooLarge))
        lastWords = child.askWhereItIs();
    json words = json::parse(lastWords.value_or("{}"), nullptr, false);
    if (!words.is_object())
        words = json::object();
    if (const int signal = words.value("signal", SIGUSR1); signal != SIGUSR1)
        ending = {Ending::Kind::Signalled, signal};
    const std::string printed = child.takeOutput();
    const std::string failure = words.value("failed", "");

    Breakdown result = Breakdown::of(ending, m_limits, printed);
    if (const std::optional<Breakdown> missing = missingSymbolIn(failure + '\n' + printed))
        result = *missing;
    else if (words.contains("refused"))
        result = {Breakdown::Kind::CannotRun,
                  fmt::format("uses {}, which cannot be emulated. It needs a GPU and nvcc",
                              words.value("refused", ""))};
    else if (!failure.empty())
        result = {Breakdown::Kind::GaveUp, fmt::format("fails with \"{}\"", lastLineOf(failure))};
    else if (ending.kind == Ending::Kind::Signalled && ending.number == SIGSEGV &&
             !m_build.undefinedVariables.empty())
        result = {
            Breakdown::Kind::CannotRun,
            fmt::format(
                "crashes, perhaps because none of its files defines {}. Add the file that does",
                fmt::join(m_build.undefinedVariables, " or "))};
    result.callers = words.value("code", std::vector<runner::CodeAddress>{});
    return result;
}

CallResult RunnerClient::call(const Invocation& invocation, const Progress& progress) {
    // It is kept only if the call ends well, and so not after a cancellation either.
    std::unique_ptr<Child> child = std::move(m_child);
    if (!child) {
        child = std::make_unique<Child>(std::vector<std::string>{runnerProgram(), m_build.library},
                                        m_build.folder->path());
        child->allow({kSecondsToStart, m_limits.bytes}, progress);
        if (std::optional<std::string> greeting = child->receiveLine(); greeting != runner::kReady)
            return {breakdownOf(*child, std::move(greeting))};
    }
    child->allow(m_limits, progress);
    runner::Request request = invocation.request;
    request.mostSeconds = static_cast<unsigned>(m_limits.seconds) + 5;
    const std::string line = json(request).dump() + '\n';
    bool isSent = child->send(std::as_bytes(std::span(line)));
    for (const auto& bytes : invocation.contents)
        isSent = isSent && (!bytes || child->send(*bytes));

    std::optional<std::string> answer = child->receiveLine();
    const json reply = json::parse(answer.value_or(""), nullptr, false);
    if (!reply.contains("faults"))
        return {breakdownOf(*child, std::move(answer))};
    CallResult result{std::nullopt, reply.get<runner::Reply>()};
    for (const runner::Block& block : request.blocks) {
        if (block.isOutput &&
            !child->receive(*(result.output = std::make_shared<Bytes>(block.bytes))))
            return {breakdownOf(*child, std::nullopt)};
    }
    child->takeOutput();
    // After a fault on the device, its context stays broken.
    const auto isOnDevice = [](const runner::Fault& fault) {
        return fault.kind == runner::FaultKind::Device;
    };
    if (std::none_of(result.reply.faults.begin(), result.reply.faults.end(), isOnDevice))
        m_child = std::move(child);
    return result;
}

} // namespace warplens::code
