// Work that is larger than the device's memory, than 32-bit offsets, or than one launch.

#include "gpu/backend/cuda_backend.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"
#include "gpu/cuda/runtime/resources.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"

namespace warplens::test {
namespace {

using Bands = OnGpu;

Tensor resultOf(Backend& backend, const Tensor& source, const Operation& operation) {
    Tensor output(source.type(), outputShape(source.shape(), operation), source.view().packing());
    backend.run(source, operation, Region::whole(output.size()), output.mutableView());
    return output;
}

TEST_F(Bands, GiveTheSameBitsAsOnePass) {
    const auto roomy = makeCudaBackend();
    for (unsigned seed = 0; seed < 40; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Case work = randomCase(dice);
        // From bands shorter than a row, with the source left on the host, to a few rows.
        const auto cramped = makeCudaBackend(dice.oneOf<Index>({2000, 8000, 60'000}));
        ASSERT_TRUE(sameValues(resultOf(*cramped, work.source, work.operation).view(),
                               resultOf(*roomy, work.source, work.operation).view()));
    }
}

TEST_F(Bands, TheSourceIsUploadedOnce) {
    const auto backend = makeBackend(BackendKind::Cuda);
    const Tensor source = Dice(1).noise(PixelType::U8, {2, 3, 500, 500}, Packing::Interleaved);
    Tensor output(source.type(), source.item(0).shape(), Packing::Interleaved);
    const auto identityOf = [&](Index item) {
        return backend->run(source.item(item), Warp{{}, source.size()},
                            Region::whole(source.size()), output.mutableView());
    };
    const Timing first = identityOf(0);
    const Timing second = identityOf(1);
    EXPECT_TRUE(sameValues(output.view(), source.item(1).view()));
    EXPECT_GT(first.sourceUploadMs, 0);
    EXPECT_EQ(second.sourceUploadMs, first.sourceUploadMs);
    EXPECT_GT(second.kernelMs, 0);
    EXPECT_GT(second.downloadMs, 0);
}

TEST_F(Bands, LetGoOfASourceThatStayedOnTheHost) {
    const auto cramped = makeCudaBackend(1000);
    Tensor source = Dice(1).noise(PixelType::U8, {1, 1, 99, 99}, Packing::Planar);
    const std::weak_ptr<void> pixels = source.owner();
    resultOf(*cramped, source, Warp{{}, {2, 2}});
    source = Dice(2).noise(PixelType::U8, {1, 1, 9, 9}, Packing::Planar);
    resultOf(*cramped, source, Warp{{}, {2, 2}});
    EXPECT_TRUE(pixels.expired());
}

TEST_F(Bands, ServeMoreThan65535BatchItems) {
    Dice dice(1);
    const Tensor source = dice.noise(PixelType::F32, {70'001, 2, 3, 4}, Packing::Planar);
    const Tensor grid = randomGrid(dice, 70'001, {3, 2});
    const auto backend = makeCudaBackend();
    for (const Operation& operation : {Operation(Warp{Affine::translation(0.3, -0.6), {4, 3}}),
                                       Operation(GridSample{grid.view(), {}}),
                                       Operation(TileBatch{planSlices(source.size(), {{2, 2}})})}) {
        const Tensor result = resultOf(*backend, source, operation);
        EXPECT_TRUE(passed(
            againstReference(source, operation, Region::whole(result.size()), result.view())));
    }
}

class HugeWork : public OnGpu {
protected:
    static constexpr Index kBytesNeeded = Index{12} << 30;

    void SetUp() override {
        OnGpu::SetUp();
        if (IsSkipped())
            return;
        const std::string shortage = refusal([] {
            requireMemory(PixelType::U8, {1, 1, 1, kBytesNeeded}, "the test");
        });
        if (!shortage.empty() || cuda::freeDeviceBytes() < kBytesNeeded / 2)
            GTEST_SKIP() << "it needs 12 GiB of host memory and 6 GiB on the device";
    }

    /// Noise, made far faster than by Dice.
    static Tensor hashed(const Shape& shape, Packing packing) {
        Tensor tensor(PixelType::U8, shape, packing);
        auto* values = tensor.mutableView().values<std::uint8_t>();
        parallelFor(shape.values(), 1 << 20, [&](Index begin, Index end) {
            for (std::uint64_t i = begin; i < static_cast<std::uint64_t>(end); ++i)
                values[i] = (i * i * 0x9E3779B97F4A7C15) >> 56;
        });
        return tensor;
    }

    /// The reference would take minutes on all of it, so it checks strips from top to bottom.
    static void expectRight(const Tensor& source, const Operation& operation,
                            const Tensor& result) {
        const Size size = result.size();
        for (Index part = 0; part <= 8; ++part) {
            const Region strip{0, (size.height - 2) * part / 8, size.width, 2};
            EXPECT_TRUE(
                passed(againstReference(source, operation, strip, result.view().crop(strip))));
        }
    }
};

TEST_F(HugeWork, MoreThanTwoToThe31ValuesInOneLaunch) {
    const Tensor source = hashed({1, 3, 27'001, 27'003}, Packing::Interleaved);
    ASSERT_GT(source.shape().values(), Index{1} << 31);
    const Size size = source.size();
    const Tensor grid = gridOf({2, 2}, {-1, -1, 0.99, 0.999, 1, 1, 0.3, 0.9999});
    for (const auto& [operation, kernel] : std::vector<std::pair<Operation, cuda::Kernel>>{
             {Warp{turnAboutCentre(178, 1.01, size, size), size, Interpolation::Bicubic},
              cuda::Kernel::BoxedWarp},
             {GridSample{grid.view(), {}}, cuda::Kernel::General},
             {TileBatch{planSlices(size, {{9000, 9000}, 0, 0}), {0}, 6}, cuda::Kernel::RowCopy}}) {
        Tensor result(PixelType::U8, outputShape(source.shape(), operation), Packing::Interleaved);
        EXPECT_EQ(runOnDevice(source.view(), operation, Region::whole(result.size()),
                              result.mutableView()),
                  kernel);
        expectRight(source, operation, result);
    }
}

TEST_F(HugeWork, ASourceAndAnOutputThatTheDeviceCannotHold) {
    const Tensor source = hashed({1, 3, 18'000, 18'000}, Packing::Interleaved);
    const Warp warp{turnAboutCentre(33, 1.2, source.size(), source.size()), source.size(),
                    Interpolation::Bicubic, WarpPadding::Wrap};
    cuda::DeviceBuffer taken;
    taken.reserve(cuda::freeDeviceBytes() - source.shape().values() / 2);
    expectRight(source, warp, resultOf(*makeCudaBackend(), source, warp));
}

} // namespace
} // namespace warplens::test
