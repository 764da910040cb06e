// The sampler of the direct kernels, which read their taps straight from global memory.
//
// Beside the general sampler it has 32-bit offsets, and a thread issues the loads of several rows
// or channels before it uses the first. Where no tap needs padding, it skips every check.
#pragma once

#include "gpu/cuda/direct/direct_layout.cuh"

namespace warplens::cuda {

/// A grid's fill, which costs nothing to read.
struct ZeroFill {
    __device__ int operator[](int) const { return 0; }
};

/// Makes one thread's pixels. The whole warp takes one path, rather than wait for its loads twice.
template <class Shape, class Position>
class DirectSampler {
    using Values = typename Shape::Values;
    using T = typename Values::Value;
    static constexpr int kChannels = Shape::kChannels;
    static constexpr int kTaps = Shape::kTaps;
    static constexpr int kRows = Shape::kRows;
    static constexpr int kBefore = kTaps == 4 ? 1 : 0;
    static constexpr bool kReadsQuads = std::is_same_v<Values, PixelValues<float, 3>> && kTaps == 4;

public:
    __device__ DirectSampler(const DirectImages<T>& images, const DirectPlace& place,
                             const Axis& axisX, const Axis& axisY, const Position (&xs)[kRows],
                             const Position (&ys)[kRows])
        : m_images(images), m_place(place), m_axisX(axisX), m_axisY(axisY), m_xs(xs), m_ys(ys),
          m_plane(settled(images.source.item(place.item) +
                          unsigned(place.firstChannel * images.source.channel))) {}

    template <class Fill>
    __device__ void sample(const Fill& fill) {
        // Grids pad the coordinates of fewer taps.
        constexpr bool kOnlyFills = std::is_same_v<Fill, ZeroFill> && kTaps < 4;
        withSteps([&](auto columnStep, auto channelStep) {
            if (!(kOnlyFills && kTaps == 1) && allInterior())
                blendInterior(columnStep, channelStep);
            else if (kOnlyFills || m_axisX.padding == WarpPadding::Constant)
                blendWithFill(columnStep, channelStep,
                              Values::filled(fill, m_place.firstChannel, m_images.channelStep));
            else
                blendFolded(columnStep, channelStep);
        });
        store();
    }

private:
    template <int Step>
    using Known = std::integral_constant<unsigned, Step>;

    /// Steps that the compiler knows become part of each load.
    template <class Visitor>
    __device__ void withSteps(const Visitor& visit) const {
        const NarrowView<const T>& source = m_images.source;
        const unsigned channelStep = source.channel * m_images.channelStep;
        if (Values::kWhole ||
            (source.column == kChannels && (kChannels == 1 || source.channel == 1)))
            visit(Known<kChannels>{}, Known<1>{});
        else if (kChannels > 1 && kTaps > 1 && source.column == 1)
            visit(Known<1>{}, channelStep);
        else
            visit(static_cast<unsigned>(source.column), channelStep);
    }

    template <class Test>
    __device__ bool holdsForWarp(const Test& test) const {
        bool all = true;
#pragma unroll
        for (int r = 0; r < kRows; ++r)
            all &= test(m_xs[r], m_ys[r]);
        return __all_sync(__activemask(), all);
    }

    __device__ bool allInterior() const {
        const auto holdsTaps = [](const Axis& axis, Position at, int margin) {
            return unsigned(at.whole - kBefore - margin) <
                   unsigned(max(axis.length - kTaps + 1 - 2 * margin, 0));
        };
        // Wide loads reach a little past the taps, and must stay inside the row.
        constexpr int kMargin = kReadsWords<Values, kTaps> || kReadsQuads ? 2 : 0;
        return holdsForWarp([&](Position x, Position y) {
            return holdsTaps(m_axisX, x, kMargin) & holdsTaps(m_axisY, y, 0);
        });
    }

    /// Wraps harmlessly for a tap outside the image.
    __device__ unsigned firstTap(int r, unsigned columnStep) const {
        return (m_ys[r].whole - kBefore) * unsigned(m_images.source.row) +
               (m_xs[r].whole - kBefore) * columnStep;
    }

