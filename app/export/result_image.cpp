#include "app/export/result_image.h"

#include "app/document/moved_values.h"
#include "app/resize/resize.h"

namespace warplens {

Image resultImage(const Job& job, const Tensor& pixels) {
    const Image& source = job.source();
    Image image = source.withPixels(pixels);
    if (job.rounding() == Rounding::None) {
        image.storedType = job.storedOutputType();
        image.facts.bits = 0;
    }
    if (!source.indices && onlyMovesValues(job)) {
        image.facts.palette = source.facts.palette;
        image.facts.transparentColour = source.facts.transparentColour;
    }
    return image;
}

SharedGeoreference resultGeoreference(const Job& job) {
    const SharedGeoreference& source = job.source().facts.georeference;
    if (const Resize* resize = job.resize()) {
        // The older nearest modes lean towards the origin, but still cover the same ground.
        const bool aligned = traitsOf(resize->behaviour).anchoring == Anchoring::Corners;
        return moved(source,
                     outputToSourceOf(*resize, aligned ? Anchoring::Corners : Anchoring::Centres));
    }
    return job.warp() ? moved(source, job.warp()->outputToSource) : nullptr;
}

} // namespace warplens
