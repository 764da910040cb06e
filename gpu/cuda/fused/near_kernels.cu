#include "gpu/cuda/fused/device_block.cuh"
#include "gpu/cuda/fused/near_samplers.h"

namespace warplens::cuda {

template void runWithSampler<NearestSampler>(const FusedLaunch&, Stream);
template void runWithSampler<TwoTapSampler>(const FusedLaunch&, Stream);

} // namespace warplens::cuda
