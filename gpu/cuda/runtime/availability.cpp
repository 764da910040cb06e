#include "gpu/cuda/runtime/availability.h"

#include "gpu/cuda/runtime/check.h"
#include "gpu/cuda/runtime/device_code.h"
#include "gpu/cuda/runtime/driver.h"
#include "gpu/cuda/runtime/probe.h"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <unistd.h>

namespace warplens::cuda {
namespace {

std::atomic<pid_t> processThatStartedCuda{0};

int driverVersion() {
    int version = 0;
    return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

std::string whyCudaCannotStart() {
    // Without a driver the runtime blames the driver's version, which would mislead.
    if (driverVersion() == 0)
        return "no NVIDIA driver is installed";
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess)
        return {};
    cudaGetLastError();
    if (status == cudaErrorNoDevice)
        return "no NVIDIA GPU was found";
    if (status == cudaErrorInsufficientDriver)
        return concat("the NVIDIA driver supports CUDA ", driverVersion() / 1000,
                      ", and this build needs CUDA ", CUDART_VERSION / 1000);
    return concat("CUDA could not start: ", cudaGetErrorString(status));
}

/// What is known of a device. Asking again would cost each call a millisecond or more.
struct KnownDevice {
    Card card;
    std::string missingCode;
};

const KnownDevice& knownCurrentDevice() {
    // Never destroyed, as other threads may still call while the process exits.
    static auto* const kKnown = new std::map<int, KnownDevice>;
    static std::mutex mutex;
    const int device = currentDevice();
    const std::scoped_lock lock(mutex);
    KnownDevice& known = (*kKnown)[device];
    if (known.card.name.empty()) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, device), "describe itself");
        known.card = {properties.name, properties.major * 10 + properties.minor, driverVersion(),
                      properties.integrated != 0};
        known.missingCode =
            whyCodeCannotRun({WARPLENS_CUDA_ARCHITECTURES, CUDART_VERSION}, known.card);
    }
    return known;
}

bool isInUse(int device) {
    unsigned flags = 0;
    int isActive = 0;
    return loadedDriver()->primaryContextState(device, &flags, &isActive) == CUDA_SUCCESS &&
           isActive != 0;
}

/// It takes a good part of a second, so one success is enough.
void probeOnlyGpuInAPassingContext() {
    static std::atomic<bool> hasLaunched{false};
    if (hasLaunched)
        return;
    const Driver& driver = *loadedDriver();
    CUcontext context = nullptr;
    // The runtime numbers its errors as the driver does.
    check(static_cast<cudaError_t>(driver.createContext(&context, 0, 0)), "start");
    const std::unique_ptr<CUctx_st, CUresult (*)(CUcontext)> owner(context, driver.destroyContext);
    launchProbe();
    hasLaunched = true;
}

} // namespace

void noteThatCudaStarts() {
    if (processThatStartedCuda == 0)
        processThatStartedCuda = getpid();
}

std::string whyThereIsNoGpu() {
    noteThatCudaStarts();
    static const std::string kCannotStart = whyCudaCannotStart();
    if (!kCannotStart.empty())
        return kCannotStart;
    if (getpid() != processThatStartedCuda)
        return "this process was forked from one that had started CUDA, and cannot reach the GPU";
    try {
        return knownCurrentDevice().missingCode;
    } catch (const Error&) {
        return {}; // it is there and failing, which a launch reports
    }
}

std::string whyNoKernelCanLaunch() {
    if (std::string reason = whyThereIsNoGpu(); !reason.empty())
        return reason;
    try {
        int count = 0;
        check(cudaGetDeviceCount(&count), "be counted");
        if (currentContext()) {
            launchProbe();
        } else if (isInUse(0)) {
            check(cudaSetDevice(0), "be chosen");
            launchProbe();
        } else if (count == 1) {
            probeOnlyGpuInAPassingContext();
        }
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

std::string usableDeviceName() {
    if (const std::string reason = whyThereIsNoGpu(); !reason.empty())
        throw Error(ErrorKind::Device, reason);
    launchProbe();
    return knownCurrentDevice().card.name;
}

} // namespace warplens::cuda
