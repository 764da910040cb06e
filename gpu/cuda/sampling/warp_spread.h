// What the host can tell of how an operation reads its source. Kernels and their layouts are chosen
// by it.
#pragma once

#include "gpu/core/operation.h"

#include <cmath>

namespace warplens::cuda {

inline double areaOf(Size size) {
    return static_cast<double>(size.width * size.height);
}

/// How a warp's output pixels fall on the source.
struct WarpSpread {
    double shrink; ///< source pixels for each one of the output
    double slope;  ///< source rows crossed by a step along the output's row
    double cover;  ///< the area sampled, padding included, over the source's

    static WarpSpread of(const TensorView& source, const Warp& warp, Size output, Index step) {
        const double shrink =
            std::abs(warp.outputToSource.determinant()) * static_cast<double>(step * step);
        return {shrink, std::abs(warp.outputToSource.m[3]) * static_cast<double>(step),
                shrink * areaOf(output) / areaOf(source.size())};
    }

    /// Whether a tile's source box would be mostly pixels that no tap reads.
    [[nodiscard]] bool isSparse(Index taps) const {
        return shrink > static_cast<double>(2 * taps * taps);
    }
};

/// Whether taps outside the source read all over it, rather than its border or the fill.
inline bool repeatsSource(WarpPadding padding) {
    return padding != WarpPadding::Constant && padding != WarpPadding::Border;
}

/// Source pixels for each point. The points are on the device, so the sizes are all there is to go
/// by.
inline double apparentShrink(const TensorView& source, const GridSample& sample) {
    return areaOf(source.size()) / areaOf(sample.grid.size());
}

} // namespace warplens::cuda
