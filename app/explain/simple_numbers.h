// People type short numbers. Where one fits as well as an estimate, it is the better answer.
#pragma once

#include "gpu/core/affine.h"

#include <vector>

namespace warplens::explain {

struct SimpleNumber {
    double value;
    int digits;
};

/// The number with the fewest significant digits within `play` of the value.
SimpleNumber simplest(double value, double play);

/// Matrices within `play` source pixels of an estimate, as they would have been written: forward or
/// inverse, from the ratio of the sizes, or as an angle and a scale.
std::vector<Affine> simplerMatrices(const Affine& estimate, double play, Size source, Size output);

} // namespace warplens::explain
