#include "gpu/core/parallel.h"
#include "gpu/cpu/passes.h"
#include "gpu/cpu/rounding.h"

#include <cmath>

namespace warplens::cpu {
namespace {

constexpr Index kFillTap = -1;

Index paddedPosition(Index position, Index length, WarpPadding padding) {
    if (position >= 0 && position < length)
        return position;
    if (padding == WarpPadding::Constant)
        return kFillTap;
    if (padding == WarpPadding::Border || length == 1)
        return position < 0 ? 0 : length - 1;
    const Index period = padding == WarpPadding::Wrap      ? length
                         : padding == WarpPadding::Reflect ? 2 * length
                                                           : 2 * length - 2;
    const Index phase = (position % period + period) % period;
    return phase < length ? phase : period - phase - (padding == WarpPadding::Reflect ? 1 : 0);
}

template <int Taps>
struct PerspectiveAxis {
    std::array<Index, Taps> positions{};
    std::array<float, Taps> weights{};
    bool readsSource = false;

    PerspectiveAxis(double coordinate, Index length, const Perspective& warp) {
        const double whole = std::floor(Taps == 1 ? coordinate + 0.5 : coordinate);
        for (int tap = 0; tap < Taps; ++tap) {
            positions[tap] =
                paddedPosition(static_cast<Index>(whole) + tap - Taps / 4, length, warp.padding);
            readsSource = readsSource || positions[tap] != kFillTap;
        }
        [[maybe_unused]] const auto a = static_cast<float>(coordinate - whole);
        [[maybe_unused]] const float b = 1 - a;
        [[maybe_unused]] const auto k = static_cast<float>(warp.cubicCoefficient);
        if constexpr (Taps == 1)
            weights = {1};
        else if constexpr (Taps == 2)
            weights = {b, a};
        else
            weights = {k * a * b * b, b * (1 + a - (k + 2) * a * a), a * (1 + b - (k + 2) * b * b),
                       k * a * a * b};
    }
};

template <class T, int Taps>
void warpRows(const TensorView& source, const Perspective& warp, const Lattice& lattice,
              const MutableTensorView& output) {
    parallelRows(output.shape, [&](Index, Index row) {
        for (Index column = 0; column < output.shape.width; ++column) {
            const Point at = warp.outputToSource({static_cast<double>(lattice.pixelX(column)),
                                                  static_cast<double>(lattice.pixelY(row))});
            const PerspectiveAxis<Taps> x(at.x, source.shape.width, warp);
            const PerspectiveAxis<Taps> y(at.y, source.shape.height, warp);
            const bool readsSource = x.readsSource && y.readsSource &&
                                     !(warp.edge && warp.edge->excludes(at, source.size()));
            for (Index channel = 0; channel < source.shape.channels; ++channel) {
                const auto fill = static_cast<float>(fillFor(warp.fill, channel));
                float total = -0.0F;
                for (int j = 0; j < Taps; ++j) {
                    float sum = -0.0F;
                    for (int i = 0; i < Taps; ++i) {
                        const bool isFill =
                            x.positions[i] == kFillTap || y.positions[j] == kFillTap;
                        sum += x.weights[i] *
                               (isFill ? fill
                                       : static_cast<float>(source.values<T>()[source.offset(
                                             0, channel, y.positions[j], x.positions[i])]));
                    }
                    total += y.weights[j] * sum;
                }
                output.values<T>()[output.offset(0, channel, row, column)] =
                    roundedUp<T>(readsSource ? total : fill);
            }
        }
    });
}

} // namespace

void warpPerspective(const TensorView& source, const Perspective& warp, const Lattice& lattice,
                     const MutableTensorView& output) {
    withSampledType(source.type, [&]<class T>(T) {
        if (warp.mode == Interpolation::Nearest)
            warpRows<T, 1>(source, warp, lattice, output);
        else if (warp.mode == Interpolation::Bilinear)
            warpRows<T, 2>(source, warp, lattice, output);
        else
            warpRows<T, 4>(source, warp, lattice, output);
    });
}

} // namespace warplens::cpu
