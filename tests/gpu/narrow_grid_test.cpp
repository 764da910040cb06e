// Grid sampling of 16-bit floats, of channels_last features, and of many tiny planes.
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"

namespace warplens::test {
namespace {

using enum PixelType;

/// The same values, each rounded to `type`.
Tensor converted(const Tensor& tensor, PixelType type) {
    Tensor result(type, tensor.shape(), tensor.view().packing());
    const TensorView from = tensor.view();
    withPixelType(type, [&]<class T>(T) {
        for (Index i = 0; i < from.shape.values(); ++i)
            result.mutableView().values<T>()[i] = withPixelType(from.type, [&]<class From>(From) {
                return static_cast<T>(static_cast<float>(from.values<From>()[i]));
            });
    });
    return result;
}

class NarrowGrids : public EveryBackend {};
WARPLENS_ON_EVERY_BACKEND(NarrowGrids);

TEST_P(NarrowGrids, AreTheFloat32ResultRoundedOnce) {
    Dice dice(31);
    for (const GridOptions& options : allGridOptions()) {
        for (const PixelType type : {F16, BF16}) {
            const Shape shape{2, dice.oneOf({1, 3, 8, 16}), 13, 17};
            const Tensor source = converted(
                dice.noise(F32, shape, dice.flip() ? Packing::Planar : Packing::Interleaved), type);
            const Tensor grid = randomGrid(dice, dice.between(1, 2), {dice.oneOf({9, 40}), 11});
            const GridSample sample{grid.view(), options};
            Tensor result(type, outputShape(shape, sample), source.view().packing());
            GetParam().run(source, sample, Region::whole(result.size()), result.mutableView());
            Tensor wide(F32, result.shape(), source.view().packing());
            GetParam().run(converted(source, F32), sample, Region::whole(result.size()),
                           wide.mutableView());
            ASSERT_TRUE(sameValues(result.view(), converted(wide, type).view())) << shape;
        }
    }
}

#ifdef WARPLENS_WITH_CUDA
using TunedFeatureGrids = OnGpu;

TEST_F(TunedFeatureGrids, GiveTheGeneralKernelsBits) {
    using cuda::Kernel;
    struct Work {
        Kernel kernel;
        Shape source;
        Packing packing;
        Size output;
    };
    Dice dice(32);
    for (const auto& [kernel, shape, packing, size] :
         {Work{Kernel::FeatureGrid, {2, 24, 21, 30}, Packing::Interleaved, {37, 19}},
          Work{Kernel::FlatGrid, {50, 2, 12, 20}, Packing::Planar, {9, 9}},
          Work{Kernel::FlatGrid, {3500, 1, 6, 8}, Packing::Planar, {9, 9}},
          Work{Kernel::PlanarGrid, {2, 35, 200, 250}, Packing::Planar, {301, 230}}}) {
        for (const GridOptions& options : allGridOptions()) {
            if (kernel != Kernel::FeatureGrid &&
                (options.mode != Interpolation::Bilinear || options.alignCorners))
                continue;
            const PixelType type = std::array{F32, F16, BF16}[static_cast<int>(options.padding)];
            const Tensor source = converted(dice.noise(F32, shape, packing), type);
            const Tensor grid =
                Tensor::copyOf(randomGrid(dice, shape.batch, size).view(), Packing::Interleaved);
            const GridSample sample{grid.view(), options};
            Tensor tuned(type, outputShape(shape, sample), packing);
            Tensor general(type, tuned.shape(), packing);
            const Region all = Region::whole(size);
            EXPECT_EQ(runOnDevice(source.view(), sample, all, tuned.mutableView()), kernel);
            runOnDevice(source.view(), sample, all, general.mutableView(), Kernel::General);
            ASSERT_TRUE(sameValues(tuned.view(), general.view())) << shape << ' ' << nameOf(type);
        }
    }
}

TEST_F(TunedFeatureGrids, StageNarrowPlanesWhereTheGridIsSmoothAndReadThemWhereItIsNot) {
    Dice dice(33);
    const Size size{150, 70};
    for (const GridPadding padding : kGridPaddings) {
        Tensor grid = Tensor::copyOf(randomGrid(dice, 1, size).view(), Packing::Interleaved);
        for (Index y = 0; y < 48; ++y) {
            for (Index x = 0; x < size.width; ++x) {
                const Point at{static_cast<double>(x), static_cast<double>(y)};
                setValue(grid.mutableView(), 0, 0, y, x, at.x / 65 - 1.1 + std::sin(at.y / 9) / 30);
                setValue(grid.mutableView(), 0, 1, y, x, at.y / 20 - 1.2 + std::sin(at.x / 9) / 9);
            }
        }
        const PixelType type = padding == GridPadding::Border ? BF16 : F16;
        const Tensor source = converted(dice.noise(F32, {2, 19, 40, 128}, Packing::Planar), type);
        const GridSample sample{grid.view(), {Interpolation::Bilinear, padding}};
        Tensor tuned(type, outputShape(source.shape(), sample), Packing::Planar);
        Tensor general(type, tuned.shape(), Packing::Planar);
        const Region all = Region::whole(size);
        runOnDevice(source.view(), sample, all, tuned.mutableView(),
                    cuda::Kernel::NarrowPlanesGrid);
        runOnDevice(source.view(), sample, all, general.mutableView(), cuda::Kernel::General);
        ASSERT_TRUE(sameValues(tuned.view(), general.view()));
    }
}
#endif

} // namespace
} // namespace warplens::test
