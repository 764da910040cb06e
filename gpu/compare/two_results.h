// The rule for two results of which nothing is known but their values and types.
#pragma once

#include "gpu/compare/sample.h"
#include "gpu/compare/verdict.h"

#include <functional>

namespace warplens {

/// The types that the values were rounded to. Their views may hold them in wider ones.
using SideTypes = std::array<NumberType, 2>;

/// The user's own, under which no bias is looked for. Refuses one below 0.
Tolerance typedTolerance(double absolute);

/// Normalised values stay within this. Whole numbers keep next to nothing of such a picture, so a
/// cast to them is a fault, and no rounding.
constexpr double kLargestNormalisedMagnitude = 4;
/// For such values, where one side is an integer type and the other a float.
Tolerance toleranceOfNormalisedWholes(SideTypes types);

/// `sample` is of the two whole results.
Tolerance toleranceForTypes(SideTypes types, std::span<const ValuePair> sample);
std::optional<Bias> biasBetween(SideTypes types, const Tolerance& tolerance,
                                std::span<const ValuePair> sample);

/// Takes the errors of one band of rows after another.
using BandSink = std::function<void(const ErrorMap&)>;

/// Compares two whole results in host memory, band by band, so that it needs next to no memory.
Verdict compareResults(const NumberView& first, const NumberView& second, SideTypes types,
                       std::optional<double> typed, const BandSink& sink = {});

} // namespace warplens
