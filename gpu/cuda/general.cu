#include "gpu/core/validate.h"
#include "gpu/cuda/cuda.h"
#include "gpu/cuda/general_launch.h"
#include "gpu/cuda/launch.cuh"

namespace warplens::cuda {
namespace {

template <class Body>
__global__ void __launch_bounds__(kGeneralBlock.x* kGeneralBlock.y)
    generalKernel(const __grid_constant__ Body body) {
    runThread(body,
              {Index{blockIdx.x} * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
               blockIdx.z, gridDim.y * blockDim.y, gridDim.z});
}

struct DeviceLauncher {
    Stream stream;

    template <class Body>
    void operator()(const LaunchShape& shape, const Body& body) const {
        launch(generalKernel<Body>, shape, 0, stream, body);
    }
};

} // namespace

void runGeneral(const TensorView& source, const Operation& operation, const Window& window,
                const MutableTensorView& output, Stream stream) {
    validate(source, operation, window, output);
    launchGeneral(source, operation, window, output, DeviceLauncher{stream});
}

} // namespace warplens::cuda
