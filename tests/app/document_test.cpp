#include "app/document/job.h"
#include "app/document/matrix_parts.h"
#include "tests/support/fake_gpu.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr Shape kSource{1, 1, 5, 9};

Values pointOf(const GridRecipe& recipe, Pixel pixel, bool aligned = true) {
    return valuesOf(
        GridGenerator(recipe, kSource, aligned).generate({pixel.x, pixel.y, 1, 1}, 0).view());
}

auto isAt(double x, double y) {
    return Pointwise(DoubleNear(1e-6), Values{x, y});
}

TEST(GridRecipes, FollowTheirDefinitions) {
    using enum GridBase;
    // Aligned, pixel (6, 1) of 9 × 5 is (0.5, −0.5).
    const Pixel at{6, 1};
    EXPECT_THAT(pointOf({}, at), isAt(0.5, -0.5));
    EXPECT_THAT(pointOf({}, at, false), isAt(13.0 / 9 - 1, 3.0 / 5 - 1));
    EXPECT_THAT(pointOf({.alignCorners = true}, at, false), isAt(0.5, -0.5));
    EXPECT_THAT(pointOf({.base = Affine, .theta = {{2, 0, 0.1, 1, 1, 0}}}, at), isAt(1.1, 0));
    EXPECT_THAT(pointOf({.base = Lens, .parameters = {{"k1", 0.2}, {"k2", 0.4}}}, at),
                isAt(0.6, -0.6));
    EXPECT_THAT(pointOf({.base = Swirl, .parameters = {{"angle", 360}}}, {6, 2}), isAt(0, 0.5));
    EXPECT_THAT(pointOf({.base = Ripple, .parameters = {{"amplitude", 2}, {"wavelength", 4}}}, at),
                isAt(1, -0.5));
    EXPECT_THAT(pointOf({.base = Perspective, .parameters = {{"tilt_x", 1}}}, at), isAt(1, -1));
    EXPECT_THAT(pointOf({.base = Polar}, at), isAt(0, 0.75));
    EXPECT_THAT(
        pointOf({.base = Formula, .formulaX = "x * y + col / W", .formulaY = "row * H"}, at),
        isAt(-0.25 + 6.0 / 9, 5));
}

TEST(GridRecipes, ConvertPixelsAndFlow) {
    GridRecipe recipe{.base = GridBase::File,
                      .file = documentOn(gridOf({2, 1}, {0, 0, 2, 1})).source};
    recipe.units = GridUnits::Pixels;
    EXPECT_THAT(pointOf(recipe, {1, 0}), isAt(-0.5, -0.5));
    EXPECT_THAT(pointOf(recipe, {1, 0}, false), isAt(5.0 / 9 - 1, -0.4));
    recipe.units = GridUnits::Flow;
    EXPECT_THAT(pointOf(recipe, {1, 0}), isAt(-0.25, -0.5));
}

TEST(GridRecipes, AddDraggedAndTypedPoints) {
    GridRecipe recipe;
    recipe.meshOffsets[2 * kMeshSide + 2] = {0.2, -0.4};
    EXPECT_THAT(pointOf(recipe, {4, 2}), isAt(0.2, -0.4));
    EXPECT_THAT(pointOf(recipe, {5, 2}), isAt(0.35, -0.2));
    EXPECT_THAT(pointOf(recipe, {6, 2}), isAt(0.5, 0));
    recipe.typedPoints[{2, 5}] = {7, 8};
    EXPECT_THAT(pointOf(recipe, {5, 2}), isAt(7, 8));
}

TEST(GridRecipes, RefuseBadFormulas) {
    const auto problem = [](const char* text) {
        return refusal([&] { pointOf({.base = GridBase::Formula, .formulaY = text}, {}); });
    };
    EXPECT_THAT(problem("y + z"), testing::AllOf(HasSubstr("y formula: "), HasSubstr("z")));
    EXPECT_THAT(problem("0,5 * y"), HasSubstr("write decimals with a point"));
    EXPECT_THAT(problem(""), HasSubstr("y formula: "));
}

TEST(MatrixParts, RoundTrip) {
    Dice dice(1);
    for (int trial = 0; trial < 100; ++trial) {
        Affine matrix;
        for (double& value : matrix.m)
            value = dice.real(-3, 3);
        EXPECT_THAT(MatrixParts::of(matrix, {64, 48}, {31, 17}).forward({64, 48}, {31, 17}).m,
                    Pointwise(DoubleNear(1e-9), matrix.m));
    }
}

TEST(MatrixParts, PresetsMapEdgesToEdges) {
    const auto preset = [](MatrixPreset which) {
        return applyPreset(which, {}, {200, 100}, {50, 50});
    };
    EXPECT_EQ(preset(MatrixPreset::Stretch)({-0.5, -0.5}), (Point{-0.5, -0.5}));
    EXPECT_EQ(preset(MatrixPreset::Stretch)({199.5, 99.5}), (Point{49.5, 49.5}));
    EXPECT_EQ(preset(MatrixPreset::Letterbox)({-0.5, -0.5}), (Point{-0.5, 12}));
    EXPECT_EQ(preset(MatrixPreset::FlipHorizontal)({0, 7}), (Point{49, 7}));
}

TEST(Jobs, AnOverrideReadsTheSameThetaTheOtherWay) {
    Document document = documentOn(Dice(1).noise(PixelType::U8, kSource, Packing::Planar));
    document.pipeline = {{stage::Warp{.convention = Convention::Theta, .size = Size{3, 3}}}};
    document.sides[1].overrides.alignCorners = true;
    EXPECT_THAT(Job(document, 1).steps().at(0).as<Warp>()->outputToSource.m,
                Pointwise(DoubleNear(1e-12), Values{4, 0, 0, 0, 2, 0}));
}

} // namespace
} // namespace warplens::test
