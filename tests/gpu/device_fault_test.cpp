// Real failures of a real device must arrive as Device errors, which callers fall back on.

#include "gpu/backend/cuda_backend.h"
#include "gpu/cuda/runtime/resources.h"
#include "tests/gpu/runners.h"

#include <list>

namespace warplens::test {
namespace {

class DeviceFaults : public OnGpu {
protected:
    /// Nothing if it works.
    std::optional<ErrorKind> failureOf(Backend& backend) {
        try {
            backend.run(source, Warp{{}, source.size()}, Region::whole(source.size()),
                        output.mutableView());
        } catch (const Error& error) {
            return error.kind();
        }
        return std::nullopt;
    }

    Tensor source = Dice(1).noise(PixelType::U8, {1, 1, 3000, 3000}, Packing::Planar);
    Tensor output{source.type(), source.shape(), Packing::Planar};
};

TEST_F(DeviceFaults, AFailedAllocationIsReportedAndLeavesTheBackendUsable) {
    const auto backend = makeCudaBackend();
    std::list<cuda::DeviceBuffer> taken;
    for (std::size_t bytes = std::size_t{1} << 36; bytes >= 1 << 20;) {
        if (!refusal([&] { taken.emplace_back().reserve(bytes); }).empty())
            bytes /= 2;
    }
    EXPECT_EQ(failureOf(*backend), ErrorKind::Device);
    taken.clear();
    EXPECT_EQ(failureOf(*backend), std::nullopt);
    EXPECT_TRUE(sameValues(output.view(), source.view()));
}

TEST_F(DeviceFaults, AFaultingKernelIsReported) {
    // In a process of its own, as the device is of no more use to one after a fault.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto faultThenRun = [&] {
        const auto backend = makeCudaBackend();
        MutableTensorView nowhere = output.mutableView();
        cuda::DeviceBuffer freed;
        nowhere.data = freed.reserve(nowhere.spanBytes());
        freed = {};
        cuda::run(nowhere, Warp{{}, source.size()}, Region::whole(source.size()), nowhere, nullptr);
        cudaDeviceSynchronize();
        std::_Exit(failureOf(*backend) == ErrorKind::Device ? 0 : 1);
    };
    EXPECT_EXIT(faultThenRun(), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace warplens::test
