#pragma once

#include "app/explain/explain.h"

namespace warplens::explain {

/// For an output that is what was meant except along a lattice of lines, as when it was made tile
/// by tile and put together. The two must have the same shape.
std::optional<Finding> seamsIn(const Question& question, Backend& cpu);

} // namespace warplens::explain
