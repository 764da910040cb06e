#include "gpu/cpu/thinned_warp.h"

#include "gpu/fusion/plain_taps.h"

#include <algorithm>

namespace warplens::cpu {
namespace {

/// A pixel of a lattice costs up to about this many of a whole region, whose neighbours share work.
constexpr Index kCostOfLatticePixel = 3;

bool isWarp(const PlannedPass& planned) {
    if (const FusedPass* pass = planned.fused())
        return pass->warp() != nullptr;
    const auto& work = std::get<Pass>(planned.work).work;
    const auto* operation = std::get_if<Operation>(&work);
    return operation ? std::holds_alternative<Warp>(*operation)
                     : std::holds_alternative<Perspective>(work);
}

/// Null unless the pass begins by resizing its whole input.
template <class Planned>
auto* resizeIn(Planned& planned) {
    auto* fused = std::get_if<FusedPass>(&planned.work);
    auto* resize = fused ? std::get_if<Separable>(&fused->sampler)
                         : std::get_if<Separable>(&std::get<Pass>(planned.work).work);
    const bool loadsAll =
        !fused ||
        (!fused->yuv && (fused->load == PixelMap{} || fused->load == PixelMap::transposing()));
    return loadsAll && !planned.read && !planned.tiles ? resize : nullptr;
}

/// One axis of a fused pass's canvas, of which only some places are kept.
struct ThinnedAxis {
    /// Those that lie on the sampled picture, counted from its corner.
    std::vector<int> samples;
    Index corner = 0;
    Index length;

    /// `places` count along the output, which may run against the canvas.
    ThinnedAxis(std::vector<int> places, bool isFlipped, Index canvas, Index pictureCorner,
                Index picture)
        : length(std::ssize(places)) {
        if (isFlipped)
            std::ranges::reverse(places);
        for (const int place : places) {
            const Index sample = (isFlipped ? canvas - 1 - place : place) - pictureCorner;
            if (sample < 0)
                ++corner;
            else if (sample < picture)
                samples.push_back(static_cast<int>(sample));
        }
    }
};

/// Carries the columns and rows of the output back through the pads, flips and turns of the store.
void thinCanvas(FusedPass& pass, std::vector<int>& columns, std::vector<int>& rows) {
    const Size output{std::ssize(columns), std::ssize(rows)};
    PixelMap& store = pass.store;
    if (store.transposes())
        std::swap(columns, rows);
    ThinnedAxis x(std::move(columns), store.perColumn.x + store.perColumn.y < 0, pass.canvas.width,
                  pass.corner.x, pass.sampledSize.width);
    ThinnedAxis y(std::move(rows), store.perRow.x + store.perRow.y < 0, pass.canvas.height,
                  pass.corner.y, pass.sampledSize.height);
    columns = std::move(x.samples);
    rows = std::move(y.samples);
    pass.sampledSize = {std::ssize(columns), std::ssize(rows)};
    pass.canvas = {x.length, y.length};
    pass.corner = {x.corner, y.corner};
    pass.shape = pass.shape.withSize(output);
    const Pixel direction = store.stepOf({1, 1});
    store.origin = {direction.x < 0 ? output.width - 1 : 0,
                    direction.y < 0 ? output.height - 1 : 0};
}

} // namespace

std::optional<ThinnedWarp> ThinnedWarp::of(const PlannedPass& warp, const PlannedPass& resize) {
    const Separable* taps = isWarp(warp) ? resizeIn(resize) : nullptr;
    if (!taps || !tapsAdvance(*taps))
        return std::nullopt;
    const bool transposes = resize.fused() ? resize.fused()->load.transposes() : taps->isTransposed;
    const Size between = warp.shape().size();
    UsedRows across = UsedRows::of(taps->across, transposes ? between.height : between.width);
    UsedRows down = UsedRows::of(taps->down, transposes ? between.width : between.height);
    const Size read{std::ssize(across.rows), std::ssize(down.rows)};
    if (read.area() * kCostOfLatticePixel > between.area())
        return std::nullopt;

    ThinnedWarp thinned{std::move(across.rows), std::move(down.rows), warp, resize};
    if (transposes)
        std::swap(thinned.columns, thinned.rows);
    resizeIn(thinned.resize)->across.spans = std::move(across.spans);
    resizeIn(thinned.resize)->down.spans = std::move(down.spans);
    if (auto* fused = std::get_if<FusedPass>(&thinned.resize.work))
        fused->loadedSize = read;
    if (auto* fused = std::get_if<FusedPass>(&thinned.warp.work)) {
        thinCanvas(*fused, thinned.columns, thinned.rows);
    } else {
        Region& region = std::get<Pass>(thinned.warp.work).region;
        region.width = std::ssize(thinned.columns);
        region.height = std::ssize(thinned.rows);
    }
    // A lattice cannot be empty, as it is where every tap reads a pad.
    if (thinned.columns.empty() || thinned.rows.empty())
        return std::nullopt;
    return thinned;
}

} // namespace warplens::cpu
