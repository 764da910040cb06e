#include "gpu/api/device.h"
#include "gpu/cuda/availability.h"
#include "gpu/cuda/check.h"
#include "gpu/cuda/diff.h"

#include <atomic>
#include <dlfcn.h>

namespace warplens::api {
namespace {

using cuda::check;

/// A process that has not loaded the driver has no device memory. Asking CUDA would start it, which
/// takes long and does not survive a fork.
bool driverIsLoaded() {
    static std::atomic<bool> loaded{false};
    if (!loaded && dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr)
        loaded = true;
    return loaded;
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
        if (!driverIsLoaded())
            return kHost;
        cudaPointerAttributes attributes{};
        const cudaError_t status = cudaPointerGetAttributes(&attributes, address);
        // Any other failure leaves it unknown, and a device pointer must not be read as the host's.
        if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary ||
            status == cudaErrorInitializationError) {
            cudaGetLastError();
            return kHost;
        }
        if (status != cudaSuccess && !problem().empty())
            throw Error(ErrorKind::Device, problem());
        check(status, "say whose memory a pointer is");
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
