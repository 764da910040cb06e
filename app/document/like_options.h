// `warp --like` and its options, which are a short way to write up to four stages.
#pragma once

#include "gpu/pipeline/pipeline.h"

namespace warplens {

constexpr std::string_view kPaddedLetterbox = "letterbox-pad";

/// The order shows in the older nearest modes, and in OpenCV's rounding.
struct Mirroring {
    FlipAxes axes = FlipAxes::Horizontal;
    bool comesFirst = false;
    bool operator==(const Mirroring&) const = default;
};

/// "none", "horizontal", "horizontal-first" and so on.
std::optional<Mirroring> parseMirroring(std::string_view text, const std::string& field);

/// The catalogue's names, and the two letterboxes.
std::vector<std::string> likeNames();

struct LikeOptions {
    std::string like;
    std::optional<Size> size{}; ///< the source's by default
    Fill fill{0};
    /// The part of the source that is resized, and where in the output that goes.
    std::optional<Box> crop{};
    std::optional<Box> place{};
    std::optional<Mirroring> flip{};
    Arithmetic arithmetic = Arithmetic::Float;
    Rounding rounding = Rounding::Round;
    AlphaUse alpha = AlphaUse::Multiplied;
};

Pipeline stagesOf(const LikeOptions& options);

} // namespace warplens
