// Bilinear grid sampling of planar floats of any width.
//
// This is limited by memory, so the aim is to have many loads in flight: a thread takes several
// rows or several channels, and issues all their loads before it uses the first. The grid and the
// output are touched once, and are streamed so that they leave the cache to the source. A grid
// that stays near the identity, as optical flow does, reads the source in order, which is then
// asked for ahead.
//
// The arithmetic is the general kernel's, so the two give the same bits.

#include "gpu/cuda/direct/launchers.h"
#include "gpu/cuda/general/general_launch.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/grid_positions.cuh"
#include "gpu/cuda/sampling/narrow_view.cuh"
#include "gpu/cuda/sampling/pixel_blend.cuh"
#include "gpu/cuda/sampling/read_ahead.cuh"

namespace warplens::cuda {
namespace {

constexpr unsigned kBlockWidth = 32;
constexpr unsigned kBlockHeight = 8;
constexpr unsigned kTallBlockHeight = 16;
/// In shorter rows, the threads that a skew leaves idle cost more than it saves.
constexpr Index kLeastSkewedWidth = 512;
/// From here on it is a feature map, and not a picture.
constexpr Index kDeepChannels = 8;

struct SourceAhead {
    RunAhead run;
    /// The first blocks ask for this while they wait for their points.
    RunAhead opening;
    /// Small planes are used up too soon to read ahead within, so the run is the whole tensor.
    bool byPlane;
    /// Of the identity grid.
    float pointPerColumn;
    float pointPerRow;

    static SourceAhead of(const TensorView& source, Size output, Extent blocks, int channels,
                          const DeviceLimits& device) {
        const Shape& shape = source.shape;
        const Strides& strides = source.strides;
        const Index valueBytes = bytesPerValue(source.type);
        const Index planeBytes = ((shape.height - 1) * strides.row + shape.width) * valueBytes;
        const Index layer = Index{blocks.x} * blocks.y;
        const Index lead = RunAhead::usualLead(device);
        const bool byPlane = planeBytes > lead;
        const bool inOrder = byPlane || (strides.channel >= strides.row &&
                                         (shape.batch == 1 || strides.batch >= strides.channel));
        const Index bytes = byPlane ? planeBytes : source.spanBytes();
        const Index used = (byPlane ? shape.width * shape.height : shape.values()) * valueBytes;
        if (!inOrder || bytes > used + used / 8)
            return {};
        const float perColumn = 2.0F / output.width;
        const float perRow = 2.0F / output.height;
        if (byPlane)
            return {RunAhead::of(bytes, layer, lead), {}, byPlane, perColumn, perRow};
        const auto run =
            RunAhead::of(bytes, layer * blocks.z, std::max<Index>(2 * lead, channels * planeBytes));
        return {run, run.opening(), byPlane, perColumn, perRow};
    }

    __device__ bool isNearIdentity(float2 point, int column, int row) const {
        constexpr float kReach = 0.25F;
        return fabsf(fmaf(column, pointPerColumn, -1) - point.x) < kReach &&
               fabsf(fmaf(row, pointPerRow, -1) - point.y) < kReach;
    }
};

template <class T>
struct Arguments {
    NarrowView<const T> source;
    NarrowView<const float> grid;
    NarrowView<T> output;
    int width;
    int height;
    ChannelGroups groups;
    GridAxes<2> axes;
    RunAhead pointsAhead;
    SourceAhead sourceAhead;
};
static_assert(sizeof(Arguments<float>) <= kMostQuickArgumentBytes);

template <class T, int Channels, int Rows, bool Skewed>
__global__ void __launch_bounds__(kBlockWidth* kTallBlockHeight)
    planarGridKernel(const __grid_constant__ Arguments<T> a) {
    const int column = blockIdx.x * kBlockWidth + threadIdx.x;
    const int firstRow = (blockIdx.y * blockDim.y + threadIdx.y) * Rows;
    if (column >= a.width + (Skewed ? kMostSkew : 0) || firstRow >= a.height)
        return;
    const unsigned item = a.groups.item();
    const int firstChannel = a.groups.firstChannel(Channels);
    const T* source = a.source.item(item) + firstChannel * a.source.channel;
    const float* grid = a.grid.item(item);
    T* output = a.output.item(item) + firstChannel * a.output.channel;

    const bool asksAhead = threadIdx.x + threadIdx.y == 0;
    if (asksAhead)
        a.sourceAhead.opening.request(a.source.data, blockInLaunch());

    int columns[Rows];
    float2 points[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        const int row = min(firstRow + r, a.height - 1);
        columns[r] = column;
        if constexpr (Skewed)
            columns[r] -= skewOf(output + row * a.output.row);
        const int inside = Skewed ? min(max(columns[r], 0), a.width - 1) : column;
        const auto* point = reinterpret_cast<const float2*>(grid + (row * a.grid.row + 2 * inside));
        points[r] = Rows > 1 ? __ldcs(point) : __ldg(point);
    }

    if (asksAhead) {
        a.pointsAhead.request(grid, blockInLayer());
        const SourceAhead& ahead = a.sourceAhead;
        if (ahead.isNearIdentity(points[0], column, firstRow)) {
            if (ahead.byPlane) {
                for (int c = 0; c < Channels; ++c)
                    ahead.run.request(source + c * a.source.channel, blockInLayer());
            } else {
                ahead.run.request(a.source.data, blockInLaunch());
            }
        }
    }

    const GridPositions<2, Rows> at(a.axes, points);
    float taps[Rows][Channels][2][2];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        // Wraps harmlessly for a tap outside, which is never read.
        const T* corner =
            source +
            static_cast<int>(static_cast<unsigned>(at.y[r].whole) * a.source.row + at.x[r].whole);
#pragma unroll
        for (int j = 0; j < 2; ++j) {
            const T* left = corner + j * a.source.row;
            const bool inRow = at.down.holds(at.y[r].whole + j);
#pragma unroll
            for (int c = 0; c < Channels; ++c, left += a.source.channel) {
#pragma unroll
                for (int i = 0; i < 2; ++i)
                    taps[r][c][j][i] =
                        loadTap(inRow & at.across.holds(at.x[r].whole + i), left + i);
            }
        }
    }

#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        const AxisWeights<2> across(at.x[r]);
        const AxisWeights<2> down(at.y[r]);
        T* out = output + ((firstRow + r) * a.output.row + columns[r]);
        const bool stores = (r == 0 || firstRow + r < a.height) &&
                            (!Skewed || unsigned(columns[r]) < unsigned(a.width));
#pragma unroll
        for (int c = 0; c < Channels; ++c, out += a.output.channel) {
            const float value = blend(taps[r][c], across, down);
            if (stores)
                streamValue(out, value);
        }
    }
}

