#include "gpu/core/validate.h"
#include "gpu/cuda/general/device_launcher.cuh"
#include "gpu/cuda/general/launchers.h"
#include "gpu/cuda/general/perspective_body.h"

namespace warplens::cuda {

void runGeneral(const TensorView& source, const Operation& operation, const Region& region,
                const MutableTensorView& output, Stream stream) {
    validate(source, operation, region, output);
    launchGeneral(source, operation, region, output, DeviceLauncher{stream});
}

void runPerspective(const TensorView& source, const Perspective& warp, const Region& region,
                    const MutableTensorView& output, Stream stream) {
    launchPerspective(source, warp, region, output, DeviceLauncher{stream});
}

} // namespace warplens::cuda
