// The thresholds here are where the kernels' times cross in tests/bench/gpu_sweep.py.
//
// All warps but TiledWarp give the same bits, and so do all grids, so their choice may follow the
// window. TiledWarp's follows the whole output, so that a window still equals its crop.

#include "gpu/cuda/ranking.h"

#include "gpu/cuda/alignment.h"

#include <array>
#include <cmath>

namespace warplens::cuda {
namespace {

using enum Kernel;

template <Kernel... Kernels>
constexpr std::array kInOrder{Kernels...};

double area(Size size) {
    return static_cast<double>(size.width * size.height);
}

/// How the output's pixels fall on the source.
struct Sampling {
    double shrink; ///< source pixels for each one of the output
    double slope;  ///< source rows crossed by a step along the output's row
    double cover;  ///< the area sampled, padding included, over the source's

    Sampling(const TensorView& source, const Warp& warp, Size output, Index step)
        : shrink(std::abs(warp.outputToSource.determinant()) * static_cast<double>(step * step)),
          slope(std::abs(warp.outputToSource.m[3]) * static_cast<double>(step)),
          cover(shrink * area(output) / area(source.size())) {}
};

/// The boxed kernels have several steps in a row, whose latency only this much work makes up for.
bool repaysBoxes(const TensorView& source, Interpolation mode, const Shape& output,
                 const DeviceLimits& device) {
    // Interleaved pixels also gain from being stored together.
    const Index work = mode == Interpolation::Bicubic || source.strides.column > 1 ? 16 : 4;
    return !device.holdsAtOnce(output.values() * work / 64);
}

bool prefersTiles(const TensorView& source, const Warp& warp) {
    const Sampling whole(source, warp, warp.outputSize, 1);
    // Near a right angle, no pitch keeps a warp's reads out of each other's banks.
    const bool sideways = std::abs(warp.outputToSource.m[0]) < 0.02 && whole.slope > 0.4;
    // It is slow to stage padding other than a fill.
    const bool staysInside = warp.padding == WarpPadding::Constant || whole.cover <= 1.01;
    return staysInside && !sideways && whole.shrink <= (source.strides.column == 1 ? 1.5 : 2.1) &&
           area(warp.outputSize) >= 1.5e6;
}

bool prefersBoxes(const TensorView& source, const Warp& warp, const Shape& output, Index step,
                  const DeviceLimits& device) {
    if (!repaysBoxes(source, warp.mode, output, device))
        return false;
    const Sampling sampling(source, warp, output.size(), step);
    const Index taps = tapsPerAxis(warp.mode);
    // Tiles across an edge of the source are slow, and in a small image they are many.
    if (device.holdsAtOnce(output.width * output.height / (taps == 4 ? 3 : 8)) &&
        (sampling.cover > 0.7 || taps == 1))
        return false;
    // With no box to share, it still gathers the stores of patches that suit any angle.
    if (isSparse(warp, step))
        return sampling.slope >= 0.9 && sampling.cover >= 2 &&
               (warp.padding > WarpPadding::Border ||
                (taps == 1 && warp.padding == WarpPadding::Constant));

    // Boxes of wide pixels soon cost too many resident blocks, and level rows read well directly.
    const auto bytes = static_cast<double>(pixelBytes(source));
    const bool level = sampling.slope < 0.25;
    const bool oneLoad = source.strides.column == 1 || hasWholePixels(source);
    if (sampling.slope < 0.1 && oneLoad && pixelBytes(source) >= 4 * taps * taps)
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
    if (prefersBoxes(source, sample, output, device))
        return kInOrder<ResidentGrid, PlanarGrid, BoxedGrid, DirectGrid>;
    return kInOrder<ResidentGrid, PlanarGrid, DirectGrid, BoxedGrid>;
}

} // namespace

bool isSparse(const Warp& warp, Index step) {
    const int taps = tapsPerAxis(warp.mode);
    return std::abs(warp.outputToSource.determinant()) * static_cast<double>(step * step) >
           2 * taps * taps;
}

double apparentShrink(const TensorView& source, const GridSample& sample) {
    return area(source.size()) / area(sample.grid.size());
}

std::span<const Kernel> rankKernels(const TensorView& source, const Operation& operation,
                                    const Window& window, const Shape& output,
                                    const DeviceLimits& device) {
    if (const auto* warp = std::get_if<Warp>(&operation))
        return rankWarps(source, *warp, output, window.step, device);
    if (const auto* sample = std::get_if<GridSample>(&operation))
        return rankGrids(source, *sample, output, device);
    if (device.holdsAtOnce(output.values() / 2))
        return kInOrder<ValueCopy, RowCopy>;
    return kInOrder<RowCopy>;
}

} // namespace warplens::cuda
