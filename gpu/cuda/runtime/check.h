#pragma once

#include "gpu/core/error.h"

#include <cuda_runtime_api.h>

namespace warplens::cuda {

inline void check(cudaError_t status, const char* action) {
    if (status == cudaSuccess)
        return;
    // Cleared, so that the caller's own later checks do not report it again.
    cudaGetLastError();
    throw Error(ErrorKind::Device,
                concat("the GPU could not ", action, ": ", cudaGetErrorString(status)));
}

} // namespace warplens::cuda
