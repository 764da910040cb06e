// A forward matrix as the movements that a person thinks in.
#pragma once

#include "gpu/core/homography.h"

namespace warplens {

/// About the source's centre: scale, then shear, then rotate; then put that centre at the output's
/// centre plus the shift. A mirror image has a negative `scaleY`.
struct MatrixParts {
    double degrees = 0;
    double scaleX = 1;
    double scaleY = 1;
    double shear = 0;
    double shiftX = 0;
    double shiftY = 0;

    static MatrixParts of(const Affine& forward, Size source, Size output);
    [[nodiscard]] Affine forward(Size source, Size output) const;
};

enum class MatrixPreset { Identity, QuarterTurn, FlipHorizontal, FlipVertical, Stretch, Letterbox };

/// The turn and the flips act on `current`, about the output's centre; the rest replace it.
Homography applyPreset(MatrixPreset preset, const Homography& current, Size source, Size output);

} // namespace warplens
