// Stresses each tuned kernel where it differs from the general one: tile edges, alignment and
// padding.

#include "gpu/cuda/sampling/alignment.h"
#include "gpu/reference/reference.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

namespace warplens::test {
namespace {

using cuda::Kernel;

class TunedKernels : public OnGpu {
protected:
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

    /// Nine seeds in a row give every type with 1, 3 and 4 channels.
    static Tensor boxable(Dice& dice, unsigned seed) {
        const PixelType type = std::array{PixelType::U8, PixelType::U16, PixelType::F32}[seed % 3];
        const bool planar = seed % 4 == 1;
        const Shape shape{dice.between(1, 2),
                          planar ? dice.between(2, 6) : std::array{1, 3, 4}[seed / 3 % 3],
                          dice.between(1, 300), dice.between(1, 300)};
        const Packing packing = planar ? Packing::Planar : Packing::Interleaved;
        return dice.flip() ? dice.noise(type, shape, packing)
                           : noiseAnywhere(dice, type, shape, packing);
    }

    /// Each type with one channel, three, four that move in one access, and four that cannot.
    static std::vector<Tensor> everyKindOfPixel(Size size) {
        Dice dice(1);
        std::vector<Tensor> images;
        for (const PixelType type : {PixelType::U8, PixelType::U16, PixelType::F32}) {
            for (const Index channels : {1, 3, 4})
                images.push_back(
                    dice.noise(type, {1, channels, size.height, size.width}, Packing::Interleaved));
            images.push_back(
                noiseAnywhere(dice, type, images.back().shape(), Packing::Interleaved));
            while (cuda::hasWholePixels(images.back().view()))
                images.back() =
                    noiseAnywhere(dice, type, images.back().shape(), Packing::Interleaved);
        }
        return images;
    }

    /// The grid of `map`, with x replaced wherever `stray()` gives a value.
    template <class Stray>
    static Tensor smoothGrid(const Affine& map, Size size, const Stray& stray) {
        Values points;
        for (Index i = 0; i < size.width * size.height; ++i) {
            const auto [row, column] = std::div(i, size.width);
            const Point at = map({static_cast<double>(column), static_cast<double>(row)});
            points.push_back(std::optional<double>(stray()).value_or(at.x));
            points.push_back(at.y);
        }
        return gridOf(size, points);
    }

    /// DirectWarp's fill is 16 bytes of pixel values.
    static bool fillSuitsDirect(const Tensor& source, const Warp& warp) {
        const auto isPixel = [&](double value) {
            return source.type() == PixelType::F32 || value == std::floor(value);
        };
        return warp.padding != WarpPadding::Constant ||
               (std::ssize(warp.fill) * bytesPerValue(source.type()) <= 16 &&
                std::ranges::all_of(warp.fill, isPixel));
    }

    /// The whole result must agree with the reference, and a region must equal its crop.
    static void check(Dice& dice, const Tensor& source, const Operation& operation, Kernel kernel) {
        const Shape shape = outputShape(source.shape(), operation);
        const Packing packing = source.view().packing();
        const Region all = Region::whole(shape.size());
        Tensor whole(source.type(), shape, packing);
        runOnDevice(source.view(), operation, all, whole.mutableView(), kernel);
        ASSERT_TRUE(passed(againstReference(source, operation, all, whole.view())));

        // The output's alignment has a part in which variant of a kernel runs.
        Tensor strided = rowsAnywhere(dice, source.type(), shape, packing);
        runOnDevice(source.view(), operation, all, strided.mutableView(), kernel);
        ASSERT_TRUE(sameValues(strided.view(), whole.view()));

        const Region region = randomWindow(dice, shape.size(), 1);
        Tensor part = rowsAnywhere(dice, source.type(), shape.withSize(region.size()), packing);
        // These two warps are chosen region by region, so they must give each other's bits.
        const auto forPart = kernel == Kernel::BoxedWarp && dice.flip() &&
                                     source.view().spanBytes() < 1 << 30 &&
                                     fillSuitsDirect(source, std::get<Warp>(operation))
                                 ? Kernel::DirectWarp
                                 : kernel;
        const bool mayRefuse =
            std::holds_alternative<TileSheet>(operation) || kernel == Kernel::RowCopy;
        runOnDevice(source.view(), operation, region, part.mutableView(),
                    mayRefuse ? std::nullopt : std::optional(forPart));
        ASSERT_TRUE(sameValues(part.view(), whole.view().crop(region)));
    }
};

TEST_F(TunedKernels, TiledWarp) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Packing packing = seed % 4 == 0 ? Packing::Planar : Packing::Interleaved;
        const Index channels = dice.oneOf<Index>({1, 3, packing == Packing::Planar ? 4 : 3});
        const Shape shape{dice.between(1, 2), channels, dice.between(1, 330), dice.between(1, 330)};
        const Tensor source = noiseAnywhere(dice, PixelType::U8, shape, packing);
        const Size size{dice.between(1, 300), dice.between(1, 300)};
        const double degrees = dice.oneOf({0.0, 90.0, dice.real(-180, 180), dice.real(-180, 180)});
        const Warp warp{turnAboutCentre(degrees, dice.real(0.2, 2.2), size, shape.size()), size,
                        Interpolation::Bilinear, kWarpPaddings[seed % 5],
                        packing == Packing::Planar ? Fill{100} : randomFill(dice, source)};
        ASSERT_NO_FATAL_FAILURE(check(dice, source, warp, Kernel::TiledWarp));
    }
}

