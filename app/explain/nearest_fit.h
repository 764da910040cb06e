#pragma once

#include "app/explain/evidence.h"

namespace warplens::explain {

/// Nearest has no slope to descend, but each pixel that is recognised in the source bounds its
/// coordinate. This gives the matrix that keeps those bounds best; nothing if few are recognised.
std::optional<Affine> fitNearest(const Evidence& evidence, const Affine& start, bool reversed);

} // namespace warplens::explain
