#include "gpu/cuda/colour/colour_bodies.h"
#include "gpu/cuda/colour/launchers.h"
#include "gpu/cuda/general/device_launcher.cuh"

namespace warplens::cuda {

void runValues(const TensorView& source, const ValueChange& change, const ChannelRule* rules,
               const MutableTensorView& output, Stream stream) {
    launchValues(source, change, rules, output, DeviceLauncher{stream});
}

void runYuv(const TensorView& frame, const YuvDecode& decode, const Region& region,
            const MutableTensorView& output, Stream stream) {
    launchYuv(frame, decode, region, output, DeviceLauncher{stream});
}

} // namespace warplens::cuda
