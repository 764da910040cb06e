// The source values around a sampled point, which decide how much arithmetic can lose there.
#pragma once

#include "gpu/core/numbers.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace warplens {

/// What float32 may lose in weighing and adding, as a share of the largest tap.
constexpr double kBlendingError = 2e-6;
/// What a float32 coordinate that has been normalised may be off by, for each pixel of the side.
constexpr double kCoordinateErrorPerPixelOfSide = 3e-7;

/// Of the finite ones.
struct TapSpread {
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;

    void add(double value) {
        if (std::isfinite(value)) {
            lowest = std::min(lowest, value);
            highest = std::max(highest, value);
        }
    }
    [[nodiscard]] double range() const { return std::max(highest - lowest, 0.0); }
    [[nodiscard]] double magnitude() const { return std::max({-lowest, highest, 0.0}); }
};

/// Recognises nodata by what it is: a source's most extreme value, far from all the ordinary ones.
class NodataFinder {
public:
    NodataFinder(const NumberView& source, double largestMagnitude)
        : m_source(source), m_largestMagnitude(largestMagnitude) {}

    [[nodiscard]] bool isNodata(double value) const;

private:
    NumberView m_source;
    double m_largestMagnitude;
    mutable std::once_flag m_sampled;
    mutable bool m_standsOut = false;
};

} // namespace warplens
