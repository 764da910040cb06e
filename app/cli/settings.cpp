#include "app/cli/settings.h"

#include "app/cli/given_session.h"
#include "app/document/like_options.h"
#include "app/document/recipe_grid.h"
#include "app/document/session.h"
#include "app/io/read.h"
#include "app/text/matrix_text.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens::cli {
namespace {

bool exists(const std::string& name) {
    std::error_code notAName;
    return std::filesystem::exists(name, notAName);
}

Affine matrixOf(const std::string& text) {
    // One word that is no number can only be meant as a file, and is best refused as one.
    const bool isOneWord = text.find_first_of(" \t\n,;") == std::string::npos && !toNumber(text);
    return exists(text) || (isOneWord && !text.empty()) ? readMatrix(text) : parseMatrix(text);
}

GridRecipe givenRecipe(const Arguments& arguments) {
    const std::string text = arguments.grid.value_or("");
    if (!exists(text)) {
        if (text.starts_with('{'))
            return parseGridRecipe(text);
        for (const auto& [base, name] : Names<GridBase>::all) {
            if (name == text)
                return {.base = base};
        }
    }
    if (exists(text) && isCalibrationFile(text))
        return {.base = GridBase::Undistort, .camera = readCalibration(text)};
    const InputFile file = loadGridFile(arguments, text);
    return {.base = GridBase::File,
            .file = file,
            .units = usualUnitsOf(*file.image, GridUnits::Normalized)};
}

} // namespace

stage::Warp matrixWarp(const Arguments& arguments) {
    stage::Warp warp;
    if (arguments.matrix)
        warp.matrix = matrixOf(*arguments.matrix);
    warp.rounding = choice(arguments.rounding, "rounding", warp.rounding);
    warp.convention = choice(arguments.convention, "convention", warp.convention);
    warp.mode = choice(arguments.mode, "mode", warp.mode);
    if (arguments.size)
        warp.size = parseSize(*arguments.size, "size");
    if (arguments.padding)
        warp.padding = parseWarpPadding(*arguments.padding, warp.convention);
    if (arguments.fill)
        warp.fill = parseNumbers(*arguments.fill, "fill");
    if (arguments.padding == "zeros" &&
        std::any_of(warp.fill.begin(), warp.fill.end(), [](double value) { return value != 0; }))
        refuse("fill", "the padding zeros fills with 0; use --padding constant for another value");
    warp.arithmetic = choice(arguments.arithmetic, "arithmetic", warp.arithmetic);
    return warp;
}

Pipeline warpStages(const Arguments& arguments) {
    if (!arguments.matrix && !arguments.like)
        refuse("warp", "--matrix is required, unless --like names a library's resize");
    const stage::Warp warp = matrixWarp(arguments);
    if (!arguments.like)
        return {{warp}};
    const auto boxOf = [](const Text& text, const char* field) {
        return text ? std::optional(parseBox(*text, field)) : std::nullopt;
    };
    return stagesOf({*arguments.like, warp.size, warp.fill, boxOf(arguments.crop, "crop"),
                     boxOf(arguments.place, "place"),
                     parseMirroring(arguments.flip.value_or("none"), "flip"), warp.arithmetic,
                     warp.rounding});
}

Pipeline meantStages(const Arguments& arguments) {
    Document document;
    document.pipeline = givenPipeline(arguments, arguments.meant.value_or(""));
    dropUnusedStages(document);
    if (document.pipeline.empty())
        refuse("meant", "it has no stages");
    loadFiles(document);
    return document.pipeline;
}

stage::Sample sampleStage(const Arguments& arguments) {
    stage::Sample sample;
    sample.options = {choice(arguments.mode, "mode", Interpolation::Bilinear),
                      choice(arguments.padding, "padding", GridPadding::Zeros),
                      arguments.alignCorners};
    sample.rounding = choice(arguments.rounding, "rounding", sample.rounding);
    GridRecipe recipe = givenRecipe(arguments);
    recipe.units = choice(arguments.gridUnits, "grid units", recipe.units);
    setRecipe(sample, recipe);
    return sample;
}

stage::Slice sliceStage(const Arguments& arguments) {
    stage::Slice slice;
    const std::string tile = arguments.tile.value_or("auto");
    slice.tile = tile == "auto" ? std::nullopt : std::optional(parseSize(tile, "tile"));
    if (arguments.overlap)
        slice.readOverlap(*arguments.overlap);
    slice.order = choice(arguments.order, "order", slice.order);
    slice.pad = arguments.pad;
    if (arguments.fill)
        slice.fill = parseNumbers(*arguments.fill, "fill");
    return slice;
}

} // namespace warplens::cli
