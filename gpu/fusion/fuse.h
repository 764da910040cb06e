#pragma once

#include "gpu/fusion/fused_pass.h"

#include <span>

namespace warplens {

/// How much a backend's samplers can do to a pixel as they load it.
enum class Loading {
    ByPixel, ///< decode it, widen it, and find it behind any flip or turn
    ByRow    ///< decode a row of YUV for a resize, and nothing else
};

/// One launch, or one sweep over the output.
struct PlannedPass {
    /// What cannot be fused stays as it is.
    std::variant<FusedPass, Pass> work;
    /// The part of its input that it takes; nothing means all.
    std::optional<Region> read{};
    /// Each input item makes one output item for each of these tiles. A fused pass is planned for
    /// the first tile, and its load is shifted for the others.
    std::optional<SlicePlan> tiles{};
    /// Each output item has a matrix of its own, in place of the warp's.
    bool takesMatrices = false;

    [[nodiscard]] const FusedPass* fused() const { return std::get_if<FusedPass>(&work); }
    /// Of one output item.
    [[nodiscard]] Shape shape() const {
        return fused() ? fused()->shape : std::get<Pass>(work).shape();
    }
    [[nodiscard]] PixelType type() const {
        return std::visit([](const auto& pass) { return pass.type; }, work);
    }
};

/// Joins the passes around each one that samples. `input` gives only a type and a shape.
std::vector<PlannedPass> fuse(const TensorView& input, std::span<const Pass> passes,
                              Loading loading);

} // namespace warplens
