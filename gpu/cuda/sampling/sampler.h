// Pads, reads and blends the taps of one output pixel. Compiles for the host too.
#pragma once

#include "gpu/cuda/sampling/coordinates.h"

#include <algorithm>
#include <limits>

namespace warplens::cuda {

/// The fill, small enough to travel as a kernel argument.
struct ChannelFill {
    static constexpr int kCapacity = 16;

    float values[kCapacity] = {};
    /// 0 for a uniform fill: threads that read different arguments must take turns.
    int channelMask = 0;

    /// For the channels from `first` on. Past kCapacity only a uniform fill is right.
    static ChannelFill of(const Fill& fill, Index first, Index channels) {
        ChannelFill result;
        result.channelMask = fill.size() == 1 ? 0 : kCapacity - 1;
        for (Index i = 0; i < kCapacity; ++i)
            result.values[i] = static_cast<float>(fillFor(fill, i < channels ? first + i : first));
        return result;
    }

    [[nodiscard]] bool isZero() const {
        return std::ranges::all_of(values, [](float v) { return v == 0 && !std::signbit(v); });
    }
    [[nodiscard]] bool isWhole() const {
        return std::ranges::all_of(values, [](float v) { return v == std::floor(v); });
    }

    WARPLENS_PORTABLE float operator[](Index channel) const {
        return values[channel & channelMask];
    }
};

/// Integers round half up and saturate; NaN becomes 0.
template <class T>
WARPLENS_PORTABLE T toPixel(float value) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_integral_v<T>) {
        // The conversion saturates by itself.
        unsigned pixel;
        if constexpr (sizeof(T) == 1)
            asm("cvt.rzi.u8.f32 %0, %1;" : "=r"(pixel) : "f"(value + 0.5F));
        else
            asm("cvt.rzi.u16.f32 %0, %1;" : "=r"(pixel) : "f"(value + 0.5F));
        return static_cast<T>(pixel);
    }
#endif
    if constexpr (std::is_integral_v<T>)
        return static_cast<T>(std::fmin(std::fmax(value + 0.5F, 0.0F),
                                        static_cast<float>(std::numeric_limits<T>::max())));
    else
        return value;
}

template <int Taps>
struct AxisWeights {
    float of[Taps];

    /// `scale` is a power of two, and `cubic` is bicubic's coefficient.
    template <class Position>
    WARPLENS_PORTABLE explicit AxisWeights(Position position, float scale = 1,
                                           [[maybe_unused]] float cubic = -0.75F) {
        [[maybe_unused]] const float a = position.fractionTimes(1);
        [[maybe_unused]] const float b = 1 - a;
        [[maybe_unused]] const float scaledA = position.fractionTimes(scale);
        [[maybe_unused]] const float scaledB = scale - scaledA;
        if constexpr (Taps == 1) {
            of[0] = scale;
        } else if constexpr (Taps == 2) {
            of[0] = scaledB;
            of[1] = scaledA;
        } else {
            // Factored, so that a weight near zero keeps its sign and its precision.
            const float outer = cubic * a * scaledB;
            of[0] = outer * b;
            of[1] = scaledB * std::fma(std::fma(-2 - cubic, a, 1.0F), a, 1.0F);
            of[2] = scaledA * std::fma(std::fma(-2 - cubic, b, 1.0F), b, 1.0F);
            of[3] = outer * a;
        }
    }
};

/// Every floating-point kernel blends here, so that they all give the same bits.
template <int Taps>
WARPLENS_PORTABLE float blend(const float (&values)[Taps][Taps], const AxisWeights<Taps>& x,
                              const AxisWeights<Taps>& y) {
    if constexpr (Taps == 1)
        return values[0][0];
    float sum = 0;
    WARPLENS_UNROLL
    for (int j = 0; j < Taps; ++j) {
        float rowSum = roundedProduct(values[j][0], x.of[0]);
        WARPLENS_UNROLL
        for (int i = 1; i < Taps; ++i)
            rowSum = std::fma(values[j][i], x.of[i], rowSum);
        sum = j == 0 ? roundedProduct(rowSum, y.of[0]) : std::fma(rowSum, y.of[j], sum);
    }
    return sum;
}

template <int Taps, class Offset>
struct AxisTaps {
    Offset offset[Taps]; ///< in values
    bool readsFill[Taps];
    bool readsSource = false;

    WARPLENS_PORTABLE AxisTaps(int whole, const Axis& axis, Offset stride) {
        int phase = axis.phaseOf(whole - (Taps == 4 ? 1 : 0));
        WARPLENS_UNROLL
        for (int k = 0; k < Taps; ++k, phase = axis.lessOnePeriod(phase + 1)) {
            offset[k] = axis.indexAt(phase) * stride;
            readsFill[k] = axis.padding == WarpPadding::Constant && !axis.holds(phase);
            readsSource |= !readsFill[k];
        }
    }
};

/// Blends taps in which the fill already stands for those outside.
template <class T, int Taps, class Columns, class Rows, class Position>
WARPLENS_PORTABLE T finishPadded(const float (&values)[Taps][Taps], const Columns& columns,
                                 const Rows& rows, Position x, Position y, float fill,
                                 float cubic = -0.75F) {
    const float sum = blend(values, AxisWeights<Taps>(x, 1, cubic), AxisWeights<Taps>(y, 1, cubic));
    // A pixel that reads nothing but the fill gets it exactly, not times a sum of weights.
    const bool onlyFill =
        !(columns.readsSource && rows.readsSource) && (Taps == 1 || !(x.isNan() || y.isNan()));
    return toPixel<T>(onlyFill ? fill : sum);
}

/// Writes all channels of one output pixel, for any strides and any size.
template <class T, int Taps>
WARPLENS_PORTABLE void samplePixel(const TensorView& source, Index item, const Axis& axisX,
                                   const Axis& axisY, AxisPosition x, AxisPosition y,
                                   const ChannelFill& fill, T* out, Index outChannelStride,
                                   float cubic = -0.75F) {
    const AxisTaps<Taps, Index> columns(x.whole, axisX, source.strides.column);
    const AxisTaps<Taps, Index> rows(y.whole, axisY, source.strides.row);
    for (Index channel = 0; channel < source.shape.channels; ++channel) {
        const T* plane = source.values<T>() + source.offset(item, channel, 0, 0);
        float values[Taps][Taps];
        WARPLENS_UNROLL
        for (int j = 0; j < Taps; ++j) {
            WARPLENS_UNROLL
            for (int i = 0; i < Taps; ++i)
                values[j][i] = rows.readsFill[j] || columns.readsFill[i]
                                   ? fill[channel]
                                   : static_cast<float>(plane[rows.offset[j] + columns.offset[i]]);
        }
        out[channel * outChannelStride] =
            finishPadded<T>(values, columns, rows, x, y, fill[channel], cubic);
    }
}

} // namespace warplens::cuda
