#include "gpu/cuda/fused/launchers.h"

#include "gpu/cuda/fused/samplers.h"

namespace warplens::cuda {

void runFused(const FusedLaunch& work, Stream stream) {
    withSampler(work.jobs.front().prepared->kind, [&]<class Sampler>(std::type_identity<Sampler>) {
        runWithSampler<Sampler>(work, stream);
    });
}

} // namespace warplens::cuda
