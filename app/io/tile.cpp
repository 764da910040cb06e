#include "app/io/tile.h"

#include "app/io/georeference.h"
#include "app/io/stored_array.h"

namespace warplens {

Image cutTile(const Image& image, const Box& box) {
    Image tile = image;
    tile.pixels = image.pixels.crop(Region::of(box));
    for (std::shared_ptr<const StoredArray>* values : {&tile.original, &tile.indices}) {
        if (*values)
            *values = std::make_shared<const StoredArray>((*values)->cropped(box));
    }
    // A mask is a further page of a TIFF, and data loaders such as Ultralytics' take it for a band.
    tile.facts.mask.reset();
    tile.facts.georeference = shifted(image.facts.georeference, {box.x0, box.y0});
    return tile;
}

} // namespace warplens
