// Slicing of a few small tiles, one value a thread.
//
// Such work is over in a few microseconds, most of them spent fetching the kernel's own code and
// arguments, so the host works out where each tile lies and the kernel is a handful of
// instructions.

#include "gpu/cuda/copy/launchers.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/sampling/alignment.h"
#include "gpu/cuda/sampling/narrow_view.cuh"

namespace warplens::cuda {
namespace {

constexpr Extent kBlock{64, 4, 1};
constexpr int kFewImages = 20;
constexpr int kMostImages = 32;

/// Counted in values. An image is an interleaved tile, or one plane of a planar one.
template <class T, int Images>
struct Arguments {
    const T* source;
    T* output;
    unsigned sourceRow;
    unsigned outputRow;
    unsigned rowLength;
    unsigned rows;
    uint2 sourceAndOutputStart[Images];
};
static_assert(sizeof(Arguments<float, kFewImages>) <= kMostQuickArgumentBytes);

template <class T, int Images>
__global__ void valueCopyKernel(const __grid_constant__ Arguments<T, Images> a) {
    const unsigned x = blockIdx.x * kBlock.x + threadIdx.x;
    const unsigned y = blockIdx.y * kBlock.y + threadIdx.y;
    const uint2 start = a.sourceAndOutputStart[blockIdx.z];
    if (x < a.rowLength && y < a.rows)
        a.output[start.y + y * a.outputRow + x] = a.source[start.x + y * a.sourceRow + x];
}

} // namespace

bool tryValueCopy(const TensorView& source, const TileBatch& batch, const Region& region,
                  const MutableTensorView& output, Stream stream) {
    const bool interleaved = bothInterleaved(source, output);
    const Index planes = interleaved ? 1 : source.shape.channels;
    const Index images = output.shape.batch * planes;
    constexpr Index kMostBytes = std::numeric_limits<int>::max();
    if (!(interleaved || bothPlanar(source, output)) || region.step != 1 || images > kMostImages ||
        batch.plan.isPadded() || source.spanBytes() > kMostBytes ||
        output.spanBytes() > kMostBytes || region.height > kMaxBlocksYZ)
        return false;

    const auto copy = [&]<class T, int Images>(T, std::integral_constant<int, Images>) {
        const auto narrow = [](Index value) { return static_cast<unsigned>(value); };
        Arguments<T, Images> a{source.values<T>(),
                               output.values<T>(),
                               narrow(source.strides.row),
                               narrow(output.strides.row),
                               narrow(region.width * source.strides.column),
                               narrow(region.height)};
        for (Index image = 0; image < images; ++image) {
            const Index item = image / planes;
            const Box box = batch.plan.box(batch.firstTile + item / source.shape.batch);
            a.sourceAndOutputStart[image] = {
                narrow(source.offset(item % source.shape.batch, image % planes, box.y0 + region.y,
                                     box.x0 + region.x)),
                narrow(output.offset(item, image % planes, 0, 0))};
        }
        launch(valueCopyKernel<T, Images>,
               {{narrow(ceilDiv(a.rowLength, kBlock.x)), narrow(ceilDiv(a.rows, kBlock.y)),
                 narrow(images)},
                kBlock},
               0, stream, a);
    };
    withSampledType(source.type, [&](auto zero) {
        if (images <= kFewImages)
            copy(zero, std::integral_constant<int, kFewImages>{});
        else
            copy(zero, std::integral_constant<int, kMostImages>{});
    });
    return true;
}

} // namespace warplens::cuda