TEST_F(TunedKernels, TiledWarpKeepsWholePixelsExact) {
    // Its weights add up to a little under one, which must never show.
    for (const Index channels : {1, 3}) {
        Dice dice(1);
        const Tensor source =
            dice.noise(PixelType::U8, {1, channels, 150, 200}, Packing::Interleaved);
        for (const Affine& map :
             {Affine{}, Affine::translation(3, -7), Affine{{0, 1, 0, -1, 0, 149}}}) {
            const Warp warp{map, source.size(), Interpolation::Bilinear, WarpPadding::Reflect};
            Warp nearest = warp;
            nearest.mode = Interpolation::Nearest;
            const Region all = Region::whole(source.size());
            Tensor blended(source.type(), source.shape(), Packing::Interleaved);
            Tensor picked(source.type(), source.shape(), Packing::Interleaved);
            runOnDevice(source.view(), warp, all, blended.mutableView(), Kernel::TiledWarp);
            reference::run(source.view(), nearest, all, picked.mutableView());
            EXPECT_TRUE(sameValues(blended.view(), picked.view()));
        }
    }
}

TEST_F(TunedKernels, ReadingAheadChangesNothing) {
    // Small planes are read ahead as one run, and large ones each by itself. So many small ones
    // also get tall blocks.
    for (const Shape& shape : {Shape{8, 38, 131, 150}, Shape{2, 3, 901, 1203}}) {
        Dice dice(1);
        const Tensor source = dice.noise(PixelType::F32, shape, Packing::Planar);
        const Size size = shape.size();
        const Affine turn = turnAboutCentre(3, 1, size, size);
        const Tensor grid =
            smoothGrid(pixelsToNormalized(size, false) * turn, size, [] { return std::nullopt; });
        ASSERT_NO_FATAL_FAILURE(
            check(dice, source, GridSample{grid.view(), {}}, Kernel::PlanarGrid));
        ASSERT_NO_FATAL_FAILURE(check(
            dice, source, GridSample{grid.view(), {Interpolation::Bicubic}}, Kernel::DirectGrid));
    }
    const Size size{2300, 2101};
    for (const auto& [type, kernel] :
         {std::pair{PixelType::U8, Kernel::TiledWarp}, {PixelType::F32, Kernel::BoxedWarp}}) {
        Dice dice(2);
        const Tensor source = noiseAnywhere(dice, type, {1, 1, 1500, 1700}, Packing::Planar);
        ASSERT_NO_FATAL_FAILURE(check(
            dice, source, Warp{turnAboutCentre(150, 0.9, size, source.size()), size}, kernel));
    }
}

TEST_F(TunedKernels, BoxedWarp) {
    for (unsigned seed = 0; seed < 180; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Tensor source = boxable(dice, seed);
        // A few are large enough for the larger tiles.
        const Size size =
            seed % 61 == 0 ? Size{4500, 4301} : Size{dice.between(1, 400), dice.between(1, 400)};
        const double degrees = dice.oneOf({0.0, 90.0, dice.real(-180, 180), dice.real(-180, 180)});
        const Warp warp{turnAboutCentre(degrees, dice.real(0.2, 2.2), size, source.size()), size,
                        kModes[seed / 9 % 3], kWarpPaddings[seed % 5], randomFill(dice, source)};
        ASSERT_NO_FATAL_FAILURE(check(dice, source, warp, Kernel::BoxedWarp));
    }
}

