// What the fused resizes ask of their taps.
#pragma once

#include "gpu/pipeline/separable.h"

namespace warplens {

/// Whether every sum can be kept in an int or a float.
bool sumsFitIn32Bits(const Separable& separable);

/// Whether no output position starts or ends its taps before the one that precedes it.
bool tapsAdvance(const Separable& separable);

/// The same bits from fewer kinds of table: it is not transposed, taps of no weight are dropped
/// from pairs, and the mean of 2×2 bytes is written as a bilinear resize.
Separable withPlainTaps(Separable separable, PixelType type);

inline bool countsInWholeNumbers(Weighing weighing) {
    return weighing == Weighing::FixedEachPass || weighing == Weighing::FixedOnce ||
           weighing == Weighing::OpenCvLinear;
}

/// The weighings in whole numbers as one formula:
///
///     row = clamp((Σ weight·value + rowHalf) >> rowShift, least, greatest)
///     result = saturate((Σ (weight·row >> termShift) + half) >> shift)
struct WholeWeighing {
    int rowHalf = 0;
    int rowShift = 0;
    int least = -0x7FFFFFFF;
    int greatest = 0x7FFFFFFF;
    int termShift = 0;
    int half = 0;
    int shift = 0;

    static WholeWeighing of(const Separable& separable);

    [[nodiscard]] constexpr int afterRow(int sum) const {
        const int shifted = (sum + rowHalf) >> rowShift;
        const int capped = shifted < greatest ? shifted : greatest;
        return capped > least ? capped : least;
    }
};

/// The input rows that a resize reads, in order, so that a strong shrink skips the others.
struct UsedRows {
    /// A row beyond the edge is listed as the row at the edge.
    std::vector<int> rows;
    /// The resize's own, with `first` as a place in `rows`.
    std::vector<TapSpan> spans;

    static UsedRows of(const TapTable& down, Index height);
};

} // namespace warplens
