#include "gpu/core/names.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"
#include "tests/support/fixture.h"

namespace warplens::test {
namespace {

using enum Interpolation;

class Warping : public EveryBackend {
protected:
    static Values shiftedRow(double shift, Interpolation mode, WarpPadding padding,
                             Index width = 4) {
        const Tensor row = tensorOf(PixelType::U8, {1, 1, 1, 4}, {10, 20, 30, 40});
        return valuesOf(
            run(row, Warp{Affine::translation(shift, 0), {width, 1}, mode, padding, {100}}).view());
    }

    static testing::AssertionResult agrees(const Tensor& source, const Warp& warp,
                                           const Tensor& expected) {
        const double magnitude = finiteRange(source.view()).largestMagnitude();
        return passed(diff(run(source, warp).view(), expected.view(),
                           operationTolerance(source.view(), magnitude, warp),
                           Region::whole(warp.outputSize))
                          .statistics);
    }
};

TEST_P(Warping, EdgesBlendIntoTheFill) {
    EXPECT_EQ(shiftedRow(0.5, Nearest, WarpPadding::Constant), Values({20, 30, 40, 100}));
    EXPECT_EQ(shiftedRow(0.5, Bilinear, WarpPadding::Constant), Values({15, 25, 35, 70}));
    EXPECT_EQ(shiftedRow(0.5, Bicubic, WarpPadding::Constant), Values({6, 25, 30, 71}));
    EXPECT_EQ(shiftedRow(0.25, Bilinear, WarpPadding::Constant), Values({13, 23, 33, 55}));
}

TEST_P(Warping, FloatArithmeticDoesNotQuantiseTheCoordinate) {
    const Tensor row = tensorOf(PixelType::F32, {1, 1, 1, 2}, {0, 255});
    EXPECT_NEAR(valuesOf(run(row, Warp{Affine::translation(0.3, 0), {1, 1}}).view())[0], 76.5,
                1e-4);
}

TEST_P(Warping, OpenCv4QuantisesTheCoordinate) {
    const Tensor row = tensorOf(PixelType::F32, {1, 1, 1, 2}, {0, 255});
    const Warp warp{.outputToSource = Affine::translation(0.3, 0),
                    .outputSize = {1, 1},
                    .arithmetic = Arithmetic::OpenCv4};
    EXPECT_EQ(valuesOf(run(row, warp).view()), Values{79.6875});
}

// The reference is held against the linked OpenCV 4 in tests/app/behaviour_test.cpp.
TEST_P(Warping, OpenCv4GivesTheBitsOfTheReference) {
    Dice dice(47);
    for (int trial = 0; trial < 150; ++trial) {
        const Tensor source = randomSource(dice, 40);
        Warp warp = randomWarp(dice, source, 50);
        warp.arithmetic = Arithmetic::OpenCv4;
        // Far enough for the 16-bit coordinates to saturate, and the 32-bit sums to wrap.
        warp.outputToSource.m[2] += dice.oneOf({0.0, 0.0, 0.0, 4e4, -2.097e6, 1e12});
        const Region region = trial % 2 == 0
                                  ? Region::whole(warp.outputSize)
                                  : randomWindow(dice, warp.outputSize, dice.between(1, 3));
        const DiffStatistics statistics =
            againstReference(source, warp, region, run(source, warp, region).view());
        ASSERT_EQ(statistics.count(DiffClass::Equal), statistics.pixels()) << "trial " << trial;
    }
}

TEST_P(Warping, EachPaddingExtendsTheRowItsOwnWay) {
    const std::map<WarpPadding, Values> expected{
        {WarpPadding::Constant, {100, 100, 100, 100, 100, 10, 20, 30, 40, 100, 100, 100, 100, 100}},
        {WarpPadding::Border, {10, 10, 10, 10, 10, 10, 20, 30, 40, 40, 40, 40, 40, 40}},
        {WarpPadding::Reflect, {40, 40, 30, 20, 10, 10, 20, 30, 40, 40, 30, 20, 10, 10}},
        {WarpPadding::Reflect101, {20, 30, 40, 30, 20, 10, 20, 30, 40, 30, 20, 10, 20, 30}},
        {WarpPadding::Wrap, {40, 10, 20, 30, 40, 10, 20, 30, 40, 10, 20, 30, 40, 10}}};
    for (const auto& [padding, values] : expected) {
        for (const Interpolation mode : kModes)
            EXPECT_EQ(shiftedRow(-5, mode, padding, 14), values) << nameOf(padding);
    }
}

TEST_P(Warping, FarCoordinatesKeepTheirPhase) {
    for (const Interpolation mode : kModes) {
        EXPECT_EQ(shiftedRow(8e11 + 1, mode, WarpPadding::Wrap), Values({20, 30, 40, 10}));
        EXPECT_EQ(shiftedRow(-8e11 + 2, mode, WarpPadding::Reflect), Values({30, 40, 40, 30}));
        EXPECT_EQ(shiftedRow(1e30, mode, WarpPadding::Border), Values(4, 40));
        EXPECT_EQ(shiftedRow(-1e30, mode, WarpPadding::Constant), Values(4, 100));
    }
}

TEST_P(Warping, EachChannelHasItsOwnExactFill) {
    Dice dice(1);
    Fill fill(20);
    for (double& value : fill)
        value = static_cast<float>(dice.real(-9, 9));
    const Tensor source = dice.noise(PixelType::F32, {1, 20, 3, 3}, Packing::Interleaved);
    const Warp warp{Affine::translation(50.3, 0.7), {1, 1}, Bicubic, WarpPadding::Constant, fill};
    EXPECT_EQ(valuesOf(run(source, warp).view()), fill);
}

TEST_P(Warping, CoordinatesStayPreciseInAHugeOutput) {
    // Wrapped around a ramp, a value shows the fraction of its coordinate.
    const Tensor ramp = tensorOf(PixelType::F32, {1, 1, 1, 2}, {0, 1});
    const Warp warp{Affine::scaling(0.3, 1), {400'000'001, 1}, Bilinear, WarpPadding::Wrap};
    const Values values = valuesOf(run(ramp, warp, {399'999'981, 0, 3, 1}).view());
    EXPECT_NEAR(values[0], 0.3, 0.001);
    EXPECT_NEAR(values[1], 0.6, 0.001);
    EXPECT_NEAR(values[2], 0.9, 0.001);
}

TEST_P(Warping, EightBitNoiseIsCloseOnAverage) {
    Dice dice(2);
    for (const Index channels : {1, 3}) {
        const Tensor noise =
            dice.noise(PixelType::U8, {1, channels, 150, 170}, Packing::Interleaved);
        for (const Interpolation mode : {Bilinear, Bicubic}) {
            const Warp warp{turnAboutCentre(30, 1 / 1.1, noise.size(), noise.size()), noise.size(),
                            mode, WarpPadding::Reflect};
            const DiffStatistics statistics =
                againstReference(noise, warp, Region::whole(noise.size()), run(noise, warp).view());
            EXPECT_LE(statistics.maxError, 1);
            EXPECT_LE(statistics.meanError(), 0.05);
        }
    }
}

TEST_P(Warping, ThetaAgreesWithPyTorch) {
    const Fixture peer("pytorch.txt");
    const Tensor source = peer.tensor("source");
    Affine theta;
    std::copy_n(peer.values("theta").begin(), 6, theta.m.begin());
    for (const GridOptions& options : allGridOptions()) {
        const std::string name = concat("theta/", nameOf(options.mode), '/',
                                        nameOf(options.padding), '/', options.alignCorners);
        const auto convention = options.alignCorners ? Convention::ThetaAligned : Convention::Theta;
        const Warp warp{toOutputToSource(theta, convention, source.size(), {4, 6}),
                        {4, 6},
                        options.mode,
                        parseWarpPadding(nameOf(options.padding), convention)};
        EXPECT_TRUE(agrees(source, warp, peer.tensor(name))) << name;
    }
}

TEST_P(Warping, ForwardAgreesWithOpenCv) {
    const Fixture peer("opencv.txt");
    const Tensor source = peer.tensor("source");
    Affine forward;
    std::copy_n(peer.values("forward").begin(), 6, forward.m.begin());
    const Size size{12, 9};
    const Affine matrix = toOutputToSource(forward, Convention::Forward, source.size(), size);
    for (const Interpolation mode : kModes) {
        for (const WarpPadding padding : kWarpPaddings) {
            const std::string name = concat(nameOf(mode), '/', nameOf(padding));
            EXPECT_TRUE(agrees(source, {matrix, size, mode, padding, {100}}, peer.tensor(name)))
                << name;
        }
    }
}

WARPLENS_ON_EVERY_BACKEND(Warping);

} // namespace
} // namespace warplens::test