TEST_F(TunedKernels, BoxedWarpOnEverySideOfTheSource) {
    // Each output reaches well past the source, so that it has tiles inside, across each edge and
    // wholly outside. A box across an edge is gathered unless the warp shrinks, or its fill is not
    // exact in a box.
    const Size image{130, 110};
    for (const Tensor& source : everyKindOfPixel(image)) {
        Dice dice(1);
        for (const Interpolation mode : kModes) {
            for (const double step : {0.6, 1.3, tapsPerAxis(mode) * 0.8}) {
                const auto side = static_cast<Index>(130 / step) + 150;
                const Size size{side, side};
                Warp warp{turnAboutCentre(20, step, size, image), size, mode};
                for (const double fill : {0.0, 7.0, 7.5}) {
                    warp.fill = {fill};
                    ASSERT_NO_FATAL_FAILURE(check(dice, source, warp, Kernel::BoxedWarp));
                }
                for (const WarpPadding padding : std::span(kWarpPaddings).subspan(1)) {
                    warp.padding = padding;
                    ASSERT_NO_FATAL_FAILURE(check(dice, source, warp, Kernel::BoxedWarp));
                }
            }
        }
    }
}

TEST_F(TunedKernels, BoxedGridOnEverySideOfTheSource) {
    // The last step shrinks too much for a box.
    const Size image{130, 110};
    for (const Tensor& source : everyKindOfPixel(image)) {
        Dice dice(1);
        for (const double step : {0.6, 5.0}) {
            const auto side = static_cast<Index>(130 / step) + 180;
            const Size size{side, side};
            const Tensor grid = smoothGrid(pixelsToNormalized(image, false) *
                                               turnAboutCentre(20, step, size, image),
                                           size, [] { return std::nullopt; });
            for (const GridPadding padding : kGridPaddings)
                ASSERT_NO_FATAL_FAILURE(
                    check(dice, source, GridSample{grid.view(), {Interpolation::Bicubic, padding}},
                          Kernel::BoxedGrid));
        }
    }
}

TEST_F(TunedKernels, DirectKernelsInEveryShape) {
    // Small work has a shape of its own. Both sizes have warps inside, across an edge and outside.
    const Size image{100, 90};
    for (const Tensor& source : everyKindOfPixel(image)) {
        Dice dice(1);
        for (const Size size : {Size{150, 141}, Size{601, 640 / source.shape().channels}}) {
            const Affine turn =
                turnAboutCentre(20, 200.0 / static_cast<double>(size.height), size, image);
            for (const Interpolation mode : kModes) {
                for (const WarpPadding padding : {WarpPadding::Constant, WarpPadding::Reflect})
                    ASSERT_NO_FATAL_FAILURE(check(
                        dice, source, Warp{turn, size, mode, padding, {9}}, Kernel::DirectWarp));
            }
            const Tensor grid = smoothGrid(pixelsToNormalized(image, false) * turn, size,
                                           [] { return std::nullopt; });
            for (const Interpolation mode : kModes) {
                for (const GridPadding padding : kGridPaddings)
                    ASSERT_NO_FATAL_FAILURE(check(dice, source,
                                                  GridSample{grid.view(), {mode, padding}},
                                                  Kernel::DirectGrid));
            }
        }
    }
}

TEST_F(TunedKernels, BoxedGrid) {
    for (unsigned seed = 0; seed < 108; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Tensor source = boxable(dice, seed);
        const Size size{dice.between(1, 300), dice.between(1, 300)};
        // Smooth, so that boxes fit, with a few points that fit in none.
        const Affine turn =
            pixelsToNormalized(source.size(), false) *
            turnAboutCentre(dice.real(-180, 180), dice.real(0.2, 2.2), size, source.size());
        const Tensor grid = smoothGrid(turn, size, [&]() -> std::optional<double> {
            if (dice.between(0, 9000) > 0)
                return std::nullopt;
            return dice.oneOf<double>({NAN, HUGE_VAL, -1e10, 0});
        });
        ASSERT_NO_FATAL_FAILURE(check(dice, source,
                                      GridSample{grid.view(), allGridOptions()[12 + seed / 18]},
                                      Kernel::BoxedGrid));
    }
}

