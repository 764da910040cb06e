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

template <class T>
int pitchOf(const TensorView& image) {
    return static_cast<int>(image.strides.row * sizeof(T));
}

NppiSize sizeOf(const TensorView& image) {
    return {static_cast<int>(image.shape.width), static_cast<int>(image.shape.height)};
}

/// NPP takes one interleaved image at a time, so planes go one by one.
template <class Visitor>
int forEachImage(const TensorView& source, const MutableTensorView& output, const Visitor& visit) {
    const Index channels = source.hasInterleavedRows() ? source.shape.channels : 1;
    for (Index item = 0; item < source.shape.batch; ++item) {
        for (Index first = 0; first < source.shape.channels; first += channels) {
            if (const int status = visit(source.items(item, 1).channels(first, channels),
                                         output.items(item, 1).channels(first, channels));
                status < 0)
                return status;
        }
    }
    return NPP_SUCCESS;
}

/// NPP's functions for one type. Each array is for 1, 3 and 4 channels.
template <class T>
struct Functions;

#define WARPLENS_NPP_FUNCTIONS(suffix)                                                             \
    template <>                                                                                    \
    struct Functions<Npp##suffix> {                                                                \
        static constexpr std::array warp{nppiWarpAffineBack_##suffix##_C1R_Ctx,                    \
                                         nppiWarpAffineBack_##suffix##_C3R_Ctx,                    \
                                         nppiWarpAffineBack_##suffix##_C4R_Ctx};                   \
        static constexpr auto copy = nppiCopy_##suffix##_C1R_Ctx;                                  \
        static constexpr auto set = nppiSet_##suffix##_C1R_Ctx;                                    \
    };
WARPLENS_NPP_FUNCTIONS(8u)
WARPLENS_NPP_FUNCTIONS(16u)
WARPLENS_NPP_FUNCTIONS(32f)

/// The image as one channel, with rows that many times as long.
NppiSize valuesOf(const TensorView& image) {
    return {static_cast<int>(image.shape.width * image.shape.channels), sizeOf(image).height};
}

} // namespace

/// NPP leaves the pixels outside the source unwritten, unless `fillsFirst`.
extern "C" int benchNppWarp(const BridgeJob* job, int fillsFirst) {
    const auto& m = job->outputToSource.m;
    const double coefficients[2][3] = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}};
    const int mode = std::array{NPPI_INTER_NN, NPPI_INTER_LINEAR, NPPI_INTER_CUBIC}[job->mode];
    return withSampledType(job->source.view().type, [&]<class T>(T) {
        const auto warp = [&](const TensorView& in, const MutableTensorView& out) {
            if (fillsFirst != 0)
                Functions<T>::set(static_cast<T>(job->fill), out.values<T>(), pitchOf<T>(out),
                                  valuesOf(out), streamContext());
            const NppiSize from = sizeOf(in);
            const NppiSize to = sizeOf(out);
            return Functions<T>::warp.at(in.shape.channels == 1 ? 0 : in.shape.channels - 2)(
                in.values<T>(), from, pitchOf<T>(in), {0, 0, from.width, from.height},
                out.values<T>(), pitchOf<T>(out), {0, 0, to.width, to.height}, coefficients, mode,
                streamContext());
        };
        return forEachImage(job->source.view(), job->output.view(), warp);
    });
}

/// One copy for each tile of one image.
extern "C" int benchNppSlice(const BridgeJob* job) {
    const TensorView source = job->source.view();
    const MutableTensorView output = job->output.view();
    const SlicePlan plan = std::get<TileBatch>(operationOf(*job)).plan;
    return withSampledType(source.type, [&]<class T>(T) {
        const auto copy = [](const TensorView& in, const MutableTensorView& out) {
            return Functions<T>::copy(in.values<T>(), pitchOf<T>(in), out.values<T>(),
                                      pitchOf<T>(out), valuesOf(out), streamContext());
        };
        int status = NPP_SUCCESS;
        for (Index i = 0; i < plan.count() && status == NPP_SUCCESS; ++i) {
            const Box box = plan.box(i);
            status =
                forEachImage(source.crop({box.x0, box.y0, output.shape.width, output.shape.height}),
                             output.items(i, 1), copy);
        }
        return status;
    });
}

} // namespace warplens::bench
