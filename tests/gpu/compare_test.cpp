#include "gpu/compare/diff.h"
#include "tests/support/tensors.h"

#include <gtest/gtest.h>

namespace warplens::test {
namespace {

Tensor row(const Values& values, PixelType type = PixelType::F32) {
    return tensorOf(type, {1, 1, 1, std::ssize(values)}, values);
}

Diff compare(const Tensor& a, const Tensor& b, const Tolerance& tolerance) {
    return diff(a.view(), b.view(), tolerance, Window::whole(a.size()));
}

DiffClass classOf(const Tensor& source, const Operation& operation, double error) {
    const Tolerance tolerance =
        operationTolerance(source.view(), finiteRange(source.view()).largestMagnitude(), operation);
    return compare(row({error}), row({0}), tolerance).map.cells[0].diffClass;
}

TEST(Diff, MeasuresErrors) {
    const DiffStatistics s = compare(row({1, 2, 3, 4}), row({1, 2.5, 3, 0}), {0.5}).statistics;
    EXPECT_EQ(s.pixelsByClass, (std::array<Index, 5>{2, 1, 0, 1, 0}));
    EXPECT_EQ(s.maxError, 4);
    EXPECT_EQ(s.meanError(), 4.5 / 4);
    EXPECT_DOUBLE_EQ(s.rmsError(), std::sqrt(16.25 / 4));
    EXPECT_EQ(s.worst.pixel, (Pixel{3, 0}));
    EXPECT_EQ(s.histogram.counts[ErrorHistogram::binOf(4)], 1);
    EXPECT_EQ(ErrorHistogram::lowerEdge(ErrorHistogram::binOf(5)), 4);
    EXPECT_FALSE(s.passed());
}

TEST(Diff, NanAgainstANumberNeverPassesAndIsTheWorst) {
    const DiffStatistics s = compare(row({1e9, NAN, NAN, HUGE_VAL, HUGE_VAL}),
                                     row({0, 1, NAN, HUGE_VAL, -HUGE_VAL}), {HUGE_VAL})
                                 .statistics;
    EXPECT_EQ(s.pixelsByClass, (std::array<Index, 5>{2, 1, 0, 0, 2}));
    EXPECT_EQ(s.worst.pixel, (Pixel{1, 0}));
}

TEST(Diff, CountsAPixelOnceWhateverItsChannels) {
    const Tensor a = tensorOf(PixelType::U8, {1, 3, 1, 1}, {5, 5, 5});
    const Tensor b = tensorOf(PixelType::F32, {1, 3, 1, 1}, {6, 9, 7}, Packing::Interleaved);
    const Diff result = compare(a, b, {});
    EXPECT_EQ(result.statistics.mismatches(), 1);
    EXPECT_EQ(result.statistics.worst.channel, 1);
    EXPECT_EQ(result.map.cells[0].error, -4);
}

TEST(Diff, RefusesUnequalShapes) {
    EXPECT_NE(refusal([] {
                  compare(row({1}), row({1, 2}), {});
              }).find("shapes differ"),
              std::string::npos);
}

TEST(ErrorMap, PoolingKeepsOneBadPixel) {
    ErrorMap band({0, 500, 1000, 10});
    band.cells[7 * 1000 + 333] = {-9, DiffClass::Mismatch};
    band.cells[7 * 1000 + 334] = {20, DiffClass::Tie};
    ErrorMap pooled({0, 0, 10, 10, 100});
    pooled.absorb(band);
    for (Index i = 0; i < 100; ++i)
        EXPECT_EQ(pooled.cells[i].error, i == 53 ? -9 : 0);
}

TEST(Tolerances, FollowTheTableForWarps) {
    const Warp blend{
        Affine::translation(0.25, 0), {1, 1}, Interpolation::Bilinear, WarpPadding::Border};
    EXPECT_EQ(classOf(row({0, 200}, PixelType::U8), blend, 1), DiffClass::Rounding);
    EXPECT_EQ(classOf(row({0, 200}, PixelType::U8), blend, 2), DiffClass::Mismatch);
    // 2e-6 × 1000 + 0.002 × 100 = 0.202
    EXPECT_EQ(classOf(row({900, 1000}), blend, 0.2019), DiffClass::Rounding);
    EXPECT_EQ(classOf(row({900, 1000}), blend, 0.2021), DiffClass::Mismatch);
    EXPECT_EQ(classOf(row({900, 1000}, PixelType::U16), blend, 1.2019), DiffClass::Rounding);
    EXPECT_EQ(classOf(row({900, 1000}, PixelType::U16), blend, 1.2021), DiffClass::Mismatch);

    const auto nearest = [](double shift) {
        return Warp{Affine::translation(shift, 0), {1, 1}, Interpolation::Nearest};
    };
    EXPECT_EQ(classOf(row({1, 2}), nearest(0.5009), 1), DiffClass::Tie);
    EXPECT_EQ(classOf(row({1, 2}), nearest(0.502), 1e-9), DiffClass::Mismatch);
}

TEST(Tolerances, FollowTheTableForGrids) {
    const Tensor grid = gridOf({1, 1}, {-3, 0});
    const Tensor source = row(Values(100, 10));
    // (2e-6 + 3e-7 × 100 × 3) × 10 = 9.2e-4
    EXPECT_EQ(classOf(source, GridSample{grid.view(), {}}, 9.1e-4), DiffClass::Rounding);
    EXPECT_EQ(classOf(source, GridSample{grid.view(), {}}, 9.3e-4), DiffClass::Mismatch);
}

TEST(Tolerances, AllowSlicingNone) {
    EXPECT_EQ(classOf(row({1}), TileBatch{planSlices({1, 1}, {{1, 1}})}, 1e-30),
              DiffClass::Mismatch);
}

} // namespace
} // namespace warplens::test
