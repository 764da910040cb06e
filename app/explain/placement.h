// A library's resize of a part of the source into a part of the output, which the search varies.
#pragma once

#include "app/document/like_options.h"

namespace warplens::explain {

/// Where a resize's samples lie.
struct Anchor {
    Anchoring anchoring = Anchoring::Centres;
    /// Less a half turns rounding to the nearest pixel into floor.
    double shift = 0;

    static Anchor of(const ResizeSpec& spec, const ResizeOptions& options);
    static Anchor of(const ResizeMethod& method);
    /// Output → input, for a picture of one size that becomes another.
    [[nodiscard]] Affine matrix(Size from, Size to, std::optional<Point> scale = {}) const;
};

/// The source is turned, `from` is cut out of that, and it is resized to lie at `to`. Either box
/// may reach past its image.
struct Placement {
    Size source;
    Box from;
    Box to;
    std::optional<Mirroring> flip{};
    std::optional<QuarterTurns> turn{};
    /// The samples lie at exactly its inverse, and not at the ratio of the sizes.
    std::optional<Point> scale{};

    [[nodiscard]] Size turnedSource() const;
    [[nodiscard]] bool takesWholeSource() const { return from == Box::whole(turnedSource()); }
    [[nodiscard]] bool padsSource() const {
        return from.x0 < 0 || from.y0 < 0 || from.x1 > turnedSource().width ||
               from.y1 > turnedSource().height;
    }
    [[nodiscard]] Affine outputToSource(Anchor anchor = {}) const;
    bool operator==(const Placement&) const = default;
};

/// A resize that comes before the last one.
struct EarlierResize {
    Size size;
    ResizeMethod method;
    bool operator==(const EarlierResize&) const = default;
};

struct PlacedResize : Placement {
    ResizeMethod method{};
    std::optional<EarlierResize> earlier{};

    [[nodiscard]] const ResizeSpec& spec() const { return resizeNamed(method.like); }
    [[nodiscard]] Filter filter() const;
    /// In the words that people write, such as `letterbox` and `center-crop`.
    [[nodiscard]] Pipeline stages(Size output, const Fill& fill, Rounding rounding) const;
    bool operator==(const PlacedResize&) const = default;
};

/// Puts a picture at a corner of the output, in the plainest stage that says it.
Stage placing(Size picture, Pixel corner, Size output, const Fill& fill);

Filter filterOf(const ResizeSpec& spec, const ResizeOptions& options);

/// Flips pixel coordinates within `frame`. It is its own inverse.
Affine flipMatrix(std::optional<FlipAxes> axes, const Box& frame);
/// From the pixels of the turned source to the source's own.
Affine turnMatrix(std::optional<QuarterTurns> turn, Size source);
/// "left to right" and so on.
std::string_view flipText(FlipAxes axes);

/// Where YOLO's letterbox puts the resized image, and output → source of the same as one warp.
Box letterboxPlace(Size source, Size output, BoxAlignment align = BoxAlignment::Centre);
Affine letterboxMatrix(Size source, Size output, BoxAlignment align = BoxAlignment::Centre);

} // namespace warplens::explain
