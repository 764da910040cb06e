// Imitates the libraries' resizes, on the CPU.
#pragma once

#include "app/resize/behaviour.h"

#include <optional>

namespace warplens {

/// Which source position an output pixel stands for.
enum class Anchoring {
    Centres, ///< the images' edges coincide
    Corners, ///< the corner pixels' centres coincide: align_corners
    Origin   ///< floor(x × scale), as the older nearest modes have it
};

/// What `explain` reports as the mode. The first three are those of Interpolation.
enum class Filter { Nearest, Bilinear, Bicubic, Area, Antialias };

template <>
struct Names<Filter> {
    static constexpr auto all = std::to_array<Named<Filter>>({{Filter::Nearest, "nearest"},
                                                              {Filter::Bilinear, "bilinear"},
                                                              {Filter::Bicubic, "bicubic"},
                                                              {Filter::Area, "area"},
                                                              {Filter::Antialias, "antialias"}});
};

enum class Library { OpenCv, Torch, Pillow };

struct BehaviourTraits {
    Library library;
    Filter filter;
    Anchoring anchoring;
    /// How the library names it, such as "cv2.INTER_AREA".
    std::string_view argument;
};

/// Of any behaviour but the letterboxes.
const BehaviourTraits& traitsOf(Behaviour behaviour);
/// Those that have traits.
std::vector<Behaviour> plainResizes();

/// Of an antialiasing filter, in source pixels, before a shrink widens it.
int filterRadius(Behaviour behaviour);

/// Whether Pillow 13 resizes the columns first, which rounds and clips differently.
constexpr bool pillowStartsWithColumns(Size from, Size to) {
    return from.height > to.height && from.height - to.height > 2 * (from.width - to.width);
}

/// Where YOLO's letterbox puts the resized image: the sides rounded, an odd pixel of padding last.
Box letterboxPlace(Size source, Size output);
/// Output → source of the letterbox that CUDA pipelines do in one pass: centred, nothing rounded.
Affine letterboxMatrix(Size source, Size output);

/// Refuses boxes that cannot be used, as "crop" or "place". Not for LetterboxAffine.
Resize planResize(Behaviour behaviour, Size source, Size output, const std::optional<Box>& crop,
                  const std::optional<Box>& place, Flip flip, const Fill& fill);

/// Flips pixel coordinates within `frame`. It is its own inverse.
Affine flipMatrix(Flip flip, const Box& frame);
/// "left to right" and so on. Not for Flip::None.
std::string_view flipText(Flip flip);

Affine outputToSourceOf(const Placement& placement, Anchoring anchoring);
/// The warp that samples at the same places.
Warp nearestWarp(const Resize& resize, Size output);

/// Evaluates `window` of one batch item's result, in the source's type.
void runResize(const TensorView& source, const Resize& resize, const Window& window,
               const MutableTensorView& output);

} // namespace warplens
