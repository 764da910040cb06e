// The sampler of the direct kernels, which read their taps straight from global memory.
//
// Beside the general sampler it has 32-bit offsets, and a thread issues the loads of several rows
// or channels before it uses the first. Where no tap needs padding, it skips every check.
#pragma once

#include "gpu/cuda/device_limits.h"
#include "gpu/cuda/general_launch.h"
#include "gpu/cuda/narrow_view.cuh"
#include "gpu/cuda/pixel_blend.cuh"

#include <optional>

namespace warplens::cuda {

/// What one thread makes: a few channels of a few pixels in one column.
struct DirectPlace {
    unsigned item;
    int firstChannel;
    int column;
    int firstRow;

    /// A block's rows apart, so that each load of a warp is still one compact patch.
    __device__ int row(int index) const { return firstRow + index * blockDim.y; }
};

/// How the threads of a block share its part of the output.
struct DirectLayout {
    /// For turned sampling: a warp is a squat patch, which touches few source rows at any angle.
    static constexpr Extent kSquat{16, 8, 1};
    /// Where the stores count for most. Rows that are not aligned share sectors between blocks,
    /// and this has the fewest of those.
    static constexpr Extent kWide{128, 2, 1};
    static constexpr Extent kLevel{32, 4, 1};
    static constexpr Extent kSteep{8, 16, 1};

    Extent block;
    /// One channel for each thread. Under a strong shrink, several would evict each other.
    bool splitsChannels = false;

    /// Threads side by side take the channels of one pixel, so a warp is in one row regardless.
    static std::optional<DirectLayout> forFeatures(const TensorView& source, Interpolation mode) {
        if (source.strides.channel != 1 || source.shape.channels < 16)
            return std::nullopt;
        return DirectLayout{mode == Interpolation::Nearest ? kWide : kLevel};
    }
};

template <class T>
struct DirectImages {
    NarrowView<const T> source;
    NarrowView<T> output;
    int width;
    int height;
    unsigned items;
    ChannelGroups groups;
    /// More than 1 where neighbouring threads take neighbouring channels of one pixel.
    unsigned threadsPerPixel;
    int channelStep; ///< between one thread's channels

    static DirectImages of(const TensorView& source, const MutableTensorView& output,
                           int channelsPerThread) {
        const auto channels = static_cast<int>(source.shape.channels);
        const bool deep = source.strides.channel == 1 && channels > channelsPerThread;
        const int step = deep ? channels / channelsPerThread : 1;
        return {NarrowView<const T>::of(source),
                NarrowView<T>::of(output),
                static_cast<int>(output.shape.width),
                static_cast<int>(output.shape.height),
                static_cast<unsigned>(source.shape.batch),
                ChannelGroups::of(deep ? channelsPerThread : channels, channelsPerThread),
                static_cast<unsigned>(deep ? channels - (channelsPerThread - 1) * step : 1),
                step};
    }

    LaunchShape launchShape(Extent block, int rowsPerThread) const {
        return {{static_cast<unsigned>(ceilDiv(Index{width} * threadsPerPixel, block.x)),
                 static_cast<unsigned>(ceilDiv(height, block.y * rowsPerThread)),
                 items * groups.count},
                block};
    }

    template <class Shape>
    __device__ DirectPlace place() const {
        const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
        const unsigned column = threadsPerPixel == 1 ? x : x / threadsPerPixel;
        return {groups.item(),
                groups.firstChannel(Shape::kChannels) +
                    static_cast<int>(x - column * threadsPerPixel),
                static_cast<int>(column),
                static_cast<int>(blockIdx.y * blockDim.y * Shape::kRows + threadIdx.y)};
    }

