// Random operations for the property tests.
#pragma once

#include "gpu/core/operation.h"
#include "tests/support/tensors.h"

namespace warplens::test {

inline constexpr std::array kModes{Interpolation::Nearest, Interpolation::Bilinear,
                                   Interpolation::Bicubic};
inline constexpr std::array kGridPaddings{GridPadding::Zeros, GridPadding::Border,
                                          GridPadding::Reflection};
inline constexpr std::array kWarpPaddings{WarpPadding::Constant, WarpPadding::Border,
                                          WarpPadding::Reflect, WarpPadding::Reflect101,
                                          WarpPadding::Wrap};

/// All 18.
std::vector<GridOptions> allGridOptions();

struct Case {
    Tensor source;
    Operation operation;
    Tensor grid{};
};

/// Noise of any type, channel count, batch, packing and strides.
Tensor randomSource(Dice& dice, Index longestSide);
Tensor withRandomStrides(Dice& dice, const Tensor& tensor);
Fill randomFill(Dice& dice, const Tensor& source);
Warp randomWarp(Dice& dice, const Tensor& source, Index longestSide);
/// Reaches well outside the image, and holds a few values that are huge or not finite.
Tensor randomGrid(Dice& dice, Index batch, Size size);
SlicePlan randomPlan(Dice& dice, Size image);
/// A warp, a grid sample, a tile batch or a tile sheet.
Case randomCase(Dice& dice);
Region randomWindow(Dice& dice, Size whole, Index step);

} // namespace warplens::test
