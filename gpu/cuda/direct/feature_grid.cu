// Grid sampling of channels_last floats. A thread takes 16 bytes of a pixel's channels, so each of
// its taps is one load, and a warp reads and writes whole pixels.
//
// The arithmetic is the general kernel's, so the two give the same bits.

#include "gpu/cuda/direct/launchers.h"
#include "gpu/cuda/general/general_launch.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/runtime/words.h"
#include "gpu/cuda/sampling/grid_positions.cuh"
#include "gpu/cuda/sampling/narrow_view.cuh"

namespace warplens::cuda {
namespace {

constexpr int kVectorBytes = 16;
constexpr Extent kBlock{64, 4, 1};

template <class T, int Taps>
struct Arguments {
    NarrowView<const T> source;
    NarrowView<const float> grid;
    NarrowView<T> output;
    unsigned width;
    int height;
    /// The threads of one pixel.
    Divider groups;
    GridAxes<Taps> axes;
};

template <class T, int Taps, int Rows>
__global__ void __launch_bounds__(kBlock.x* kBlock.y)
    featureGridKernel(const __grid_constant__ Arguments<T, Taps> a) {
    constexpr int kValues = kVectorBytes / sizeof(T);
    using Values = Vector<T, kValues>;
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned column = a.groups.quotient(thread);
    const int firstRow = (blockIdx.y * blockDim.y + threadIdx.y) * Rows;
    if (column >= a.width || firstRow >= a.height)
        return;
    const unsigned firstChannel = a.groups.remainder(thread) * kValues;
    const T* source = a.source.item(blockIdx.z) + firstChannel;
    T* output = a.output.item(blockIdx.z) + (column * a.output.column + firstChannel);

    float2 points[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r)
        points[r] = loadFrom<float2>(a.grid.item(blockIdx.z) +
                                     (min(firstRow + r, a.height - 1) * a.grid.row + 2 * column));
    const GridPositions<Taps, Rows> at(a.axes, points);

    Values taps[Rows][Taps][Taps];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        const AxisTaps<Taps, int> columns(at.x[r].whole, at.across, a.source.column);
        const AxisTaps<Taps, int> rows(at.y[r].whole, at.down, a.source.row);
#pragma unroll
        for (int j = 0; j < Taps; ++j) {
#pragma unroll
            for (int i = 0; i < Taps; ++i) {
                // Only bicubic pads its taps; the other modes have padded the coordinate.
                const int x = at.x[r].whole + i;
                const int y = at.y[r].whole + j;
                const bool reads = Taps == 4 ? !rows.readsFill[j] && !columns.readsFill[i]
                                             : at.across.holds(x) && at.down.holds(y);
                taps[r][j][i] =
                    !reads ? Values{}
                           : loadFrom<Values>(source +
                                              (Taps == 4 ? rows.offset[j] + columns.offset[i]
                                                         : y * a.source.row + x * a.source.column));
            }
        }
    }

#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        const AxisWeights<Taps> across(at.x[r]);
        const AxisWeights<Taps> down(at.y[r]);
        Values result;
#pragma unroll
        for (int c = 0; c < kValues; ++c) {
            float values[Taps][Taps];
#pragma unroll
            for (int i = 0; i < Taps * Taps; ++i)
                values[i / Taps][i % Taps] = static_cast<float>(taps[r][i / Taps][i % Taps].of[c]);
            result.of[c] = Taps == 1 ? taps[r][0][0].of[c] : T(blend(values, across, down));
        }
        if (firstRow + r < a.height)
            __stcs(reinterpret_cast<uint4*>(output + (firstRow + r) * a.output.row),
                   reinterpret_cast<const uint4&>(result));
    }
}

bool hasWholeVectors(const TensorView& view) {
    const Strides& strides = view.strides;
    const Index steps = view.shape.channels | strides.column | strides.row |
                        (view.shape.batch > 1 ? strides.batch : 0);
    return strides.channel == 1 &&
           (reinterpret_cast<std::uintptr_t>(view.data) | steps * bytesPerValue(view.type)) %
                   kVectorBytes ==
               0;
}

} // namespace

bool tryFeatureGrid(const TensorView& source, const GridSample& sample, const Region& region,
                    const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForRegion(sample, region);
    const Extent block = kBlock;
    if (!isNarrowFloatGrid(source, grid, output) || !hasWholeVectors(source) ||
        !hasWholeVectors(output) || source.shape.batch > kMaxBlocksYZ ||
        region.height > block.y * kMaxBlocksYZ)
        return false;
    const Index groups = source.shape.channels * bytesPerValue(source.type) / kVectorBytes;
    withFloatType(source.type, [&](auto zero) {
        withTaps(sample.options.mode, [&](auto taps) {
            using T = decltype(zero);
            constexpr int kTaps = decltype(taps)::value;
            constexpr int kRows = 4 / kTaps;
            const Extent blocks{static_cast<unsigned>(ceilDiv(region.width * groups, block.x)),
                                static_cast<unsigned>(ceilDiv(region.height, block.y * kRows)),
                                static_cast<unsigned>(source.shape.batch)};
            launch(featureGridKernel<T, kTaps, kRows>, {blocks, block}, 0, stream,
                   Arguments<T, kTaps>{NarrowView<const T>::of(source),
                                       NarrowView<const float>::of(grid), NarrowView<T>::of(output),
                                       static_cast<unsigned>(region.width),
                                       static_cast<int>(region.height), Divider::by(groups),
                                       GridAxes<kTaps>::of(source.size(), sample.options)});
        });
    });
    return true;
}

} // namespace warplens::cuda
