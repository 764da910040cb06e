// The sampler of the direct kernels, which read their taps straight from global memory.
//
// Beside the general sampler it has 32-bit offsets, and a thread issues the loads of several rows
// or channels before it uses the first. Where no tap needs padding, it skips every check.
#pragma once

#include "gpu/cuda/general_launch.h"

#include <limits>

namespace warplens::cuda {

inline bool itemFitsInt(const TensorView& view) {
    return view.items(0, 1).spanBytes() < std::numeric_limits<int>::max();
}

/// Whether a grid sample is bilinear on planar f32, with points that can be read as float2.
inline bool isPlanarBilinear(const TensorView& source, const GridOptions& options,
                             const TensorView& grid, const TensorView& output) {
    const bool gridIsPairs = grid.hasInterleavedRows() && grid.strides.row % 2 == 0 &&
                             grid.strides.batch % 2 == 0 &&
                             reinterpret_cast<std::uintptr_t>(grid.data) % sizeof(float2) == 0;
    return source.type == PixelType::F32 && options.mode == Interpolation::Bilinear &&
           source.strides.column == 1 && output.strides.column == 1 && gridIsPairs &&
           itemFitsInt(source) && itemFitsInt(grid) && itemFitsInt(output);
}

/// Added to a coordinate, it makes positionOf round and not cut.
constexpr long long kHalfFractionStep = 1 << 8;

/// From 32.32 fixed point, with no conversion, as those are slow.
__device__ inline AxisPosition positionOf(long long fixed) {
    // The fraction's top 23 bits, as the mantissa of a float from 1 to 2.
    return {static_cast<int>(fixed >> 32),
            __uint_as_float(0x3F800000 | static_cast<unsigned>(fixed) >> 9) - 1};
}

/// A view whose offsets within one batch item fit an int.
template <class T>
struct NarrowView {
    T* data;
    Index item;
    int channel;
    int row;
    int column;

    template <class View>
    static NarrowView of(const View& view) {
        const Strides& strides = view.strides;
        return {view.template values<std::remove_const_t<T>>(), strides.batch,
                static_cast<int>(strides.channel), static_cast<int>(strides.row),
                static_cast<int>(strides.column)};
    }
};

/// Shares the channels out among blocks, `perThread` to each.
struct ChannelGroups {
    int channels;
    unsigned count;

    static ChannelGroups of(Index channels, int perThread) {
        return {static_cast<int>(channels), static_cast<unsigned>(ceilDiv(channels, perThread))};
    }

    __device__ unsigned item() const { return count == 1 ? blockIdx.z : blockIdx.z / count; }
    /// The last group overlaps the one before it rather than being short; both write the same bits.
    __device__ int firstChannel(int perThread) const {
        return min(static_cast<int>(blockIdx.z - item() * count) * perThread, channels - perThread);
    }
};

template <class T>
struct DirectImages {
    NarrowView<const T> source;
    NarrowView<T> output;
    int width;
    int height;
    ChannelGroups groups;
};

template <int Channels, int Taps>
struct DirectShape {
    static constexpr int kChannels = Channels;
    static constexpr int kTaps = Taps;
    /// As many as keep about 16 loads in flight.
    static constexpr int kRows = Taps == 4 ? 1 : Channels == 1 ? 4 : Taps == 1 ? 2 : 1;
};

/// Calls `visit(zero of the pixel type, DirectShape)`.
template <class Visitor>
void withDirectShape(const TensorView& source, Interpolation mode, const Visitor& visit) {
    withPixelType(source.type, [&](auto zero) {
        withTaps(mode, [&](auto taps) {
            constexpr int kTaps = decltype(taps)::value;
            if (source.shape.channels < 3)
                visit(zero, DirectShape<1, kTaps>{});
            else if (source.shape.channels == 3)
                visit(zero, DirectShape<3, kTaps>{});
            else
                visit(zero, DirectShape<4, kTaps>{});
        });
    });
}

/// Out of line, as it is long, and all but a few warps skip it.
template <class T, int Taps>
__device__ __noinline__ void samplePadded(const NarrowView<const T>& source, const T* plane,
                                          int channels, const Axis& axisX, const Axis& axisY,
                                          AxisPosition x, AxisPosition y, const ChannelFill& fill,
                                          int firstChannel, T* out, int outChannel) {
    const AxisTaps<Taps, int> columns(x.whole, axisX, source.column);
    const AxisTaps<Taps, int> rows(y.whole, axisY, source.row);
    for (int c = 0; c < channels; ++c)
        out[c * outChannel] =
            blendPadded(plane + c * source.channel, columns, rows, x, y, fill[firstChannel + c]);
}

/// Writes `Shape::kRows` pixels of one output column, from `firstRow` down, where they lie in the
/// window.
template <class T, class Shape>
__device__ void sampleColumn(const DirectImages<T>& images, const Axis& axisX, const Axis& axisY,
                             const ChannelFill& fill, const AxisPosition (&xs)[Shape::kRows],
                             const AxisPosition (&ys)[Shape::kRows], int column, int firstRow) {
    constexpr int kTaps = Shape::kTaps;
    constexpr int kBefore = kTaps == 4 ? 1 : 0;
    const NarrowView<const T>& source = images.source;
    const NarrowView<T>& output = images.output;
    const unsigned item = images.groups.item();
    const int firstChannel = images.groups.firstChannel(Shape::kChannels);
    const T* plane = source.data + item * source.item + firstChannel * source.channel;
    T* out = output.data + item * output.item +
             (firstChannel * output.channel + firstRow * output.row + column * output.column);

    const auto holdsTaps = [](const Axis& axis, int whole) {
        return whole >= kBefore && whole <= axis.length - kTaps + kBefore;
    };
    bool interior = firstRow >= 0 && firstRow + Shape::kRows <= images.height;
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r)
        interior = interior && holdsTaps(axisX, xs[r].whole) && holdsTaps(axisY, ys[r].whole);
    if (!interior) {
#pragma unroll
        for (int r = 0; r < Shape::kRows; ++r) {
            if (static_cast<unsigned>(firstRow + r) < static_cast<unsigned>(images.height))
                samplePadded<T, kTaps>(source, plane, Shape::kChannels, axisX, axisY, xs[r], ys[r],
                                       fill, firstChannel, out + r * output.row, output.channel);
        }
        return;
    }

    float values[Shape::kRows][Shape::kChannels][kTaps][kTaps];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        const T* corner = plane + ((ys[r].whole - kBefore) * source.row +
                                   (xs[r].whole - kBefore) * source.column);
#pragma unroll
        for (int c = 0; c < Shape::kChannels; ++c) {
#pragma unroll
            for (int tap = 0; tap < kTaps * kTaps; ++tap)
                values[r][c][tap / kTaps][tap % kTaps] =
                    __ldg(corner + (c * source.channel + tap / kTaps * source.row +
                                    tap % kTaps * source.column));
        }
    }
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        const AxisWeights<kTaps> across(xs[r].fraction);
        const AxisWeights<kTaps> down(ys[r].fraction);
#pragma unroll
        for (int c = 0; c < Shape::kChannels; ++c)
            out[r * output.row + c * output.channel] =
                toPixel<T>(blend(values[r][c], across, down));
    }
}

} // namespace warplens::cuda
