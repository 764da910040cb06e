#include "gpu/core/affine.h"

#include "gpu/core/error.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace warplens {
namespace {

/// The pixels between −1 and 0 on an axis.
double halfSpan(Index length, bool alignCorners) {
    return static_cast<double>(alignCorners ? length - 1 : length) / 2;
}

Affine requireInverse(const Affine& matrix) {
    if (const auto inverse = matrix.inverted())
        return *inverse;
    refuse("matrix", "it is singular (determinant ", matrix.determinant() + 0.0,
           "): it flattens the image onto a line, so it has no inverse");
}

} // namespace

Affine Affine::rotation(double degrees) {
    const double radians = degrees * std::numbers::pi / 180;
    double cosine = std::cos(radians);
    double sine = std::sin(radians);
    if (std::fmod(degrees, 90) == 0) {
        cosine = std::round(cosine);
        sine = std::round(sine);
    }
    return {{cosine, sine, 0, -sine, cosine, 0}};
}

Affine Affine::operator*(const Affine& first) const {
    const auto& f = first.m;
    return {{m[0] * f[0] + m[1] * f[3], m[0] * f[1] + m[1] * f[4], m[0] * f[2] + m[1] * f[5] + m[2],
             m[3] * f[0] + m[4] * f[3], m[3] * f[1] + m[4] * f[4],
             m[3] * f[2] + m[4] * f[5] + m[5]}};
}

bool Affine::isFinite() const {
    return std::all_of(m.begin(), m.end(), [](double value) { return std::isfinite(value); });
}

std::optional<Affine> Affine::inverted() const {
    const double roundingNoise = 2 * std::numeric_limits<double>::epsilon() *
                                 (std::abs(m[0] * m[4]) + std::abs(m[1] * m[3]));
    if (std::abs(determinant()) <= roundingNoise)
        return std::nullopt;
    const double k = 1 / determinant();
    const Affine linear{{m[4] * k, -m[1] * k, 0, -m[3] * k, m[0] * k, 0}};
    const Affine inverse = linear * translation(-m[2], -m[5]);
    return inverse.isFinite() ? std::optional(inverse) : std::nullopt;
}

Point centreOf(Size size) {
    return {static_cast<double>(size.width - 1) / 2, static_cast<double>(size.height - 1) / 2};
}

Affine pixelsToNormalized(Size size, bool alignCorners) {
    const auto scale = [&](Index length) {
        const double span = halfSpan(length, alignCorners);
        return span > 0 ? 1 / span : 0;
    };
    const Point centre = centreOf(size);
    return Affine::scaling(scale(size.width), scale(size.height)) *
           Affine::translation(-centre.x, -centre.y);
}

Affine normalizedToPixels(Size size, bool alignCorners) {
    const Point centre = centreOf(size);
    return Affine::translation(centre.x, centre.y) *
           Affine::scaling(halfSpan(size.width, alignCorners), halfSpan(size.height, alignCorners));
}

Affine toOutputToSource(const Affine& matrix, Convention convention, Size source, Size output) {
    if (!matrix.isFinite())
        refuse("matrix", "it holds a value that is not finite");
    if (convention == Convention::Forward)
        return requireInverse(matrix);
    if (convention == Convention::Inverse)
        return matrix;
    const bool aligned = convention == Convention::ThetaAligned;
    return normalizedToPixels(source, aligned) * matrix * pixelsToNormalized(output, aligned);
}

Affine fromOutputToSource(const Affine& outputToSource, Convention convention, Size source,
                          Size output) {
    if (convention == Convention::Forward)
        return requireInverse(outputToSource);
    if (convention == Convention::Inverse)
        return outputToSource;
    const bool aligned = convention == Convention::ThetaAligned;
    return pixelsToNormalized(source, aligned) * outputToSource *
           normalizedToPixels(output, aligned);
}

Affine turnAboutCentre(double degrees, double scale, Size source, Size output) {
    const Point from = centreOf(source);
    const Point to = centreOf(output);
    return Affine::translation(to.x, to.y) * Affine::rotation(degrees) *
           Affine::scaling(scale, scale) * Affine::translation(-from.x, -from.y);
}

} // namespace warplens
