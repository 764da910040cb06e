#pragma once

#include "app/points/point_fit.h"

#include <string_view>

namespace warplens {

/// Reads points as NumPy, PyTorch, Python, JSON or a spreadsheet prints them. Two columns are
/// points alone, and `to` is then empty. Four columns, a list of pairs, or two lists of the same
/// length are points and their targets.
PointLists parsePoints(std::string_view text);

} // namespace warplens
