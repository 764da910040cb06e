#include "app/io/scaling.h"

#include "app/io/stored_array.h"
#include "gpu/core/parallel.h"

#include <cmath>

namespace warplens {

ValueRange scaledRange(const Image& image, Scaling scaling) {
    switch (scaling) {
    case Scaling::Range: {
        const StoredRange range =
            storedRange(image, image.indices ? std::nullopt : image.facts.nodata);
        return range.isEmpty() ? ValueRange{}
                               : ValueRange{static_cast<double>(range.lowest),
                                            static_cast<double>(range.highest)};
    }
    case Scaling::Unit: return {0, 1};
    case Scaling::Signed: return {-1, 1};
    case Scaling::Clip: break;
    }
    return {0, 255};
}

Image scaledToBytes(const Image& image, Scaling scaling) {
    const ValueRange range = scaledRange(image, scaling);
    const double gain = range.highest > range.lowest ? 255 / (range.highest - range.lowest) : 0;
    const TensorView from = image.pixels.view();
    Tensor bytes(PixelType::U8, from.shape, from.packing());
    const MutableTensorView& to = bytes.mutableView();
    parallelRows(from.shape, [&](Index item, Index y) {
        for (Index channel = 0; channel < from.shape.channels; ++channel) {
            for (Index x = 0; x < from.shape.width; ++x) {
                const double level =
                    (static_cast<double>(storedValueAt(image, item, channel, y, x)) -
                     range.lowest) *
                    gain;
                to.values<std::uint8_t>()[to.offset(item, channel, y, x)] =
                    static_cast<std::uint8_t>(std::fmin(std::fmax(level + 0.5, 0), 255));
            }
        }
    });
    Image scaled = Image::of(bytes);
    scaled.layout = image.layout;
    // What speaks of single values, such as nodata, no longer holds.
    scaled.facts = {.whiteIsZero = image.facts.whiteIsZero,
                    .bands = image.facts.bands,
                    .mask = image.facts.mask,
                    .georeference = image.facts.georeference};
    return scaled;
}

} // namespace warplens
