// What every backend is asked to do. docs/semantics.md gives the arithmetic.
#pragma once

#include "gpu/core/affine.h"
#include "gpu/core/slice_plan.h"
#include "gpu/core/tensor_view.h"

#include <variant>
#include <vector>

namespace warplens {

enum class Interpolation { Nearest, Bilinear, Bicubic };
enum class WarpPadding { Constant, Border, Reflect, Reflect101, Wrap };
enum class GridPadding { Zeros, Border, Reflection };
/// What a grid's numbers are before they become `grid_sample`'s, which are the first.
enum class GridUnits { Normalized, Pixels, Flow };
enum class Arithmetic {
    Float,  ///< exact coordinates
    OpenCv4 ///< bit for bit `cv::warpAffine` of OpenCV 4, whose coordinates are multiples of 1/32
};

/// What becomes of a value that is interpolated from an integer source.
enum class Rounding {
    Round,    ///< as the arithmetic has it
    Truncate, ///< computed in float32 and cast, as in a kernel that forgets to add 0.5
    None      ///< computed in float32 and left there
};

constexpr int tapsPerAxis(Interpolation mode) {
    return mode == Interpolation::Nearest ? 1 : mode == Interpolation::Bilinear ? 2 : 4;
}

/// One value for all channels, or one for each.
using Fill = std::vector<double>;

constexpr double kDefaultSliceFill = 114;

inline double fillFor(const Fill& fill, Index channel) {
    return fill[fill.size() == 1 ? 0 : channel];
}

struct Warp {
    Affine outputToSource;
    Size outputSize;
    Interpolation mode = Interpolation::Bilinear;
    WarpPadding padding = WarpPadding::Constant;
    Fill fill{0};
    Arithmetic arithmetic = Arithmetic::Float;
    bool operator==(const Warp&) const = default;
};

struct GridOptions {
    Interpolation mode = Interpolation::Bilinear;
    GridPadding padding = GridPadding::Zeros;
    bool alignCorners = false;
    bool operator==(const GridOptions&) const = default;
};

/// `grid` is f32 with the two channels x and y, and lies in the same memory as the source. It has
/// one item for each of the source's, or a single one that serves them all.
struct GridSample {
    TensorView grid;
    GridOptions options;
};

/// Tiles `firstTile` onward as one batch. Output item t·N + n is the t-th of them, cut from item n
/// of the source's N.
struct TileBatch {
    SlicePlan plan;
    Fill fill{kDefaultSliceFill};
    Index firstTile = 0;
    Index tileCount = plan.count() - firstTile;
    bool operator==(const TileBatch&) const = default;
};

/// All tiles side by side as one image, so that they can be viewed through a region.
struct TileSheet {
    SlicePlan plan;
    Fill fill{kDefaultSliceFill};
    bool operator==(const TileSheet&) const = default;
};

using Operation = std::variant<Warp, GridSample, TileBatch, TileSheet>;

/// The shape of the whole result.
Shape outputShape(const Shape& source, const Operation& operation);

/// Builds a visitor for std::visit from lambdas.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace warplens
