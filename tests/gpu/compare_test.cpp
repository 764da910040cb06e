#include "gpu/compare/operation_tolerance.h"
#include "gpu/compare/two_results.h"
#include "tests/support/tensors.h"

#include <gtest/gtest.h>

namespace warplens::test {
namespace {

Tensor row(const Values& values, PixelType type = PixelType::F32) {
    return tensorOf(type, {1, 1, 1, std::ssize(values)}, values);
}

Diff compare(const Tensor& a, const Tensor& b, const Tolerance& tolerance) {
    return diff(a.view(), b.view(), tolerance, Region::whole(a.size()));
}

/// Of a first output pixel that holds `theirs`, where ours holds `ours`.
DiffClass classOf(const Tensor& source, const Operation& operation, double theirs, double ours) {
    const Tolerance tolerance =
        operationTolerance(source.view(), finiteRange(source.view()).largestMagnitude(), operation);
    return compare(row({theirs}, source.type()), row({ours}, source.type()), tolerance)
        .map.cells[0]
        .diffClass;
}

Warp shifted(double by, Interpolation mode = Interpolation::Bilinear) {
    return {Affine::translation(by, 0), {1, 1}, mode, WarpPadding::Border};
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
    EXPECT_EQ(s.mismatches(), 1);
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

TEST(Numbers, SixteenBitFloatsAreReadAsTheStandardsDefineThem) {
    const auto read = [](NumberType type, std::uint16_t bits) {
        return static_cast<double>(
            NumberView(reinterpret_cast<const std::byte*>(&bits), type, {1, 1, 1, 1}, {})
                .at(0, 0, 0, 0));
    };
    EXPECT_EQ(read(NumberType::F16, 0xC100), -2.5);
    EXPECT_EQ(read(NumberType::F16, 0x7BFF), 65504);
    EXPECT_EQ(read(NumberType::F16, 0x0001), 0x1p-24);
    EXPECT_EQ(read(NumberType::F16, 0xFC00), -HUGE_VAL);
    EXPECT_TRUE(std::isnan(read(NumberType::F16, 0x7E00)));
    EXPECT_EQ(read(NumberType::BF16, 0xC020), -2.5);
    EXPECT_EQ(stepOf(NumberType::F16, 1.5), 0x1p-10);
    EXPECT_EQ(stepOf(NumberType::F16, 0), 0x1p-24);
    EXPECT_EQ(stepOf(NumberType::BF16, 256), 2);
}

TEST(Tolerances, ForgiveALevelOnlyWhereRoundingCouldHaveGivenIt) {
    const Tensor edge = row({0, 201}, PixelType::U8);
    EXPECT_EQ(classOf(edge, shifted(0.25), 51, 50), DiffClass::Rounding); // 50.25
    EXPECT_EQ(classOf(edge, shifted(0.25), 49, 50), DiffClass::Mismatch);
    EXPECT_EQ(classOf(edge, shifted(1), 200, 201), DiffClass::Mismatch);
    EXPECT_EQ(classOf(row({1, 1}, PixelType::U8), shifted(0.3), 0, 1), DiffClass::Mismatch);
    // 0.5 + 2e-6 × 3000 + 0.002 × 1000 = 2.506
    const Tensor deep = row({2000, 3000}, PixelType::U16);
    EXPECT_EQ(classOf(deep, shifted(0.25), 2252, 2250), DiffClass::Rounding);
    EXPECT_EQ(classOf(deep, shifted(0.25), 2253, 2250), DiffClass::Mismatch);
}

TEST(Tolerances, GoByAWarpsOwnTaps) {
    // 2e-6 × 1000 + 0.002 × 100 = 0.202
    const Tensor source = row({900, 1000, 0, -3e38});
    EXPECT_EQ(classOf(source, shifted(0.25), 925.2018, 925), DiffClass::Rounding);
    EXPECT_EQ(classOf(source, shifted(0.25), 925.2022, 925), DiffClass::Mismatch);
}

TEST(Tolerances, GoByAGridsOwnTaps) {
    Values values(100, 1e9);
    values[0] = values[1] = 10;
    values[2] = 20;
    const Tensor grid = gridOf({1, 1}, {-0.96, 0}); // between the second and the third
    // 2e-6 × 20 + 3e-7 × 100 × 10 = 3.4e-4
    const GridSample sample{grid.view(), {Interpolation::Bilinear, GridPadding::Border}};
    EXPECT_EQ(classOf(row(values), sample, 15.0003, 15), DiffClass::Rounding);
    EXPECT_EQ(classOf(row(values), sample, 15.0004, 15), DiffClass::Mismatch);
}

TEST(Tolerances, NodataWithNoWeightLoosensNothing) {
    const Tensor source = row({500, -9999, 510, 520});
    EXPECT_EQ(classOf(source, shifted(0), 499, 500), DiffClass::Mismatch);
    EXPECT_EQ(classOf(source, shifted(2), 509, 510), DiffClass::Mismatch);
}

TEST(Tolerances, NanIsATieOnlyWhereTheCoordinatesErrorDecidesIt) {
    const Tensor source = row({NAN, 5, 5});
    EXPECT_EQ(classOf(source, shifted(1.0001), NAN, 5), DiffClass::Tie);
    EXPECT_EQ(classOf(source, shifted(0.9999), 5, NAN), DiffClass::Tie);
    EXPECT_EQ(classOf(source, shifted(0.9999), 6, NAN), DiffClass::NonFiniteMismatch);
    EXPECT_EQ(classOf(source, shifted(1.01), NAN, 5), DiffClass::NonFiniteMismatch);
    EXPECT_EQ(classOf(source, shifted(0.99), 5, NAN), DiffClass::NonFiniteMismatch);
}

TEST(Tolerances, ATieIsEitherPixelAndNoOtherValue) {
    const Tensor source = row({1, 2});
    EXPECT_EQ(classOf(source, shifted(0.5009, Interpolation::Nearest), 1, 2), DiffClass::Tie);
    EXPECT_EQ(classOf(source, shifted(0.4991, Interpolation::Nearest), 2, 1), DiffClass::Tie);
    EXPECT_EQ(classOf(source, shifted(0.5, Interpolation::Nearest), 0, 2), DiffClass::Mismatch);
    EXPECT_EQ(classOf(source, shifted(0.502, Interpolation::Nearest), 1, 2), DiffClass::Mismatch);
}

TEST(Tolerances, AllowSlicingNone) {
    EXPECT_EQ(classOf(row({1}), TileBatch{planSlices({1, 1}, {{1, 1}})}, 1 + 0x1p-23, 1),
              DiffClass::Mismatch);
}

TEST(Samples, TakeEveryValueOfASmallShapeAndStayInsideALargeOne) {
    EXPECT_EQ(samplePositions({2, 3, 4, 5}).size(), 120);
    const Shape large{7, 3, 1 << 28, 1 << 27};
    const std::vector<ValuePosition> positions = samplePositions(large);
    EXPECT_EQ(positions.back().item, 6);
    for (const ValuePosition& at : positions)
        ASSERT_TRUE(large.size().contains(at.pixel));
}

TEST(Samples, NoSingleValueIsOrdinary) {
    std::vector<double> magnitudes(1000, 9999);
    EXPECT_EQ(ordinaryMagnitude(magnitudes), 0);
    magnitudes.push_back(0.5);
    EXPECT_EQ(ordinaryMagnitude(magnitudes), 0.5);
}

TEST(Bias, IsFoundInOneChannelAndNotInAFewValues) {
    BiasTally few;
    BiasTally many;
    for (Index i = 0; i < 3000; ++i) {
        const ValuePair pair{{0, i % 3, {}}, 10, 10};
        many.add(pair, i % 6 == 1 ? -1 : 0, LeanUnit::Level);
        if (i < 2)
            few.add(pair, -1, LeanUnit::Level);
    }
    EXPECT_FALSE(few.bias());
    EXPECT_EQ(many.bias().value_or(Bias{}).describe("ours", "theirs"),
              "theirs is lower than ours by 0.50 levels on average, in channel 1");
}

} // namespace
} // namespace warplens::test
