// Shows that each tuned kernel is reached, and stresses it where it differs from the general one:
// tile edges, alignment and padding.

#include "gpu/backend/backend.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"

namespace warplens::test {
namespace {

using cuda::Kernel;

class TunedKernels : public testing::Test {
protected:
    void SetUp() override {
        if (!missingGpu().empty())
            GTEST_SKIP() << missingGpu();
    }

    /// Like Dice::strided, but with no gap between pixels, which the tuned kernels do not take.
    static Tensor rowsAnywhere(Dice& dice, PixelType type, const Shape& shape, Packing packing) {
        for (;;) {
            Tensor tensor = dice.strided(type, shape, packing);
            if (packing == Packing::Planar || tensor.view().hasInterleavedRows())
                return tensor;
        }
    }

    static Tensor noiseAnywhere(Dice& dice, PixelType type, const Shape& shape, Packing packing) {
        Tensor tensor = rowsAnywhere(dice, type, shape, packing);
        copyValues(dice.noise(type, shape, packing).view(), tensor.mutableView());
        return tensor;
    }

    /// The whole result must agree with the reference, and a window must equal its crop.
    static void check(Dice& dice, const Tensor& source, const Operation& operation, Kernel kernel) {
        const Shape shape = outputShape(source.shape(), operation);
        const Packing packing = source.view().packing();
        const Window all = Window::whole(shape.size());
        Tensor whole = rowsAnywhere(dice, source.type(), shape, packing);
        ASSERT_EQ(runOnDevice(source.view(), operation, all, whole.mutableView()), kernel);
        ASSERT_TRUE(passed(againstReference(source, operation, all, whole.view())));

        const Window window = randomWindow(dice, shape.size(), 1);
        Tensor part = rowsAnywhere(dice, source.type(), shape.withSize(window.size()), packing);
        runOnDevice(source.view(), operation, window, part.mutableView());
        ASSERT_TRUE(sameValues(part.view(), whole.view().crop(window)));
    }
};

TEST_F(TunedKernels, TiledWarp) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Packing packing = seed % 4 == 0 ? Packing::Planar : Packing::Interleaved;
        const Shape shape{dice.between(1, 2), dice.oneOf<Index>({1, 3, 4}), dice.between(1, 330),
                          dice.between(1, 330)};
        const Tensor source = noiseAnywhere(dice, PixelType::U8, shape, packing);
        const Size size{dice.between(1, 300), dice.between(1, 300)};
        const double degrees = dice.oneOf({0.0, 90.0, dice.real(-180, 180), dice.real(-180, 180)});
        const Warp warp{turnAboutCentre(degrees, dice.real(0.2, 2.2), size, shape.size()), size,
                        Interpolation::Bilinear, kWarpPaddings[seed % 5],
                        packing == Packing::Planar ? Fill{100} : randomFill(dice, source)};
        ASSERT_NO_FATAL_FAILURE(check(dice, source, warp, Kernel::TiledWarp));
    }
}

TEST_F(TunedKernels, WorkThatAKernelDoesNotSuitGoesToTheNext) {
    Dice dice(1);
    check(dice, dice.noise(PixelType::U8, {1, 1, 300, 300}, Packing::Planar),
          Warp{Affine::scaling(30, 30), {10, 10}}, Kernel::DirectWarp);
    check(dice, dice.noise(PixelType::F32, {1, 1, 9, 9}, Packing::Planar),
          Warp{Affine::translation(3e9, 0), {10, 10}, Interpolation::Nearest}, Kernel::General);
    check(dice, dice.noise(PixelType::U8, {70'000, 1, 2, 2}, Packing::Planar),
          Warp{Affine::translation(0.3, 0), {2, 2}}, Kernel::General);
}

TEST_F(TunedKernels, StagedWarp) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const PixelType type = dice.oneOf({PixelType::U8, PixelType::U16, PixelType::F32});
        const Shape shape{dice.between(1, 2), dice.between(1, 3), dice.between(1, 260),
                          dice.between(1, 260)};
        const Tensor source = noiseAnywhere(dice, type, shape, Packing::Planar);
        const Size size{dice.between(1, 260), dice.between(1, 260)};
        const double degrees = dice.oneOf({0.0, 90.0, dice.real(-180, 180), dice.real(-180, 180)});
        const bool cubic = type == PixelType::U8 || dice.flip();
        const Warp warp{turnAboutCentre(degrees, dice.real(0.2, 1.1), size, shape.size()), size,
                        cubic ? Interpolation::Bicubic : Interpolation::Bilinear,
                        kWarpPaddings[seed % 5], randomFill(dice, source)};
        ASSERT_NO_FATAL_FAILURE(check(dice, source, warp, Kernel::StagedWarp));
    }
}

TEST_F(TunedKernels, DirectWarpAndGrid) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Shape shape{dice.between(1, 2), dice.oneOf<Index>({1, 2, 3, 4, 6}),
                          dice.between(1, 90), dice.between(1, 90)};
        const PixelType type = dice.oneOf({PixelType::U8, PixelType::U16, PixelType::F32});
        const Packing packing =
            shape.channels > 1 && dice.flip() ? Packing::Interleaved : Packing::Planar;
        const Tensor source = noiseAnywhere(dice, type, shape, packing);
        const Warp warp = randomWarp(dice, source, 100);
        if (warp.mode == Interpolation::Nearest ||
            (packing == Packing::Interleaved &&
             (type != PixelType::U8 || warp.mode != Interpolation::Bilinear))) {
            ASSERT_NO_FATAL_FAILURE(check(dice, source, warp, Kernel::DirectWarp));
        }
        const Tensor grid = randomGrid(dice, shape.batch, warp.outputSize);
        const GridOptions options = allGridOptions()[seed % 18];
        if (type != PixelType::F32 || options.mode != Interpolation::Bilinear ||
            packing != Packing::Planar) {
            ASSERT_NO_FATAL_FAILURE(
                check(dice, source, GridSample{grid.view(), options}, Kernel::DirectGrid));
        }
    }
}

