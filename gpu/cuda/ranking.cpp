// The thresholds here are where the kernels' times cross in tests/bench/gpu_sweep.py.
//
// All warps but TiledWarp give the same bits, and so do all grids, so their choice may follow the
// window. TiledWarp's follows the whole output, so that a window still equals its crop.

#include "gpu/cuda/ranking.h"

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
    const Index taps = tapsPerAxis(mode);
    // Interleaved pixels also gain from being stored together.
    const Index gain = source.strides.column > 1 && taps < 4 ? 4 : 1;
    return !device.holdsAtOnce(output.values() * taps * taps * gain / 64);
}

Index pixelBytes(const TensorView& source) {
    return source.strides.column * bytesPerValue(source.type);
}

bool suitsBoxes(const TensorView& source, const Warp& warp, Index step) {
    // With no box to share it can still take planes one by one. The direct kernel takes several at
    // once, and where the padding repeats the source they evict each other from the cache.
    if (isSparse(warp, step))
        return source.strides.column == 1 && source.shape.channels > 1 &&
               warp.mode == Interpolation::Nearest && warp.padding > WarpPadding::Border;
    // Boxes of wide pixels soon cost too many resident blocks, and upright rows read well directly.
    const bool upright = std::abs(warp.outputToSource.m[3]) < 0.25;
    return std::abs(warp.outputToSource.determinant()) <= 2 ||
           pixelBytes(source) < (upright ? 4 : 16);
}

std::span<const Kernel> rankWarps(const TensorView& source, const Warp& warp, const Shape& output,
                                  Index step, const DeviceLimits& device) {
    const double shrink = std::abs(warp.outputToSource.determinant());
    const auto area = [](Size size) { return static_cast<double>(size.width * size.height); };
    // It is slow to stage padding other than a fill.
    const bool staysInside = warp.padding == WarpPadding::Constant ||
                             shrink * area(warp.outputSize) <= area(source.size());
    const bool tiled = staysInside && area(warp.outputSize) >= 2e6;

    const bool boxed =
        suitsBoxes(source, warp, step) && repaysBoxes(source, warp.mode, output, device);
    if (tiled) {
        if (boxed)
            return kInOrder<TiledWarp, BoxedWarp, DirectWarp>;
        return kInOrder<TiledWarp, DirectWarp, BoxedWarp>;
    }
    if (boxed)
        return kInOrder<BoxedWarp, DirectWarp>;
    return kInOrder<DirectWarp, BoxedWarp>;
}

std::span<const Kernel> rankGrids(const TensorView& source, const GridOptions& options,
                                  const Shape& output, const DeviceLimits& device) {
    if (pixelBytes(source) > 8 || !repaysBoxes(source, options.mode, output, device))
        return kInOrder<ResidentGrid, PlanarGrid, DirectGrid, BoxedGrid>;
    return kInOrder<ResidentGrid, PlanarGrid, BoxedGrid, DirectGrid>;
}

} // namespace

bool isSparse(const Warp& warp, Index step) {
    const int taps = tapsPerAxis(warp.mode);
    return std::abs(warp.outputToSource.determinant()) * static_cast<double>(step * step) >
           2 * taps * taps;
}

std::span<const Kernel> rankKernels(const TensorView& source, const Operation& operation,
                                    const Window& window, const Shape& output,
                                    const DeviceLimits& device) {
    if (const auto* warp = std::get_if<Warp>(&operation))
        return rankWarps(source, *warp, output, window.step, device);
    if (const auto* sample = std::get_if<GridSample>(&operation))
        return rankGrids(source, sample->options, output, device);
    if (device.holdsAtOnce(output.values() / 2))
        return kInOrder<ValueCopy, RowCopy>;
    return kInOrder<RowCopy>;
}

} // namespace warplens::cuda
