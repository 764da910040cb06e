// A library's resize. Each thread sums all the taps of its pixel, so nothing lies between the two
// passes. Compiles for the host too.
#pragma once

#include "gpu/cuda/general/general_launch.h"
#include "gpu/pipeline/separable.h"

namespace warplens::cuda {

/// A tap table, in the memory that the kernel reads.
struct TapsOnDevice {
    const TapSpan* spans;
    const float* weights;
    int bits;
};

template <class T, Weighing How, class Sum>
struct SeparableBody {
    static constexpr int kHighest = sizeof(T) == 1 ? 255 : 65535;

    TensorView source;
    MutableTensorView output;
    TapsOnDevice across;
    TapsOnDevice down;
    int blockArea;
    bool blockRoundsUp;

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        const TapSpan columns = across.spans[column];
        const TapSpan rows = down.spans[row];
        for (Index channel = 0; channel < source.shape.channels; ++channel) {
            Sum total = -Sum{};
            for (int j = 0; j < rows.count; ++j) {
                const Index y = clampTo<Index>(rows.first + j, 0, source.shape.height - 1);
                const Sum term = roundedProduct(
                    static_cast<Sum>(down.weights[rows.firstWeight + j]),
                    rowSum(source.values<T>() + source.offset(item, channel, y, 0), columns));
                if constexpr (How == Weighing::OpenCvLinear)
                    total += term >> 16;
                else
                    total += term;
            }
            output.values<T>()[output.offset(item, channel, row, column)] =
                finished(total, Index{rows.count} * columns.count);
        }
    }

    WARPLENS_PORTABLE Sum rowSum(const T* values, const TapSpan& columns) const {
        Sum sum = -Sum{};
        for (int i = 0; i < columns.count; ++i) {
            const Index x = clampTo<Index>(columns.first + i, 0, source.shape.width - 1);
            sum += roundedProduct(static_cast<Sum>(across.weights[columns.firstWeight + i]),
                                  static_cast<Sum>(values[x * source.strides.column]));
        }
        if constexpr (How == Weighing::FloatEachPass)
            return halfUp(sum);
        else if constexpr (How == Weighing::FixedEachPass)
            return shifted(sum, across.bits);
        else if constexpr (How == Weighing::OpenCvLinear)
            return sum >> 4;
        else
            return sum;
    }

    [[nodiscard]] WARPLENS_PORTABLE T finished(Sum total, [[maybe_unused]] Index taps) const {
        if constexpr (How == Weighing::Float || How == Weighing::FloatEachPass) {
            return halfUp(total);
        } else if constexpr (How == Weighing::Float32) {
            return halfEven(total);
        } else if constexpr (How == Weighing::BlockMean) {
            const auto count = static_cast<Sum>(taps);
            if (taps != blockArea)
                return halfEven(total / count);
            return blockRoundsUp ? halfUp(total / count)
                                 : halfEven(roundedProduct(total, 1 / count));
        } else {
            return shifted(total, How == Weighing::OpenCvLinear ? 2
                                  : How == Weighing::FixedOnce  ? across.bits + down.bits
                                                                : down.bits);
        }
    }

    WARPLENS_PORTABLE static T shifted(Sum sum, int bits) {
        return static_cast<T>(clampTo<Sum>((sum + (Sum{1} << bits >> 1)) >> bits, 0, kHighest));
    }
    WARPLENS_PORTABLE static T halfUp(Sum value) {
        return static_cast<T>(std::is_integral_v<T> ? clampTo<Sum>(value + Sum{0.5}, 0, kHighest)
                                                    : value);
    }
    WARPLENS_PORTABLE static T halfEven(Sum value) {
        return static_cast<T>(
            std::is_integral_v<T> ? clampTo<Sum>(std::nearbyint(value), 0, kHighest) : value);
    }
};

template <class T, class Launcher>
struct SeparableDispatch {
    const TensorView& source;
    const Separable& separable;
    const TapsOnDevice& across;
    const TapsOnDevice& down;
    const MutableTensorView& output;
    const Launcher& launch;

    template <Weighing How>
    void operator()(std::integral_constant<Weighing, How>) const {
        if constexpr (How == Weighing::FixedOnce)
            launchIn<How, std::int64_t>();
        else if constexpr (How == Weighing::FixedEachPass || How == Weighing::OpenCvLinear)
            launchIn<How, std::int32_t>();
        // Pillow's 16-bit rows round where float32 would be a level off.
        else if (How == Weighing::FloatEachPass || separable.needsFloat64())
            launchIn<How, double>();
        else
            launchIn<How, float>();
    }

    template <Weighing How, class Sum>
    void launchIn() const {
        const MutableTensorView out = separable.oriented(output);
        launch(generalLaunchShape(out.shape),
               SeparableBody<T, How, Sum>{separable.oriented(source), out, across, down,
                                          separable.blockArea, separable.blockRoundsUp});
    }
};

template <class Launcher>
void launchSeparable(const TensorView& source, const Separable& separable,
                     const TapsOnDevice& across, const TapsOnDevice& down,
                     const MutableTensorView& output, const Launcher& launch) {
    withSampledType(source.type, [&](auto zero) {
        using T = decltype(zero);
        withWeighing<T>(separable.weighing, SeparableDispatch<T, Launcher>{
                                                source, separable, across, down, output, launch});
    });
}

} // namespace warplens::cuda
