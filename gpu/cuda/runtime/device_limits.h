#pragma once

#include "gpu/core/geometry.h"
#include "gpu/cuda/runtime/check.h"

namespace warplens::cuda {

/// What kernels are chosen by. Asking is cheap, and follows the caller's current device.
struct DeviceLimits {
    int processors;
    int threadsPerProcessor;
    int sharedBytesPerBlock; ///< the most that a kernel can be granted
    int cacheBytes;

    /// Work that cannot fill the device is over soonest with one value for each thread.
    [[nodiscard]] bool holdsAtOnce(Index threads) const {
        return threads <= Index{processors} * threadsPerProcessor;
    }

    static DeviceLimits current() {
        int device = 0;
        check(cudaGetDevice(&device), "name itself");
        const auto limit = [&](cudaDeviceAttr attribute) {
            int value = 0;
            check(cudaDeviceGetAttribute(&value, attribute, device), "describe itself");
            return value;
        };
        return {limit(cudaDevAttrMultiProcessorCount),
                limit(cudaDevAttrMaxThreadsPerMultiProcessor),
                limit(cudaDevAttrMaxSharedMemoryPerBlockOptin), limit(cudaDevAttrL2CacheSize)};
    }
};

} // namespace warplens::cuda
