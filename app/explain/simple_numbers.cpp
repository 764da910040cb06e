#include "app/explain/simple_numbers.h"

#include "app/explain/evidence.h"
#include "app/explain/matrices.h"
#include "gpu/core/number_text.h"

#include <numbers>

namespace warplens::explain {
namespace {

constexpr int kMostDigits = 9;

double simplestOrItsInverse(double value, double play) {
    const SimpleNumber direct = simplest(value, play);
    const SimpleNumber inverse = simplest(1 / value, play / (value * value));
    return inverse.digits < direct.digits && inverse.value != 0 ? 1 / inverse.value : direct.value;
}

/// `linear`, with the simplest shift that takes `pivot` where the estimate does. Code that has
/// pixel centres on halves writes another shift for the same matrix.
Affine withSimpleShift(Affine linear, const Affine& estimate, Point pivot, double play) {
    linear.m[2] = linear.m[5] = 0;
    const Point shift{estimate(pivot).x - linear(pivot).x, estimate(pivot).y - linear(pivot).y};
    int fewest = 2 * kMostDigits + 1;
    Affine best = estimate;
    for (const Point fixed : {Point{0, 0}, {-0.5, -0.5}, pivot, {pivot.x + 0.5, pivot.y + 0.5}}) {
        const SimpleNumber x = simplest(linear(fixed).x + shift.x, play);
        const SimpleNumber y = simplest(linear(fixed).y + shift.y, play);
        if (x.digits + y.digits < fewest) {
            fewest = x.digits + y.digits;
            best =
                Affine::translation(x.value - linear(fixed).x, y.value - linear(fixed).y) * linear;
        }
    }
    return best;
}

/// For a matrix from an image of size `from` to one of size `to`.
Affine withSimpleEntries(const Affine& estimate, double play, Size from, Size to) {
    const auto ratio = [](Index a, Index b) {
        return static_cast<double>(a) / static_cast<double>(std::max<Index>(b, 1));
    };
    Affine linear = estimate;
    for (const int k : {0, 1, 3, 4}) {
        const double own = 2 * play / static_cast<double>(k % 3 == 0 ? from.width : from.height);
        linear.m[k] = simplest(estimate.m[k], own).value;
        for (const double usual :
             {ratio(to.width - 1, from.width - 1), ratio(to.height - 1, from.height - 1),
              ratio(to.width, from.width), ratio(to.height, from.height)}) {
            if (std::abs(std::abs(estimate.m[k]) - usual) <= own)
                linear.m[k] = std::copysign(usual, estimate.m[k]);
        }
    }
    return withSimpleShift(linear, estimate, centreOf(from), play);
}

Affine asTurn(const Affine& estimate, double play, Size from) {
    constexpr double kDegrees = 180 / std::numbers::pi;
    const auto& m = estimate.m;
    const double scale = std::hypot(m[0] + m[4], m[1] - m[3]) / 2;
    const double own = 2 * play / static_cast<double>(std::max(from.width, from.height));
    const double degrees =
        simplest(std::atan2(m[1] - m[3], m[0] + m[4]) * kDegrees, own / scale * kDegrees).value;
    const double simple = simplestOrItsInverse(scale, own);
    return withSimpleShift(Affine::rotation(degrees) * Affine::scaling(simple, simple), estimate,
                           centreOf(from), play);
}

} // namespace

SimpleNumber simplest(double value, double play) {
    if (!(std::abs(value) > play))
        return {0, 0};
    for (int digits = 1; digits < kMostDigits; ++digits) {
        const double rounded = toNumber(formatNumber(value, digits)).value_or(value);
        if (std::abs(rounded - value) <= play)
            return {rounded, digits};
    }
    return {value, kMostDigits};
}

std::vector<Affine> simplerMatrices(const Affine& estimate, double play, Size source, Size output) {
    const std::optional<Affine> forward = estimate.inverted();
    if (!forward)
        return {};
    const double forwardPlay = play * std::sqrt(std::abs(forward->determinant()));
    std::vector<Affine> matrices;
    for (const std::optional<Affine>& matrix :
         {std::optional(withSimpleEntries(estimate, play, output, source)),
          withSimpleEntries(*forward, forwardPlay, source, output).inverted(),
          std::optional(asTurn(estimate, play, output)),
          asTurn(*forward, forwardPlay, source).inverted()}) {
        const auto isSame = [&](const Affine& other) {
            return distanceBetween(matrix.value_or(other), other, output) < 1e-9;
        };
        if (matrix && distanceBetween(*matrix, estimate, output) < 4 * play &&
            std::none_of(matrices.begin(), matrices.end(), isSame))
            matrices.push_back(*matrix);
    }
    return matrices;
}

} // namespace warplens::explain
