#include "app/document/starter.h"

#include "app/document/recipe_grid.h"

#include <bit>

namespace warplens {
namespace {

Affine starterMatrix(Size input) {
    return turnAboutCentre(15, 0.9, input, input);
}

Size starterTile(Size input) {
    const auto most = static_cast<std::uint64_t>(std::min(input.width, input.height) * 2 / 3);
    const Index side = std::clamp<Index>(static_cast<Index>(std::bit_floor(most)), 1, 512);
    return {side, side};
}

} // namespace

Stage starterStage(const Stage& kind, const TensorFormat& input) {
    Stage stage = everyStage()[kind.kind.index()];
    const Size size = input.shape.size();
    std::visit(
        Overloaded{[&](stage::Warp& warp) { warp.matrix = starterMatrix(size); },
                   [&](stage::Sample& sample) {
                       setRecipe(sample, {.base = GridBase::Affine,
                                          .theta = {{1.3, 0.15, 0, -0.15, 1.3, 0}}});
                   },
                   [&](stage::Slice& slice) { slice = {.tile = starterTile(size), .pad = false}; },
                   [&](stage::Crop& crop) {
                       crop.box = {size.width / 4, size.height / 4, size.width - size.width / 4,
                                   size.height - size.height / 4};
                   },
                   [&](stage::Normalize& normalize) {
                       normalize.divide = {input.type == NumberType::U8    ? 255.0
                                           : input.type == NumberType::U16 ? 65535.0
                                                                           : 1.0};
                   },
                   [&](stage::Cast& cast) {
                       cast = {PixelType::F32, Layout::NCHW};
                   },
                   [&](stage::Yuv& yuv) {
                       yuv.format = input.type == NumberType::U16 ? YuvFormat::P010
                                    : input.shape.channels == 2   ? YuvFormat::Yuyv
                                                                  : YuvFormat::Nv12;
                   },
                   [](auto&) {}},
        stage.kind);
    return stage;
}

Document refitStarters(Document document, Size from, Size to) {
    for (Stage& stage : document.pipeline) {
        auto* warp = stage.as<stage::Warp>();
        if (warp && warp->matrix == starterMatrix(from) && !warp->size &&
            warp->convention == Convention::Forward)
            warp->matrix = starterMatrix(to);
        // A data set's images differ in size, and all are cut alike.
        auto* slice = stage.as<stage::Slice>();
        if (slice && slice->tile == starterTile(from) && !slice->overlap &&
            document.dataset.labels.empty())
            slice->tile = starterTile(to);
    }
    return document;
}

} // namespace warplens