    template <class ColumnStep, class ChannelStep>
    __device__ void blendInterior(ColumnStep columnStep, ChannelStep channelStep) {
        constexpr bool kDense = std::is_same_v<ChannelStep, Known<1>>;
#pragma unroll
        for (int r = 0; r < kRows; ++r) {
            const unsigned corner = firstTap(r, columnStep);
            m_results[r] = blendTaps<Values, kTaps>(m_xs[r], m_ys[r], [&](int j, int i) {
                const T* row = m_plane + (corner + j * m_images.source.row);
                if constexpr (kDense && kReadsWords<Values, kTaps>)
                    return tapFromWords<Values>(row, i,
                                                [](const unsigned* word) { return __ldg(word); });
                else if constexpr (kDense && kReadsQuads)
                    return tapFromQuads(row, i);
                else
                    return Values::readOnly(row + i * columnStep, channelStep);
            });
        }
    }

    template <class ColumnStep, class ChannelStep>
    __device__ void blendWithFill(ColumnStep columnStep, ChannelStep channelStep, Values fill) {
        const auto onlyFill = [&](Position x, Position y) {
            const auto misses = [](const Axis& axis, Position at) {
                return unsigned(at.whole - kBefore + kTaps - 1) >=
                       unsigned(axis.length + kTaps - 1);
            };
            return (misses(m_axisX, x) | misses(m_axisY, y)) & !x.isNan() & !y.isNan();
        };
        if (kTaps > 1 && holdsForWarp(onlyFill)) {
#pragma unroll
            for (int r = 0; r < kRows; ++r)
                m_results[r] = fill;
            return;
        }
#pragma unroll
        for (int r = 0; r < kRows; ++r) {
            const Position x = m_xs[r];
            const Position y = m_ys[r];
            const unsigned corner = firstTap(r, columnStep);
            m_results[r] = blendTaps<Values, kTaps>(x, y, [&](int j, int i) {
                const unsigned row = corner + j * m_images.source.row;
                // A row's first tap may lie before the image, while its others are inside.
                const T* tap = std::is_same_v<ColumnStep, unsigned>
                                   ? m_plane + (row + i * columnStep)
                                   : m_plane + static_cast<int>(row) + i * columnStep;
                return Values::readOnlyIf(m_axisY.holds(y.whole - kBefore + j) &
                                              m_axisX.holds(x.whole - kBefore + i),
                                          tap, channelStep, fill);
            });
            // A pixel that reads nothing but the fill gets it exactly, not times a sum of
            // weights.
            if (std::is_floating_point_v<T> && kTaps > 1 && onlyFill(x, y))
                m_results[r] = fill;
        }
    }

    template <class ColumnStep, class ChannelStep>
    __device__ void blendFolded(ColumnStep columnStep, ChannelStep channelStep) {
#pragma unroll
        for (int r = 0; r < kRows; ++r) {
            const AxisTaps<kTaps, unsigned> columns(m_xs[r].whole, m_axisX, columnStep);
            const AxisTaps<kTaps, unsigned> rows(m_ys[r].whole, m_axisY, m_images.source.row);
            m_results[r] = blendTaps<Values, kTaps>(m_xs[r], m_ys[r], [&](int j, int i) {
                return Values::readOnly(m_plane + (rows.offset[j] + columns.offset[i]),
                                        channelStep);
            });
        }
    }

    __device__ void store() const {
        const NarrowView<T>& output = m_images.output;
        T* item = settled(output.item(m_place.item));
        const unsigned first = m_place.firstChannel * output.channel +
                               m_place.column * output.column + m_place.firstRow * output.row;
        const auto storeRows = [&](auto channelStep) {
#pragma unroll
            for (int r = 0; r < kRows; ++r) {
                if (r > 0 && m_place.row(r) >= m_images.height)
                    break;
                T* pixel = item + (first + r * blockDim.y * output.row);
                if constexpr (Values::kWhole) {
                    m_results[r].stream(pixel);
                } else {
#pragma unroll
                    for (int c = 0; c < kChannels; ++c)
                        pixel[c * channelStep] = m_results[r].of[c];
                }
            }
        };
        const unsigned channelStep = m_images.channelStep * output.channel;
        if (Values::kWhole || kChannels == 1 || channelStep == 1)
            storeRows(Known<1>{});
        else
            storeRows(channelStep);
    }

    const DirectImages<T>& m_images;
    const DirectPlace& m_place;
    const Axis& m_axisX;
    const Axis& m_axisY;
    const Position (&m_xs)[kRows];
    const Position (&m_ys)[kRows];
    const T* m_plane;
    Values m_results[kRows];
};

} // namespace warplens::cuda
