#include "app/export/result_image.h"

#include "app/document/moved_values.h"

namespace warplens {

Image resultImage(const Job& job, const Tensor& pixels) {
    const Image& source = job.source();
    Image image = source.withPixels(pixels);
    image.layout = job.outputLayout();
    image.storedType = job.storedOutputType();
    if (image.storedType != source.storedType)
        image.facts.bits = 0;
    if (job.changesValues()) {
        // Of what the source's values mean, only nodata can outlast a stage that changes them.
        const auto keepsValues = [](const Step& step) {
            return !step.as<YuvDecode>() && (!step.as<ValueChange>() || step.picksValues());
        };
        const FileFacts facts = std::exchange(image.facts, {});
        if (std::all_of(job.steps().begin(), job.steps().end(), keepsValues))
            image.facts = {.nodata = facts.nodata, .nodataText = facts.nodataText};
    } else if (!source.indices && onlyMovesValues(job)) {
        image.facts.palette = source.facts.palette;
        image.facts.transparentColour = source.facts.transparentColour;
    }
    return image;
}

SharedGeoreference resultGeoreference(const Job& job) {
    Affine toSource;
    for (const Step& step : job.steps()) {
        // A sheet's tiles are each shifted from what was sliced.
        const std::optional<Affine> matrix = step.as<TileSheet>() ? Affine{} : step.outputToInput();
        if (!matrix)
            return nullptr;
        toSource = toSource * *matrix;
    }
    const SharedGeoreference& source = job.source().facts.georeference;
    return toSource == Affine{} ? source : moved(source, toSource);
}

} // namespace warplens
