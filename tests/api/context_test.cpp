// The library makes no context that its caller did not ask for: each takes hundreds of megabytes
// of a GPU that may be someone else's.

#include "tests/api/on_device.h"

#include <warplens/warplens.hpp>

#include <cuda.h>
#include <dlfcn.h>

namespace warplens {
namespace {

template <class Function>
Function* driverFunction(const char* name) {
    return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
}

bool threadHasAContext() {
    CUcontext context = nullptr;
    driverFunction<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&context);
    return context != nullptr;
}

bool isInUse(int device) {
    unsigned flags = 0;
    int isActive = 0;
    driverFunction<decltype(cuDevicePrimaryCtxGetState)>("cuDevicePrimaryCtxGetState")(
        device, &flags, &isActive);
    return isActive != 0;
}

class Contexts : public testing::Test {
protected:
    void SetUp() override {
        if (cudaGetDeviceCount(&devices) != cudaSuccess)
            GTEST_SKIP() << "there is no GPU";
        // Each test needs a process in which CUDA has done nothing yet.
        GTEST_FLAG_SET(death_test_style, "threadsafe");
    }

    static void exitUnless(bool holds, const char* otherwise) {
        if (!holds) {
            std::fputs(otherwise, stderr);
            std::_Exit(1);
        }
    }

    int devices = 0;
};

TEST_F(Contexts, AskingForAGpuLeavesNone) {
    const auto ask = [] {
        exitUnless(hasGpu(), warplens_last_error());
        exitUnless(!threadHasAContext() && !isInUse(0), "a context was left");
        std::_Exit(0);
    };
    EXPECT_EXIT(ask(), testing::ExitedWithCode(0), "");
}

TEST_F(Contexts, AFreshThreadWorksOnTheLastGpuAndTouchesNoOther) {
    const auto work = [last = devices - 1] {
        const std::array<float, 2> row{1, 2};
        void* memory = nullptr;
        cudaSetDevice(last);
        cudaMalloc(&memory, sizeof row);
        cudaMemcpy(memory, row.data(), sizeof row, cudaMemcpyHostToDevice);
        std::thread([&] {
            std::array<float, 2> mirrored{};
            warpAffine(planar(static_cast<float*>(memory), 1, 1, 1, 2), {{-1, 0, 1, 0, 1, 0}},
                       planar(mirrored.data(), 1, 1, 1, 2));
            exitUnless(mirrored == std::array<float, 2>{2, 1}, "the result is wrong");
            exitUnless(!threadHasAContext(), "the thread was left with a context");
            exitUnless(hasGpu(), warplens_last_error());
        }).join();
        exitUnless(last == 0 || !isInUse(0), "GPU 0 has a context");
        std::_Exit(0);
    };
    EXPECT_EXIT(work(), testing::ExitedWithCode(0), "");
}

TEST_F(Contexts, AfterAFaultThereIsNoGpuToUseAndNoCpuRunInItsPlace) {
    const auto faultThenSample = [] {
        const std::array<float, 2> zeros{};
        void* memory = nullptr;
        cudaMalloc(&memory, sizeof(float));
        const Tensor farTooLarge = planar(static_cast<float*>(memory), 1, 1, 20'000, 20'000);
        const Tensor source = planar(zeros.data(), 1, 1, 1, 2);
        // Not through hasGpu, so that the fault comes before any trial launch.
        try {
            warpAffine(source, {{1, 0, 0, 0, 1, 0}}, farTooLarge);
        } catch (const std::exception&) {
        }
        exitUnless(!hasGpu(), "a GPU that cannot launch counts as available");
        float value = -1;
        grid_sampler_cuda(zeros.data(), zeros.data(), &value, 1, 1, 1, 2, 1, 1, 0, 0, 0, nullptr);
        std::_Exit(value == -1 ? 0 : 1);
    };
    EXPECT_EXIT(faultThenSample(), testing::ExitedWithCode(0), "grid_sampler_cuda: the GPU could");
}

} // namespace
} // namespace warplens
