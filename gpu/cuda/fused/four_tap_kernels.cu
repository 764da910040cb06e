#include "gpu/cuda/fused/device_block.cuh"
#include "gpu/cuda/fused/four_tap_sampler.h"

namespace warplens::cuda {

template void runWithSampler<FourTapSampler<int>>(const FusedLaunch&, Stream);
template void runWithSampler<FourTapSampler<float>>(const FusedLaunch&, Stream);

} // namespace warplens::cuda
