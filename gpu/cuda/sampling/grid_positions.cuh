// From a grid's points to source positions, in the tuned kernels.
#pragma once

#include "gpu/cuda/sampling/coordinates.h"

namespace warplens::cuda {

/// What a mode needs of a source's two GridAxis, which would be too large as arguments.
template <int Taps>
struct GridAxes {
    struct Side {
        int length;
        float halfSpan;
        float centre;
        float perPeriod;
        float greatest;
    };
    Side sides[2];
    bool padsCoordinate;
    bool reflects;
    float low;
    float least;

    static GridAxes of(Size source, const GridOptions& options) {
        const auto side = [](const GridAxis& axis) -> Side {
            return {axis.taps.length, axis.halfSpan, axis.centre, axis.perPeriod, axis.greatest};
        };
        const auto x = GridAxis::of(source.width, options);
        const auto y = GridAxis::of(source.height, options);
        return {{side(x), side(y)}, x.padsCoordinate, x.reflects, x.low, x.least};
    }

    __device__ GridAxis operator[](int index) const {
        const Side& side = sides[index];
        return {.taps = {side.length, WarpPadding::Constant},
                .padsCoordinate = padsCoordinate,
                .reflects = reflects,
                .halfSpan = side.halfSpan,
                .centre = side.centre,
                .low = low,
                .perPeriod = side.perPeriod,
                .least = least,
                .greatest = side.greatest};
    }
};

template <>
struct GridAxes<4> {
    struct Side {
        Axis taps;
        float halfSpan;
        float centre;
    };
    Side sides[2];

    static GridAxes of(Size source, const GridOptions& options) {
        const auto side = [&](Index pixels) -> Side {
            const auto axis = GridAxis::of(pixels, options);
            return {axis.taps, axis.halfSpan, axis.centre};
        };
        return {{side(source.width), side(source.height)}};
    }

    __device__ GridAxis operator[](int index) const {
        const Side& side = sides[index];
        return {.taps = side.taps,
                .halfSpan = side.halfSpan,
                .centre = side.centre,
                .least = -GridAxis::kLimit,
                .greatest = GridAxis::kLimit};
    }
};

/// GridAxis::position of several points, behind one branch.
template <int Taps, int Count>
struct GridPositions {
    Axis across;
    Axis down;
    AxisPosition x[Count];
    AxisPosition y[Count];

    __device__ GridPositions(const GridAxes<Taps>& axes, const float2 (&points)[Count])
        : across(axes[0].taps), down(axes[1].taps) {
        const auto locate = [&](auto reflects) {
#pragma unroll
            for (int i = 0; i < Count; ++i) {
                constexpr bool kReflects = decltype(reflects)::value;
                x[i] = GridAxis::split<Taps>(
                    axes[0].template coordinate<Taps, kReflects>(points[i].x));
                y[i] = GridAxis::split<Taps>(
                    axes[1].template coordinate<Taps, kReflects>(points[i].y));
            }
        };
        if (axes[0].reflects)
            locate(std::true_type{});
        else
            locate(std::false_type{});
    }
};

} // namespace warplens::cuda
