// The runtime's calls for memory, streams and errors. All work is done when it is asked for.
#pragma once

#include "vector_types.h"

enum cudaError {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInitializationError = 3,
    cudaErrorCudartUnloading = 4,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorInvalidPitchValue = 12,
    cudaErrorInvalidSymbol = 13,
    cudaErrorInvalidHostPointer = 16,
    cudaErrorInvalidDevicePointer = 17,
    cudaErrorInvalidMemcpyDirection = 21,
    cudaErrorInvalidFilterSetting = 26,
    cudaErrorNoDevice = 100,
    cudaErrorInvalidDevice = 101,
    cudaErrorNotReady = 600,
    cudaErrorIllegalAddress = 700,
    cudaErrorLaunchFailure = 719,
    cudaErrorNotSupported = 801,
    cudaErrorUnknown = 999
};
using cudaError_t = cudaError;
enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };
enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1,
    cudaDevAttrMaxSharedMemoryPerBlock = 8,
    cudaDevAttrWarpSize = 10,
    cudaDevAttrMultiProcessorCount = 16
};
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaGraph_t = struct CUgraph_st*;
using cudaGraphExec_t = struct CUgraphExec_st*;
using cudaGraphNode_t = struct CUgraphNode_st*;

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy (cudaStream_t{})
#define cudaStreamPerThread (cudaStream_t{})
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaMemAttachGlobal 1

struct cudaDeviceProp {
    char name[256] = "Emulated by Warplens";
    std::size_t totalGlobalMem = std::size_t{2} << 30;
    std::size_t sharedMemPerBlock = 48 * 1024;
    std::size_t textureAlignment = 512;
    int regsPerBlock = 65536;
    int warpSize = 32;
    int maxThreadsPerBlock = 1024;
    int maxThreadsDim[3] = {1024, 1024, 64};
    int maxGridSize[3] = {2147483647, 65535, 65535};
    int major = 7;
    int minor = 5;
    int multiProcessorCount = 4;
    int maxThreadsPerMultiProcessor = 1024;
    int integrated = 0;
    int canMapHostMemory = 1;
};

namespace warplens_emulation {

WARPLENS_INLINE cudaError_t statusOf(bool isDone) {
    return isDone ? cudaSuccess : cudaErrorInvalidValue;
}

template <class T, class Value>
cudaError_t give(T* to, Value value) {
    *to = value;
    return cudaSuccess;
}

} // namespace warplens_emulation

template <class T>
cudaError_t cudaMalloc(T** memory, std::size_t bytes) {
    *memory = static_cast<T*>(warplens_allocate(bytes));
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}
template <class T>
cudaError_t cudaMallocPitch(T** memory, std::size_t* pitch, std::size_t row, std::size_t rows) {
    *pitch = (row + 511) / 512 * 512;
    return cudaMalloc(memory, *pitch * rows);
}
#define WARPLENS_ALLOCATOR(name, Last)                                                             \
    template <class T>                                                                             \
    cudaError_t name(T** memory, std::size_t bytes, Last = {}) {                                   \
        return cudaMalloc(memory, bytes);                                                          \
    }
WARPLENS_ALLOCATOR(cudaMallocHost, unsigned)
WARPLENS_ALLOCATOR(cudaHostAlloc, unsigned)
WARPLENS_ALLOCATOR(cudaMallocManaged, unsigned)
WARPLENS_ALLOCATOR(cudaMallocAsync, cudaStream_t)
#undef WARPLENS_ALLOCATOR

inline cudaError_t cudaFree(void* memory) {
    warplens_release(memory);
    return cudaSuccess;
}
inline cudaError_t cudaFreeHost(void* memory) {
    return cudaFree(memory);
}
inline cudaError_t cudaFreeAsync(void* memory, cudaStream_t) {
    return cudaFree(memory);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned) {
    return warplens_emulation::give(device, static_cast<T*>(host));
}

WARPLENS_INLINE cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                            cudaMemcpyKind kind, cudaStream_t = {}) {
    const bool hostAlone = kind == cudaMemcpyHostToHost;
    return warplens_emulation::statusOf(warplens_copy(to, from, bytes,
                                                      hostAlone || kind == cudaMemcpyDeviceToHost,
                                                      hostAlone || kind == cudaMemcpyHostToDevice));
}
WARPLENS_INLINE cudaError_t cudaMemcpy2DAsync(void* to, std::size_t toPitch, const void* from,
                                              std::size_t fromPitch, std::size_t row,
                                              std::size_t rows, cudaMemcpyKind kind,
                                              cudaStream_t = {}) {
    cudaError_t status =
        row > toPitch || row > fromPitch ? cudaErrorInvalidPitchValue : cudaSuccess;
    for (std::size_t y = 0; y < rows && status == cudaSuccess; ++y)
        status = cudaMemcpyAsync(static_cast<char*>(to) + y * toPitch,
                                 static_cast<const char*>(from) + y * fromPitch, row, kind);
    return status;
}
WARPLENS_INLINE cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes,
                                            cudaStream_t = {}) {
    return warplens_emulation::statusOf(warplens_set(memory, value, bytes));
}
WARPLENS_INLINE cudaError_t cudaMemset2DAsync(void* memory, std::size_t pitch, int value,
                                              std::size_t row, std::size_t rows,
                                              cudaStream_t = {}) {
    cudaError_t status = cudaSuccess;
    for (std::size_t y = 0; y < rows && status == cudaSuccess; ++y)
        status = cudaMemsetAsync(static_cast<char*>(memory) + y * pitch, value, row);
    return status;
}
template <class T>
WARPLENS_INLINE cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from,
                                                    std::size_t bytes, std::size_t offset = 0,
                                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                    cudaStream_t = {}) {
    return offset + bytes > sizeof symbol
               ? cudaErrorInvalidValue
               : cudaMemcpyAsync((char*)&symbol + offset, from, bytes, kind);
}
template <class T>
WARPLENS_INLINE cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, std::size_t bytes,
                                                      std::size_t offset = 0,
                                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                      cudaStream_t = {}) {
    return cudaMemcpyAsync(to, (const char*)&symbol + offset, bytes, kind);
}
template <class T>
cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
    return warplens_emulation::give(address, (void*)&symbol);
}
#define cudaMemcpy cudaMemcpyAsync
#define cudaMemcpy2D cudaMemcpy2DAsync
#define cudaMemset cudaMemsetAsync
#define cudaMemset2D cudaMemset2DAsync
#define cudaMemcpyToSymbol cudaMemcpyToSymbolAsync
#define cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync

