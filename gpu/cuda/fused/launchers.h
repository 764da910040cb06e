#pragma once

#include "gpu/cuda/fused/fused_job.h"
#include "gpu/cuda/runtime/stream.h"

namespace warplens::cuda {

/// Queues the work. It neither waits nor, once warm, takes memory from the system.
void runFused(const FusedLaunch& work, Stream stream);

/// Each sampler's kernels are compiled in a file of their family, so that they build side by side.
template <class Sampler>
void runWithSampler(const FusedLaunch& work, Stream stream);

} // namespace warplens::cuda
