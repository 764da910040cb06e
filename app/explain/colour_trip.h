// Tells whether the colours went through subsampled YUV, and whether they came back wrongly.
#pragma once

#include "app/explain/candidate.h"
#include "app/explain/explain.h"

namespace warplens::explain {

struct ColourTrip {
    /// With the values' true order and scale, which the trip hides from a plain fit.
    Candidate fit;
    std::vector<Finding> findings;
};

/// No stage encodes YUV, so this judges what subsampling leaves alone: each pixel's luma, and the
/// mean colour of each block. `isJpeg` is of the source.
std::optional<ColourTrip> findColourTrip(const Evidence& evidence, const Candidate& nearest,
                                         bool isJpeg);

} // namespace warplens::explain
