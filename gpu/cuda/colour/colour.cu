#include "gpu/cuda/colour/launchers.h"
#include "gpu/cuda/colour/value_body.h"
#include "gpu/cuda/general/device_launcher.cuh"

namespace warplens::cuda {

void runValues(const TensorView& source, const ValueChange& change, const ChannelRule* rules,
               const MutableTensorView& output, Stream stream) {
    launchValues(source, change, rules, output, DeviceLauncher{stream});
}

} // namespace warplens::cuda
