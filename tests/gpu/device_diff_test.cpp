#include "gpu/compare/two_results.h"
#include "gpu/cuda/diff/diff.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/device_mirror.h"
#include "tests/gpu/runners.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

using DeviceDiff = OnGpu;

/// Mostly equal, with small, large and non-finite differences here and there.
Tensor disturbed(Dice& dice, const Tensor& original) {
    const Shape& shape = original.shape();
    const PixelType type = dice.flip() ? PixelType::F32 : original.type();
    Tensor copy = withRandomStrides(dice, tensorOf(type, shape, valuesOf(original.view())));
    for (Index change = dice.oneOf<Index>({0, 1, 30, 3000}); change > 0; --change) {
        const double value = type == PixelType::F32 && dice.between(0, 9) == 0
                                 ? dice.oneOf<double>({NAN, HUGE_VAL, -3e38, 3e38, 1e-30})
                                 : dice.real(0, 3);
        setValue(copy.mutableView(), dice.between(0, shape.batch - 1),
                 dice.between(0, shape.channels - 1), dice.between(0, shape.height - 1),
                 dice.between(0, shape.width - 1), value);
    }
    return copy;
}

void expectSameOnDevice(cuda::DeviceDiff& onDevice, const Tensor& first, const Tensor& second,
                        const Tolerance& tolerance) {
    const Diff host = diff(first.view(), second.view(), tolerance, Region::whole(first.size()));
    Tensor heatmap(PixelType::F32, Shape{1, 1}.withSize(first.size()), Packing::Planar);
    const DeviceMirror a(first.view());
    const DeviceMirror b(second.view());
    const DeviceMirror map(heatmap.view());
    onDevice.queue(a.view(), b.view(), tolerance, map.view().values<float>(), nullptr);

    const DiffStatistics got = onDevice.statistics();
    const DiffStatistics& expected = host.statistics;
    EXPECT_EQ(got.pixelsByClass, expected.pixelsByClass);
    EXPECT_EQ(got.histogram.counts, expected.histogram.counts);
    EXPECT_EQ(got.values, expected.values);
    EXPECT_EQ(got.maxError, expected.maxError);
    EXPECT_NEAR(got.meanError(), expected.meanError(), 1e-12 * expected.meanError());
    EXPECT_NEAR(got.rmsError(), expected.rmsError(), 1e-12 * expected.rmsError());
    const auto worst = [](const DiffStatistics& s) {
        return std::tuple(s.worst.item, s.worst.pixel.y, s.worst.pixel.x, s.worst.channel,
                          s.worstCell.error, s.worstCell.diffClass);
    };
    EXPECT_EQ(worst(got), worst(expected));

    Values cells;
    for (const ErrorCell& cell : host.map.cells)
        cells.push_back(cell.asNumber());
    map.download(heatmap.mutableView());
    EXPECT_TRUE(
        sameValues(heatmap.view(), tensorOf(PixelType::F32, heatmap.shape(), cells).view()));
}

TEST_F(DeviceDiff, EqualsTheHostVersion) {
    cuda::DeviceDiff onDevice;
    for (unsigned seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Tensor source = randomSource(dice, 200);
        const Tensor first = disturbed(dice, source);
        expectSameOnDevice(onDevice, first, disturbed(dice, source),
                           {dice.oneOf({0.0, 1.0, 40.0}), dice.oneOf({0.0, 0.5})});
    }
}

TEST_F(DeviceDiff, CoversMorePixelsThanOnePassOfItsBlocks) {
    cuda::DeviceDiff onDevice;
    Dice dice(1);
    const Shape shape{1, 1, 1700, 833};
    const Tensor first = dice.noise(PixelType::U8, shape, Packing::Planar);
    expectSameOnDevice(onDevice, first, dice.noise(PixelType::U8, shape, Packing::Planar), {3});
}

TEST_F(DeviceDiff, GivesTheHostsVerdict) {
    int biased = 0;
    int passed = 0;
    for (unsigned seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Tensor first = randomSource(dice, 200);
        Values values = valuesOf(first.view());
        const double lean = dice.oneOf({0.0, 0.0, 8e-6, 0.45});
        for (double& value : values)
            value += lean + dice.real(-1e-6, 1e-6);
        const Tensor leaning = tensorOf(PixelType::F32, first.shape(), values);
        const Tensor second = dice.flip() ? leaning : disturbed(dice, leaning);

        const Verdict host = compareResults(first.view(), second.view(),
                                            {numberTypeOf(first.type()), NumberType::F32}, {});
        const DeviceMirror a(first.view());
        const DeviceMirror b(second.view());
        const Verdict got = cuda::compareResults(a.view(), b.view(), {}, nullptr, nullptr);
        const auto summary = [](const Verdict& verdict) {
            return std::tuple(verdict.statistics.pixelsByClass, verdict.bound, verdict.boundAtWorst,
                              verdict.bias ? verdict.bias->describe("a", "b") : "");
        };
        EXPECT_EQ(summary(got), summary(host));
        biased += host.bias ? 1 : 0;
        passed += host.passed() ? 1 : 0;
    }
    EXPECT_GT(biased, 0);
    EXPECT_GT(passed, 0);
}

TEST_F(DeviceDiff, RefusesDifferentShapes) {
    const DeviceMirror a(Dice(1).noise(PixelType::U8, {1, 1, 2, 3}, Packing::Planar).view());
    const DeviceMirror b(Dice(1).noise(PixelType::U8, {1, 1, 3, 2}, Packing::Planar).view());
    EXPECT_THAT(
        refusal([&] { cuda::DeviceDiff().queue(a.view(), b.view(), {}, nullptr, nullptr); }),
        testing::HasSubstr("1x1x2x3 and 1x1x3x2"));
}

} // namespace
} // namespace warplens::test