TEST_F(TunedKernels, DirectWarpAndGrid) {
    for (unsigned seed = 0; seed < 180; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Shape shape{dice.between(1, 2), std::array{1, 2, 3, 4, 4, 6, 19}[seed % 7],
                          dice.between(1, 90), dice.between(1, 90)};
        const PixelType type = dice.oneOf({PixelType::U8, PixelType::U16, PixelType::F32});
        const Packing packing =
            dice.oneOf({Packing::Interleaved, Packing::Interleaved, Packing::Planar});
        const Tensor packed = dice.noise(type, shape, packing);
        const Tensor source = seed % 7 == 4 ? packed : withRandomStrides(dice, packed);
        Warp warp = randomWarp(dice, source, 100);
        if (!fillSuitsDirect(source, warp))
            warp.fill.resize(1);
        // Small work has a shape of its own.
        if (seed % 2 == 0)
            warp.outputSize = {601, 480 / shape.channels + 1};
        ASSERT_NO_FATAL_FAILURE(check(dice, source, warp, Kernel::DirectWarp));
        const Tensor grid = randomGrid(dice, shape.batch, warp.outputSize);
        ASSERT_NO_FATAL_FAILURE(check(dice, source,
                                      GridSample{grid.view(), allGridOptions()[seed / 2 % 18]},
                                      Kernel::DirectGrid));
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
        const Region all = Region::whole(grid.size());
        Tensor tuned(PixelType::F32, source.shape().withSize(grid.size()), Packing::Planar);
        Tensor general(PixelType::F32, tuned.shape(), Packing::Planar);
        ASSERT_EQ(runOnDevice(source.view(), sample, all, tuned.mutableView()),
                  Kernel::ResidentGrid);
        runOnDevice(source.view(), sample, all, general.mutableView(), Kernel::General);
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
          Kernel::BoxedWarp);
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

TEST_F(TunedKernels, RowsThatStartAnywhereInASector) {
    // Large float planes are skewed. At these widths that takes one more block, or just does not.
    for (const auto& [channels, width, height] : {std::tuple<Index, Index, Index>{1, 1535, 1500},
                                                  {1, 2041, 2200},
                                                  {2, 1279, 901},
                                                  {3, 1017, 801},
                                                  {3, 1535, 1001},
                                                  {5, 1023, 901},
                                                  {19, 639, 201}}) {
        Dice dice(1);
        const Tensor source = dice.noise(PixelType::F32, {1, channels, 90, 100}, Packing::Planar);
        const Size size{width, height};
        const Affine turn = turnAboutCentre(20, 0.1, size, source.size());
        const Tensor grid = smoothGrid(pixelsToNormalized(source.size(), false) * turn, size,
                                       [] { return std::nullopt; });
        const std::vector<std::pair<Operation, Kernel>> runs{
            {GridSample{grid.view(), {}}, Kernel::PlanarGrid},
            {GridSample{grid.view(), {Interpolation::Nearest}}, Kernel::DirectGrid},
            {Warp{turn, size, Interpolation::Nearest, WarpPadding::Reflect}, Kernel::DirectWarp}};
        for (const auto& [operation, kernel] : runs)
            ASSERT_NO_FATAL_FAILURE(check(dice, source, operation, kernel));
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

TEST_F(TunedKernels, ValueCopy) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Tensor source = boxable(dice, seed);
        const SlicePlan plan =
            planSlices(source.size(), {{dice.between(1, 200), dice.between(1, 200)}});
        const Index count = std::min<Index>(plan.count(), 2);
        ASSERT_NO_FATAL_FAILURE(
            check(dice, source, TileBatch{plan, {0}, dice.between(0, plan.count() - count), count},
                  Kernel::ValueCopy));
    }
    // Over 20 planes in all take a longer table.
    Dice dice(1);
    const Tensor source = dice.noise(PixelType::U8, {1, 3, 50, 50}, Packing::Planar);
    check(dice, source, TileBatch{planSlices(source.size(), {{20, 20}})}, Kernel::ValueCopy);
}

} // namespace
} // namespace warplens::test
