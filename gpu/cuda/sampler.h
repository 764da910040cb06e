// Pads, reads and blends the taps of one output pixel. Compiles for the host too.
#pragma once

#include "gpu/cuda/coordinates.h"

#include <limits>

namespace warplens::cuda {

/// The fill, small enough to travel as a kernel argument.
struct ChannelFill {
    static constexpr int kCapacity = 16;

    float values[kCapacity] = {};

    /// For the channels from `first` on. Past kCapacity only a uniform fill is right.
    static ChannelFill of(const Fill& fill, Index first, Index channels) {
        ChannelFill result;
        for (Index i = 0; i < kCapacity; ++i)
            result.values[i] = static_cast<float>(fillFor(fill, i < channels ? first + i : first));
        return result;
    }

    WARPLENS_PORTABLE float operator[](Index channel) const {
        return values[channel & (kCapacity - 1)];
    }
};

/// Integers round half up and saturate; NaN becomes 0.
template <class T>
WARPLENS_PORTABLE T toPixel(float value) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<T>(std::fmin(std::fmax(value + 0.5F, 0.0F),
                                        static_cast<float>(std::numeric_limits<T>::max())));
    else
        return value;
}

template <int Taps>
struct AxisWeights {
    float of[Taps];

    WARPLENS_PORTABLE explicit AxisWeights(float a) {
        [[maybe_unused]] const float b = 1 - a;
        if constexpr (Taps == 1) {
            of[0] = 1;
        } else if constexpr (Taps == 2) {
            of[0] = b;
            of[1] = a;
        } else {
            // Factored, so that a weight near zero keeps its sign and its precision.
            of[0] = -0.75F * a * b * b;
            of[1] = b * std::fma(std::fma(-1.25F, a, 1.0F), a, 1.0F);
            of[2] = a * std::fma(std::fma(-1.25F, b, 1.0F), b, 1.0F);
            of[3] = -0.75F * b * a * a;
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
    Offset offset[Taps]; ///< in values; negative for a tap that reads the fill
    bool readsSource = false;

    WARPLENS_PORTABLE AxisTaps(int whole, const Axis& axis, Offset stride) {
        WARPLENS_UNROLL
        for (int k = 0; k < Taps; ++k) {
            const int index = axis.pad(whole + k - (Taps == 4 ? 1 : 0));
            offset[k] = index < 0 ? -1 : index * stride;
            readsSource |= index >= 0;
        }
    }
};

/// One channel of one output pixel, wherever its taps lie.
template <class T, int Taps, class Offset>
WARPLENS_PORTABLE T blendPadded(const T* plane, const AxisTaps<Taps, Offset>& columns,
                                const AxisTaps<Taps, Offset>& rows, AxisPosition x, AxisPosition y,
                                float fill) {
    // Such a pixel gets the fill exactly, not times a sum of weights.
    if (!(columns.readsSource && rows.readsSource) &&
        (Taps == 1 || !std::isnan(x.fraction + y.fraction)))
        return toPixel<T>(fill);
    float values[Taps][Taps];
    WARPLENS_UNROLL
    for (int j = 0; j < Taps; ++j) {
        WARPLENS_UNROLL
        for (int i = 0; i < Taps; ++i)
            values[j][i] = rows.offset[j] < 0 || columns.offset[i] < 0
                               ? fill
                               : static_cast<float>(plane[rows.offset[j] + columns.offset[i]]);
    }
    return toPixel<T>(blend(values, AxisWeights<Taps>(x.fraction), AxisWeights<Taps>(y.fraction)));
}

/// Writes all channels of one output pixel, for any strides and any size.
template <class T, int Taps>
WARPLENS_PORTABLE void samplePixel(const TensorView& source, Index item, const Axis& axisX,
                                   const Axis& axisY, AxisPosition x, AxisPosition y,
                                   const ChannelFill& fill, T* out, Index outChannelStride) {
    const AxisTaps<Taps, Index> columns(x.whole, axisX, source.strides.column);
    const AxisTaps<Taps, Index> rows(y.whole, axisY, source.strides.row);
    for (Index channel = 0; channel < source.shape.channels; ++channel)
        out[channel * outChannelStride] =
            blendPadded(source.values<T>() + source.offset(item, channel, 0, 0), columns, rows, x,
                        y, fill[channel]);
}

} // namespace warplens::cuda
