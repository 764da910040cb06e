#pragma once

#include "gpu/cuda/check.h"
#include "gpu/cuda/portable.h"

#include <cuda_runtime.h>

namespace warplens::cuda {

/// The one place where a kernel is launched.
template <class Arguments>
void launch(void (*kernel)(Arguments), const LaunchShape& shape, std::size_t sharedBytes,
            cudaStream_t stream, Arguments arguments) {
    void* list[] = {&arguments};
    check(cudaLaunchKernel(kernel, dim3(shape.blocks.x, shape.blocks.y, shape.blocks.z),
                           dim3(shape.threads.x, shape.threads.y, shape.threads.z), list,
                           sharedBytes, stream),
          "launch a kernel");
}

} // namespace warplens::cuda
