#include "gpu/api/device.h"
#include "gpu/cuda/diff/diff.h"
#include "gpu/cuda/dispatch/cuda.h"
#include "gpu/cuda/runtime/availability.h"
#include "gpu/cuda/runtime/check.h"
#include "gpu/cuda/runtime/driver.h"

#include <array>
#include <optional>

namespace warplens::api {
namespace {

using cuda::check;

/// Asking the runtime would start CUDA, which takes long, does not survive a fork, and fails on an
/// older driver. The driver itself starts nothing. Nothing means that it could not tell.
std::optional<int> holderByDriver(const void* address) {
    const cuda::Driver* driver = cuda::loadedDriver();
    if (!driver)
        return kHost;
    std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    unsigned isManaged = 0;
    int device = 0;
    std::array<void*, 3> answers{&type, &isManaged, &device};
    switch (driver->pointerAttributes(names.size(), names.data(), answers.data(),
                                      reinterpret_cast<CUdeviceptr>(address))) {
    case CUDA_SUCCESS: return type == CU_MEMORYTYPE_DEVICE || isManaged != 0 ? device : kHost;
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_STUB_LIBRARY:
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH: return kHost;
    default: return std::nullopt;
    }
}

class CudaDevice final : public Device {
public:
    std::string problem() override { return cuda::whyNoKernelCanLaunch(); }
    bool isAbsent() override { return !cuda::whyThereIsNoGpu().empty(); }

    int holding(const void* address) override {
        if (const std::optional<int> holder = holderByDriver(address))
            return *holder;
        // A failure here is an error, as a device pointer must not be read as the host's.
        cudaPointerAttributes attributes{};
        check(cudaPointerGetAttributes(&attributes, address), "say whose memory a pointer is");
        return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged
                   ? attributes.device
                   : kHost;
    }

    int current() override { return cuda::currentDevice(); }

    Context enter(int device) override {
        cuda::noteThatCudaStarts();
        CUcontext before = cuda::currentContext();
        if (!before || current() != device)
            check(cudaSetDevice(device), "be chosen");
        return before;
    }

    void leave(Context before) noexcept override {
        // If it fails, the caller's next CUDA call meets the same fault.
        if (const cuda::Driver* driver = cuda::loadedDriver())
            driver->setContext(static_cast<CUcontext>(before));
    }

    std::shared_ptr<std::byte> allocate(Index bytes) override {
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes), "allocate memory");
        // Any thread may free it, and one without a context would get one on GPU 0.
        return {static_cast<std::byte*>(memory), [this, device = current()](std::byte* owned) {
                    try {
                        const DeviceScope scope(*this, device);
                        cudaFree(owned);
                    } catch (const Error&) { // the device is lost, and its memory with it
                    }
                }};
    }

    void copy(void* to, const void* from, Index bytes, Stream stream) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy a tensor");
    }

    void wait(Stream stream) override { check(cudaStreamSynchronize(stream), "finish its work"); }

    void run(const TensorView& source, const Operation& operation, const MutableTensorView& output,
             Stream stream) override {
        try {
            cuda::run(source, operation, Region::whole(output.size()), output, stream);
        } catch (const Error& error) {
            // Work on device memory is not checked beforehand, and this reason is the clearer one.
            if (error.kind() == ErrorKind::Device && isAbsent())
                throw Error(ErrorKind::Device, problem());
            throw;
        }
    }

    Verdict diff(const TensorView& first, const TensorView& second, std::optional<double> tolerance,
                 float* heatmap, Stream stream) override {
        return cuda::compareResults(first, second, tolerance, heatmap, stream);
    }
};

} // namespace

Device& gpu() {
    // Never destroyed, as other threads may still call while the process exits.
    static auto* const kDevice = new CudaDevice;
    return *kDevice;
}

} // namespace warplens::api
