// Any program that reads one file and writes another.

#include "app/audit/subjects.h"
#include "app/io/write.h"
#include "app/text/format.h"

namespace warplens::audit {
namespace {

/// Quotes and backslashes work as in a shell. Nothing else does, as none is run.
std::vector<std::string> wordsOf(std::string_view command) {
    std::vector<std::string> words;
    bool isInWord = false;
    char quote = 0;
    for (std::size_t at = 0; at < command.size(); ++at) {
        const char letter = command[at];
        if (!quote && std::isspace(static_cast<unsigned char>(letter))) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true))
            words.emplace_back();
        if (letter == quote || (!quote && (letter == '"' || letter == '\'')))
            quote = quote ? '\0' : letter;
        else
            words.back() +=
                letter == '\\' && quote != '\'' && at + 1 < command.size() ? command[++at] : letter;
    }
    if (quote)
        refuse("command", "a quote is not closed");
    return words;
}

class CommandSubject final : public Subject {
public:
    CommandSubject(const CodeSettings& settings, const code::Limits& limits)
        : m_settings(settings), m_limits(limits), m_words(wordsOf(settings.command)) {
        if (!mentions("{input}") || !mentions("{output}"))
            refuse("command", "it needs {input} and {output}, where the two files' names go");
    }

    void load(const Progress&) override {}

    double bindTo(const Task& task, const Progress& progress) override {
        for (const auto& [input, output] :
             {std::pair{"npy", "npy"}, {"png", "npy"}, {"png", "png"}, {"npy", "png"}}) {
            m_formats = {chosen("input", input), chosen("output", output)};
            const Outcome outcome = run(task, {}, progress);
            if (outcome.output || outcome.hitLimit())
                return 0;
        }
        m_formats = {chosen("input", "npy"), chosen("output", "npy")};
        return 0;
    }

    Outcome run(const Task& task, const RunOptions&, const Progress& progress) override {
        const code::ScratchFolder folder;
        const Path input = folder.path() / ("input." + m_formats.first);
        const Path output = folder.path() / ("output." + m_formats.second);
        try {
            writeImage(input, sourceFor(task, m_settings.feedsBgr), Overwrite::Refuse);
        } catch (const Error& error) {
            return {.refusal = Finding{"crash", error.what()}};
        }
        const Size size = task.outputShape().size();
        std::vector<std::string> words = m_words;
        for (std::string& word : words) {
            for (const auto& [mark, value] :
                 {std::pair<std::string, std::string>{"{width}", std::to_string(size.width)},
                  {"{height}", std::to_string(size.height)},
                  {"{input}", input},
                  {"{output}", output}}) {
                for (std::size_t at = 0; (at = word.find(mark, at)) != std::string::npos;
                     at += value.size())
                    word.replace(at, mark.size(), value);
            }
        }
        // Each call starts the program anew, which takes its own time.
        const code::Limits limits{3 * m_limits.seconds, m_limits.bytes};
        code::Child program(words);
        program.allow(limits, progress);
        if (const code::Ending ending = program.ending(); !ending.isSuccess())
            return outcomeOf(code::Breakdown::of(ending, limits, program.takeOutput()), {});
        return outcomeInFile(output, task);
    }

    [[nodiscard]] Freedom freedom() const override {
        return {.outputSize = mentions("{width}"), .isSquareOnly = !mentions("{height}")};
    }

    [[nodiscard]] Description description() const override {
        return {.entry = m_words.front(),
                .parameters = {{"input", "file", m_formats.first},
                               {"output", "file", m_formats.second}}};
    }

private:
    [[nodiscard]] bool mentions(std::string_view mark) const {
        return m_settings.command.find(mark) != std::string::npos;
    }

    [[nodiscard]] std::string chosen(const char* file, const char* usual) const {
        const std::string own = binding::valueIn(m_settings.binds, file);
        if (!own.empty() && !formatByExtension("file." + own))
            refuse(file, "it takes a format: npy, png, tif, bmp or jpg");
        return own.empty() ? usual : own;
    }

    CodeSettings m_settings;
    code::Limits m_limits;
    std::vector<std::string> m_words;
    std::pair<std::string, std::string> m_formats;
};

} // namespace

std::unique_ptr<Subject> makeCommandSubject(const CodeSettings& settings,
                                            const code::Limits& limits) {
    return std::make_unique<CommandSubject>(settings, limits);
}

} // namespace warplens::audit
