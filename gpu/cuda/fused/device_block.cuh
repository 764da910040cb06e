// Runs a FusedKernel on the device.
#pragma once

#include "gpu/cuda/fused/fused_kernel.h"
#include "gpu/cuda/fused/launchers.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/runtime/stream_memory.h"

namespace warplens::cuda {

struct DeviceBlock {
    template <class T>
    struct PerThread {
        T own;
        __device__ T& operator[](Thread) { return own; }
    };

    template <class Work>
    __device__ __forceinline__ void each(const Work& work) const {
        work(Thread{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y)});
    }
    __device__ void sync() const { __syncthreads(); }
    __device__ uint3 index() const { return blockIdx; }
    __device__ Thread size() const {
        return {static_cast<int>(blockDim.x), static_cast<int>(blockDim.y)};
    }
    /// As many as the TileLayout asked for.
    __device__ Word* sharedWords() const {
        extern __shared__ __align__(16) Word askedWords[];
        return askedWords;
    }
};

/// Only the data centre's cards hold 2048 threads on a processor.
constexpr int residentBlocks(int wanted, [[maybe_unused]] int threads) {
#if __CUDA_ARCH__ == 750
    return wanted * threads < 1024 ? wanted : 1024 / threads;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
    return wanted;
#else
    return wanted * threads < 1536 ? wanted : 1536 / threads;
#endif
}

template <class Kernel, bool IsList>
__global__ void __launch_bounds__(Kernel::kThreads,
                                  residentBlocks(Kernel::kLeastBlocks, Kernel::kThreads))
    fusedKernel(const __grid_constant__ Kernel kernel) {
    kernel.template run<IsList>(DeviceBlock{});
}

struct FusedLauncher {
    Stream stream;
    StreamMemory sent{};

    const void* send(const void* data, std::size_t bytes) {
        sent = StreamMemory::holding(data, bytes, stream);
        return sent.data();
    }

    template <class Kernel, bool IsList>
    void operator()(Extent blocks, const TileLayout& layout, const Kernel& kernel,
                    std::bool_constant<IsList>) const {
        launch(fusedKernel<Kernel, IsList>,
               {blocks,
                {static_cast<unsigned>(layout.threads.x), static_cast<unsigned>(layout.threads.y)}},
               layout.sharedBytes, stream, kernel);
    }
};

template <class Sampler>
void runWithSampler(const FusedLaunch& work, Stream stream) {
    FusedLauncher launcher{stream};
    launchWithSampler<Sampler>(work, launcher);
}

} // namespace warplens::cuda
