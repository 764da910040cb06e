#include "app/points/number_tree.h"

#include "gpu/core/error.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warplens {
namespace {

constexpr int kDeepestBrackets = 16;
constexpr std::size_t kLongestNumberText = 1'000'000;

/// A spreadsheet with decimal commas parts its cells by semicolons or tabs, or puts them in quotes.
std::string withDecimalPoints(std::string text) {
    const auto holds = [&](const char* letters) {
        return text.find_first_of(letters) != std::string::npos;
    };
    if (holds("[({.") || text.find(", ") != std::string::npos)
        return text;
    // On one line, semicolons part the points, as in 1,2;3,4.
    const bool everyComma = holds(";\t") && splitAny(text, "\r\n").size() > 1;
    bool inQuotes = false;
    for (char& letter : text) {
        inQuotes = inQuotes != (letter == '"');
        letter = letter == ',' && (inQuotes || everyComma) ? '.' : letter;
    }
    return text;
}

class NumberTreeReader {
public:
    NumberTreeReader(std::string_view text, const std::string& field)
        : m_rest(text), m_field(field),
          m_isTable(text.find_first_of("[({") == std::string_view::npos),
          m_semicolonsPartCells(m_isTable && splitAny(text, "\r\n").size() > 1) {}

    /// As far as the bracket that closes it, or the text's end.
    NumberTree readList(int depth) {
        if (depth > kDeepestBrackets)
            refuse(m_field, "the brackets are nested too deeply");
        NumberTree rows;
        NumberTree row;
        std::string name;
        std::vector<std::string> words;
        const auto endRow = [&] {
            if (row.items.empty() && m_isTable && rows.items.empty() && !words.empty())
                m_heading = words;
            for (std::size_t i = 1; i <= std::min(row.items.size(), m_heading.size()); ++i)
                row.items[row.items.size() - i].name = m_heading[m_heading.size() - i];
            words.clear();
            append(rows, std::exchange(row, {}), {});
        };
        while (!m_rest.empty()) {
            const char letter = m_rest.front();
            if (kPunctuation.find(letter) == std::string_view::npos) {
                takeWord(row, name, words);
                continue;
            }
            m_rest.remove_prefix(1);
            if (letter == '#') {
                m_rest.remove_prefix(std::min(m_rest.find('\n'), m_rest.size()));
            } else if (letter == '[' || letter == '(' || letter == '{') {
                append(row, readList(depth + 1), std::exchange(name, {}));
            } else if (letter == ']' || letter == ')' || letter == '}') {
                if (depth == 0)
                    refuse(m_field, "a bracket is closed that was not opened");
                endRow();
                return collapsed(std::move(rows));
            } else if ((letter == ';' && !m_semicolonsPartCells) ||
                       ((letter == '\n' || letter == '\r') && depth == 0)) {
                endRow();
            }
        }
        if (depth > 0)
            refuse(m_field, "a bracket is not closed");
        endRow();
        return collapsed(std::move(rows));
    }

private:
    static constexpr std::string_view kPunctuation = " \t\r\n,;:=#\"'[](){}";

    static NumberTree collapsed(NumberTree list) {
        return list.items.size() == 1 ? std::move(list.items.front()) : std::move(list);
    }

    static void append(NumberTree& list, NumberTree item, const std::string& name) {
        item = collapsed(std::move(item));
        if (!name.empty())
            item.name = name;
        // These are arguments of an array's print, and no part of its values.
        if ((item.number || !item.items.empty()) && name != "shape" && name != "size" &&
            name != "cuda")
            list.items.push_back(std::move(item));
    }

    void takeWord(NumberTree& row, std::string& name, std::vector<std::string>& words) {
        const std::string_view word = m_rest.substr(0, m_rest.find_first_of(kPunctuation));
        m_rest.remove_prefix(word.size());
        const std::size_t next = m_rest.find_first_not_of(" \"'");
        if (next != std::string_view::npos && (m_rest[next] == ':' || m_rest[next] == '=')) {
            name = lowerCase(word);
            return;
        }
        if (word == "...")
            refuse(m_field, "the print leaves numbers out at \"...\"; print array.tolist()");
        auto number = toNumber(word);
        if (!number && (word.ends_with('f') || word.ends_with('F')))
            number = toNumber(word.substr(0, word.size() - 1));
        if (number && !std::isfinite(*number))
            refuse(m_field, "it holds a value that is not finite");
        if (number)
            return append(row, {.number = number}, std::exchange(name, {}));
        if (std::string_view("0123456789+-*/").find(word.front()) != std::string_view::npos)
            refuse(m_field, '"', printable(word), "\" is not a number");
        words.push_back(lowerCase(word));
    }

    std::string_view m_rest;
    const std::string& m_field;
    bool m_isTable;
    bool m_semicolonsPartCells;
    std::vector<std::string> m_heading;
};

} // namespace

std::vector<double> NumberTree::flattened() const {
    if (number)
        return {*number};
    std::vector<double> all;
    for (const NumberTree& item : items) {
        const std::vector<double> inner = item.flattened();
        all.insert(all.end(), inner.begin(), inner.end());
    }
    return all;
}

NumberTree parseNumberTree(std::string_view text, const std::string& field) {
    if (text.size() > kLongestNumberText)
        refuse(field, "the text is longer than 1 MB");
    const std::string plain = withDecimalPoints(plainText(text));
    return NumberTreeReader(plain, field).readList(0);
}

} // namespace warplens
