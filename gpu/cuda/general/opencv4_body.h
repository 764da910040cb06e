// The general kernel of the opencv4 arithmetic. Every product is rounded by itself, as nvcc would
// otherwise fuse it into the next sum and change the last bit. Compiles for the host too.
#pragma once

#include "gpu/cuda/sampling/sampler.h"

namespace warplens::cuda {

/// What does not fit becomes the least integer, as on x86. CUDA's conversion would saturate.
WARPLENS_PORTABLE unsigned in1024ths(double pixels) {
    const double rounded = rint(pixels * 1024);
    return fabs(rounded) < 0x1p31 ? static_cast<unsigned>(static_cast<int>(rounded)) : 0x80000000U;
}

template <int Taps>
WARPLENS_PORTABLE AxisPosition openCv4Position(const double* row, double x, double y) {
    const auto fixed =
        static_cast<int>(in1024ths(roundedProduct(row[0], x)) +
                         in1024ths(roundedProduct(row[1], y) + row[2]) + (Taps == 1 ? 512U : 16U));
    return {clampTo(fixed >> 10, -32768, 32767), static_cast<float>((fixed >> 5) & 31) / 32};
}

template <class T>
WARPLENS_PORTABLE T toPixelTiesToEven(float value) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<T>(clampTo(rintf(value), 0.0F, sizeof(T) == 1 ? 255.0F : 65535.0F));
    else
        return value;
}

/// The weights of one pixel, row by row: f32, and in 15 bits for bytes.
template <int Taps>
struct OpenCv4Weights {
    float real[Taps * Taps];
    int fixed[Taps * Taps];

    WARPLENS_PORTABLE OpenCv4Weights(AxisPosition x, AxisPosition y) {
        // At multiples of 1/32 these are exact, however they are factored.
        const AxisWeights<Taps> across(x);
        const AxisWeights<Taps> down(y);
        int excess = -32768;
        WARPLENS_UNROLL
        for (int k = 0; k < Taps * Taps; ++k) {
            real[k] = roundedProduct(down.of[k / Taps], across.of[k % Taps]);
            fixed[k] = static_cast<int>(fminf(rintf(real[k] * 32768), Taps == 4 ? 32767 : 32768));
            excess += fixed[k];
        }
        if constexpr (Taps == 4) {
            int chosen = 10;
            for (int k = 11; k < 16; k += k == 11 ? 3 : 1) {
                if (excess < 0 ? fixed[k] > fixed[chosen] : fixed[k] < fixed[chosen])
                    chosen = k;
            }
            fixed[chosen] -= excess;
        }
    }
};

template <class T, int Taps>
struct OpenCv4WarpBody {
    TensorView source;
    MutableTensorView output;
    Region region;
    Affine outputToSource;
    Axis axisX;
    Axis axisY;
    ChannelFill fill; ///< already rounded to the pixel type

    using Placed = AxisTaps<Taps, Index>;

    WARPLENS_PORTABLE T blendPlane(const T* plane, const Placed& columns, const Placed& rows,
                                   const OpenCv4Weights<Taps>& weights, bool inside,
                                   float padding) const {
        int fixedSum = 16384;
        float sum = padding;
        float four = 0;
        WARPLENS_UNROLL
        for (int k = 0; k < Taps * Taps; ++k) {
            const bool isFill = rows.readsFill[k / Taps] || columns.readsFill[k % Taps];
            const Index offset = rows.offset[k / Taps] + columns.offset[k % Taps];
            const float value = isFill ? padding : static_cast<float>(plane[offset]);
            if constexpr (Taps == 1) {
                sum = value;
            } else if constexpr (sizeof(T) == 1) {
                fixedSum += weights.fixed[k] * static_cast<int>(value);
                sum = static_cast<float>(fixedSum >> 15);
            } else if (Taps == 2 || inside) {
                const float term = roundedProduct(value, weights.real[k]);
                four = k % 4 == 0 ? term : four + term;
                if (k % 4 == 3)
                    sum = k == 3 ? four : sum + four;
            } else if (!isFill) {
                sum += roundedProduct(value - padding, weights.real[k]);
            }
        }
        return toPixelTiesToEven<T>(columns.readsSource && rows.readsSource ? sum : padding);
    }

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        const auto outputX = static_cast<double>(region.pixelX(column));
        const auto outputY = static_cast<double>(region.pixelY(row));
        const AxisPosition x = openCv4Position<Taps>(outputToSource.m.data(), outputX, outputY);
        const AxisPosition y = openCv4Position<Taps>(outputToSource.m.data() + 3, outputX, outputY);
        const Placed columns(x.whole, axisX, source.strides.column);
        const Placed rows(y.whole, axisY, source.strides.row);
        const OpenCv4Weights<Taps> weights(x, y);
        const bool inside = axisX.holds(x.whole - 1) && axisX.holds(x.whole + 2) &&
                            axisY.holds(y.whole - 1) && axisY.holds(y.whole + 2);
        for (Index channel = 0; channel < source.shape.channels; ++channel)
            output.values<T>()[output.offset(item, channel, row, column)] =
                blendPlane(source.values<T>() + source.offset(item, channel, 0, 0), columns, rows,
                           weights, inside, fill[channel]);
    }
};

} // namespace warplens::cuda
