// From a row of the catalogue to the tables of one region.
#pragma once

#include "gpu/pipeline/resize_catalogue.h"

namespace warplens {

/// A library's resize between two sizes, for one pixel type.
struct Resample {
    AxisResize x;
    AxisResize y;
    Weighing weighing = Weighing::Float;
    bool startsWithColumns = false;
    bool blockRoundsUp = false;
    /// The row that was asked for; the axes may have its substitute.
    const ResizeSpec* named = nullptr;

    /// `factor` is the scale, where that was asked for and not the size.
    static Resample of(const ResizeSpec& spec, const ResizeOptions& options, PixelType type,
                       const Shape& input, Size to, std::optional<Point> factor = {});

    [[nodiscard]] bool isNearest() const { return x.spec->filter == Filter::Nearest; }
    /// Output → input pixel coordinates of the ground that each pixel covers.
    [[nodiscard]] Affine outputToInput() const;
    bool operator==(const Resample&) const = default;
};

ResizeTaps tapsOf(const AxisResize& axis, Index position);

/// The tables for `region` of the result. They count from the corner of `read`, which is set to the
/// part of the input that they need.
Separable separableFor(const Resample& resample, const Region& region, Region& read);

} // namespace warplens