    __device__ bool holds(const DirectPlace& place) const {
        return place.column < width && place.firstRow < height;
    }
};

inline bool suitsDirect(const TensorView& source, const TensorView& output) {
    return itemFitsInt(source) && itemFitsInt(output) && output.shape.height <= 4 * kMaxBlocksYZ &&
           source.shape.batch * source.shape.channels <= kMaxBlocksYZ;
}

template <class Pixel, int Taps, int Rows>
struct DirectShape {
    using Values = Pixel;
    static constexpr int kChannels = Values::kChannels;
    static constexpr int kTaps = Taps;
    static constexpr int kRows = Rows;
};

/// Calls `visit(zero of the pixel type, DirectShape)`.
template <class Visitor>
void withDirectShape(const TensorView& source, const TensorView& output, Interpolation mode,
                     const DirectLayout& layout, const Visitor& visit) {
    const bool small = DeviceLimits::current().holdsAtOnce(output.shape.values());
    withPixelType(source.type, [&](auto zero) {
        withTaps(mode, [&](auto taps) {
            using T = decltype(zero);
            constexpr int kTaps = decltype(taps)::value;
            // As many rows as keep 16 loads or more in flight.
            constexpr int kColourRows = 4 / kTaps;
            if (small)
                visit(zero, DirectShape<PixelValues<T, 1>, kTaps, 1>{});
            else if (source.shape.channels < 3 || layout.splitsChannels)
                visit(zero, DirectShape < PixelValues<T, 1>, kTaps, kTaps == 4 ? 2 : 4 > {});
            else if (source.shape.channels == 3)
                visit(zero, DirectShape<PixelValues<T, 3>, kTaps, kColourRows>{});
            else if (hasWholePixels(source) && hasWholePixels(output))
                visit(zero, DirectShape<PixelValues<T, 4, true>, kTaps, kColourRows>{});
            else
                visit(zero, DirectShape<PixelValues<T, 4>, kTaps, kColourRows>{});
        });
    });
}

template <class T, class Shape, class Position>
__device__ void sampleColumn(const DirectImages<T>& images, const Axis& axisX, const Axis& axisY,
                             const ChannelFill& fill, const Position (&xs)[Shape::kRows],
                             const Position (&ys)[Shape::kRows], const DirectPlace& place) {
    using Values = typename Shape::Values;
    constexpr int kTaps = Shape::kTaps;
    constexpr int kBefore = kTaps == 4 ? 1 : 0;
    const NarrowView<const T>& source = images.source;
    const NarrowView<T>& output = images.output;
    const T* plane = source.data + place.item * source.item + place.firstChannel * source.channel;
    const unsigned channelStride = source.channel * images.channelStep;
    const auto read = [&](unsigned row, unsigned column) {
        return Values::readOnly(plane + (row + column), channelStride);
    };
    // The whole warp takes one path, rather than wait for its loads twice.
    const auto holdsForWarp = [&](const auto& test) {
        bool all = true;
#pragma unroll
        for (int r = 0; r < Shape::kRows; ++r)
            all = all && test(xs[r], ys[r]);
        return __all_sync(__activemask(), all);
    };
    const auto holdsTaps = [](const Axis& axis, Position at, int margin) {
        return at.whole >= kBefore + margin && at.whole <= axis.length - kTaps + kBefore - margin;
    };
    const auto missesImage = [](const Axis& axis, Position at) {
        return at.whole - kBefore >= axis.length || at.whole - kBefore <= -kTaps;
    };

    // Steps that the compiler knows become part of each load.
    constexpr int kChannels = Shape::kChannels;
    const bool dense =
        Values::kWhole || (source.column == kChannels && (kChannels == 1 || source.channel == 1));
    Values results[Shape::kRows];
    const auto blendInterior = [&](auto columnStep, const auto& readTap) {
#pragma unroll
        for (int r = 0; r < Shape::kRows; ++r) {
            const unsigned corner =
                (ys[r].whole - kBefore) * source.row + (xs[r].whole - kBefore) * columnStep;
            results[r] = blendTaps<Values, kTaps>(xs[r], ys[r], [&](int j, int i) {
                return readTap(plane + (corner + j * source.row), i);
            });
        }
    };
    // Wide loads reach a little past the taps, and must stay inside the row.
    constexpr bool kReadsQuads = std::is_same_v<Values, PixelValues<float, 3>> && kTaps == 4;
    constexpr int kMargin = kReadsWords<Values, kTaps> || kReadsQuads ? 2 : 0;
    if (holdsForWarp([&](Position x, Position y) {
            return holdsTaps(axisX, x, kMargin) && holdsTaps(axisY, y, 0);
        })) {
        if (dense) {
            blendInterior(kChannels, [](const T* row, int i) {
                if constexpr (kReadsWords<Values, kTaps>)
                    return tapFromWords<Values>(row, i,
                                                [](const unsigned* word) { return __ldg(word); });
                else if constexpr (kReadsQuads)
                    return tapFromQuads(row, i);
                else
                    return Values::readOnly(row + i * kChannels);
            });
        } else if (kChannels > 1 && kTaps > 1 && source.column == 1) {
            blendInterior(
                1, [&](const T* row, int i) { return Values::readOnly(row + i, channelStride); });
        } else {
            blendInterior(source.column, [&](const T* row, int i) {
                return Values::readOnly(row + unsigned(i * source.column), channelStride);
            });
        }
    } else if (kTaps < 4 && axisX.padding == WarpPadding::Border) {
        const auto clamped = [](const Axis& axis, int position) -> unsigned {
            return min(max(position, 0), axis.length - 1);
        };
#pragma unroll
        for (int r = 0; r < Shape::kRows; ++r) {
            results[r] = blendTaps<Values, kTaps>(xs[r], ys[r], [&](int j, int i) {
                return read(clamped(axisY, ys[r].whole + j) * source.row,
                            clamped(axisX, xs[r].whole + i) * source.column);
            });
        }
    } else if (axisX.padding != WarpPadding::Constant) {
#pragma unroll
        for (int r = 0; r < Shape::kRows; ++r) {
            const AxisTaps<kTaps, unsigned> columns(xs[r].whole, axisX, source.column);
            const AxisTaps<kTaps, unsigned> rows(ys[r].whole, axisY, source.row);
            results[r] = blendTaps<Values, kTaps>(xs[r], ys[r], [&](int j, int i) {
                return read(rows.offset[j], columns.offset[i]);
            });
        }
    } else if (holdsForWarp([&](Position x, Position y) {
                   return (missesImage(axisX, x) || missesImage(axisY, y)) &&
                          (kTaps == 1 || !(x.isNan() || y.isNan()));
               })) {
#pragma unroll
        for (int r = 0; r < Shape::kRows; ++r)
            results[r] = Values::filled(fill, place.firstChannel, images.channelStep);
    } else {
        float fills[Shape::kChannels];
#pragma unroll
        for (int c = 0; c < Shape::kChannels; ++c)
            fills[c] = fill[place.firstChannel + c * images.channelStep];
#pragma unroll
        for (int r = 0; r < Shape::kRows; ++r)
            results[r] = blendPaddedTaps<Values>(
                AxisTaps<kTaps, unsigned>(xs[r].whole, axisX, source.column),
                AxisTaps<kTaps, unsigned>(ys[r].whole, axisY, source.row), xs[r], ys[r], fills,
                read);
    }

    T* item = output.data + place.item * output.item;
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
        if (r > 0 && place.row(r) >= images.height)
            break;
        const unsigned at = place.firstChannel * output.channel + place.column * output.column +
                            place.row(r) * output.row;
        if constexpr (Values::kWhole) {
            results[r].stream(item + at);
        } else {
#pragma unroll
            for (int c = 0; c < Shape::kChannels; ++c)
                item[at + c * images.channelStep * output.channel] = results[r].of[c];
        }
    }
}

} // namespace warplens::cuda
