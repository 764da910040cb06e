// A library's resize of a part of the source into a part of the output, which the search varies.
#pragma once

#include "app/document/like_options.h"

namespace warplens::explain {

/// `to` may reach beyond the output, which is then a crop.
struct Placement {
    Box from;
    Box to;
    std::optional<Mirroring> flip{};
    bool operator==(const Placement&) const = default;
};

struct PlacedResize : Placement {
    const ResizeSpec* spec = nullptr;
    AlphaUse alpha = AlphaUse::Multiplied;

    /// `fill` lies where `to` falls short of the output.
    [[nodiscard]] Pipeline stages(Size source, Size output, const Fill& fill,
                                  Rounding rounding = Rounding::Round) const;
    /// The warp that samples at the same places.
    [[nodiscard]] Warp nearestWarp(Size output) const;
    bool operator==(const PlacedResize&) const = default;
};

/// Flips pixel coordinates within `frame`. It is its own inverse.
Affine flipMatrix(std::optional<FlipAxes> axes, const Box& frame);
/// "left to right" and so on.
std::string_view flipText(FlipAxes axes);

Affine outputToSourceOf(const Placement& placement, Anchoring anchoring);

/// Where YOLO's letterbox puts the resized image, and output → source of the same as one warp.
Box letterboxPlace(Size source, Size output);
Affine letterboxMatrix(Size source, Size output);

} // namespace warplens::explain
