#include "gpu/cuda/availability.h"

#include "gpu/cuda/check.h"

namespace warplens::cuda {

constexpr int kOldestComputeCapability = 75;

std::string usableDeviceName() {
    int driverVersion = 0;
    // Without a driver the runtime blames the driver's version, which would mislead.
    if (cudaDriverGetVersion(&driverVersion) != cudaSuccess || driverVersion == 0)
        throw Error(ErrorKind::Device, "no NVIDIA driver is installed");
    int device = 0;
    const cudaError_t status = cudaGetDevice(&device);
    if (status == cudaErrorNoDevice)
        throw Error(ErrorKind::Device, "no NVIDIA GPU was found");
    if (status == cudaErrorInsufficientDriver)
        throw Error(ErrorKind::Device,
                    concat("the NVIDIA driver supports CUDA ", driverVersion / 1000,
                           ", and this build needs CUDA ", CUDART_VERSION / 1000));
    check(status, "start");
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "describe itself");
    if (properties.major * 10 + properties.minor < kOldestComputeCapability)
        throw Error(ErrorKind::Device,
                    concat(properties.name, " has compute capability ", properties.major, '.',
                           properties.minor, ", and 7.5 is the oldest supported"));
    return properties.name;
}

} // namespace warplens::cuda
