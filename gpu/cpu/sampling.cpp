// Warp and grid share one sampler, and differ only in how they make a run of coordinates.

#include "gpu/core/parallel.h"
#include "gpu/cpu/cpu.h"
#include "gpu/cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/cpu/sampling.cpp"
#include <hwy/foreach_target.h>

#include "gpu/cpu/interior-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {

/// The sampler reads whole vectors, so the coordinates must reach to the end of the last one.
HWY_INLINE Index wholeVectors(Index count) {
    return ceilDiv(count, kLanes) * kLanes;
}

/// Splits each run into parts that are inside the image, nothing but fill, or neither.
class RunWriter {
public:
    RunWriter(const SampledImage& image, const TensorView& output, Interpolation mode)
        : m_image(image), m_taps(tapsPerAxis(mode)), m_general(samplerFor(output.type, mode)),
          m_interior(interiorSamplerFor(image.source, output, mode)) {}

    HWY_INLINE void write(const AxisRun& xs, const AxisRun& ys,
                          const MutableTensorView& output) const {
        const Index width = output.shape.width;
        const Index inVectors = width / kLanes * kLanes;
        // Most runs are of one kind throughout.
        const bool uniform = inVectors > 0 && kindOf(xs, ys, {0, inVectors}) == Kind::Interior;
        for (Index begin = 0, end = 0; begin < inVectors; begin = end) {
            const Kind kind = uniform ? Kind::Interior : kindOf(xs, ys, {begin, begin + kLanes});
            end = uniform ? inVectors : begin + kLanes;
            while (end < inVectors && kindOf(xs, ys, {end, end + kLanes}) == kind)
                end += kLanes;
            if (kind == Kind::Fill)
                fill(output, {begin, end});
            else
                (kind == Kind::Interior ? m_interior : m_general)(m_image, xs, ys, {begin, end},
                                                                  output);
        }
        if (inVectors < width)
            m_general(m_image, xs, ys, {inVectors, width}, output);
    }

private:
    enum class Kind { Interior, Fill, General };

    /// Whether the taps of a part lie inside an axis, short of its last `margin` pixels.
    HWY_INLINE bool inside(const AxisRun& run, RunPart part, const Axis& axis, int margin) const {
        const Integers d;
        const int before = m_taps == 4 ? 1 : 0;
        auto lowest = hn::Load(d, &run.whole[part.begin]);
        auto highest = lowest;
        for (Index i = part.begin + kLanes; i < part.end; i += kLanes) {
            lowest = hn::Min(lowest, hn::Load(d, &run.whole[i]));
            highest = hn::Max(highest, hn::Load(d, &run.whole[i]));
        }
        return hn::AllFalse(
            d, hn::Or(hn::Lt(lowest, hn::Set(d, before)),
                      hn::Gt(highest, hn::Set(d, axis.length - m_taps + before - margin))));
    }

    /// For one vector.
    HWY_INLINE bool outside(const AxisRun& run, Index at, const Axis& axis) const {
        const Integers d;
        const auto first = hn::Load(d, &run.whole[at]) - hn::Set(d, m_taps == 4 ? 1 : 0);
        return hn::AllFalse(
            d, hn::And(hn::Gt(first, hn::Set(d, -m_taps)), hn::Lt(first, hn::Set(d, axis.length))));
    }

    HWY_INLINE Kind kindOf(const AxisRun& xs, const AxisRun& ys, RunPart part) const {
        // Short of the last row, whose end the copies could read past.
        if (m_interior != nullptr && inside(xs, part, m_image.x, 0) &&
            inside(ys, part, m_image.y, 1))
            return Kind::Interior;
        const Index at = part.begin;
        const Floats d;
        const bool isFill = m_image.x.padding == WarpPadding::Constant &&
                            (outside(xs, at, m_image.x) || outside(ys, at, m_image.y)) &&
                            hn::AllFalse(d, hn::IsNaN(hn::Load(d, &xs.fraction[at]) +
                                                      hn::Load(d, &ys.fraction[at])));
        return isFill ? Kind::Fill : Kind::General;
    }

    void fill(const MutableTensorView& output, RunPart part) const {
        withSampledType(output.type, [&]<class T>(T) HWY_ATTR {
            const Index stride = output.strides.column;
            for (Index channel = 0; channel < output.shape.channels; ++channel) {
                const auto wanted = static_cast<float>(fillFor(m_image.fill, channel));
                const T value = hn::GetLane(toPixels<T>(hn::Set(Floats(), wanted)));
                T* row = output.values<T>() + output.offset(0, channel, 0, 0);
                for (Index x = part.begin; x < part.end; ++x)
                    row[x * stride] = value;
            }
        });
    }

    const SampledImage& m_image;
    int m_taps;
    RunSampler m_general;
    RunSampler m_interior;
};

