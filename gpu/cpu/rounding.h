#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace warplens::cpu {

template <class T, class Whole>
T saturated(Whole value) {
    return static_cast<T>(std::clamp<Whole>(value, 0, std::numeric_limits<T>::max()));
}

/// Integers round half up and saturate; NaN becomes 0.
template <class T, class Real>
T roundedUp(Real value) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<T>(
            std::min<Real>(std::numeric_limits<T>::max(), std::max<Real>(0, value + Real{0.5})));
    else
        return static_cast<T>(value);
}

/// The same with ties to even, for a value that is not NaN.
template <class T, class Real>
T roundedToEven(Real value) {
    if constexpr (std::is_integral_v<T>) {
        // Beside this number the type's step is 1, so the addition itself rounds.
        constexpr Real kWholeSteps = 1 / std::numeric_limits<Real>::epsilon();
        return static_cast<T>(std::clamp<Real>(value, 0, std::numeric_limits<T>::max()) +
                              kWholeSteps - kWholeSteps);
    } else {
        return static_cast<T>(value);
    }
}

} // namespace warplens::cpu