/// What a thread makes, and the kernels for that.
template <class T>
struct Share {
    int channels;
    int rows;
    void (*straight)(Arguments<T>);
    /// Only float32 gains by a skew.
    void (*skewed)(Arguments<T>) = nullptr;
};

template <class T, int Channels, int Rows>
Share<T> share() {
    Share<T> made{Channels, Rows, planarGridKernel<T, Channels, Rows, false>};
    if constexpr (std::is_same_v<T, float>)
        made.skewed = planarGridKernel<T, Channels, Rows, true>;
    return made;
}

/// Work that fills the device only a few times over is done soonest with less for each thread.
bool isModest(const Shape& output, const DeviceLimits& device) {
    return device.holdsAtOnce(output.values() / 16);
}

template <class T>
Share<T> shareFor(const Shape& output, const DeviceLimits& device) {
    if (device.holdsAtOnce(output.values()))
        return share<T, 1, 1>();
    const bool modest = isModest(output, device);
    // Twice the values keep as many bytes on their way.
    if constexpr (sizeof(T) == 2) {
        if (!modest && output.channels >= kDeepChannels)
            return share<T, 8, 1>();
    }
    switch (output.channels) {
    case 1: return modest ? share<T, 1, 2>() : share<T, 1, 4>();
    case 2: return share<T, 2, 2>();
    case 3: return modest ? share<T, 3, 1>() : share<T, 3, 2>();
    default:
        return modest || output.channels >= kDeepChannels ? share<T, 4, 1>() : share<T, 4, 2>();
    }
}

/// A block reads a rim of rows that its neighbours read too. A tall one has less rim for its size.
unsigned blockHeightFor(const Shape& output, const DeviceLimits& device) {
    const bool deep = output.channels >= kDeepChannels && !isModest(output, device);
    return deep && output.height >= 4 * kTallBlockHeight ? kTallBlockHeight : kBlockHeight;
}

template <class T>
bool launchPlanarGrid(const TensorView& source, const GridSample& sample, const TensorView& grid,
                      const MutableTensorView& output, Stream stream) {
    const Size region = output.size();
    const DeviceLimits device = DeviceLimits::current();
    const Share<T> chosen = shareFor<T>(output.shape, device);
    const auto groups = ChannelGroups::of(source.shape.channels, chosen.channels);
    const Extent block{kBlockWidth,
                       sizeof(T) == 2 ? kBlockHeight : blockHeightFor(output.shape, device), 1};
    const Index blocksDown = ceilDiv(region.height, Index{block.y} * chosen.rows);
    if (blocksDown > kMaxBlocksYZ || source.shape.batch * groups.count > kMaxBlocksYZ)
        return false;

    const bool skews = chosen.skewed && region.width >= kLeastSkewedWidth &&
                       !rowsAlignToSectors(output) &&
                       !device.holdsAtOnce(output.shape.values() / 8);
    const Index columns = region.width + (skews ? kMostSkew : 0);
    const Extent blocks{static_cast<unsigned>(ceilDiv(columns, block.x)),
                        static_cast<unsigned>(blocksDown),
                        static_cast<unsigned>(source.shape.batch * groups.count)};
    // An output much smaller than its source may well leave most of it unread.
    const bool readsAll =
        2 * region.width * region.height >= source.shape.width * source.shape.height;
    launch(skews ? chosen.skewed : chosen.straight, {blocks, block}, 0, stream,
           Arguments<T>{NarrowView<const T>::of(source), NarrowView<const float>::of(grid),
                        NarrowView<T>::of(output), static_cast<int>(region.width),
                        static_cast<int>(region.height), groups,
                        GridAxes<2>::of(source.size(), sample.options),
                        RunAhead::ofGrid(grid, blocks, device),
                        readsAll ? SourceAhead::of(source, region, blocks, chosen.channels, device)
                                 : SourceAhead{}});
    return true;
}

} // namespace

bool tryPlanarGrid(const TensorView& source, const GridSample& sample, const Region& region,
                   const MutableTensorView& output, Stream stream) {
    const TensorView grid = gridForRegion(sample, region);
    bool launched = false;
    if (isPlanarBilinear(source, sample.options, grid, output))
        withFloatType(source.type, [&](auto zero) {
            launched = launchPlanarGrid<decltype(zero)>(source, sample, grid, output, stream);
        });
    return launched;
}

} // namespace warplens::cuda
