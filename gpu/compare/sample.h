// What describes a whole result, such as its bias, is taken from a sample of its values.
#pragma once

#include "gpu/compare/tolerance.h"

#include <vector>

namespace warplens {

/// Enough to know a mean to a hundredth of a level, and few enough to cost under a millisecond.
constexpr Index kSampledValues = 16384;

/// `count` places spread over the shape, or all of them if it has no more. They are the same in
/// every run, and follow no lattice, which could fall into step with a pattern in the image.
std::vector<ValuePosition> samplePositions(const Shape& shape, Index count = kSampledValues);

/// The views each hold `region` of a result.
std::vector<ValuePair> samplePairs(const NumberView& first, const NumberView& second,
                                   const Region& region, Index count = kSampledValues);

/// The magnitude that nine in ten of the distinct ones stay under, or 0 if there are not two. So no
/// single value, such as nodata, has a say in it, however large or common that is.
double ordinaryMagnitude(std::vector<double> magnitudes);

} // namespace warplens
