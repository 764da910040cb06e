#include "gpu/core/names.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"
#include "tests/support/fixture.h"

#include <gmock/gmock.h>

#include <numeric>

namespace warplens::test {
namespace {

using enum Interpolation;
using enum GridPadding;

constexpr double kNan = NAN;
constexpr double kInfinity = HUGE_VAL;

auto near(const Values& expected, double tolerance = 1e-6) {
    return testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance), expected);
}

Tensor counting(Index side) {
    Values values(side * side);
    std::iota(values.begin(), values.end(), 1);
    return tensorOf(PixelType::F32, {1, 1, side, side}, values);
}

class GridSampling : public EveryBackend {
protected:
    static Values at(const Tensor& source, const Values& points, GridOptions options = {}) {
        const Tensor grid = gridOf({std::ssize(points) / 2, 1}, points);
        return valuesOf(run(source, GridSample{grid.view(), options}).view());
    }

    static Values alongX(const Tensor& source, const Values& xs, GridOptions options = {}) {
        Values points;
        for (const double x : xs)
            points.insert(points.end(), {x, 0});
        return at(source, points, options);
    }

    const Tensor row = tensorOf(PixelType::F32, {1, 1, 1, 4}, {10, 20, 30, 40});
};

TEST_P(GridSampling, AlignedCornersHitPixelCentres) {
    EXPECT_THAT(at(counting(3), {-1, -1, 1, -1, -1, 1, 1, 1, 0, 0}, {Bilinear, Zeros, true}),
                near({1, 3, 7, 9, 5}));
}

TEST_P(GridSampling, UnalignedCornersBlendWithZeros) {
    EXPECT_THAT(at(counting(3), {-1, -1, 0, 0, 1, 1}), near({0.25, 5, 2.25}));
}

TEST_P(GridSampling, PaddingLeavesTheInteriorAlone) {
    const Values points{-0.5, -0.5, 0.5, -0.5, -0.5, 0.5, 0.5, 0.5};
    for (const GridPadding padding : kGridPaddings) {
        EXPECT_THAT(at(counting(3), points, {Bilinear, padding}), near({2, 3.5, 6.5, 8}));
        EXPECT_THAT(at(counting(3), points, {Nearest, padding}), near({1, 3, 7, 9}, 0));
    }
}

TEST_P(GridSampling, PaddingsDifferOutside) {
    const Values points{-2, -2, 2, -2, -2, 2, 2, 2};
    EXPECT_THAT(at(counting(2), points, {Bilinear, Zeros, true}), near({0.25, 0.5, 0.75, 1}));
    EXPECT_THAT(at(counting(2), points, {Bilinear, Border, true}), near({1, 2, 3, 4}));
    EXPECT_THAT(at(counting(2), points, {Bilinear, Reflection, true}), near(Values(4, 2.5)));
}

TEST_P(GridSampling, ExtremeMagnitudesScale) {
    for (const double k : {1e-10, 1e10, 0.0, -1.0}) {
        const Tensor source = tensorOf(PixelType::F32, {1, 1, 2, 2}, {k, 2 * k, 3 * k, 4 * k});
        EXPECT_THAT(at(source, {-1, -1}), near({0.25 * k}, 1e-7 * std::abs(k)));
    }
}

TEST_P(GridSampling, ChannelsAreSampledAlike) {
    const Tensor source =
        tensorOf(PixelType::F32, {1, 2, 3, 3},
                 {0, 1, 2, 10, 11, 12, 20, 21, 22, 100, 101, 102, 110, 111, 112, 120, 121, 122});
    EXPECT_THAT(at(source, {-1, -1, 1, -1, -1, 1, 1, 1}),
                near({0, 0.5, 5, 5.5, 25, 25.5, 30, 30.5}));
}

TEST_P(GridSampling, TenIdentityPassesKeepTheImage) {
    for (const bool aligned : {false, true}) {
        const auto base = [&](double i) { return aligned ? 2 * i / 3 - 1 : (2 * i + 1) / 4 - 1; };
        Values points;
        for (const double y : {0, 1, 2, 3}) {
            for (const double x : {0, 1, 2, 3})
                points.insert(points.end(), {base(x), base(y)});
        }
        const Tensor grid = gridOf({4, 4}, points);
        Tensor image = counting(4);
        for (int pass = 0; pass < 10; ++pass)
            image = run(image, GridSample{grid.view(), {Bilinear, Zeros, aligned}});
        EXPECT_TRUE(sameValues(image.view(), counting(4).view(), 2e-5));
    }
}

