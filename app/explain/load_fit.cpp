#include "app/explain/explain.h"

namespace warplens::explain {

void loadFit(Document& document, const Fit& fit, const InputFile& output) {
    const Image& source = *document.source.image;
    const Size size = output.image->pixels.size();
    Fill fill = fit.fill.empty() ? Fill{0} : fit.fill;
    if (std::equal(fill.begin() + 1, fill.end(), fill.begin()))
        fill.resize(1);
    if (const PixelType type = source.pixels.type();
        type != PixelType::F32 && fit.rounding == Rounding::Round) {
        for (double& value : fill)
            value = std::clamp(value, 0.0, type == PixelType::U8 ? 255.0 : 65535.0);
    }

    document.setOperation(fit.sampling.grid() ? OperationKind::Grid : OperationKind::Warp);
    if (const GridReading* grid = fit.sampling.grid()) {
        document.grid.options = grid->options;
        document.grid.recipe.units = grid->units;
    } else if (const Resize* resize = fit.sampling.resize()) {
        WarpSettings& warp = document.warp;
        warp.like = resize->behaviour;
        warp.size = size;
        warp.fill = fill;
        warp.flip = resize->flip;
        warp.crop = resize->from == Box::whole(source.pixels.size()) ? std::nullopt
                                                                     : std::optional(resize->from);
        warp.place = resize->to == Box::whole(size) ? std::nullopt : std::optional(resize->to);
    } else {
        const Warp& found = *fit.sampling.warp();
        // As it is: a conversion could move a coordinate across one of OpenCV's steps.
        document.warp = {found.outputToSource,
                         Convention::Inverse,
                         size,
                         found.mode,
                         fit.sampling.hardEdge ? WarpPadding::Constant : found.padding,
                         fill,
                         found.arithmetic};
    }
    document.rounding = source.pixels.type() == PixelType::F32 ? Rounding::Round : fit.rounding;
    document.tolerance.reset();
    document.sides = {Side{document.sides[0].backend},
                      Side{document.sides[1].backend, {}, output, fit.values}};
}

} // namespace warplens::explain
