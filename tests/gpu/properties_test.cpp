#include "gpu/core/names.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"

#include <cstring>

namespace warplens::test {
namespace {

using Properties = EveryBackend;

TEST_P(Properties, AgreesWithTheReferenceForAnyTypeLayoutAndWindow) {
    for (unsigned seed = 0; seed < 400; ++seed) {
        Dice dice(seed);
        const Case c = randomCase(dice);
        const Shape whole = outputShape(c.source.shape(), c.operation);
        const Region region = dice.flip() ? Region::whole(whole.size())
                                          : randomWindow(dice, whole.size(), dice.between(1, 4));
        const Packing packing = dice.between(0, 3) == 0
                                    ? dice.oneOf({Packing::Planar, Packing::Interleaved})
                                    : c.source.view().packing();
        Tensor output = dice.strided(c.source.type(), whole.withSize(region.size()), packing);
        const MutableTensorView& view = output.mutableView();
        std::vector<std::byte> expectedBytes(view.data, view.data + view.spanBytes());

        GetParam().run(c.source, c.operation, region, view);

        ASSERT_TRUE(passed(againstReference(c.source, c.operation, region, view)))
            << "seed " << seed;
        copyValues(view, {expectedBytes.data(), view.type, view.shape, view.strides});
        ASSERT_EQ(std::memcmp(expectedBytes.data(), view.data, expectedBytes.size()), 0)
            << "a gap in the output was written; seed " << seed;
    }
}

TEST_P(Properties, AWindowEqualsTheCrop) {
    for (unsigned seed = 1000; seed < 1200; ++seed) {
        Dice dice(seed);
        const Case c = randomCase(dice);
        const Tensor whole = run(c.source, c.operation);
        const Region region = randomWindow(dice, whole.size(), 1);
        ASSERT_TRUE(
            sameValues(run(c.source, c.operation, region).view(), whole.view().crop(region)))
            << "seed " << seed;
    }
}

// Large enough for whole tiles and runs to lie inside the source, where backends take short cuts.
TEST_P(Properties, TheInteriorOfLargerImagesIsRightAndTheSameInAWindow) {
    for (unsigned seed = 0; seed < 72; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const PixelType type =
            std::array{PixelType::U8, PixelType::U8, PixelType::U16, PixelType::F32}[seed % 4];
        const Shape shape{1, std::array{1, 3, 4}[seed / 4 % 3], dice.between(100, 200),
                          dice.between(200, 300)};
        const Tensor source =
            dice.noise(type, shape, seed % 7 == 0 ? Packing::Planar : Packing::Interleaved);
        const Size size{dice.between(130, 280), 70};
        const Warp warp{
            turnAboutCentre(dice.real(-180, 180), dice.real(0.4, 2), size, shape.size()), size,
            kModes[seed / 12 % 3], kWarpPaddings[seed % 5], randomFill(dice, source)};
        const Tensor whole = run(source, warp);
        ASSERT_TRUE(passed(againstReference(source, warp, Region::whole(size), whole.view())));
        const Region region = randomWindow(dice, size, 1);
        ASSERT_TRUE(sameValues(run(source, warp, region).view(), whole.view().crop(region)));
    }
}

TEST_P(Properties, TheIdentityChangesNothing) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        Dice dice(seed);
        const Tensor source = randomSource(dice, 70);
        const Warp warp{{}, source.size(), kModes[seed % 3], kWarpPaddings[seed % 5]};
        ASSERT_TRUE(sameValues(run(source, warp).view(), source.view())) << "seed " << seed;
    }
}

TEST_P(Properties, QuarterTurnsPermutePixels) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        Dice dice(seed);
        const Tensor source = randomSource(dice, 70);
        Tensor image = source;
        for (int turn = 0; turn < 4; ++turn) {
            const Size size{image.size().height, image.size().width};
            const Affine forward = turnAboutCentre(90, 1, image.size(), size);
            const Tensor turned =
                run(image, Warp{toOutputToSource(forward, Convention::Forward, image.size(), size),
                                size, kModes[seed % 3], kWarpPaddings[seed % 5]});
            // Anticlockwise: the last column becomes the first row.
            for (Index x = 0; x < size.width; ++x)
                ASSERT_EQ(valueAt(turned.view(), 0, 0, 0, x),
                          valueAt(image.view(), 0, 0, x, size.height - 1));
            image = turned;
        }
        ASSERT_TRUE(sameValues(image.view(), source.view())) << "seed " << seed;
    }
}

TEST_P(Properties, AnAffineGridEqualsTheWarp) {
    for (unsigned seed = 0; seed < 90; ++seed) {
        Dice dice(seed);
        const Tensor source = randomSource(dice, 40);
        const GridOptions options = allGridOptions()[seed % 18];
        const Size size{dice.between(1, 40), dice.between(1, 40)};
        Affine theta;
        for (double& value : theta.m)
            value += dice.real(-0.7, 0.7);

        const auto base = [&](Index index, Index length) {
            const auto i = static_cast<double>(index);
            const auto n = static_cast<double>(length);
            return length == 1            ? 0
                   : options.alignCorners ? 2 * i / (n - 1) - 1
                                          : (2 * i + 1) / n - 1;
        };
        Values points;
        for (Index i = 0; i < size.width * size.height; ++i) {
            const Point g =
                theta({base(i % size.width, size.width), base(i / size.width, size.height)});
            points.insert(points.end(), {g.x, g.y});
        }
        const Tensor grid = gridOf(size, points);

        const auto convention = options.alignCorners ? Convention::ThetaAligned : Convention::Theta;
        const Warp warp{toOutputToSource(theta, convention, source.size(), size), size,
                        options.mode, parseWarpPadding(nameOf(options.padding), convention)};
        const GridSample sample{grid.view(), options};
        const Tolerance tolerance = operationTolerance(
            source.view(), finiteRange(source.view()).largestMagnitude(), sample);
        const Tensor sampled = run(source, sample);
        const Tensor warped = run(source, warp);
        ASSERT_TRUE(
            passed(diff(sampled.view(), warped.view(), tolerance, Region::whole(size)).statistics))
            << "seed " << seed;
    }
}

WARPLENS_ON_EVERY_BACKEND(Properties);

} // namespace
} // namespace warplens::test
