// The opencv4 arithmetic on all cores. Its order of roundings is fixed, so it is scalar, and its
// speed comes from tables: one term for each column, and the weights of all 32 × 32 fractions.

#include "gpu/core/parallel.h"
#include "gpu/cpu/operations.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warplens::cpu {
namespace {

constexpr int kFractions = 32;

/// In 1024ths of a pixel. Unsigned, because OpenCV's sums wrap.
std::uint32_t fixedTerm(double pixels) {
    const double rounded = std::nearbyint(pixels * 1024);
    return rounded > -0x1p31 && rounded < 0x1p31
               ? static_cast<std::uint32_t>(static_cast<std::int32_t>(rounded))
               : 0x80000000U;
}

template <int Taps>
struct FractionWeights {
    std::array<float, std::size_t{Taps} * Taps> real{};
    std::array<int, std::size_t{Taps} * Taps> fixed{};

    static std::array<float, Taps> alongAxis(int fraction) {
        const float a = static_cast<float>(fraction) / kFractions;
        const float b = 1 - a;
        if constexpr (Taps == 4)
            return {-0.75F * a * b * b, (1.25F * a - 2.25F) * a * a + 1,
                    (1.25F * b - 2.25F) * b * b + 1, -0.75F * a * a * b};
        else
            return {b, a};
    }

    FractionWeights(int fractionX, int fractionY) {
        const auto across = alongAxis(fractionX);
        const auto down = alongAxis(fractionY);
        int missing = 32768;
        for (int k = 0; k < Taps * Taps; ++k) {
            real[k] = down[k / Taps] * across[k % Taps];
            fixed[k] = std::min(static_cast<int>(std::lrint(real[k] * 32768)), 32768 - Taps / 4);
            missing -= fixed[k];
        }
        if constexpr (Taps == 4) {
            const auto lighter = [&](int a, int b) { return fixed[a] < fixed[b]; };
            fixed[missing > 0 ? std::max({10, 11, 14, 15}, lighter)
                              : std::min({10, 11, 14, 15}, lighter)] += missing;
        }
    }

    static const std::vector<FractionWeights>& table() {
        static const std::vector<FractionWeights> all = [] {
            std::vector<FractionWeights> made;
            made.reserve(std::size_t{kFractions} * kFractions);
            for (int k = 0; k < kFractions * kFractions; ++k)
                made.emplace_back(k % kFractions, k / kFractions);
            return made;
        }();
        return all;
    }
};

/// −1 where the fill is read.
Index paddedTap(Index position, Index length, WarpPadding padding) {
    if (position >= 0 && position < length)
        return position;
    if (padding == WarpPadding::Constant)
        return -1;
    if (padding == WarpPadding::Border || length == 1)
        return position < 0 ? 0 : length - 1;
    const Index period = padding == WarpPadding::Wrap      ? length
                         : padding == WarpPadding::Reflect ? 2 * length
                                                           : 2 * length - 2;
    const Index phase = (position % period + period) % period;
    return phase < length ? phase : period - phase - (padding == WarpPadding::Reflect ? 1 : 0);
}

template <int Taps>
struct FixedAxis {
    std::array<Index, Taps> offsets{}; ///< negative for the fill
    int fraction;
    bool inside;
    bool onlyFill = true;

    FixedAxis(std::uint32_t sum, Index length, Index stride, WarpPadding padding)
        : fraction(static_cast<int>(sum >> 5) % kFractions) {
        const Index first =
            std::clamp(static_cast<std::int32_t>(sum) >> 10, -32768, 32767) - Taps / 4;
        inside = first >= 0 && first + Taps <= length;
        for (int k = 0; k < Taps; ++k) {
            const Index index = inside ? first + k : paddedTap(first + k, length, padding);
            offsets[k] = index < 0 ? -1 : index * stride;
            onlyFill &= index < 0;
        }
    }
};

template <class T>
T nearestEven(double value) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<T>(
            std::clamp<long>(std::lrint(value), 0, std::numeric_limits<T>::max()));
    else
        return static_cast<T>(value);
}

