// Each tuned kernel is chosen for work that it suits, and leaves to others what it cannot do.

#include "gpu/cuda/dispatch/ranking.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"

namespace warplens::test {
namespace {

using cuda::Kernel;
using TunedKernelChoice = OnGpu;

TEST(KernelChoice, NeedsNoGpuAndPutsFirstTheKernelThatEachWorkloadIsMeasuredWith) {
    using enum PixelType;
    using enum Packing;
    constexpr cuda::DeviceLimits kH100{132, 2048, 227 * 1024, 50 << 20};
    const auto ranked = [&](PixelType type, const Shape& shape, Packing packing,
                            const Operation& operation) {
        const Shape output = outputShape(shape, operation);
        return rankKernels(TensorView::packed(nullptr, type, shape, packing), operation,
                           Region::whole(output.size()), output, kH100);
    };
    const auto turn = [](Size size) { return Warp{turnAboutCentre(30, 1.1, size, size), size}; };
    const auto grid = [](Size size) {
        return GridSample{TensorView::packed(nullptr, F32, Shape{1, 2}.withSize(size), Interleaved),
                          {}};
    };
    EXPECT_EQ(ranked(U8, {1, 3, 4320, 7680}, Interleaved, turn({7680, 4320}))[0],
              Kernel::TiledWarp);
    EXPECT_EQ(ranked(F32, {1, 1, 8192, 8192}, Planar, turn({8192, 8192}))[1], Kernel::BoxedWarp);
    EXPECT_EQ(ranked(U8, {1, 3, 64, 64}, Interleaved, turn({64, 64}))[0], Kernel::DirectWarp);
    EXPECT_EQ(ranked(F16, {8, 64, 256, 256}, Planar, grid({256, 256}))[0],
              Kernel::NarrowPlanesGrid);
    EXPECT_EQ(ranked(F32, {8, 64, 256, 256}, Interleaved, grid({256, 256}))[0],
              Kernel::FeatureGrid);
    EXPECT_EQ(ranked(F32, {7040, 1, 55, 128}, Planar, grid({9, 9}))[1], Kernel::FlatGrid);
    for (std::size_t i = 0; i < cuda::kernelTable().size(); ++i)
        EXPECT_EQ(cuda::kernelTable()[i].kernel, static_cast<Kernel>(i));
}

TEST_F(TunedKernelChoice, EachIsChosenForWorkThatItSuits) {
    Dice dice(1);
    const auto chosen = [&](PixelType type, const Shape& shape, const Operation& operation) {
        const Tensor source = dice.noise(type, shape, Packing::Planar);
        Tensor result(type, outputShape(shape, operation), Packing::Planar);
        const Region all = Region::whole(result.size());
        const Kernel kernel = runOnDevice(source.view(), operation, all, result.mutableView());
        EXPECT_TRUE(passed(againstReference(source, operation, all, result.view())));
        return kernel;
    };
    using enum PixelType;
    const Shape photo{1, 3, 600, 800};
    const Size large{2000, 1500};
    const Affine zoom = turnAboutCentre(20, 0.4, large, photo.size());
    EXPECT_EQ(chosen(U8, photo, Warp{zoom, large}), Kernel::TiledWarp);
    EXPECT_EQ(chosen(F32, photo, Warp{zoom, large}), Kernel::BoxedWarp);
    EXPECT_EQ(chosen(U8, photo, Warp{zoom, {64, 64}}), Kernel::DirectWarp);
    EXPECT_EQ(chosen(U8, photo, Warp{Affine::translation(3e9, 0), {9, 9}}), Kernel::General);

    const Tensor grid = randomGrid(dice, 1, large);
    EXPECT_EQ(chosen(F32, photo, GridSample{grid.view(), {}}), Kernel::PlanarGrid);
    EXPECT_EQ(chosen(F32, photo, GridSample{grid.view(), {Interpolation::Bicubic}}),
              Kernel::BoxedGrid);
    EXPECT_EQ(chosen(U8, photo, GridSample{grid.view(), {}}), Kernel::DirectGrid);
    EXPECT_EQ(chosen(F32, {1, 2, 20, 20}, GridSample{grid.view(), {}}), Kernel::ResidentGrid);

    EXPECT_EQ(chosen(U8, photo, TileBatch{planSlices(photo.size(), {{256, 256}})}),
              Kernel::RowCopy);
    EXPECT_EQ(chosen(U8, {1, 1, 80, 80}, TileBatch{planSlices({80, 80}, {{64, 64}})}),
              Kernel::ValueCopy);
}

TEST_F(TunedKernelChoice, AFillThatDirectWarpCannotHoldGoesToAnotherKernel) {
    using enum PixelType;
    const Size size{40, 30};
    const auto chosen = [&](PixelType type, Index channels, const Fill& fill) {
        const Tensor source =
            Dice(1).noise(type, {1, channels, size.height, size.width}, Packing::Interleaved);
        const Warp warp{turnAboutCentre(30, 1.5, size, size), size, Interpolation::Bilinear,
                        WarpPadding::Constant, fill};
        const Region all = Region::whole(size);
        Tensor result(type, source.shape(), Packing::Interleaved);
        const Kernel kernel = runOnDevice(source.view(), warp, all, result.mutableView());
        EXPECT_TRUE(passed(againstReference(source, warp, all, result.view())));
        return kernel;
    };
    EXPECT_EQ(chosen(U8, 3, {124, 116, 104}), Kernel::DirectWarp);
    EXPECT_EQ(chosen(U8, 3, {123.675, 116.28, 103.53}), Kernel::BoxedWarp);
    EXPECT_EQ(chosen(U16, 2, {0.5}), Kernel::General);
    EXPECT_EQ(chosen(U16, 5, {1, 2, 3, 4, 5}), Kernel::DirectWarp);
    EXPECT_EQ(chosen(F32, 5, {0.5}), Kernel::DirectWarp);
    EXPECT_EQ(chosen(F32, 5, {1, 2, 3, 4, 5}), Kernel::General);
}

TEST_F(TunedKernelChoice, ReachItemsThatLieFarApart) {
    // The direct kernels keep the distance in 32 bits, and must leave longer ones to others.
    const Tensor small = Dice(1).noise(PixelType::U8, {2, 1, 30, 40}, Packing::Planar);
    const Warp warp{turnAboutCentre(10, 1, small.size(), small.size()), small.size()};
    const Region all = Region::whole(small.size());
    for (const auto& [apart, kernel] : {std::pair{Index{3'000'000'000}, Kernel::DirectWarp},
                                        {Index{4'300'000'000}, Kernel::BoxedWarp}}) {
        MutableTensorView view{nullptr, PixelType::U8, small.shape(), {apart, 0, 40, 1}};
        const std::shared_ptr<void> bytes(std::calloc(view.spanBytes(), 1), std::free);
        view.data = static_cast<std::byte*>(bytes.get());
        copyValues(small.view(), view);
        Tensor result(small.type(), small.shape(), Packing::Planar);
        EXPECT_EQ(runOnDevice(view, warp, all, result.mutableView()), kernel);
        EXPECT_TRUE(passed(againstReference(small, warp, all, result.view())));
    }
}

} // namespace
} // namespace warplens::test
