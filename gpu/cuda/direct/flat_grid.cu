// Bilinear grid sampling of floats at a few points for each item, as in a correlation look-up. The
// points of all items are one run, so no thread is idle however small an item is.
//
// The arithmetic is the general kernel's, so the two give the same bits.

#include "gpu/cuda/direct/launchers.h"
#include "gpu/cuda/general/general_launch.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/runtime/words.h"
#include "gpu/cuda/sampling/grid_positions.cuh"
#include "gpu/cuda/sampling/narrow_view.cuh"
#include "gpu/cuda/sampling/pixel_blend.cuh"

namespace warplens::cuda {
namespace {

constexpr unsigned kThreads = 256;
constexpr int kManyPoints = 3;

template <class T>
struct Arguments {
    NarrowView<const T> source;
    NarrowView<const float> grid;
    NarrowView<T> output;
    unsigned points;
    Divider area;
    Divider width;
    GridAxes<2> axes;
};

/// A block's y is its channel.
template <class T, int Count>
__global__ void __launch_bounds__(kThreads) flatGridKernel(const __grid_constant__ Arguments<T> a) {
    static_assert(sizeof a <= kMostQuickArgumentBytes);
    const unsigned first = blockIdx.x * kThreads * Count + threadIdx.x;
    unsigned items[Count];
    unsigned offsets[Count];
    float2 points[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
        const unsigned point = min(first + i * kThreads, a.points - 1);
        const unsigned y = a.width.quotient(a.area.remainder(point));
        const unsigned x = a.width.remainder(a.area.remainder(point));
        items[i] = a.area.quotient(point);
        offsets[i] = blockIdx.y * a.output.channel + y * a.output.row + x * a.output.column;
        points[i] = loadFrom<float2>(a.grid.item(items[i]) + (y * a.grid.row + 2 * x));
    }

    const GridPositions<2, Count> at(a.axes, points);
    float taps[Count][2][2];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
        const T* plane = a.source.item(items[i]) + blockIdx.y * a.source.channel;
#pragma unroll
        for (int tap = 0; tap < 4; ++tap) {
            const unsigned x = at.x[i].whole + tap % 2;
            const unsigned y = at.y[i].whole + tap / 2;
            taps[i][tap / 2][tap % 2] = loadTap(at.across.holds(x) & at.down.holds(y),
                                                plane + (y * a.source.row + x * a.source.column));
        }
    }

#pragma unroll
    for (int i = 0; i < Count; ++i) {
        if (first + i * kThreads < a.points)
            a.output.item(items[i])[offsets[i]] =
                blend(taps[i], AxisWeights<2>(at.x[i]), AxisWeights<2>(at.y[i]));
    }
}

} // namespace

bool tryFlatGrid(const TensorView& source, const GridSample& sample, const Region& region,
                 const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForRegion(sample, region);
    const Index points = output.shape.batch * region.size().area();
    if (sample.options.mode != Interpolation::Bilinear ||
        !isNarrowFloatGrid(source, grid, output) || points >= Index{1} << 31 ||
        source.shape.channels > kMaxBlocksYZ)
        return false;
    // Enough for each thread that one wave of blocks does a modest job.
    const int count = DeviceLimits::current().holdsAtOnce(output.shape.values()) ? 1 : kManyPoints;
    withFloatType(source.type, [&](auto zero) {
        using T = decltype(zero);
        const Extent blocks{static_cast<unsigned>(ceilDiv(points, kThreads * count)),
                            static_cast<unsigned>(source.shape.channels)};
        launch(count == 1 ? flatGridKernel<T, 1> : flatGridKernel<T, kManyPoints>,
               {blocks, {kThreads}}, 0, stream,
               Arguments<T>{NarrowView<const T>::of(source), NarrowView<const float>::of(grid),
                            NarrowView<T>::of(output), static_cast<unsigned>(points),
                            Divider::by(region.size().area()), Divider::by(region.width),
                            GridAxes<2>::of(source.size(), sample.options)});
    });
    return true;
}

} // namespace warplens::cuda