inline cudaError_t cudaGetLastError() {
    return warplens_launch_failed(true) ? cudaErrorInvalidConfiguration : cudaSuccess;
}
inline cudaError_t cudaPeekAtLastError() {
    return warplens_launch_failed(false) ? cudaErrorInvalidConfiguration : cudaSuccess;
}
inline const char* cudaGetErrorString(cudaError_t error) {
    return error == cudaSuccess                     ? "no error"
           : error == cudaErrorInvalidConfiguration ? "invalid configuration argument"
           : error == cudaErrorMemoryAllocation     ? "out of memory"
                                                    : "invalid argument";
}
inline const char* cudaGetErrorName(cudaError_t error) {
    return cudaGetErrorString(error);
}

#define WARPLENS_NOTHING_TO_DO(name, ...)                                                          \
    inline cudaError_t name(__VA_ARGS__) {                                                         \
        return cudaSuccess;                                                                        \
    }
WARPLENS_NOTHING_TO_DO(cudaDeviceSynchronize)
WARPLENS_NOTHING_TO_DO(cudaThreadSynchronize)
WARPLENS_NOTHING_TO_DO(cudaDeviceReset)
WARPLENS_NOTHING_TO_DO(cudaSetDevice, int)
WARPLENS_NOTHING_TO_DO(cudaHostRegister, void*, std::size_t, unsigned)
WARPLENS_NOTHING_TO_DO(cudaHostUnregister, void*)
WARPLENS_NOTHING_TO_DO(cudaStreamSynchronize, cudaStream_t)
WARPLENS_NOTHING_TO_DO(cudaStreamQuery, cudaStream_t)
WARPLENS_NOTHING_TO_DO(cudaStreamDestroy, cudaStream_t)
WARPLENS_NOTHING_TO_DO(cudaStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned = 0)
WARPLENS_NOTHING_TO_DO(cudaEventRecord, cudaEvent_t, cudaStream_t = {})
WARPLENS_NOTHING_TO_DO(cudaEventSynchronize, cudaEvent_t)
WARPLENS_NOTHING_TO_DO(cudaEventQuery, cudaEvent_t)
WARPLENS_NOTHING_TO_DO(cudaEventDestroy, cudaEvent_t)
template <class Kernel>
WARPLENS_NOTHING_TO_DO(cudaFuncSetAttribute, Kernel, cudaFuncAttribute, int)
#undef WARPLENS_NOTHING_TO_DO

#define WARPLENS_GIVES(name, value, Result, ...)                                                   \
    inline cudaError_t name(Result* result, ##__VA_ARGS__) {                                       \
        return warplens_emulation::give(result, value);                                            \
    }
WARPLENS_GIVES(cudaStreamCreate, nullptr, cudaStream_t)
    WARPLENS_GIVES(cudaStreamCreateWithFlags, nullptr, cudaStream_t,
                   unsigned) WARPLENS_GIVES(cudaEventCreate, nullptr, cudaEvent_t, unsigned = 0)
        WARPLENS_GIVES(cudaEventCreateWithFlags, nullptr, cudaEvent_t, unsigned)
            WARPLENS_GIVES(cudaEventElapsedTime, 0, float, cudaEvent_t, cudaEvent_t)
                WARPLENS_GIVES(cudaGetDevice, 0, int) WARPLENS_GIVES(cudaGetDeviceCount, 1, int)
                    WARPLENS_GIVES(cudaGetDeviceProperties, cudaDeviceProp{}, cudaDeviceProp, int)
#undef WARPLENS_GIVES

                        inline cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    return warplens_emulation::give(free, *total = cudaDeviceProp{}.totalGlobalMem);
}
inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
    const cudaDeviceProp device;
    return warplens_emulation::give(value, attribute == cudaDevAttrMultiProcessorCount
                                               ? device.multiProcessorCount
                                           : attribute == cudaDevAttrWarpSize ? device.warpSize
                                           : attribute == cudaDevAttrMaxThreadsPerBlock
                                               ? device.maxThreadsPerBlock
                                               : static_cast<int>(device.sharedMemPerBlock));
}
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel, std::size_t = 0,
                                               int = 0) {
    *blocks = cudaDeviceProp{}.multiProcessorCount;
    return warplens_emulation::give(threads, 256);
}

// As much of the driver's interface as the usual error checks name.
enum CUresult { CUDA_SUCCESS = 0 };
using CUstream = cudaStream_t;
using CUcontext = struct CUctx_st*;
using CUdevice = int;
using CUdeviceptr = unsigned long long;
inline CUresult cuGetErrorString(CUresult, const char** text) {
    *text = "no error";
    return CUDA_SUCCESS;
}
inline CUresult cuGetErrorName(CUresult result, const char** text) {
    return cuGetErrorString(result, text);
}
