// A point in the space that the search goes through, and the values that it predicts. The one that
// fits becomes a pipeline, in answer.h.
#pragma once

#include "app/document/document.h"
#include "app/explain/evidence.h"
#include "app/explain/placement.h"

#include <algorithm>
#include <cmath>

namespace warplens::explain {

/// One way of reading the user's grid.
struct GridReading {
    GridOptions options;
    GridUnits units;
    bool swapsAxes;
    Tensor points; ///< normalised, as that reading has them
};

struct Sampling {
    std::variant<Warp, PlacedResize, GridReading> how;
    /// How far the true coordinates may be from these, in source pixels.
    double slack = 0;
    /// For a warp: the fill beyond the edge, and no blending at it.
    bool hardEdge = false;
    /// The matrix was fitted to the pixels, and is not one that was known beforehand.
    bool estimated = false;

    [[nodiscard]] const Warp* warp() const { return std::get_if<Warp>(&how); }
    [[nodiscard]] const PlacedResize* resize() const { return std::get_if<PlacedResize>(&how); }
    [[nodiscard]] const GridReading* grid() const { return std::get_if<GridReading>(&how); }

    [[nodiscard]] Filter filter() const;
    /// Nothing for a grid.
    [[nodiscard]] std::optional<Affine> matrix() const;
    /// Whether rows stay rows and columns stay columns, as in a resize.
    [[nodiscard]] bool isUpright() const;
    /// Whether it computes integers by rules of its own, and not by rounding a float.
    [[nodiscard]] bool hasIntegerArithmetic() const;
    /// Whether a slight change of a coordinate makes the value jump, or not change at all.
    [[nodiscard]] bool isStepped() const;
};

enum class Zone {
    Inside,  ///< no padding is read
    Rim,     ///< both the source and the padding may be
    Outside, ///< only padding is
};

/// Says which zone each output pixel is in.
class Zones {
public:
    Zones(const Sampling& sampling, Size source);

    [[nodiscard]] Zone at(Pixel pixel) const;
    /// The source coordinate.
    [[nodiscard]] Point sampledBy(Pixel pixel) const;
    /// For a warp or a resize, which are convex: whether no pixel reads padding.
    [[nodiscard]] bool allInside(Size output) const;

private:
    const Sampling& m_sampling;
    Size m_source;
    Affine m_toSource;
    double m_reach; ///< how far from the coordinate a tap can have weight, less one pixel
};

struct Candidate {
    Sampling sampling;
    Rounding rounding = Rounding::None;
    ValueMap values{};
    /// In the source's units and order. Empty where none is read.
    Fill fill{};
    bool clampsOvershoot = false;
};

/// What a sampling gives in a region, as float32 in the source's units. Each is made once.
class Rendering {
public:
    Rendering(const Evidence& evidence, const Sampling& sampling, const Fill& fill,
              const Region& region);

    static constexpr int kShifts = 4;

    [[nodiscard]] const Region& region() const { return m_region; }
    /// `shift` from 1 to kShifts moves all coordinates to a corner of the slack.
    const Tensor& values(Rounding rounding, int shift = 0);
    /// Whether `values` has applied that rounding already.
    [[nodiscard]] bool hasRounded(Rounding rounding) const;

private:
    [[nodiscard]] Tensor compute(const Tensor& source, int shift) const;

    const Evidence& m_evidence;
    Sampling m_sampling;
    Fill m_fill;
    Region m_region;
    std::array<std::array<Tensor, kShifts + 1>, 2> m_made;
};

/// A float result, rounded and saturated as the fit has it.
inline float finished(float value, const Candidate& fit, float ceiling) {
    if (fit.rounding != Rounding::None)
        value = std::floor(value + (fit.rounding == Rounding::Round ? 0.5F : 0));
    return fit.rounding != Rounding::None || fit.clampsOvershoot ? std::clamp(value, 0.0F, ceiling)
                                                                 : value;
}

/// How far a point is from the nearest edge pixel's centre; negative outside.
inline double depthIn(Size source, Point point) {
    return std::min({point.x, point.y, static_cast<double>(source.width - 1) - point.x,
                     static_cast<double>(source.height - 1) - point.y});
}

/// How far apart two matrices put any pixel of the output, in source pixels.
double distanceBetween(const Affine& a, const Affine& b, Size output);
std::array<Point, 4> cornersOf(Size size);

} // namespace warplens::explain
