#include "app/document/starter.h"

#include "app/io/nodata.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warplens {

namespace {

Document starterDocument(Size source) {
    Document document;
    document.warp.matrix = turnAboutCentre(15, 0.9, source, source);
    document.grid.recipe.base = GridBase::Affine;
    document.grid.recipe.theta = {{1.3, 0.15, 0, -0.15, 1.3, 0}};
    const auto most = static_cast<std::uint64_t>(std::min(source.width, source.height) * 2 / 3);
    const Index tile = std::clamp<Index>(static_cast<Index>(std::bit_floor(most)), 1, 512);
    document.slice.manual.tile = {tile, tile};
    return document;
}

} // namespace

Document refitStarters(Document document, std::optional<Size> from, Size to) {
    const Document before = from ? starterDocument(*from) : Document{};
    const Document after = starterDocument(to);
    if (document.warp.matrix == before.warp.matrix && !document.warp.size &&
        document.warp.convention == before.warp.convention)
        document.warp.matrix = after.warp.matrix;
    if (document.grid.recipe == before.grid.recipe)
        document.grid.recipe = after.grid.recipe;
    // A data set's images differ in size, and all are cut alike.
    if (document.slice.manual == before.slice.manual && document.dataset.labels.empty())
        document.slice.manual = after.slice.manual;
    return document;
}

Fill starterTileFill(const Document& document) {
    return document.source.image ? usualTileFill(*document.source.image) : SliceSettings{}.fill;
}

Document refitTileFill(Document document, const Fill& from, const Fill& to) {
    Fill& fill = document.slice.fill;
    if (std::equal(fill.begin(), fill.end(), from.begin(), from.end(),
                   [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }))
        fill = to;
    return document;
}

} // namespace warplens
