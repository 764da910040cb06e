#pragma once

#include "gpu/core/geometry.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace warplens {

struct FormulaVariables {
    Point normalized; ///< x, y
    Point pixel;      ///< col, row
    Point size;       ///< W, H
};

/// One coordinate of a grid as an expression. It belongs to one thread at a time.
class Formula {
public:
    /// Refuses text that does not parse.
    Formula(const std::string& text, const std::string& field);
    Formula(Formula&&) noexcept;
    Formula& operator=(Formula&&) noexcept;
    ~Formula();

    double operator()(const FormulaVariables& variables);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// An expression over `variables`, at each of their places in turn. A variable with one value has
/// it at every place. Refuses text that does not parse.
std::vector<double> evaluateOver(const std::string& text,
                                 const std::map<std::string, std::vector<double>>& variables,
                                 const std::string& field);

/// A number as `parseNumber` takes it, or an expression such as 1/3 or cos(pi/6).
double evaluateNumber(std::string_view text, const std::string& field);
/// A list or a size, with each expression in it replaced by its value: "1280/2x360" gives
/// "640x360". Whatever is no expression stays, for the text's own reader to take or refuse.
std::string withExpressionsEvaluated(std::string_view text);

} // namespace warplens
