#include "app/explain/grid_search.h"

namespace warplens::explain {
namespace {

enum class GridMistake { None, MixedAlignment, SwappedAxes, HalfLess, HalfMore };

GridRecipe withSwappedAxes(GridRecipe recipe) {
    const TensorView stored = recipe.file.image->pixels.view();
    Tensor swapped(stored.type, stored.shape, Packing::Interleaved);
    for (const Index axis : {0, 1})
        copyValues(stored.channels(axis, 1), swapped.mutableView().channels(1 - axis, 1));
    recipe.file.image = std::make_shared<const Image>(recipe.file.image->withPixels(swapped));
    return recipe;
}

} // namespace

std::optional<Match> searchGridReadings(const Evidence& evidence, Trials& trials,
                                        const GridRecipe& grid) {
    using enum GridMistake;
    const bool isFile = grid.base == GridBase::File;
    for (const GridMistake mistake : {None, MixedAlignment, SwappedAxes, HalfLess, HalfMore}) {
        if (mistake == SwappedAxes && !isFile)
            continue;
        GridReading reading{{},
                            mistake == SwappedAxes ? withSwappedAxes(grid) : grid,
                            mistake == SwappedAxes,
                            mistake == HalfLess   ? -0.5
                            : mistake == HalfMore ? 0.5
                                                  : 0};
        for (const GridUnits units : isFile ? choicesOf<GridUnits>() : std::vector{grid.units}) {
            // A file of normalised points is the same for both alignments.
            if (mistake == MixedAlignment && isFile && units == GridUnits::Normalized)
                continue;
            reading.recipe.units = units;
            for (const bool aligned : {false, true}) {
                reading.options = {Interpolation::Nearest, GridPadding::Border, aligned};
                if (mistake == MixedAlignment)
                    reading.recipe.alignCorners = !aligned;
                reading.generate(evidence.source.size(), evidence.theirs.size(), evidence.item);
                for (const Interpolation mode : choicesOf<Interpolation>()) {
                    reading.options.mode = mode;
                    trials.tryGrid(reading);
                }
            }
        }
        if (auto match = trials.conclude(true))
            return match;
    }
    return std::nullopt;
}

} // namespace warplens::explain
