#pragma once

#include "gpu/cuda/general/general_launch.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/runtime/stream.h"

namespace warplens::cuda {

template <class Body>
__global__ void __launch_bounds__(kGeneralBlock.x* kGeneralBlock.y)
    generalKernel(const __grid_constant__ Body body) {
    runThread(body,
              {Index{blockIdx.x} * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
               blockIdx.z, gridDim.y * blockDim.y, gridDim.z});
}

/// Runs a body once for each output pixel, on the device.
struct DeviceLauncher {
    Stream stream;

    template <class Body>
    void operator()(const LaunchShape& shape, const Body& body) const {
        launch(generalKernel<Body>, shape, 0, stream, body);
    }
};

} // namespace warplens::cuda
