// The few calls that go to the driver itself, because the runtime would start CUDA or make a
// context in order to answer. The driver is not linked, so that a machine may lack it.
#pragma once

#include <cuda.h>

namespace warplens::cuda {

struct Driver {
    CUresult (*pointerAttributes)(unsigned, CUpointer_attribute*, void**, CUdeviceptr);
    CUresult (*getContext)(CUcontext*);
    CUresult (*setContext)(CUcontext);
    CUresult (*createContext)(CUcontext*, unsigned flags, CUdevice);
    CUresult (*destroyContext)(CUcontext);
    CUresult (*primaryContextState)(CUdevice, unsigned* flags, int* isActive);
};

/// Null until the process has loaded the driver. Until then it has no device memory or context.
const Driver* loadedDriver();

/// The calling thread's, or null.
CUcontext currentContext();

/// The device of the thread's context, or 0 if it has none.
int currentDevice();

} // namespace warplens::cuda
