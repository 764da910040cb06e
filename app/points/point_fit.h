// Matrices from pairs of points.
#pragma once

#include "gpu/core/homography.h"
#include "gpu/core/names.h"

#include <vector>

namespace warplens {

enum class FitKind { Similarity, Affine, Homography };

template <>
struct Names<FitKind> {
    static constexpr auto all =
        std::to_array<Named<FitKind>>({{FitKind::Similarity, "similarity"},
                                       {FitKind::Affine, "affine"},
                                       {FitKind::Homography, "homography"}});
};

/// Points, and in the same order the targets that they should land on.
struct PointLists {
    std::vector<Point> from;
    std::vector<Point> to;
};

/// Refuses more than can be fitted anew at each step of a drag.
void requireFewEnoughPoints(std::size_t count);
std::size_t fewestPairsFor(FitKind kind);

/// The matrix that takes the points to their targets with the least sum of squared distances. A
/// similarity never mirrors. Refuses pairs that do not decide the matrix, and a homography that
/// passes through infinity between the points.
Homography fitPoints(FitKind kind, const PointLists& pairs);

struct PairResiduals {
    /// How far each point lands from its target.
    std::vector<double> distances;
    double rms = 0;
    std::size_t worst = 0;
};

PairResiduals residualsOf(const Homography& matrix, const PointLists& pairs);

} // namespace warplens
