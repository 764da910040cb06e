#include "gpu/cuda/runtime/driver.h"

#include "gpu/cuda/runtime/check.h"

#include <atomic>
#include <dlfcn.h>

namespace warplens::cuda {
namespace {

Driver driverIn(void* library) {
    Driver driver{};
    const auto find = [&]<class Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(library, name));
        if (!function) // a driver that is too old, which the runtime goes on to report
            function = [](auto...) { return CUDA_ERROR_NOT_FOUND; };
    };
    find(driver.pointerAttributes, "cuPointerGetAttributes");
    find(driver.getContext, "cuCtxGetCurrent");
    find(driver.setContext, "cuCtxSetCurrent");
    find(driver.createContext, "cuCtxCreate_v2");
    find(driver.destroyContext, "cuCtxDestroy_v2");
    find(driver.primaryContextState, "cuDevicePrimaryCtxGetState");
    return driver;
}

} // namespace

const Driver* loadedDriver() {
    static std::atomic<void*> library{nullptr};
    if (!library) {
        void* loaded = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
        if (!loaded)
            return nullptr;
        library = loaded;
    }
    static const Driver kDriver = driverIn(library);
    return &kDriver;
}

CUcontext currentContext() {
    const Driver* driver = loadedDriver();
    CUcontext context = nullptr;
    return driver && driver->getContext(&context) == CUDA_SUCCESS ? context : nullptr;
}

int currentDevice() {
    // Without a context the runtime would name the device that this library last worked on.
    int device = 0;
    if (currentContext())
        check(cudaGetDevice(&device), "name itself");
    return device;
}

} // namespace warplens::cuda
