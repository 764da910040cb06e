#pragma once

#include "gpu/compare/expecting_rule.h"
#include "gpu/core/operation.h"

namespace warplens {

/// The bound for a correct result of the operation; docs/semantics.md has the table.
/// `sourceMagnitude` is the largest finite magnitude in the source. The result reads the source
/// and the grid, which must outlive it and be in host memory. The grid holds the points of
/// `gridRegion`, by default the whole output.
Tolerance operationTolerance(const NumberView& source, double sourceMagnitude,
                             const Operation& operation, const Finishing& finishing,
                             const Region& gridRegion = {});

/// For a backend against the reference.
inline Tolerance operationTolerance(const NumberView& source, double sourceMagnitude,
                                    const Operation& operation) {
    return operationTolerance(source, sourceMagnitude, operation, {source.type});
}

} // namespace warplens
