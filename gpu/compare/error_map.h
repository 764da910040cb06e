#pragma once

#include "gpu/compare/tolerance.h"

#include <cmath>
#include <vector>

namespace warplens {

/// The worst difference among some values: a pixel's channels, or a block of pixels.
struct ErrorCell {
    float error = 0; ///< first minus second; 0 for a non-finite mismatch
    DiffClass diffClass = DiffClass::Equal;

    /// NaN for a non-finite mismatch.
    [[nodiscard]] float asNumber() const {
        return diffClass == DiffClass::NonFiniteMismatch ? NAN : error;
    }
    [[nodiscard]] bool worseThan(const ErrorCell& other) const {
        return diffClass != other.diffClass ? diffClass > other.diffClass
                                            : std::abs(error) > std::abs(other.error);
    }
};

/// One cell for each sample of `region`, standing for the step × step block that starts there.
struct ErrorMap {
    Region region;
    std::vector<ErrorCell> cells;

    ErrorMap() = default;
    explicit ErrorMap(const Region& covered)
        : region(covered), cells(covered.width * covered.height) {}

    [[nodiscard]] const ErrorCell& at(Index column, Index row) const {
        return cells[row * region.width + column];
    }

    /// Each cell takes the worst of itself and the cells of `other` that it overlaps, so that no
    /// bad pixel is lost in a coarser map.
    void absorb(const ErrorMap& other);
};

} // namespace warplens
