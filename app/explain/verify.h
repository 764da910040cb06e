// Holds a fit against the output, pixel by pixel.
#pragma once

#include "app/explain/candidate.h"
#include "gpu/compare/error_map.h"

namespace warplens::explain {

/// One flag for each pixel of a region, row by row.
struct Misses {
    std::vector<std::uint8_t> flags;
    Index count = 0;

    [[nodiscard]] Index countIn(Zone zone, const Zones& zones, const Region& region) const;
};

/// A pixel is matched if some coordinate within the sampling's slack gives its values, to the
/// precision in which they were computed and stored. Nothing else is forgiven, but for `levels`.
Misses missesOf(const Evidence& evidence, const Candidate& fit, Rendering& rendering,
                double levels = 0);
/// The same on every pixel.
Misses missesOf(const Evidence& evidence, const Candidate& fit, double levels = 0);

/// The root mean square of the error inside the rim, in levels.
double rmsInside(const Evidence& evidence, const Candidate& fit, Rendering& rendering);

/// What the fit predicts and what the user has, whole, both in the source's units and order.
struct Residual {
    Tensor predicted;
    Tensor observed;
    ErrorMap map{Region{}};
    double largest = 0;
    double rms = 0;
};

Residual residualOf(const Evidence& evidence, const Candidate& fit);

} // namespace warplens::explain
