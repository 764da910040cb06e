#include "gpu/core/slice_plan.h"

#include "gpu/core/error.h"
#include "gpu/core/validate.h"

#include <algorithm>

namespace warplens {
namespace {

AxisPlan planAxis(Index imageLength, Index tileLength, double overlap, bool pad) {
    validateOverlap(overlap, "overlap");
    if (imageLength <= tileLength)
        return {imageLength, pad ? tileLength : imageLength, tileLength, 1};
    // The product is in f64, as in SAHI: 0.29 of 100 is 28.
    const Index stride = tileLength - static_cast<Index>(overlap * static_cast<double>(tileLength));
    return {imageLength, tileLength, stride, ceilDiv(imageLength - tileLength, stride) + 1};
}

} // namespace

SlicePlan planSlices(Size image, const TileParameters& parameters, TileOrder order, bool pad) {
    validateSize(image, "source size");
    validateSize(parameters.tile, "tile");
    const SlicePlan plan{planAxis(image.width, parameters.tile.width, parameters.overlapX, pad),
                         planAxis(image.height, parameters.tile.height, parameters.overlapY, pad),
                         order};
    if (plan.count() > kMaxTiles)
        refuse("tile", parameters.tile, " at this overlap gives ", plan.count(),
               " tiles, and the limit is ", kMaxTiles);
    return plan;
}

TileParameters automaticTileParameters(Size image) {
    validateSize(image, "source size");
    const Index pixels = image.width * image.height;
    if (pixels <= 1 << 19)
        return {image, 0, 0};
    const Index divisions = pixels <= 1 << 21 ? 1 : pixels <= 1 << 24 ? 2 : 4;
    const double overlap = divisions == 1 ? 0.8 : 0.4;
    const auto tileLength = [&](Index side, Index otherSide) {
        return std::max<Index>(1, side / (side > otherSide ? 2 * divisions : divisions));
    };
    return {{tileLength(image.width, image.height), tileLength(image.height, image.width)},
            overlap,
            overlap};
}

} // namespace warplens
