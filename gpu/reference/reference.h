// The definitions in plain f64: written to be read, never tuned.
#pragma once

#include "gpu/pipeline/pass.h"
#include "gpu/reference/footprint.h"
#include "gpu/reference/places.h"

#include <span>

namespace warplens::reference {

/// Evaluates `region` of the result into `output`. All views are in host memory.
void run(const TensorView& source, const Operation& operation, const Region& region,
         const MutableTensorView& output);

/// Runs the passes one after another. Before a resize, only the pixels that it reads are computed.
void runPasses(const TensorView& input, std::span<const Pass> passes,
               const MutableTensorView& output);

/// For a source of a sampled type. The arguments are already validated.
void runAt(const TensorView& source, const Operation& operation, const Places& places,
           const MutableTensorView& output);
void warpPerspective(const TensorView& source, const Perspective& warp, const Places& places,
                     const MutableTensorView& output);

/// The footprint of one output pixel of a grid sample.
Footprint gridFootprint(const GridSample& sample, Size source, Index item, Pixel output);

/// What one tap reads.
double tapValue(const TensorView& source, Index item, Index channel, const Tap& column,
                const Tap& row, double fill);

/// The source pixel that a pixel of the sheet shows; in a padded tile it may be outside the image.
Pixel sheetToSource(const SlicePlan& plan, Pixel sheet);

} // namespace warplens::reference