TEST_F(TunedKernels, ResidentGrid) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Tensor source =
            noiseAnywhere(dice, PixelType::F32, {4, 15, dice.between(1, 20), dice.between(1, 30)},
                          Packing::Planar);
        const Tensor grid = randomGrid(dice, seed % 2 == 0 ? 4 : 1, {3, dice.between(2000, 2500)});
        const GridSample sample{grid.view(),
                                {Interpolation::Bilinear, kGridPaddings[seed % 3], seed < 3}};
        const Window all = Window::whole(grid.size());
        Tensor tuned(PixelType::F32, source.shape().withSize(grid.size()), Packing::Planar);
        Tensor general(PixelType::F32, tuned.shape(), Packing::Planar);
        ASSERT_EQ(runOnDevice(source.view(), sample, all, tuned.mutableView()),
                  Kernel::ResidentGrid);
        runOnDevice(source.view(), sample, all, general.mutableView(), true);
        ASSERT_TRUE(passed(againstReference(source, sample, all, tuned.view())));
        ASSERT_TRUE(sameValues(tuned.view(), general.view()));
    }
}

TEST_F(TunedKernels, ReachPastTwoToThe31Values) {
    // The rows are far apart, so that the offsets are huge while the pixels are few.
    Dice dice(1);
    const Tensor small = dice.noise(PixelType::U8, {1, 1, 70, 300}, Packing::Planar);
    MutableTensorView view{nullptr, PixelType::U8, small.shape(), {0, 0, 33'000'000, 1}};
    const std::shared_ptr<void> bytes(std::calloc(view.spanBytes(), 1), std::free);
    view.data = static_cast<std::byte*>(bytes.get());
    copyValues(small.view(), view);
    const Tensor source(bytes, view);
    const Warp warp{turnAboutCentre(10, 1, source.size(), source.size()), source.size()};
    check(dice, source, warp, Kernel::TiledWarp);
    check(dice, source, Warp{warp.outputToSource, source.size(), Interpolation::Bicubic},
          Kernel::General);
    check(dice, source, TileBatch{planSlices(source.size(), {{128, 32}})}, Kernel::RowCopy);
}

TEST_F(TunedKernels, PlanarGrid) {
    for (unsigned seed = 0; seed < 90; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Shape shape{dice.between(1, 3), dice.oneOf<Index>({1, 2, 3, 4, 7, 8, 19}),
                          dice.between(1, 90), dice.between(1, 90)};
        const Tensor grid = randomGrid(dice, dice.flip() ? 1 : shape.batch,
                                       {dice.between(1, 100), dice.between(1, 70)});
        const GridOptions options{Interpolation::Bilinear, kGridPaddings[seed % 3], seed % 2 == 0};
        ASSERT_NO_FATAL_FAILURE(check(dice,
                                      noiseAnywhere(dice, PixelType::F32, shape, Packing::Planar),
                                      GridSample{grid.view(), options}, Kernel::PlanarGrid));
    }
}

TEST_F(TunedKernels, RowCopy) {
    for (unsigned seed = 0; seed < 120; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Shape shape{dice.between(1, 2), dice.between(1, 4), dice.between(1, 30),
                          dice.between(256, 900)};
        const PixelType type = dice.oneOf({PixelType::U8, PixelType::U16, PixelType::F32});
        const Tensor source = noiseAnywhere(dice, type, shape,
                                            seed % 3 == 0 ? Packing::Planar : Packing::Interleaved);
        const SlicePlan plan = randomPlan(dice, shape.size());
        const Fill fill = randomFill(dice, source);
        const Operation operation =
            seed % 2 == 0 ? Operation(TileBatch{plan, fill}) : TileSheet{plan, fill};
        ASSERT_NO_FATAL_FAILURE(check(dice, source, operation, Kernel::RowCopy));
    }
}

TEST_F(TunedKernels, TheSourceIsUploadedOnce) {
    const auto backend = makeBackend(BackendKind::Cuda);
    const Tensor source = Dice(1).noise(PixelType::U8, {2, 3, 500, 500}, Packing::Interleaved);
    Tensor output(source.type(), source.item(0).shape(), Packing::Interleaved);
    const auto identityOf = [&](Index item) {
        return backend->run(source.item(item), Warp{{}, source.size()},
                            Window::whole(source.size()), output.mutableView());
    };
    const Timing first = identityOf(0);
    const Timing second = identityOf(1);
    EXPECT_TRUE(sameValues(output.view(), source.item(1).view()));
    EXPECT_GT(first.sourceUploadMs, 0);
    EXPECT_EQ(second.sourceUploadMs, first.sourceUploadMs);
    EXPECT_GT(second.kernelMs, 0);
    EXPECT_GT(second.downloadMs, 0);
}

} // namespace
} // namespace warplens::test
