#include "gpu/cuda/runtime/probe.h"

#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/runtime/resources.h"

namespace warplens::cuda {
namespace {

__global__ void emptyKernel(int) {}

} // namespace

void launchProbe() {
    // A stream of its own and no wait, as the caller may be capturing a graph. The launch itself
    // reports code that cannot be loaded.
    launch(emptyKernel, {{1, 1, 1}, {1, 1, 1}}, 0, makeStream().get(), 0);
}

} // namespace warplens::cuda
