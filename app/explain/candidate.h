// A pipeline that the search tries, with what is known of it, and the values that it predicts.
#pragma once

#include "app/document/grid_recipe.h"
#include "app/explain/evidence.h"
#include "app/explain/matrices.h"
#include "app/explain/placement.h"

namespace warplens::explain {

/// One way of reading the user's grid.
struct GridReading {
    GridOptions options;
    /// With the units that it is read in, and the align_corners that it is normalised for.
    GridRecipe recipe;
    bool swapsAxes = false;
    /// In source pixels, on both axes.
    double shift = 0;
    Tensor points{}; ///< normalised, as that reading has them

    /// Sets the points to those for one item of the source.
    void generate(Size source, Size output, Index item);
};

/// The stages that decide where each value comes from.
struct Sampling {
    std::variant<stage::Warp, PlacedResize, GridReading> how;
    /// How far the true coordinates may be from these, in source pixels.
    double slack = 0;
    /// The matrix was fitted to the pixels, and is not one that was known beforehand.
    bool estimated = false;

    [[nodiscard]] const stage::Warp* warp() const { return std::get_if<stage::Warp>(&how); }
    [[nodiscard]] const PlacedResize* resize() const { return std::get_if<PlacedResize>(&how); }
    [[nodiscard]] const GridReading* grid() const { return std::get_if<GridReading>(&how); }

    [[nodiscard]] Filter filter() const;
    /// Output → source. Nothing for a grid.
    [[nodiscard]] std::optional<Homography> mapping() const;
    /// The same, and nothing for a perspective either.
    [[nodiscard]] std::optional<Affine> matrix() const;
    /// Whether it computes integers by rules of its own, and not by rounding a float.
    [[nodiscard]] bool hasIntegerArithmetic() const;
    /// Whether a slight change of a coordinate makes the value jump, or not change at all.
    [[nodiscard]] bool isStepped() const;
    [[nodiscard]] Pipeline stages(Size output, const Fill& fill,
                                  Rounding rounding = Rounding::Round) const;
};

/// It repeats the source's edge, until the padding is known.
stage::Warp warpBy(const Homography& outputToSource, Size output,
                   Interpolation mode = Interpolation::Bilinear);
stage::Warp warpBy(const Affine& outputToSource, Size output,
                   Interpolation mode = Interpolation::Bilinear);
/// Moves all its samples, by source pixels.
stage::Warp shiftedBy(stage::Warp warp, Point shift);

enum class Zone {
    Inside, ///< well away from the source's edge
    Rim,    ///< where the way that the edge is treated may show
    Outside ///< only padding is read
};

/// Says which zone each output pixel is in.
class Zones {
public:
    Zones(const Sampling& sampling, Size source);

    [[nodiscard]] Zone at(Pixel pixel) const;
    /// The source coordinate.
    [[nodiscard]] Point sampledBy(Pixel pixel) const;
    /// Whether any tap lies beyond the source, or any pixel beyond a resized picture.
    [[nodiscard]] bool readsPadding(Size output) const;

private:
    const Sampling& m_sampling;
    Size m_source;
    Homography m_toSource;
    double m_reach; ///< how far from the coordinate a tap can have weight, less one pixel
    /// For a resize: the zones, from the inside out.
    Box m_inside;
    Box m_withRim;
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
    Rendering(const Evidence& evidence, Sampling sampling, const Fill& fill, const Region& region);
    /// Of values that were made in another way.
    static Rendering holding(const Evidence& evidence, const Sampling& sampling,
                             const Tensor& valuesAtSample);

    static constexpr int kShifts = 4;
    /// `shift` from 1 to kShifts is a corner of the slack.
    static Point offsetOf(int shift, double slack);

    [[nodiscard]] const Region& region() const { return m_region; }
    const Tensor& values(Rounding rounding, int shift = 0);
    /// The samples that lie inside the rim, by their column and row in the region.
    const std::vector<Pixel>& inside();
    /// Whether `values` has applied that rounding already.
    [[nodiscard]] bool hasRounded(Rounding rounding) const;

private:
    [[nodiscard]] Tensor compute(bool inIntegers, int shift) const;

    const Evidence& m_evidence;
    Sampling m_sampling;
    Fill m_fill;
    Region m_region;
    std::optional<std::vector<Pixel>> m_inside;
    std::array<std::array<Tensor, kShifts + 1>, 2> m_made;
};

/// A float result, rounded and saturated as the fit has it.
inline float finished(float value, const Candidate& fit, float ceiling) {
    if (fit.rounding != Rounding::None)
        value = std::floor(value + (fit.rounding == Rounding::Round ? 0.5F : 0));
    return fit.rounding != Rounding::None || fit.clampsOvershoot ? std::clamp(value, 0.0F, ceiling)
                                                                 : value;
}

} // namespace warplens::explain