template <class T, int Taps>
T blendTaps(const T* plane, const FixedAxis<Taps>& x, const FixedAxis<Taps>& y,
            const FractionWeights<Taps>& weights, T fill) {
    const auto isFill = [&](int k) { return (x.offsets[k % Taps] | y.offsets[k / Taps]) < 0; };
    const auto tap = [&](int k) {
        return isFill(k) ? fill : plane[y.offsets[k / Taps] + x.offsets[k % Taps]];
    };
    if constexpr (sizeof(T) == 1) {
        int sum = 1 << 14;
        for (int k = 0; k < Taps * Taps; ++k)
            sum += weights.fixed[k] * tap(k);
        return static_cast<T>(std::clamp(sum >> 15, 0, 255));
    }
    const auto term = [&](int k) { return static_cast<float>(tap(k)) * weights.real[k]; };
    const auto base = static_cast<float>(fill);
    float sum = base;
    if (Taps == 2 || (x.inside && y.inside)) {
        for (int k = 0; k < Taps * Taps; k += 4) {
            const float four = term(k) + term(k + 1) + term(k + 2) + term(k + 3);
            sum = k == 0 ? four : sum + four;
        }
    } else {
        for (int k = 0; k < Taps * Taps; ++k)
            sum = isFill(k) ? sum : sum + (static_cast<float>(tap(k)) - base) * weights.real[k];
    }
    return nearestEven<T>(sum);
}

template <class T, int Taps>
void warpInFixedPoint(const TensorView& source, const Warp& warp, const Lattice& lattice,
                      const MutableTensorView& output) {
    const auto& m = warp.outputToSource.m;
    std::vector<std::array<std::uint32_t, 2>> columnTerms(output.shape.width);
    for (Index column = 0; column < output.shape.width; ++column) {
        const auto x = static_cast<double>(lattice.pixelX(column));
        columnTerms[column] = {fixedTerm(m[0] * x), fixedTerm(m[3] * x)};
    }
    std::vector<T> fills(source.shape.channels);
    for (Index channel = 0; channel < source.shape.channels; ++channel)
        fills[channel] = nearestEven<T>(fillFor(warp.fill, channel));
    const auto& table = FractionWeights<std::max(Taps, 2)>::table();

    parallelRows(output.shape, [&](Index item, Index row) {
        const auto y = static_cast<double>(lattice.pixelY(row));
        const std::uint32_t half = Taps == 1 ? 512 : 16;
        const std::uint32_t rowX = fixedTerm(m[1] * y + m[2]) + half;
        const std::uint32_t rowY = fixedTerm(m[4] * y + m[5]) + half;
        for (Index column = 0; column < output.shape.width; ++column) {
            const FixedAxis<Taps> across(rowX + columnTerms[column][0], source.shape.width,
                                         source.strides.column, warp.padding);
            const FixedAxis<Taps> down(rowY + columnTerms[column][1], source.shape.height,
                                       source.strides.row, warp.padding);
            for (Index channel = 0; channel < source.shape.channels; ++channel) {
                const T* plane = source.values<T>() + source.offset(item, channel, 0, 0);
                T& value = output.values<T>()[output.offset(item, channel, row, column)];
                if (across.onlyFill || down.onlyFill)
                    value = fills[channel];
                else if constexpr (Taps == 1)
                    value = plane[down.offsets[0] + across.offsets[0]];
                else
                    value = blendTaps(plane, across, down,
                                      table[down.fraction * kFractions + across.fraction],
                                      fills[channel]);
            }
        }
    });
}

} // namespace

void warpAsOpenCv4(const TensorView& source, const Warp& warp, const Lattice& lattice,
                   const MutableTensorView& output) {
    withSampledType(source.type, [&]<class T>(T) {
        switch (warp.mode) {
        case Interpolation::Nearest: return warpInFixedPoint<T, 1>(source, warp, lattice, output);
        case Interpolation::Bilinear: return warpInFixedPoint<T, 2>(source, warp, lattice, output);
        case Interpolation::Bicubic: return warpInFixedPoint<T, 4>(source, warp, lattice, output);
        }
    });
}

} // namespace warplens::cpu
