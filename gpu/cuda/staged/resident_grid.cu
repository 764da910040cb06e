// Bilinear sampling of small planar f32 maps at many points, as deformable attention does.
//
// Scattered points miss the cache on every tap, so a block copies two whole planes into shared
// memory, interleaved and framed with zeros, and then serves all the points from there.
//
// The arithmetic is the general kernel's, so the two give the same bits.

#include "gpu/cuda/general/general_launch.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/narrow_view.cuh"
#include "gpu/cuda/staged/launchers.h"

namespace warplens::cuda {
namespace {

constexpr int kThreads = 1024;
constexpr int kPointsInFlight = 4;
/// Wide enough that a cell wholly outside the image has all its taps in the frame.
constexpr int kFrame = 2;
/// With fewer points for each source pixel, copying the planes costs more than it saves.
constexpr Index kMinPointsPerPixel = 2;

struct Arguments {
    NarrowView<const float> source;
    NarrowView<const float> grid;
    NarrowView<float> output;
    ChannelGroups groups;
    int points;
    int pointsPerBlock;
    GridAxis x;
    GridAxis y;
};

__global__ void __launch_bounds__(kThreads)
    residentGridKernel(const __grid_constant__ Arguments a) {
    extern __shared__ float2 planes[];
    const unsigned item = a.groups.item();
    const int channel = a.groups.firstChannel(2);
    const int width = a.x.taps.length;
    const int height = a.y.taps.length;
    const int pitch = width + 2 * kFrame;

    const float* source = a.source.item(item) + channel * a.source.channel;
#pragma unroll 4
    for (int i = threadIdx.x; i < pitch * (height + 2 * kFrame); i += kThreads) {
        const int y = i / pitch - kFrame;
        const int x = i % pitch - kFrame;
        const float* pixel = source + (y * a.source.row + x);
        planes[i] = a.x.taps.holds(x) && a.y.taps.holds(y)
                        ? float2{__ldg(pixel), __ldg(pixel + a.source.channel)}
                        : float2{};
    }
    __syncthreads();

    const auto* grid = reinterpret_cast<const float2*>(a.grid.item(item));
    float* output = a.output.item(item) + channel * a.output.channel;
    const int end = min(a.points, static_cast<int>(blockIdx.x + 1) * a.pointsPerBlock);
    for (int first = blockIdx.x * a.pointsPerBlock + threadIdx.x; first < end;
         first += kPointsInFlight * kThreads) {
        float2 points[kPointsInFlight];
#pragma unroll
        for (int k = 0; k < kPointsInFlight; ++k)
            points[k] = __ldg(grid + min(first + k * kThreads, end - 1));
#pragma unroll
        for (int k = 0; k < kPointsInFlight; ++k) {
            const AxisPosition x = a.x.position<2>(points[k].x);
            const AxisPosition y = a.y.position<2>(points[k].y);
            const float2* cell = planes + (min(max(y.whole, -kFrame), height) + kFrame) * pitch +
                                 (min(max(x.whole, -kFrame), width) + kFrame);
            const float2 taps[] = {cell[0], cell[1], cell[pitch], cell[pitch + 1]};
            const AxisWeights<2> across(x);
            const AxisWeights<2> down(y);
            if (const int at = first + k * kThreads; at < end) {
                __stcs(output + at,
                       blend<2>({{taps[0].x, taps[1].x}, {taps[2].x, taps[3].x}}, across, down));
                __stcs(output + (a.output.channel + at),
                       blend<2>({{taps[0].y, taps[1].y}, {taps[2].y, taps[3].y}}, across, down));
            }
        }
    }
}

} // namespace

bool tryResidentGrid(const TensorView& source, const GridSample& sample, const Region& region,
                     const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForRegion(sample, region);
    const Shape& shape = source.shape;
    const Index points = region.width * region.height;
    const Index pixels = shape.width * shape.height;
    const auto groups = ChannelGroups::of(shape.channels, 2);
    if (source.type != PixelType::F32 || !isPlanarBilinear(source, sample.options, grid, output) ||
        shape.channels < 2 || points < kMinPointsPerPixel * pixels ||
        points < kPointsInFlight * kThreads || grid.strides.row != 2 * region.width ||
        output.strides.row != region.width || shape.batch * groups.count > kMaxBlocksYZ)
        return false;
    const Index sharedBytes =
        (shape.width + 2 * kFrame) * (shape.height + 2 * kFrame) * Index{sizeof(float2)};
    const DeviceLimits device = DeviceLimits::current();
    // Few planes are shared among more blocks, as far as each block still earns its copy.

    const Index planePairs = shape.batch * groups.count;
    const Index parts =
        std::clamp<Index>(device.processors / planePairs, 1,
                          points / std::max<Index>(kMinPointsPerPixel * pixels, kThreads));
    if (sharedBytes > device.sharedBytesPerBlock || 2 * parts * planePairs < device.processors)
        return false;

    launch(residentGridKernel,
           {{static_cast<unsigned>(parts), 1, static_cast<unsigned>(planePairs)}, {kThreads}},
           sharedBytes, stream,
           Arguments{NarrowView<const float>::of(source), NarrowView<const float>::of(grid),
                     NarrowView<float>::of(output), groups, static_cast<int>(points),
                     static_cast<int>(ceilDiv(points, parts)),
                     GridAxis::of(shape.width, sample.options),
                     GridAxis::of(shape.height, sample.options)});
    return true;
}

} // namespace warplens::cuda
