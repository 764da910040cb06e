// How the direct kernels share their output among blocks and threads.
#pragma once

#include "gpu/cuda/general/general_launch.h"
#include "gpu/cuda/runtime/device_limits.h"
#include "gpu/cuda/sampling/narrow_view.cuh"
#include "gpu/cuda/sampling/pixel_blend.cuh"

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
    ChannelGroups groups;
    /// More than 1 where neighbouring threads take neighbouring channels of one pixel.
    std::uint16_t threadsPerPixel;
    std::uint16_t channelStep; ///< between one thread's channels

    static DirectImages of(const TensorView& source, const MutableTensorView& output,
                           int channelsPerThread) {
        const auto channels = static_cast<int>(source.shape.channels);
        const bool deep = source.strides.channel == 1 && channels > channelsPerThread;
        const int step = deep ? channels / channelsPerThread : 1;
        return {NarrowView<const T>::of(source),
                NarrowView<T>::of(output),
                static_cast<int>(output.shape.width),
                static_cast<int>(output.shape.height),
                ChannelGroups::of(deep ? channelsPerThread : channels, channelsPerThread),
                static_cast<std::uint16_t>(deep ? channels - (channelsPerThread - 1) * step : 1),
                static_cast<std::uint16_t>(step)};
    }

    template <class Shape>
    LaunchShape launchShape(const TensorView& target, Extent block) const {
        const bool skews = Shape::kSkewed && output.column == 1 && !rowsAlignToSectors(target);
        const Index columns = Index{width} + (skews ? kMostSkew : 0);
        return {{static_cast<unsigned>(ceilDiv(columns * threadsPerPixel, block.x)),
                 static_cast<unsigned>(ceilDiv(height, block.y * Shape::kRows)),
                 static_cast<unsigned>(target.shape.batch * groups.count)},
                block};
    }

    template <class Shape>
    __device__ DirectPlace place() const {
        const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
        const unsigned column = threadsPerPixel == 1 ? x : x / threadsPerPixel;
        DirectPlace place{groups.item(),
                          groups.firstChannel(Shape::kChannels) +
                              static_cast<int>(x - column * threadsPerPixel),
                          static_cast<int>(column),
                          static_cast<int>(blockIdx.y * blockDim.y * Shape::kRows + threadIdx.y)};
        if constexpr (Shape::kSkewed) {
            if (output.column == 1)
                place.column -= skewOf(output.item(place.item) +
                                       (unsigned(place.firstChannel) * output.channel +
                                        unsigned(place.firstRow) * output.row));
        }
        return place;
    }

    __device__ bool holds(const DirectPlace& place) const {
        return unsigned(place.column) < unsigned(width) && place.firstRow < height;
    }
};

inline bool suitsDirect(const TensorView& source, const TensorView& output) {
    return itemFitsInt(source) && itemFitsInt(output) && output.shape.height <= 4 * kMaxBlocksYZ &&
           source.shape.batch * source.shape.channels <= kMaxBlocksYZ;
}

template <class Pixel, int Taps, int Rows>
struct DirectShape {
    using Values = Pixel;
    using Value = typename Pixel::Value;
    static constexpr int kChannels = Values::kChannels;
    static constexpr int kTaps = Taps;
    static constexpr int kRows = Rows;
    /// Only nearest floats have so little else to do that it pays.
    static constexpr bool kSkewed =
        std::is_same_v<Value, float> && !Values::kWhole && Taps == 1 && Rows > 1;
};

/// Calls `visit` with the DirectShape for this work.
template <class Visitor>
void withDirectShape(const TensorView& source, const TensorView& output, Interpolation mode,
                     const DirectLayout& layout, const Visitor& visit) {
    const bool small = DeviceLimits::current().holdsAtOnce(output.shape.values());
    withSampledType(source.type, [&](auto zero) {
        withTaps(mode, [&](auto taps) {
            using T = decltype(zero);
            constexpr int kTaps = decltype(taps)::value;
            // Enough rows to keep memory busy. More would cost registers, and room in the cache.
            constexpr int kGreyRows = kTaps == 4 ? 2 : kTaps == 1 && sizeof(T) == 1 ? 8 : 4;
            constexpr int kColourRows = kTaps == 1 && sizeof(T) == 4 ? 2 : 4 / kTaps;
            if (small)
                visit(DirectShape<PixelValues<T, 1>, kTaps, 1>{});
            else if (source.shape.channels < 3 || layout.splitsChannels)
                visit(DirectShape<PixelValues<T, 1>, kTaps, kGreyRows>{});
            else if (source.shape.channels == 3)
                visit(DirectShape<PixelValues<T, 3>, kTaps, kColourRows>{});
            else if (hasWholePixels(source) && hasWholePixels(output))
                visit(DirectShape<PixelValues<T, 4, true>, kTaps, kColourRows>{});
            else
                visit(DirectShape<PixelValues<T, 4>, kTaps, kColourRows>{});
        });
    });
}

} // namespace warplens::cuda
