#include "gpu/cuda/fused/device_block.cuh"
#include "gpu/cuda/fused/filter_sampler.h"
#include "gpu/cuda/fused/word_filter_sampler.h"

namespace warplens::cuda {

template void runWithSampler<FilterSampler<int>>(const FusedLaunch&, Stream);
template void runWithSampler<FilterSampler<float>>(const FusedLaunch&, Stream);
template void runWithSampler<WordFilterSampler>(const FusedLaunch&, Stream);

} // namespace warplens::cuda
