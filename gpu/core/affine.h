#pragma once

#include "gpu/core/geometry.h"

#include <array>
#include <optional>

namespace warplens {

/// A 2×3 matrix, row by row.
struct Affine {
    std::array<double, 6> m{1, 0, 0, 0, 1, 0};

    static Affine translation(double x, double y) { return {{1, 0, x, 0, 1, y}}; }
    static Affine scaling(double x, double y) { return {{x, 0, 0, 0, y, 0}}; }
    /// Anticlockwise on the screen, as `cv::getRotationMatrix2D`. Quarter turns are exact.
    static Affine rotation(double degrees);

    [[nodiscard]] Point operator()(Point p) const {
        return {m[0] * p.x + m[1] * p.y + m[2], m[3] * p.x + m[4] * p.y + m[5]};
    }
    /// Applies `first`, then this.
    [[nodiscard]] Affine operator*(const Affine& first) const;
    [[nodiscard]] double determinant() const { return m[0] * m[4] - m[1] * m[3]; }
    [[nodiscard]] bool isFinite() const;
    /// Nothing if it is singular, or within rounding of singular.
    [[nodiscard]] std::optional<Affine> inverted() const;

    bool operator==(const Affine&) const = default;
};

enum class Convention {
    Forward,     ///< source → output pixels, as `cv::warpAffine` takes it
    Inverse,     ///< output → source pixels
    Theta,       ///< `affine_grid` with align_corners false
    ThetaAligned ///< `affine_grid` with align_corners true
};

/// The middle of an image, in pixel coordinates.
Point centreOf(Size size);

/// Pixel coordinates → the −1…1 of `affine_grid`.
Affine pixelsToNormalized(Size size, bool alignCorners);
/// The −1…1 of `grid_sample` → pixel coordinates.
Affine normalizedToPixels(Size size, bool alignCorners);

/// The output → source pixel matrix that `matrix` means.
Affine toOutputToSource(const Affine& matrix, Convention convention, Size source, Size output);
/// An output → source pixel matrix, written in `convention`.
Affine fromOutputToSource(const Affine& outputToSource, Convention convention, Size source,
                          Size output);

/// The forward matrix that turns and scales about the source's centre and puts it at the output's.
Affine turnAboutCentre(double degrees, double scale, Size source, Size output);

} // namespace warplens
