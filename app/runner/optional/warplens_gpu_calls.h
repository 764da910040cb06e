// nvcc compiles this with the user's file, so that warplens-runner reaches the same CUDA runtime.
#pragma once

#include <cuda_runtime.h>

namespace warplens_gpu {

/// Null for success.
inline const char* problemOf(cudaError_t status) {
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

} // namespace warplens_gpu

extern "C" {

/// The device reaches host memory that comes from here too.
const char* warplens_gpu_allocate(void** memory, size_t bytes, bool onHost) {
    return warplens_gpu::problemOf(onHost ? cudaHostAlloc(memory, bytes, cudaHostAllocMapped)
                                          : cudaMalloc(memory, bytes));
}

const char* warplens_gpu_release(void* memory, bool onHost) {
    return warplens_gpu::problemOf(onHost ? cudaFreeHost(memory) : cudaFree(memory));
}

const char* warplens_gpu_copy(void* to, const void* from, size_t bytes) {
    return warplens_gpu::problemOf(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

const char* warplens_gpu_launch(const void* kernel, const unsigned* shape, size_t sharedBytes,
                                void** arguments) {
    return warplens_gpu::problemOf(cudaLaunchKernel(kernel, dim3(shape[0], shape[1], shape[2]),
                                                    dim3(shape[3], shape[4], shape[5]), arguments,
                                                    sharedBytes, nullptr));
}

const char* warplens_gpu_wait() {
    return warplens_gpu::problemOf(cudaDeviceSynchronize());
}

const char* warplens_gpu_launch_problem() {
    return warplens_gpu::problemOf(cudaGetLastError());
}
}
