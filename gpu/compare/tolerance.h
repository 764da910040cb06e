#pragma once

#include "gpu/core/operation.h"

#include <cstdint>
#include <functional>

namespace warplens {

/// From best to worst.
enum class DiffClass : std::uint8_t { Equal, Rounding, Tie, Mismatch, NonFiniteMismatch };
constexpr int kDiffClassCount = 5;

/// A value of the result, in the coordinates of the whole output.
struct ValuePosition {
    Index item = 0;
    Index channel = 0;
    Pixel pixel;
};

/// Says how bad a finite difference is.
struct Tolerance {
    /// Differences up to this are rounding everywhere.
    double absolute = 0;
    /// Judges larger ones where the bound depends on the place; without it they are mismatches.
    std::function<DiffClass(const ValuePosition&, double error)> beyond{};
};

/// The bound for a correct backend against the reference; docs/semantics.md has the table.
/// `sourceMagnitude` is the largest finite magnitude in the source. The result reads the source
/// and the grid, which must outlive it and be in host memory.
Tolerance operationTolerance(const TensorView& source, double sourceMagnitude,
                             const Operation& operation);

} // namespace warplens
