#include "app/document/formula.h"

#include "gpu/core/error.h"
#include "gpu/core/number_text.h"

#include <muParser.h>

#include <cmath>
#include <mutex>
#include <numbers>

namespace warplens {
namespace {

// muParser shares a locale and its message table between all parsers, unguarded.
std::mutex parsersMutex;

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

} // namespace warplens
