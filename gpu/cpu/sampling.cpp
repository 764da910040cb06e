// Warp and grid share one sampler, and differ only in how they make a run of coordinates.

#include "gpu/core/parallel.h"
#include "gpu/cpu/cpu.h"
#include "gpu/cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/cpu/sampling.cpp"
#include <hwy/foreach_target.h>

#include "gpu/cpu/sampler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {

/// The sampler reads whole vectors, so the coordinates must reach to the end of the last one.
HWY_INLINE Index wholeVectors(Index count) {
    return ceilDiv(count, kLanes) * kLanes;
}

/// `output` is rows `firstRow` onward of the window, for one batch item.
void warpRows(const TensorView& source, const Warp& warp, const Window& window, Index firstRow,
              const MutableTensorView& output) {
    const SampledImage image{
        source, {source.shape.width, warp.padding}, {source.shape.height, warp.padding}, warp.fill};
    const RunSampler sample = samplerFor(source.type, warp.mode);
    const auto& m = warp.outputToSource.m;
    AxisRun xs;
    AxisRun ys;
    // Down a strip rather than along a row: a turned image is then read from the cache.
    for (Index column = 0; column < window.width; column += kRunLength) {
        const Index count = std::min(kRunLength, window.width - column);
        const Index x = window.pixelX(column);
        for (Index row = 0; row < output.shape.height; ++row) {
            const auto y = static_cast<double>(window.pixelY(firstRow + row));
            warpAxisRun(m[0], m[1] * y + m[2], x, window.step, wholeVectors(count), warp.mode,
                        image.x, xs);
            warpAxisRun(m[3], m[4] * y + m[5], x, window.step, wholeVectors(count), warp.mode,
                        image.y, ys);
            sample(image, xs, ys, output.crop({column, row, count, 1}));
        }
    }
}

/// `grid` and `output` are the same rows of one batch item.
void gridRows(const TensorView& source, const TensorView& grid, const GridOptions& options,
              const MutableTensorView& output) {
    WarpPadding tapPadding = WarpPadding::Constant;
    if (options.mode == Interpolation::Bicubic && options.padding == GridPadding::Border)
        tapPadding = WarpPadding::Border;
    if (options.mode == Interpolation::Bicubic && options.padding == GridPadding::Reflection)
        tapPadding = options.alignCorners ? WarpPadding::Reflect101 : WarpPadding::Reflect;
    const Fill zero{0};
    const SampledImage image{
        source, {source.shape.width, tapPadding}, {source.shape.height, tapPadding}, zero};
    const RunSampler sample = samplerFor(source.type, options.mode);
    AxisRun xs;
    AxisRun ys;
    for (Index row = 0; row < grid.shape.height; ++row) {
        for (Index column = 0; column < grid.shape.width; column += kRunLength) {
            const Index count = std::min(kRunLength, grid.shape.width - column);
            const float* points = grid.values<float>() + grid.offset(0, 0, row, column);
            for (Index i = 0; i < wholeVectors(count); ++i) {
                const float* point = points + std::min(i, count - 1) * grid.strides.column;
                xs.fraction[i] = point[0];
                ys.fraction[i] = point[grid.strides.channel];
            }
            gridAxisRun(options, count, image.x, xs);
            gridAxisRun(options, count, image.y, ys);
            sample(image, xs, ys, output.crop({column, row, count, 1}));
        }
    }
}

const char* targetName() {
    return hwy::TargetName(HWY_TARGET);
}

} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warplens::cpu {

HWY_EXPORT(warpRows);
HWY_EXPORT(gridRows);
HWY_EXPORT(targetName);

namespace {

constexpr Index kBandRows = 16;

/// Runs `work(item, band)` for bands of rows that cover every batch item.
template <class Work>
void parallelBands(const Shape& shape, const Work& work) {
    const Index bands = ceilDiv(shape.height, kBandRows);
    parallelFor(shape.batch * bands, ceilDiv(rowGrain(shape), kBandRows),
                [&](Index begin, Index end) {
                    for (Index band = begin; band < end; ++band) {
                        const Index top = band % bands * kBandRows;
                        work(band / bands,
                             Window{0, top, shape.width, std::min(kBandRows, shape.height - top)});
                    }
                });
}

} // namespace

void evaluate(const TensorView& source, const Warp& warp, const Window& window,
              const MutableTensorView& output) {
    parallelBands(output.shape, [&](Index item, const Window& band) {
        HWY_DYNAMIC_DISPATCH(warpRows)
        (source.items(item, 1), warp, window, band.y, output.items(item, 1).crop(band));
    });
}

void evaluate(const TensorView& source, const GridSample& sample, const Window& window,
              const MutableTensorView& output) {
    const TensorView grid = sample.grid.crop(window);
    parallelBands(output.shape, [&](Index item, const Window& band) {
        HWY_DYNAMIC_DISPATCH(gridRows)
        (source.items(item, 1), grid.items(grid.shape.batch == 1 ? 0 : item, 1).crop(band),
         sample.options, output.items(item, 1).crop(band));
    });
}

std::string instructionSet() {
    return HWY_DYNAMIC_DISPATCH(targetName)();
}

} // namespace warplens::cpu
#endif
