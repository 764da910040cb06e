#include "gpu/cuda/fused/device_block.cuh"
#include "gpu/cuda/fused/warp_sampler.h"

namespace warplens::cuda {

template void runWithSampler<WarpSampler<1>>(const FusedLaunch&, Stream);
template void runWithSampler<WarpSampler<2>>(const FusedLaunch&, Stream);
template void runWithSampler<WarpSampler<4>>(const FusedLaunch&, Stream);

} // namespace warplens::cuda
