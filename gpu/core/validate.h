#pragma once

#include "gpu/core/operation.h"

#include <string>

namespace warplens {

/// Lets a backend hold a padded index along one axis in 32 bits. Offsets are always 64-bit.
constexpr Index kMaxSide = Index{1} << 29;

void validateSize(Size size, const std::string& field);
void validateFill(const Fill& fill, PixelType type, Index channels);
/// There must be one value, or one for each channel.
void validateChannelValues(const std::vector<double>& values, Index channels,
                           const std::string& field);
void validateOverlap(double overlap, const std::string& field);
void validateShape(const Shape& shape, const std::string& field);
void validateView(const TensorView& view, const std::string& field);

/// Checks an operation against the source that it is to run on.
void validate(const TensorView& source, const Operation& operation);

/// Checks all that a backend's `run` is given. The output has the source's type and the size of the
/// region, which lies inside the whole result. The output must not overlap the inputs.
void validate(const TensorView& source, const Operation& operation, const Region& region,
              const TensorView& output);

} // namespace warplens
