#include "gpu/reference/opencv4.h"

#include "gpu/core/parallel.h"
#include "gpu/reference/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace warplens::reference {
namespace {

/// x86 converts whatever does not fit to the least integer.
Index roundTo32Bits(double value) {
    const double whole = std::nearbyint(value);
    return std::abs(whole) < 0x1p31 ? static_cast<Index>(whole) : -(Index{1} << 31);
}

double quantised(const double* row, Pixel output, Interpolation mode) {
    const bool nearest = mode == Interpolation::Nearest;
    const auto fixed = static_cast<std::int32_t>(
        roundTo32Bits(row[0] * static_cast<double>(output.x) * 1024) +
        roundTo32Bits((row[1] * static_cast<double>(output.y) + row[2]) * 1024) +
        (nearest ? 512 : 16));
    return std::clamp(fixed >> 10, -32768, 32767) + (nearest ? 0 : ((fixed >> 5) & 31) / 32.0);
}

template <class T>
T saturated(double value) {
    if constexpr (std::is_integral_v<T>)
        value = std::clamp<double>(std::nearbyint(value), 0, std::numeric_limits<T>::max());
    return static_cast<T>(value);
}

/// The taps of one value, row by row.
struct WeightedTaps {
    int count = 0;
    std::array<float, 16> values{};
    std::array<float, 16> weights{};
    std::array<bool, 16> isFill{};
    bool allInside = true;
    bool allFill = true;
};

double byteSum(const WeightedTaps& taps) {
    std::array<int, 16> fixed{};
    const bool cubic = taps.count == 16;
    for (int k = 0; k < taps.count; ++k)
        fixed[k] = std::min(static_cast<int>(std::nearbyint(32768 * taps.weights[k])),
                            cubic ? 32767 : 32768);
    if (const int excess = std::accumulate(fixed.begin(), fixed.end(), -32768); excess != 0) {
        int chosen = 10;
        for (const int k : {11, 14, 15}) {
            if (excess < 0 ? fixed[k] > fixed[chosen] : fixed[k] < fixed[chosen])
                chosen = k;
        }
        fixed[chosen] -= excess;
    }
    int sum = 16384;
    for (int k = 0; k < taps.count; ++k)
        sum += fixed[k] * static_cast<int>(taps.values[k]);
    return sum >> 15;
}

float floatSum(const WeightedTaps& taps, float fill) {
    const auto fourFrom = [&](int k) {
        return taps.values[k] * taps.weights[k] + taps.values[k + 1] * taps.weights[k + 1] +
               taps.values[k + 2] * taps.weights[k + 2] + taps.values[k + 3] * taps.weights[k + 3];
    };
    if (taps.count == 4)
        return fourFrom(0);
    if (taps.allInside)
        return fourFrom(0) + fourFrom(4) + fourFrom(8) + fourFrom(12);
    float sum = fill;
    for (int k = 0; k < taps.count; ++k) {
        if (!taps.isFill[k])
            sum += (taps.values[k] - fill) * taps.weights[k];
    }
    return sum;
}

template <class T>
T blendAsOpenCv4(const TensorView& source, Index item, Index channel, const Footprint& footprint,
                 T fill) {
    WeightedTaps taps;
    for (const Tap& row : footprint.y) {
        for (const Tap& column : footprint.x) {
            const int k = taps.count++;
            taps.values[k] = static_cast<float>(tapValue(source, item, channel, column, row, fill));
            // At multiples of 1/32 an axis's weights are exact in f32.
            taps.weights[k] = static_cast<float>(row.weight) * static_cast<float>(column.weight);
            taps.isFill[k] = readsFill(column, row);
            taps.allFill &= taps.isFill[k];
            taps.allInside &= source.size().contains({column.position, row.position});
        }
    }
    if (taps.allFill || taps.count == 1)
        return static_cast<T>(taps.values[0]);
    return saturated<T>(sizeof(T) == 1 ? byteSum(taps) : floatSum(taps, fill));
}

} // namespace

Point openCv4Coordinate(const Warp& warp, Pixel output) {
    const double* m = warp.outputToSource.m.data();
    return {quantised(m, output, warp.mode), quantised(m + 3, output, warp.mode)};
}

void warpAsOpenCv4(const TensorView& source, const Warp& warp, const Places& places,
                   const MutableTensorView& output) {
    withSampledType(source.type, [&]<class T>(T) {
        parallelRows(output.shape, [&](Index item, Index row) {
            for (Index column = 0; column < output.shape.width; ++column) {
                const Footprint footprint =
                    warpFootprint(warp, source.size(), places.at(column, row));
                for (Index channel = 0; channel < source.shape.channels; ++channel)
                    output.values<T>()[output.offset(item, channel, row, column)] =
                        blendAsOpenCv4(source, item, channel, footprint,
                                       saturated<T>(fillFor(warp.fill, channel)));
            }
        });
    });
}

} // namespace warplens::reference
