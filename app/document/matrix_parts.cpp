#include "app/document/matrix_parts.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace warplens {

MatrixParts MatrixParts::of(const Affine& forward, Size source, Size output) {
    const double degrees = std::atan2(-forward.m[3], forward.m[0]) * 180 / std::numbers::pi;
    const auto upright = (Affine::rotation(-degrees) * forward).m;
    const Point landing = forward(centreOf(source));
    const Point centre = centreOf(output);
    return {degrees,
            upright[0],
            upright[4],
            upright[4] == 0 ? 0 : upright[1] / upright[4],
            landing.x - centre.x,
            landing.y - centre.y};
}

Affine MatrixParts::forward(Size source, Size output) const {
    const Point from = centreOf(source);
    const Point to = centreOf(output);
    return Affine::translation(to.x + shiftX, to.y + shiftY) * Affine::rotation(degrees) *
           Affine{{scaleX, shear * scaleY, 0, 0, scaleY, 0}} *
           Affine::translation(-from.x, -from.y);
}

Homography applyPreset(MatrixPreset preset, const Homography& current, Size source, Size output) {
    const double fitX = static_cast<double>(output.width) / static_cast<double>(source.width);
    const double fitY = static_cast<double>(output.height) / static_cast<double>(source.height);
    switch (preset) {
    case MatrixPreset::Identity: break;
    case MatrixPreset::QuarterTurn:
        return Homography::of(MatrixParts{.degrees = 90}.forward(output, output)) * current;
    case MatrixPreset::FlipHorizontal:
        return Homography::of(MatrixParts{.scaleX = -1}.forward(output, output)) * current;
    case MatrixPreset::FlipVertical:
        return Homography::of(MatrixParts{.scaleY = -1}.forward(output, output)) * current;
    case MatrixPreset::Stretch:
        return Homography::of(MatrixParts{0, fitX, fitY}.forward(source, output));
    case MatrixPreset::Letterbox:
        return Homography::of(turnAboutCentre(0, std::min(fitX, fitY), source, output));
    }
    return {};
}

} // namespace warplens
