// Whether the calling thread's current GPU can be used.
#pragma once

#include <string>

namespace warplens::cuda {

/// Call it before CUDA is used. A process that is forked from then on cannot reach the GPU.
void noteThatCudaStarts();

/// Empty if there is a driver, a card that this process can reach, and code for that card. It makes
/// no context.
std::string whyThereIsNoGpu();

/// That reason, or the fault that a trial launch met; empty if there is neither. It leaves no
/// context behind. Among several GPUs it makes none, and so tries only one that is already in use.
std::string whyNoKernelCanLaunch();

/// Starts using the GPU, and returns its name. Throws a Device error if no kernel can launch.
std::string usableDeviceName();

} // namespace warplens::cuda
