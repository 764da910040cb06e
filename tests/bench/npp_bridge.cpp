#include "tests/bench/bridge.h"

#include <cuda_runtime_api.h>
#include <nppi_data_exchange_and_initialization.h>
#include <nppi_geometry_transforms.h>

namespace warplens::bench {
namespace {

/// For the default stream of the first device.
const NppStreamContext& streamContext() {
    static const NppStreamContext context = [] {
        cudaDeviceProp device{};
        cudaGetDeviceProperties(&device, 0);
        NppStreamContext made{};
        made.nMultiProcessorCount = device.multiProcessorCount;
        made.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
        made.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
        made.nSharedMemPerBlock = device.sharedMemPerBlock;
        made.nCudaDevAttrComputeCapabilityMajor = device.major;
        made.nCudaDevAttrComputeCapabilityMinor = device.minor;
        return made;
    }();
    return context;
}

NppiRect rectangleOf(const BridgeView& image) {
    return {0, 0, static_cast<int>(image.shape.width), static_cast<int>(image.shape.height)};
}

template <class T, class Function>
NppStatus warpWith(Function function, const BridgeJob& job) {
    const auto& m = job.outputToSource.m;
    const double coefficients[2][3] = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}};
    const NppiRect from = rectangleOf(job.source);
    const auto pitch = [](const BridgeView& image) {
        return static_cast<int>(image.strides.row * sizeof(T));
    };
    return function(job.source.view().values<T>(), {from.width, from.height}, pitch(job.source),
                    from, job.output.view().values<T>(), pitch(job.output), rectangleOf(job.output),
                    coefficients, NPPI_INTER_LINEAR, streamContext());
}

} // namespace

/// A bilinear warp of one interleaved image. NPP leaves the pixels outside the source unwritten.
extern "C" int benchNppWarp(const BridgeJob* job) {
    if (job->source.view().type == PixelType::F32)
        return warpWith<Npp32f>(nppiWarpAffineBack_32f_C1R_Ctx, *job);
    return warpWith<Npp8u>(job->source.shape.channels == 1 ? nppiWarpAffineBack_8u_C1R_Ctx
                                                           : nppiWarpAffineBack_8u_C3R_Ctx,
                           *job);
}

/// One copy for each tile of an 8-bit RGB image.
extern "C" int benchNppSlice(const BridgeJob* job) {
    const MutableTensorView source = job->source.view();
    const MutableTensorView output = job->output.view();
    const SlicePlan plan = planSlices(source.size(), {output.size(), job->overlap, job->overlap});
    const NppiRect tile = rectangleOf(job->output);
    NppStatus status = NPP_SUCCESS;
    for (Index i = 0; i < plan.count() && status == NPP_SUCCESS; ++i) {
        const Box box = plan.box(i);
        status = nppiCopy_8u_C3R_Ctx(
            source.values<Npp8u>() + source.offset(0, 0, box.y0, box.x0),
            static_cast<int>(source.strides.row), output.items(i, 1).values<Npp8u>(),
            static_cast<int>(output.strides.row), {tile.width, tile.height}, streamContext());
    }
    return status;
}

} // namespace warplens::bench
