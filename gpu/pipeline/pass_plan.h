#pragma once

#include "gpu/pipeline/program.h"

#include <span>

namespace warplens {

/// How to compute one region of one item. Each pass writes only what the next one reads.
struct PassPlan {
    /// The part of the input that the first pass reads.
    Index item = 0;
    Region read;
    /// At least one.
    std::vector<Pass> passes;

    [[nodiscard]] Tensor partOf(const Tensor& input) const { return input.item(item).crop(read); }
};

/// Goes from the last step to the first, asking each which part of its input it needs. `output` is
/// the last step's type, or the narrow one that this stands in for.
PassPlan planPasses(const TensorView& input, std::span<const Step> steps, Index item,
                    const Region& region, PixelType output);

} // namespace warplens
