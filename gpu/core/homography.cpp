#include "gpu/core/homography.h"

#include "gpu/core/error.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warplens {
namespace {

Homography inverseOf(const Homography& matrix) {
    const auto at = [&](int row, int column) { return matrix.m[row % 3 * 3 + column % 3]; };
    Homography inverse;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j)
            inverse.m[j * 3 + i] =
                at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1);
    }
    double determinant = 0;
    double terms = 0;
    for (int j = 0; j < 3; ++j) {
        determinant += at(0, j) * inverse.m[j * 3];
        terms += std::abs(at(0, j)) *
                 (std::abs(at(1, j + 1) * at(2, j + 2)) + std::abs(at(1, j + 2) * at(2, j + 1)));
    }
    if (!(std::abs(determinant) > 4 * std::numeric_limits<double>::epsilon() * terms))
        refuse("matrix", "it is singular: it flattens the image onto a line, so it has no inverse");
    for (double& value : inverse.m)
        value /= determinant;
    return inverse;
}

/// The depth is linear, so it keeps its sign all over the output if it does at the corners.
void requireFiniteOver(const Homography& outputToSource, Size output) {
    const auto right = static_cast<double>(output.width - 1);
    const auto bottom = static_cast<double>(output.height - 1);
    const double sign = std::copysign(1.0, outputToSource.m[8]);
    for (const Point corner : {Point{0, 0}, {right, 0}, {0, bottom}, {right, bottom}}) {
        const Point sampled = outputToSource(corner);
        if (!(outputToSource.depthAt(corner) * sign > 0 &&
              std::abs(sampled.x) + std::abs(sampled.y) < 1e15))
            refuse("matrix", "it passes through infinity within the output of ", output,
                   ": the horizon lies in the picture. Check the convention, or make the output "
                   "smaller");
    }
}

} // namespace

Homography Homography::of(const Affine& top, const std::array<double, 3>& lastRow) {
    Homography whole;
    std::copy(lastRow.begin(), lastRow.end(),
              std::copy(top.m.begin(), top.m.end(), whole.m.begin()));
    return whole;
}

Homography Homography::operator*(const Homography& first) const {
    Homography product;
    for (int i = 0; i < 9; ++i) {
        const double* row = &m[i - i % 3];
        product.m[i] =
            row[0] * first.m[i % 3] + row[1] * first.m[3 + i % 3] + row[2] * first.m[6 + i % 3];
    }
    return product;
}

Homography toOutputToSource(const Homography& matrix, Convention convention, Size source,
                            Size output) {
    if (!std::all_of(matrix.m.begin(), matrix.m.end(),
                     [](double value) { return std::isfinite(value); }))
        refuse("matrix", "it holds a value that is not finite");
    Homography result = convention == Convention::Forward ? inverseOf(matrix) : matrix;
    if (convention == Convention::Theta || convention == Convention::ThetaAligned) {
        const bool aligned = convention == Convention::ThetaAligned;
        result = Homography::of(normalizedToPixels(source, aligned)) * matrix *
                 Homography::of(pixelsToNormalized(output, aligned));
    }
    requireFiniteOver(result, output);
    return result;
}

Homography fromOutputToSource(const Homography& outputToSource, Convention convention, Size source,
                              Size output) {
    if (convention == Convention::Forward)
        return inverseOf(outputToSource);
    if (convention == Convention::Inverse)
        return outputToSource;
    const bool aligned = convention == Convention::ThetaAligned;
    return Homography::of(pixelsToNormalized(source, aligned)) * outputToSource *
           Homography::of(normalizedToPixels(output, aligned));
}

} // namespace warplens
