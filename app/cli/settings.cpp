#include "app/cli/settings.h"

#include "app/document/session.h"
#include "app/io/nodata.h"
#include "app/io/read.h"
#include "app/text/matrix_text.h"
#include "app/text/numbers.h"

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

GridRecipe recipeOf(const Arguments& arguments) {
    const std::string text = arguments.grid.value_or("");
    if (!exists(text)) {
        if (text.starts_with('{'))
            return parseGridRecipe(text);
        for (const auto& [base, name] : Names<GridBase>::all) {
            if (name == text)
                return {.base = base};
        }
    }
    const InputFile file = loadGridFile(arguments, text);
    return {.base = GridBase::File,
            .file = file,
            .units = usualUnitsOf(*file.image, GridUnits::Normalized)};
}

} // namespace

WarpSettings warpSettings(const Arguments& arguments) {
    WarpSettings warp;
    if (arguments.like)
        warp.like = parseName<Behaviour>(*arguments.like, "like");
    else if (arguments.matrix)
        warp.matrix = matrixOf(*arguments.matrix);
    else
        refuse("warp", "--matrix is required, unless --like names a library's resize");
    if (arguments.crop)
        warp.crop = parseBox(*arguments.crop, "crop");
    if (arguments.place)
        warp.place = parseBox(*arguments.place, "place");
    warp.flip = choice(arguments.flip, "flip", warp.flip);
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

GridSettings gridSettings(const Arguments& arguments) {
    const GridOptions options{choice(arguments.mode, "mode", Interpolation::Bilinear),
                              choice(arguments.padding, "padding", GridPadding::Zeros),
                              arguments.alignCorners};
    GridRecipe recipe = recipeOf(arguments);
    recipe.units = choice(arguments.gridUnits, "grid units", recipe.units);
    return {recipe, options};
}

SliceSettings sliceSettings(const Arguments& arguments, Size source) {
    SliceSettings slice;
    const std::string tile = arguments.tile.value_or("auto");
    slice.automatic = tile == "auto" && !arguments.overlap;
    slice.manual.tile =
        tile == "auto" ? automaticTileParameters(source).tile : parseSize(tile, "tile");
    if (arguments.overlap) {
        const std::vector<double> ratios = parseNumbers(*arguments.overlap, "overlap");
        if (ratios.size() > 2)
            refuse("overlap", "give one ratio, or two for x and y, not ", ratios.size());
        slice.manual.overlapX = ratios.front();
        slice.manual.overlapY = ratios.back();
    }
    slice.order = choice(arguments.order, "order", slice.order);
    slice.pad = arguments.pad;
    if (arguments.fill)
        slice.fill = parseNumbers(*arguments.fill, "fill");
    return slice;
}

SliceSettings sliceSettingsFor(const Arguments& arguments, const Image& source) {
    SliceSettings slice = sliceSettings(arguments, source.pixels.size());
    if (!arguments.fill)
        slice.fill = usualTileFill(source);
    return slice;
}

} // namespace warplens::cli