TEST_P(GridSampling, NearestRoundsTiesToEven) {
    EXPECT_THAT(alongX(row, {-1, -0.5, 0, 0.5, 1}, {Nearest}), near({10, 10, 30, 30, 0}, 0));
}

TEST_P(GridSampling, BicubicPadsEachTap) {
    EXPECT_THAT(alongX(row, {-1}, {Bicubic, Zeros}), near({4.0625}));
    EXPECT_THAT(alongX(row, {-1}, {Bicubic, Border}), near({9.0625}));
    EXPECT_THAT(alongX(row, {-1}, {Bicubic, Reflection}), near({8.125}));
}

TEST_P(GridSampling, OnePixelImage) {
    const Tensor pixel = tensorOf(PixelType::F32, {1, 1, 1, 1}, {7});
    const Values xs{-3, -1, 0, 1, 3};
    EXPECT_THAT(alongX(pixel, xs, {Bilinear, Zeros, true}), near(Values(5, 7)));
    EXPECT_THAT(alongX(pixel, xs), near({0, 3.5, 7, 3.5, 0}));
}

TEST_P(GridSampling, HugeCoordinatesDoNotOverflow) {
    const Values xs{1e7, 1e10, 1e30, -1e30};
    for (const Interpolation mode : kModes) {
        EXPECT_THAT(alongX(row, xs, {mode, Border}), near({40, 40, 40, 10}));
        EXPECT_THAT(alongX(row, xs, {mode, Zeros}), near({0, 0, 0, 0}, 0));
        EXPECT_THAT(alongX(row, xs, {mode, Reflection}),
                    testing::Each(testing::AllOf(testing::Ge(8), testing::Le(42))));
    }
}

TEST_P(GridSampling, NonFiniteCoordinatesFollowPyTorchOnTheCpu) {
    const Values xs{kNan, kInfinity, -kInfinity};
    EXPECT_THAT(alongX(row, xs, {Bilinear, Zeros}), near(Values(3, kNan)));
    EXPECT_THAT(alongX(row, xs, {Nearest, Zeros}), near({0, 0, 0}));
    for (const Interpolation mode : {Nearest, Bilinear}) {
        EXPECT_THAT(alongX(row, xs, {mode, Border}), near({10, 40, 10}));
        EXPECT_THAT(alongX(row, xs, {mode, Reflection}), near({10, 10, 10}));
    }
    for (const GridPadding padding : kGridPaddings)
        EXPECT_THAT(alongX(row, xs, {Bicubic, padding}), near(Values(3, kNan)));
}

TEST_P(GridSampling, ANonFinitePixelSpoilsEvenAtWeightZero) {
    const Tensor source = tensorOf(PixelType::F32, {1, 1, 1, 3}, {1, kInfinity, 3});
    EXPECT_THAT(alongX(source, {-1}, {Bilinear, Zeros, true}), near({kNan}));
    EXPECT_THAT(alongX(source, {-1}, {Bicubic, Zeros, true}), near({kNan}));
    EXPECT_THAT(alongX(source, {-1}, {Nearest, Zeros, true}), near({1}));
}

TEST_P(GridSampling, IntegersRoundHalfUpAndSaturate) {
    for (const auto& [type, top] : {std::pair(PixelType::U8, 255.0), {PixelType::U16, 65535.0}}) {
        EXPECT_THAT(alongX(tensorOf(type, {1, 1, 1, 2}, {2, 3}), {0, kNan}), near({3, 0}, 0));
        const Tensor step = tensorOf(type, {1, 1, 1, 4}, {0, 0, top, top});
        EXPECT_THAT(alongX(step, {-0.5, 0.5}, {Bicubic, Border}), near({0, top}, 0));
    }
}

TEST_P(GridSampling, AgreesWithPyTorch) {
    const Fixture peer("pytorch.txt");
    const Tensor source = peer.tensor("source");
    const Tensor grid = gridOf({6, 4}, peer.values("grid"), 2);
    for (const GridOptions& options : allGridOptions()) {
        const std::string name = concat("grid/", nameOf(options.mode), '/', nameOf(options.padding),
                                        '/', options.alignCorners);
        const GridSample sample{grid.view(), options};
        const Tolerance tolerance =
            options.mode == Nearest ? Tolerance{} : operationTolerance(source.view(), 1, sample);
        EXPECT_TRUE(passed(diff(run(source, sample).view(), peer.tensor(name).view(), tolerance,
                                Region::whole(grid.size()))
                               .statistics))
            << name;
    }
}

WARPLENS_ON_EVERY_BACKEND(GridSampling);

} // namespace
} // namespace warplens::test
