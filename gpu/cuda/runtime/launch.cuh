#pragma once

#include "gpu/cuda/runtime/device_limits.h"
#include "gpu/cuda/runtime/portable.h"

#include <cuda_runtime.h>

namespace warplens::cuda {

/// With more bytes of arguments, about half of all launches start 0.4 to 0.8 µs later. That is a
/// sixth of the time of small work, so the kernels that take it stay within this.
constexpr std::size_t kMostQuickArgumentBytes = 192;

/// The one place where a kernel is launched.
template <class Arguments>
void launch(void (*kernel)(Arguments), const LaunchShape& shape, std::size_t sharedBytes,
            cudaStream_t stream, Arguments arguments) {
    // In CUDA 12.0 to 12.4, cudaLaunchKernel does not take the kernel by its own type.
    const auto* entry = reinterpret_cast<const void*>(kernel);
    // Every device grants 48 KB unasked, of which a kernel's own variables take up to 12.
    if (sharedBytes > 36 * 1024) {
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, entry), "describe a kernel");
        // The most, and not what this launch needs, as other threads may launch it too.
        check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   DeviceLimits::current().sharedBytesPerBlock -
                                       static_cast<int>(attributes.sharedSizeBytes)),
              "grant shared memory");
    }
    void* list[] = {&arguments};
    check(cudaLaunchKernel(entry, dim3(shape.blocks.x, shape.blocks.y, shape.blocks.z),
                           dim3(shape.threads.x, shape.threads.y, shape.threads.z), list,
                           sharedBytes, stream),
          "launch a kernel");
}

} // namespace warplens::cuda