/// `output` is rows `firstRow` onward of the region, for one batch item.
void warpRows(const TensorView& source, const Warp& warp, const Region& region, Index firstRow,
              const MutableTensorView& output) {
    const SampledImage image{
        source, {source.shape.width, warp.padding}, {source.shape.height, warp.padding}, warp.fill};
    const RunWriter writer(image, output, warp.mode);
    const WarpAxis across(warp.outputToSource.m.data(), warp.mode, image.x, region.step);
    const WarpAxis down(warp.outputToSource.m.data() + 3, warp.mode, image.y, region.step);
    AxisRun xs;
    AxisRun ys;
    // Down a strip rather than along a row: a turned image is then read from the cache.
    for (Index column = 0, count = 0; column < region.width; column += count) {
        const Index x = region.pixelX(column);
        count =
            std::min(kRunLength - (region.step == 1 ? x % kRunLength : 0), region.width - column);
        for (Index row = 0; row < output.shape.height; ++row) {
            const auto y = static_cast<double>(region.pixelY(firstRow + row));
            across.fill(x, y, wholeVectors(count), xs);
            down.fill(x, y, wholeVectors(count), ys);
            writer.write(xs, ys, output.crop({column, row, count, 1}));
        }
    }
}

/// `output` is all of the lattice, for one batch item.
void warpLatticeRows(const TensorView& source, const Warp& warp, const Lattice& lattice,
                     const MutableTensorView& output) {
    const SampledImage image{
        source, {source.shape.width, warp.padding}, {source.shape.height, warp.padding}, warp.fill};
    const RunWriter writer(image, output, warp.mode);
    const WarpAxis across(warp.outputToSource.m.data(), warp.mode, image.x, 1);
    const WarpAxis down(warp.outputToSource.m.data() + 3, warp.mode, image.y, 1);
    std::array<Index, kRunLength> columns{};
    AxisRun xs{};
    AxisRun ys{};
    for (Index column = 0; column < output.shape.width; column += kRunLength) {
        const Index count = std::min(kRunLength, output.shape.width - column);
        for (Index i = 0; i < count; ++i)
            columns[i] = lattice.pixelX(column + i);
        for (Index row = 0; row < output.shape.height; ++row) {
            const auto y = static_cast<double>(lattice.pixelY(row));
            across.pick(std::span(columns).first(count), y, xs);
            down.pick(std::span(columns).first(count), y, ys);
            writer.write(xs, ys, output.crop({column, row, count, 1}));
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
    const RunWriter writer(image, output, options.mode);
    AxisRun xs;
    AxisRun ys;
    for (Index row = 0; row < grid.shape.height; ++row) {
        for (Index column = 0; column < grid.shape.width; column += kRunLength) {
            const Index count = std::min(kRunLength, grid.shape.width - column);
            const float* points = grid.values<float>() + grid.offset(0, 0, row, column);
            Index i = 0;
            for (; grid.hasInterleavedRows() && i + kLanes <= count; i += kLanes) {
                FloatVector x;
                FloatVector y;
                hn::LoadInterleaved2(Floats(), points + 2 * i, x, y);
                hn::Store(x, Floats(), &xs.fraction[i]);
                hn::Store(y, Floats(), &ys.fraction[i]);
            }
            for (; i < wholeVectors(count); ++i) {
                const float* point = points + std::min(i, count - 1) * grid.strides.column;
                xs.fraction[i] = point[0];
                ys.fraction[i] = point[grid.strides.channel];
            }
            gridAxisRun(options, count, image.x, xs);
            gridAxisRun(options, count, image.y, ys);
            writer.write(xs, ys, output.crop({column, row, count, 1}));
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
HWY_EXPORT(warpLatticeRows);
HWY_EXPORT(gridRows);
HWY_EXPORT(targetName);

namespace {

constexpr Index kBandRows = 64;

/// Runs `work(item, band)` for bands of rows that cover every batch item.
template <class Work>
void parallelBands(const Shape& shape, const Work& work) {
    const Index bands = ceilDiv(shape.height, kBandRows);
    parallelFor(shape.batch * bands, ceilDiv(rowGrain(shape), kBandRows),
                [&](Index begin, Index end) {
                    for (Index band = begin; band < end; ++band) {
                        const Index top = band % bands * kBandRows;
                        work(band / bands,
                             Region{0, top, shape.width, std::min(kBandRows, shape.height - top)});
                    }
                });
}

} // namespace

void evaluate(const TensorView& source, const Warp& warp, const Region& region,
              const MutableTensorView& output) {
    if (warp.arithmetic == Arithmetic::OpenCv4)
        return warpAsOpenCv4(source, warp, {region}, output);
    if (tryByteWarp(source, warp, region, output))
        return;
    parallelBands(output.shape, [&](Index item, const Region& band) {
        HWY_DYNAMIC_DISPATCH(warpRows)
        (source.items(item, 1), warp, region, band.y, output.items(item, 1).crop(band));
    });
}

void evaluate(const TensorView& source, const Warp& warp, const Lattice& lattice,
              const MutableTensorView& output) {
    if (lattice.isWholeRegion())
        return evaluate(source, warp, lattice.region, output);
    if (warp.arithmetic == Arithmetic::OpenCv4)
        return warpAsOpenCv4(source, warp, lattice, output);
    parallelBands(output.shape, [&](Index item, const Region& band) {
        const TensorView in = source.items(item, 1);
        const Lattice rows = lattice.band(band.y, band.height);
        const MutableTensorView out = output.items(item, 1).crop(band);
        if (!tryByteWarp(in, warp, rows, out))
            HWY_DYNAMIC_DISPATCH(warpLatticeRows)(in, warp, rows, out);
    });
}

void evaluate(const TensorView& source, const GridSample& sample, const Region& region,
              const MutableTensorView& output) {
    const TensorView grid = sample.grid.crop(region);
    parallelBands(output.shape, [&](Index item, const Region& band) {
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
