#include "app/document/formula.h"

#include "gpu/core/error.h"
#include "gpu/core/number_text.h"

#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <mutex>
#include <numbers>

namespace warplens {
namespace {

// muParser shares a locale and its message table between all parsers, unguarded.
std::mutex parsersMutex;

std::optional<double> valueOfExpression(std::string_view text) {
    const std::scoped_lock lock(parsersMutex);
    try {
        mu::Parser parser;
        parser.DefineConst("pi", std::numbers::pi);
        parser.DefineFun("floor", static_cast<double (*)(double)>(std::floor));
        parser.DefineFun("ceil", static_cast<double (*)(double)>(std::ceil));
        parser.DefineFun("round", static_cast<double (*)(double)>(std::nearbyint));
        parser.SetExpr(std::string(text));
        const double value = parser.Eval();
        return parser.GetNumResults() == 1 ? std::optional(value) : std::nullopt;
    } catch (const mu::ParserError&) {
        return std::nullopt;
    }
}

/// One item of a list, or several that only spaces part. Nothing if it holds no expression.
std::optional<std::string> evaluatedListItem(std::string_view item) {
    const std::vector<std::string_view> words = splitAny(item, " \t");
    if (std::all_of(words.begin(), words.end(), toNumber))
        return std::nullopt;
    if (const std::optional<double> value = valueOfExpression(item))
        return formatStored(*value);
    std::string values;
    for (const std::string_view word : words) {
        const std::optional<double> value = valueOfExpression(word);
        if (!value)
            return std::nullopt;
        values += formatStored(*value) + ' ';
    }
    return values;
}

} // namespace

struct Formula::State {
    FormulaVariables variables;
    mu::Parser parser;
};

Formula::Formula(const std::string& text, const std::string& field) {
    const std::scoped_lock lock(parsersMutex);
    m_state = std::make_unique<State>();
    mu::Parser& parser = m_state->parser;
    FormulaVariables& v = m_state->variables;
    try {
        parser.DefineVar("x", &v.normalized.x);
        parser.DefineVar("y", &v.normalized.y);
        parser.DefineVar("col", &v.pixel.x);
        parser.DefineVar("row", &v.pixel.y);
        parser.DefineVar("W", &v.size.x);
        parser.DefineVar("H", &v.size.y);
        parser.DefineConst("pi", std::numbers::pi);
        parser.DefineFun("floor", static_cast<double (*)(double)>(std::floor));
        parser.SetExpr(plainText(text));
        parser.Eval();
    } catch (const mu::ParserError& error) {
        refuse(field, error.GetMsg());
    }
    if (parser.GetNumResults() != 1)
        refuse(field, "a comma separates two results; write decimals with a point");
}

Formula::Formula(Formula&&) noexcept = default;
Formula& Formula::operator=(Formula&&) noexcept = default;
Formula::~Formula() = default;

double Formula::operator()(const FormulaVariables& variables) {
    m_state->variables = variables;
    return m_state->parser.Eval();
}

std::vector<double> evaluateOver(const std::string& text,
                                 const std::map<std::string, std::vector<double>>& variables,
                                 const std::string& field) {
    const std::scoped_lock lock(parsersMutex);
    std::map<std::string, double> present;
    std::size_t places = 1;
    try {
        mu::Parser parser;
        parser.DefineFun("floor", static_cast<double (*)(double)>(std::floor));
        parser.DefineFun("ceil", static_cast<double (*)(double)>(std::ceil));
        for (const auto& [name, values] : variables) {
            parser.DefineVar(name, &present[name]);
            places = std::max(places, values.size());
        }
        parser.SetExpr(plainText(text));
        std::vector<double> results;
        for (std::size_t place = 0; place < places; ++place) {
            for (const auto& [name, values] : variables)
                present[name] = values[place % values.size()];
            results.push_back(parser.Eval());
        }
        return results;
    } catch (const mu::ParserError& error) {
        refuse(field, error.GetMsg());
    }
}

double evaluateNumber(std::string_view text, const std::string& field) {
    const std::optional<double> value =
        toNumber(trimmed(text)) ? std::nullopt : valueOfExpression(plainText(text));
    return value ? *value : parseNumber(text, field);
}

std::string withExpressionsEvaluated(std::string_view text) {
    const std::string plain = plainText(text) + ',';
    std::string evaluated;
    bool changed = false;
    int depth = 0;
    for (std::size_t start = 0, at = 0; at < plain.size(); ++at) {
        const char letter = plain[at];
        depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
        // The x of a size, and not that of max or exp.
        const bool isTimes =
            letter == 'x' && at > 0 && std::isalpha(static_cast<unsigned char>(plain[at - 1])) == 0;
        if (depth != 0 || !(isTimes || std::string_view(",;[]").find(letter) != std::string::npos))
            continue;
        const std::string item = plain.substr(start, at - start);
        const std::optional<std::string> value = evaluatedListItem(item);
        changed = changed || value;
        // The space keeps a comma before it from becoming a decimal comma.
        evaluated += (value ? ' ' + *value : item) + letter;
        start = at + 1;
    }
    return std::string(changed && depth == 0 ? trimmed({evaluated.data(), evaluated.size() - 1})
                                             : text);
}

} // namespace warplens
