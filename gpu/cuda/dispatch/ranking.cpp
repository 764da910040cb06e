// The thresholds here are where the kernels' times cross, which tests/bench/kernel_choice.py shows.
//
// All warps but TiledWarp give the same bits, and so do all grids, so their choice may follow the
// region. TiledWarp's follows the whole output, so that a region still equals its crop.

#include "gpu/cuda/dispatch/ranking.h"

#include "gpu/cuda/sampling/alignment.h"
#include "gpu/cuda/sampling/warp_spread.h"

#include <array>
#include <cmath>

namespace warplens::cuda {
namespace {

using enum Kernel;

template <Kernel... Kernels>
constexpr std::array kInOrder{Kernels...};

/// The boxed kernels have several steps in a row, whose latency only this much work makes up for.
bool repaysBoxes(const TensorView& source, Interpolation mode, const Shape& output,
                 const DeviceLimits& device) {
    // A direct kernel is hardest to beat where a pixel costs it few loads.
    const bool onePlane = source.strides.column == 1;
    const Index fillings = mode == Interpolation::Bicubic               ? 4
                           : hasWholePixels(source)                     ? 64
                           : mode == Interpolation::Nearest && onePlane ? 32
                                                                        : 16;
    return !device.holdsAtOnce(output.values() / fillings);
}

bool prefersTiles(const TensorView& source, const Warp& warp) {
    const auto whole = WarpSpread::of(source, warp, warp.outputSize, 1);
    // Near a right angle, no pitch keeps a warp's reads out of each other's banks.
    const bool sideways = std::abs(warp.outputToSource.m[0]) < 0.02 && whole.slope > 0.4;
    // It is slow to stage padding other than a fill.
    const bool staysInside = warp.padding == WarpPadding::Constant || whole.cover <= 1.01;
    return staysInside && !sideways && whole.shrink <= (source.strides.column == 1 ? 1.5 : 2.1) &&
           areaOf(warp.outputSize) >= 1.5e6;
}

bool prefersBoxes(const TensorView& source, const Warp& warp, const Shape& output, Index step,
                  const DeviceLimits& device) {
    if (!repaysBoxes(source, warp.mode, output, device))
        return false;
    const auto sampling = WarpSpread::of(source, warp, output.size(), step);
    const Index taps = tapsPerAxis(warp.mode);
    const Index pixels = output.width * output.height;
    // Tiles across an edge of the source are slower, and in a small image they are many.
    if (device.holdsAtOnce(pixels / (taps == 2 ? 8 : 2)) && sampling.cover > 0.7)
        return false;
    // With or without a box, square tiles keep a steep shrink of a huge image in the cache.
    if (!device.holdsAtOnce(pixels / 64) && sampling.shrink > 2 && sampling.slope >= 0.9 &&
        sampling.cover >= 1.5)
        return true;
    // With no box to share, it still gathers the stores of patches that suit any angle.
    if (sampling.isSparse(taps))
        return sampling.slope >= 0.9 && sampling.cover >= 2 &&
               (repeatsSource(warp.padding) ||
                (taps == 1 && warp.padding == WarpPadding::Constant));

    // Boxes of wide pixels soon cost too many resident blocks, and level rows read well directly.
    const auto bytes = static_cast<double>(pixelBytes(source));
    const bool level = sampling.slope < 0.25;
    const bool oneLoad = source.strides.column == 1 || hasWholePixels(source);
    if (sampling.slope < (taps == 1 ? 0.5 : 0.1) && oneLoad &&
        pixelBytes(source) >= 4 * taps * taps)
        return false;
    return sampling.shrink <= 2 || (level ? bytes < 4 : sampling.shrink * bytes <= 32);
}

bool prefersBoxes(const TensorView& source, const GridSample& sample, const Shape& output,
                  const DeviceLimits& device) {
    const double shrink = apparentShrink(source, sample);
    const bool boxesFit = shrink * static_cast<double>(pixelBytes(source)) <= 14;
    if (!boxesFit || device.holdsAtOnce(output.width * output.height / 6))
        return false;
    // Enlarged, one plane reads well directly at any angle.
    if (source.shape.channels == 1)
        return shrink >= 0.9;
    // Pixels that load as words gain nothing from a box.
    return !hasWholePixels(source) && pixelBytes(source) != 3;
}

std::span<const Kernel> rankWarps(const TensorView& source, const Warp& warp, const Shape& output,
                                  Index step, const DeviceLimits& device) {
    const bool boxed = prefersBoxes(source, warp, output, step, device);
    if (prefersTiles(source, warp)) {
        if (boxed)
            return kInOrder<TiledWarp, BoxedWarp, DirectWarp>;
        return kInOrder<TiledWarp, DirectWarp, BoxedWarp>;
    }
    if (boxed)
        return kInOrder<BoxedWarp, DirectWarp>;
    return kInOrder<DirectWarp, BoxedWarp>;
}

std::span<const Kernel> rankGrids(const TensorView& source, const GridSample& sample,
                                  const Shape& output, const DeviceLimits& device) {
    // RGBA has whole pixels, which the direct kernel is tuned for.
    const bool isNarrow = !traitsOf(source.type).isSampled;
    if (source.strides.channel == 1 && source.shape.channels > (isNarrow ? 1 : 4))
        return kInOrder<FeatureGrid, DirectGrid, FlatGrid, BoxedGrid>;
    // The other kernels give a warp of threads to each row of an item.
    if (output.width < 24 && output.width * output.height <= 1024)
        return kInOrder<ResidentGrid, FlatGrid, DirectGrid>;
    if (isNarrow && source.shape.channels >= 16 && apparentShrink(source, sample) <= 1.25 &&
        !device.holdsAtOnce(output.values() / 16))
        return kInOrder<NarrowPlanesGrid, PlanarGrid, FlatGrid>;
    if (isNarrow)
        return kInOrder<PlanarGrid, FlatGrid>;
    if (prefersBoxes(source, sample, output, device))
        return kInOrder<ResidentGrid, PlanarGrid, BoxedGrid, DirectGrid>;
    return kInOrder<ResidentGrid, PlanarGrid, DirectGrid, BoxedGrid>;
}

} // namespace

std::span<const Kernel> rankKernels(const TensorView& source, const Operation& operation,
                                    const Region& region, const Shape& output,
                                    const DeviceLimits& device) {
    if (const auto* warp = std::get_if<Warp>(&operation))
        return rankWarps(source, *warp, output, region.step, device);
    if (const auto* sample = std::get_if<GridSample>(&operation))
        return rankGrids(source, *sample, output, device);
    if (device.holdsAtOnce(output.values() / 2))
        return kInOrder<ValueCopy, RowCopy>;
    return kInOrder<RowCopy>;
}

} // namespace warplens::cuda
