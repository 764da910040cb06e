#include "gpu/pipeline/words.h"

#include "gpu/core/error.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <utility>

namespace warplens {
namespace {

constexpr std::string_view kBlanks = " \t\r";

bool isAnyOf(char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
}

class Splitter {
public:
    explicit Splitter(std::string_view text) : m_rest(text) {}

    std::vector<Sentence> split() {
        while (!m_rest.empty())
            takeNext();
        if (m_depth > 0)
            refuse("pipeline", "a bracket is not closed in \"", printable(m_word.value), '"');
        endStage();
        return std::move(m_stages);
    }

private:
    bool skip(std::string_view prefix) {
        const bool found = m_rest.starts_with(prefix);
        m_rest.remove_prefix(found ? prefix.size() : 0);
        return found;
    }

    void takeNext() {
        const char letter = m_rest.front();
        if (skip("\uFEFF"))
            return;
        if (skip("\u00A0") || (isAnyOf(letter, kBlanks) && skip({&letter, 1})))
            return takeBlank();
        if (letter == '#')
            return m_rest.remove_prefix(std::min(m_rest.find('\n'), m_rest.size()));
        if (letter == '\'' || letter == '"')
            return takeQuoted(letter);
        if (letter == '{')
            return takeJson();
        m_rest.remove_prefix(1);
        if (letter == '\n' && (m_depth > 0 || m_word.value.ends_with(',')))
            return takeBlank();
        if (letter == '\n' || (letter == '|' && m_depth == 0))
            return endStage();
        m_depth += isAnyOf(letter, "[(") ? 1 : isAnyOf(letter, "])") && m_depth > 0 ? -1 : 0;
        if (letter == '=' && m_word.name.empty() && !m_word.value.empty())
            std::swap(m_word.name, m_word.value);
        else
            m_word.value += letter;
    }

    void takeBlank() {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(kBlanks), m_rest.size()));
        const bool goesOn = m_word.value.empty() || isAnyOf(m_word.value.back(), ",;") ||
                            (!m_rest.empty() && isAnyOf(m_rest.front(), ",;="));
        if (m_depth > 0)
            m_word.value += ' ';
        else if (!goesOn)
            endWord();
    }

    /// A quote inside is written twice.
    void takeQuoted(char quote) {
        m_rest.remove_prefix(1);
        for (bool goesOn = true; goesOn;) {
            const std::size_t end = m_rest.find(quote);
            if (end == std::string_view::npos)
                refuse("pipeline", "a quote is not closed before \"", printable(m_rest), '"');
            m_word.value += m_rest.substr(0, end);
            m_rest.remove_prefix(end + 1);
            goesOn = skip({&quote, 1});
            m_word.value.append(goesOn ? 1 : 0, quote);
        }
    }

    void takeJson() {
        int depth = 0;
        bool inText = false;
        for (std::size_t at = 0; at < m_rest.size(); ++at) {
            const char letter = m_rest[at];
            at += inText && letter == '\\' ? 1 : 0;
            inText = inText != (letter == '"');
            depth += inText ? 0 : letter == '{' ? 1 : letter == '}' ? -1 : 0;
            if (depth == 0) {
                m_word.value += m_rest.substr(0, at + 1);
                return m_rest.remove_prefix(at + 1);
            }
        }
        refuse("pipeline", "a brace is not closed in \"", printable(m_rest), '"');
    }

    /// The letters to put between the last word and this one, if they are one value.
    [[nodiscard]] std::optional<std::string_view> joint() const {
        if (m_stage.size() < 2 || !m_word.name.empty() || m_stage.back().value.empty())
            return std::nullopt;
        const std::string next = lowerCase(plainText(m_word.value));
        const std::string last = lowerCase(plainText(m_stage.back().value.substr(
            m_stage.back().value.size() - std::min<std::size_t>(m_stage.back().value.size(), 3))));
        if (next.empty() || last.empty())
            return std::nullopt;
        const auto isDigit = [](char letter) { return isAnyOf(letter, "0123456789."); };
        const bool endsInNumber = isDigit(last.back());
        const bool startsNumber = isDigit(next.front()) || isAnyOf(next.front(), "+-");
        const bool endsInTimes =
            last.size() > 1 && last.back() == 'x' && isDigit(last[last.size() - 2]);
        const bool startsTimes = next.front() == 'x' && (next.size() == 1 || isDigit(next[1]));
        if ((endsInNumber && startsTimes) || (endsInTimes && startsNumber))
            return "";
        return endsInNumber && startsNumber && next.find('x') == std::string::npos
                   ? std::optional(" ")
                   : std::nullopt;
    }

    void endWord() {
        if (m_word.name.empty() && m_word.value.empty())
            return;
        if (const auto between = joint())
            m_stage.back().value.append(*between).append(m_word.value);
        else
            m_stage.push_back(m_word);
        m_word = {};
    }

    void endStage() {
        endWord();
        if (!m_stage.empty())
            m_stages.push_back(std::exchange(m_stage, {}));
    }

    std::string_view m_rest;
    int m_depth = 0;
    Word m_word;
    Sentence m_stage;
    std::vector<Sentence> m_stages;
};

} // namespace

std::vector<Sentence> splitPipelineText(std::string_view text) {
    return Splitter(text).split();
}

std::string asOneWord(const std::string& value) {
    const auto isPlain = [](char letter) {
        return letter > ' ' && letter < 127 && !isAnyOf(letter, "|#'\"=;[](){}");
    };
    if (std::all_of(value.begin(), value.end(), isPlain) && !value.starts_with(',') &&
        !value.ends_with(','))
        return value;
    std::string quoted = "'";
    for (const char letter : value)
        quoted.append(letter == '\'' ? 2 : 1, letter);
    return quoted + '\'';
}

} // namespace warplens
