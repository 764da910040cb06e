// A ByteTable as arithmetic. Looking a value up would wait for memory, and threads would take turns
// at it. A formula is used only where it gives each of the table's entries, bit for bit.
#pragma once

#include "gpu/cuda/fused/block.h"
#include "gpu/cuda/sampling/narrow_values.h"

namespace warplens::cuda {

enum class ByteWay { Unchanged, Whole, Float16, Bfloat16, Float32, Table };

struct ByteFormula {
    float scale;
    float offset;
    /// For Whole, the least and the greatest result. For Float32, which must round as two divisions
    /// do: the rest of `scale`, and the second factor with its rest.
    float more[3];

    template <ByteWay Way>
    [[nodiscard]] WARPLENS_PORTABLE Word bitsOf(int byte) const {
        const auto x = static_cast<float>(byte);
        if constexpr (Way == ByteWay::Unchanged) {
            return static_cast<Word>(byte);
        } else if constexpr (Way == ByteWay::Float32) {
            const float centred = std::fma(x, scale, roundedProduct(x, more[0])) + offset;
            return bitsOfFloat(std::fma(centred, more[1], roundedProduct(centred, more[2])));
        } else if constexpr (Way == ByteWay::Whole) {
            // Beside 1.5·2²³, a float's lowest bits are the nearest whole number.
            return bitsOfFloat(std::fmin(std::fmax(std::fma(x, scale, offset), more[0]), more[1]) +
                               0x1.8p23F);
        } else {
            return narrowed(std::fma(x, scale, offset), Way == ByteWay::Bfloat16);
        }
    }
};

struct ByteFormulas {
    ByteWay way = ByteWay::Table;
    /// By the output's channel.
    ByteFormula of[kMostFusedChannels] = {};

    static ByteFormulas fitting(const FusedPass& pass, const ByteTable& table);
};

} // namespace warplens::cuda
