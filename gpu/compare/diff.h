#pragma once

#include "gpu/compare/error_map.h"

#include <array>

namespace warplens {

/// Counts unequal pixels by their largest finite error. The bins are powers of two, fixed in
/// advance so that the histograms of bands add up.
struct ErrorHistogram {
    static constexpr int kBins = 64;
    static constexpr int kLowestExponent = -40;

    /// Bin i starts at 2^(i + kLowestExponent); the end bins take all that lies beyond them.
    static int binOf(double error);
    static double lowerEdge(int bin);

    std::array<Index, kBins> counts{};
};

struct DiffStatistics {
    std::array<Index, kDiffClassCount> pixelsByClass{};
    Index values = 0;
    /// These leave out differences from NaN or infinity, which have no size.
    double maxError = 0;
    double errorSum = 0;
    double squaredErrorSum = 0;
    ErrorHistogram histogram;
    ErrorCell worstCell;
    ValuePosition worst; ///< among equals, the first in reading order

    [[nodiscard]] Index count(DiffClass diffClass) const {
        return pixelsByClass[static_cast<int>(diffClass)];
    }
    [[nodiscard]] Index pixels() const;
    [[nodiscard]] Index mismatches() const {
        return count(DiffClass::Mismatch) + count(DiffClass::NonFiniteMismatch);
    }
    [[nodiscard]] double meanError() const;
    [[nodiscard]] double rmsError() const;

    void merge(const DiffStatistics& other);
};

struct Diff {
    DiffStatistics statistics;
    ErrorMap map; ///< the worst over channels and batch items
};

void requireSameShape(const Shape& first, const Shape& second);

/// Compares two host tensors of one shape, of any types, that each hold `region` of a result.
Diff diff(const NumberView& first, const NumberView& second, const Tolerance& tolerance,
          const Region& region);

/// The largest difference that would have passed at the worst value that `diff` found. If all are
/// equal, it is the part of the bound that holds everywhere.
double boundAtWorst(const NumberView& first, const NumberView& second, const Tolerance& tolerance,
                    const Region& region, const DiffStatistics& statistics);

} // namespace warplens
