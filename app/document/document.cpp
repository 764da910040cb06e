#include "app/document/document.h"

#include <utility>

namespace warplens {

void Document::setOperation(OperationKind kind) {
    if (std::exchange(operation, kind) == kind)
        return;
    for (Side& side : sides)
        side.variant = {};
}

void Document::setMatrix(const Affine& matrix) {
    if (operation == OperationKind::Grid) {
        grid.recipe.base = GridBase::Affine;
        grid.recipe.theta = matrix;
    } else {
        setOperation(OperationKind::Warp);
        warp.matrix = matrix;
    }
}

Document withVariant(Document document, const Variant& variant) {
    WarpSettings& warp = document.warp;
    GridSettings& grid = document.grid;
    warp.mode = variant.mode.value_or(warp.mode);
    warp.padding = variant.warpPadding.value_or(warp.padding);
    warp.arithmetic = variant.arithmetic.value_or(warp.arithmetic);
    if (variant.like) {
        warp.like = variant.like;
        warp.crop = warp.place = std::nullopt;
        warp.flip = Flip::None;
    }
    grid.options.mode = variant.mode.value_or(grid.options.mode);
    grid.options.padding = variant.gridPadding.value_or(grid.options.padding);
    const bool aligned = document.alignsCorners();
    if (variant.alignCorners.value_or(aligned) == aligned)
        return document;
    if (document.operation == OperationKind::Grid) {
        grid.recipe.alignCorners = grid.recipe.alignCorners.value_or(aligned);
        grid.options.alignCorners = !aligned;
    } else if (document.operation == OperationKind::Warp) {
        if (!aligned)
            warp.matrix = warp.matrixAs(Convention::Theta, document.source.image->pixels.size());
        warp.convention = aligned ? Convention::Theta : Convention::ThetaAligned;
    }
    return document;
}

BackendChoice backendOf(const Document& document, int side) {
    const Side& chosen = document.sides[side];
    const auto like = chosen.activeVariant().like ? chosen.variant.like : document.warp.like;
    const bool resizes = document.operation == OperationKind::Warp &&
                         like.value_or(Behaviour::LetterboxAffine) != Behaviour::LetterboxAffine;
    return resizes ? BackendKind::Cpu : chosen.backend;
}

void dropUnusedGrid(Document& document) {
    if (document.operation != OperationKind::Grid || document.grid.recipe.base != GridBase::File)
        document.grid.recipe.file = {};
}

InputFile loadChannelsFirstInDoubt(ReadOptions reading,
                                   const std::function<InputFile(const ReadOptions&)>& load) {
    try {
        return load(reading);
    } catch (const Error& doubt) {
        if (doubt.field() != "layout" || reading.layout)
            throw;
        try {
            reading.layout = Layout::NCHW;
            return load(reading);
        } catch (const Error&) { // it is no batch
            throw doubt;
        }
    }
}

InputFile loadNamedBy(const Document& document, const InputFile& file) {
    if (&file == &document.grid.recipe.file)
        return InputFile::loadGrid(file.path, file.reading);
    // A session that names no layout for such a batch was saved when that meant nchw.
    return loadChannelsFirstInDoubt(file.reading, [&](const ReadOptions& reading) {
        return InputFile::load(file.path, reading);
    });
}

void loadFiles(Document& document) {
    for (InputFile* file : document.files()) {
        if (!file->path.empty() && !file->image)
            *file = loadNamedBy(document, *file);
    }
}

std::string describe(const Variant& variant, OperationKind operation) {
    std::string text;
    const auto add = [&](const std::string& word) { text += (text.empty() ? "" : ", ") + word; };
    if (operation == OperationKind::Slice)
        return text;
    if (variant.like && operation == OperationKind::Warp)
        return nameOf(*variant.like);
    if (variant.arithmetic && operation == OperationKind::Warp)
        add(nameOf(*variant.arithmetic));
    if (variant.mode)
        add(nameOf(*variant.mode));
    if (variant.warpPadding && operation == OperationKind::Warp)
        add(nameOf(*variant.warpPadding));
    if (variant.gridPadding && operation == OperationKind::Grid)
        add(nameOf(*variant.gridPadding));
    if (variant.alignCorners)
        add(*variant.alignCorners ? "aligned" : "not aligned");
    return text;
}

} // namespace warplens
