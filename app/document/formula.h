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

} // namespace warplens
