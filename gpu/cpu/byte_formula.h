#pragma once

#include "gpu/fusion/fused_pass.h"

namespace warplens::cpu {

/// A pass's table as a rule for each channel. SIMD computes a float32 faster than it looks one up.
struct ByteFormula {
    std::vector<ChannelRule> rules;

    /// Nothing unless the rules give the bits of every entry.
    static std::optional<ByteFormula> of(const FusedPass& pass);

    /// `band` has four bytes to a pixel, and the rows of `output` are each in one piece.
    void apply(const TensorView& band, const MutableTensorView& output) const;
};

} // namespace warplens::cpu
