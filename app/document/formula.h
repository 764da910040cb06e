#pragma once

#include "gpu/core/geometry.h"

#include <memory>
#include <string>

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

} // namespace warplens
