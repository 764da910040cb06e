#include "gpu/cuda/general/device_launcher.cuh"
#include "gpu/cuda/separable/launchers.h"

namespace warplens::cuda {

void runSeparable(const TensorView& source, const Separable& separable, const TapsOnDevice& across,
                  const TapsOnDevice& down, const MutableTensorView& output, Stream stream) {
    launchSeparable(source, separable, across, down, output, DeviceLauncher{stream});
}

} // namespace warplens::cuda
