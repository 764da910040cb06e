#pragma once

#include "gpu/core/geometry.h"

#include <string>
#include <vector>

namespace warplens {

struct GridText {
    Size size;
    std::vector<float> points; ///< x, y, x, y…
};

/// A table with one line for each row of the grid, holding x and y for each of its points. Blank
/// lines, and titles above the numbers, are skipped. `name` is the file or field, for messages.
GridText parseGridText(std::string_view text, const std::string& name);

} // namespace warplens
