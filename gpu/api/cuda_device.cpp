#include "gpu/api/device.h"
#include "gpu/cuda/availability.h"
#include "gpu/cuda/check.h"
#include "gpu/cuda/diff.h"

#include <array>
#include <atomic>
#include <cuda.h>
#include <dlfcn.h>
#include <optional>

namespace warplens::api {
namespace {

using cuda::check;

/// Null until the process has loaded the driver, and until then it has no device memory.
decltype(&cuPointerGetAttributes) driversPointerQuery() {
    static std::atomic<void*> query{nullptr};
    if (!query) {
        if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
            query = dlsym(driver, "cuPointerGetAttributes");
    }
    return reinterpret_cast<decltype(&cuPointerGetAttributes)>(query.load());
}

/// Asking the runtime would start CUDA, which takes long, does not survive a fork, and fails on an
/// older driver. The driver itself starts nothing. Nothing means that it could not tell.
std::optional<int> holderByDriver(const void* address) {
    const auto query = driversPointerQuery();
    if (!query)
        return kHost;
    std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    unsigned isManaged = 0;
    int device = 0;
    std::array<void*, 3> answers{&type, &isManaged, &device};
    switch (
        query(names.size(), names.data(), answers.data(), reinterpret_cast<CUdeviceptr>(address))) {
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
    std::string problem() override {
        static const std::string kProblem = []() -> std::string {
            try {
                cuda::usableDeviceName();
                return {};
            } catch (const Error& error) {
                return error.what();
            }
        }();
        return kProblem;
    }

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

    int current() override {
        int device = 0;
        check(cudaGetDevice(&device), "start");
        return device;
    }

    void makeCurrent(int device) override { check(cudaSetDevice(device), "be chosen"); }

    std::shared_ptr<std::byte> allocate(Index bytes) override {
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes), "allocate memory");
        return {static_cast<std::byte*>(memory), cudaFree};
    }

    void copy(void* to, const void* from, Index bytes, Stream stream) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy a tensor");
    }

    void wait(Stream stream) override { check(cudaStreamSynchronize(stream), "finish its work"); }

    void run(const TensorView& source, const Operation& operation, const MutableTensorView& output,
             Stream stream) override {
        cuda::run(source, operation, Window::whole(output.size()), output, stream);
    }

    DiffStatistics diff(const TensorView& first, const TensorView& second, double tolerance,
                        float* heatmap, Stream stream) override {
        cuda::DeviceDiff difference;
        difference.queue(first, second, tolerance, heatmap, stream);
        return difference.statistics();
    }
};

} // namespace

Device& gpu() {
    // Never destroyed, as other threads may still call while the process exits.
    static auto* const kDevice = new CudaDevice;
    return *kDevice;
}

} // namespace warplens::api
