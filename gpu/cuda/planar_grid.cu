// Bilinear grid sampling of planar f32 tensors.
//
// This is limited by memory, so the aim is to have many loads in flight: a thread takes several
// rows or several channels, and issues all their loads before it uses the first. The grid and the
// output are touched once, and are streamed so that they leave the cache to the source.
//
// The arithmetic is the general kernel's, so the two give the same bits.

#include "gpu/cuda/general_launch.h"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/narrow_view.cuh"
#include "gpu/cuda/tuned.h"

namespace warplens::cuda {
namespace {

constexpr Extent kBlock{32, 8, 1};

struct Arguments {
    NarrowView<const float> source;
    NarrowView<const float> grid;
    NarrowView<float> output;
    int width;
    int height;
    ChannelGroups groups;
    GridAxis x;
    GridAxis y;
};

template <int Channels, int Rows>
__global__ void __launch_bounds__(kBlock.x* kBlock.y)
    planarGridKernel(const __grid_constant__ Arguments a) {
    const int column = blockIdx.x * kBlock.x + threadIdx.x;
    const int firstRow = (blockIdx.y * kBlock.y + threadIdx.y) * Rows;
    if (column >= a.width || firstRow >= a.height)
        return;
    const unsigned item = a.groups.item();
    const int firstChannel = a.groups.firstChannel(Channels);
    const float* source = a.source.data + item * a.source.item + firstChannel * a.source.channel;
    const float* grid = a.grid.data + item * a.grid.item;
    float* output = a.output.data + item * a.output.item + firstChannel * a.output.channel;

    float2 points[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        const auto* point = reinterpret_cast<const float2*>(
            grid + (min(firstRow + r, a.height - 1) * a.grid.row + 2 * column));
        points[r] = Rows > 1 ? __ldcs(point) : __ldg(point);
    }

    AxisPosition xs[Rows];
    AxisPosition ys[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        xs[r] = a.x.position<2>(points[r].x);
        ys[r] = a.y.position<2>(points[r].y);
    }

    float taps[Rows][Channels][2][2];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
#pragma unroll
        for (int j = 0; j < 2; ++j) {
            const int y = ys[r].whole + j;
            // Wraps harmlessly for a tap outside, which is never read.
            const int offset =
                static_cast<int>(static_cast<unsigned>(y) * a.source.row + xs[r].whole);
#pragma unroll
            for (int c = 0; c < Channels; ++c) {
                const float* left = source + c * a.source.channel + offset;
#pragma unroll
                for (int i = 0; i < 2; ++i)
                    taps[r][c][j][i] =
                        a.y.taps.holds(y) && a.x.taps.holds(xs[r].whole + i) ? __ldg(left + i) : 0;
            }
        }
    }

#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        const AxisWeights<2> across(xs[r]);
        const AxisWeights<2> down(ys[r]);
#pragma unroll
        for (int c = 0; c < Channels; ++c) {
            const float value = blend(taps[r][c], across, down);
            if (firstRow + r < a.height)
                __stcs(output + (c * a.output.channel + (firstRow + r) * a.output.row + column),
                       value);
        }
    }
}

struct Variant {
    int channels;
    int rows;
    void (*kernel)(Arguments);
};

template <int Channels, int Rows>
Variant variant() {
    return {Channels, Rows, planarGridKernel<Channels, Rows>};
}

/// Work that fills the device only a few times over is done soonest with less for each thread.
Variant variantFor(const Shape& output) {
    const DeviceLimits device = DeviceLimits::current();
    if (device.holdsAtOnce(output.values()))
        return variant<1, 1>();
    const bool modest = device.holdsAtOnce(output.values() / 16);
    switch (output.channels) {
    case 1: return modest ? variant<1, 2>() : variant<1, 4>();
    case 2: return variant<2, 2>();
    case 3: return modest ? variant<3, 1>() : variant<3, 2>();
    default:
        return modest ? variant<4, 1>() : output.channels < 8 ? variant<4, 2>() : variant<8, 1>();
    }
}

} // namespace

bool tryPlanarGrid(const TensorView& source, const GridSample& sample, const Window& window,
                   const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForWindow(sample, window);
    if (!isPlanarBilinear(source, sample.options, grid, output))
        return false;

    const Variant chosen = variantFor(output.shape);
    const auto groups = ChannelGroups::of(source.shape.channels, chosen.channels);
    const Index blocksDown = ceilDiv(window.height, Index{kBlock.y} * chosen.rows);
    if (blocksDown > kMaxBlocksYZ || source.shape.batch * groups.count > kMaxBlocksYZ)
        return false;

    launch(
        chosen.kernel,
        {{static_cast<unsigned>(ceilDiv(window.width, kBlock.x)), static_cast<unsigned>(blocksDown),
          static_cast<unsigned>(source.shape.batch * groups.count)},
         kBlock},
        0, stream,
        Arguments{NarrowView<const float>::of(source), NarrowView<const float>::of(grid),
                  NarrowView<float>::of(output), static_cast<int>(window.width),
                  static_cast<int>(window.height), groups,
                  GridAxis::of(source.shape.width, sample.options),
                  GridAxis::of(source.shape.height, sample.options)});
    return true;
}

} // namespace warplens::cuda
