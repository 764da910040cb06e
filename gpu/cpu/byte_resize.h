#pragma once

#include "gpu/cpu/row_source.h"
#include "gpu/fusion/plain_taps.h"

namespace warplens::cpu {

/// A resize of bytes in whole numbers, with its taps along a row laid out in pairs, which is how
/// SIMD multiplies 16-bit numbers.
struct ByteResize {
    /// A weight that 16 bits cannot hold is split into this many low bits, and the rest.
    static constexpr int kLowBits = 11;
    struct Position {
        int firstPair;
        int pairs;
        Index firstWeight;
    };

    /// The left pixel of each pair that is read.
    std::vector<int> pairColumns;
    std::vector<Position> positions;
    /// Two 16-bit weights in each. `highWeights` is empty unless they are split.
    std::vector<std::int32_t> weights;
    std::vector<std::int32_t> highWeights;

    const TapTable* down;
    UsedRows used;
    WholeWeighing whole;
    /// It is OpenCV's bilinear one, in which each position has one pair, and one row or two.
    bool hasTwoTaps = false;

    /// Nothing if the pass's resize is of another kind. The pass must outlast it.
    static std::optional<ByteResize> of(const FusedPass& pass);
};

/// Its bands must have four bytes to a pixel, whatever the channels. Null if there is no SIMD.
std::unique_ptr<BandResizer> makeResizer(RowSource& source, const ByteResize& resize);
/// The same, only for a resize that `hasTwoTaps`.
std::unique_ptr<BandResizer> makeTwoTapResizer(RowSource& source, const ByteResize& resize);

} // namespace warplens::cpu
