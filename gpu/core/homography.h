#pragma once

#include "gpu/core/affine.h"

namespace warplens {

/// A 3×3 matrix, row by row.
struct Homography {
    std::array<double, 9> m{1, 0, 0, 0, 1, 0, 0, 0, 1};

    static Homography of(const Affine& top, const std::array<double, 3>& lastRow = {0, 0, 1});

    [[nodiscard]] bool isAffine() const { return m[6] == 0 && m[7] == 0 && m[8] == 1; }
    [[nodiscard]] Affine topRows() const { return {{m[0], m[1], m[2], m[3], m[4], m[5]}}; }
    /// What the other two rows are divided by. Where it is 0, the point goes to infinity.
    [[nodiscard]] double depthAt(Point p) const { return m[6] * p.x + m[7] * p.y + m[8]; }
    [[nodiscard]] Point operator()(Point p) const {
        return {(m[0] * p.x + m[1] * p.y + m[2]) / depthAt(p),
                (m[3] * p.x + m[4] * p.y + m[5]) / depthAt(p)};
    }
    /// Applies `first`, then this.
    [[nodiscard]] Homography operator*(const Homography& first) const;
    bool operator==(const Homography&) const = default;
};

/// The output → source pixel matrix that `matrix` means. Refuses one that takes any pixel of the
/// output to infinity.
Homography toOutputToSource(const Homography& matrix, Convention convention, Size source,
                            Size output);
/// An output → source pixel matrix, written in `convention`.
Homography fromOutputToSource(const Homography& outputToSource, Convention convention, Size source,
                              Size output);

} // namespace warplens
