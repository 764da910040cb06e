// Each stage on a few values that its definition gives. tests/python holds them to the real
// libraries.
#include "tests/gpu/pipeline_cases.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

using testing::HasSubstr;

class Stages : public PipelineBackend {
protected:
    Values valuesAfter(const std::string& text, const Tensor& source) {
        return valuesOf(apply(text, source).view());
    }

    const Tensor six = tensorOf(PixelType::U8, {1, 1, 2, 3}, {1, 2, 3, 4, 5, 6});
};
ON_EVERY_PIPELINE_BACKEND(Stages);

TEST_P(Stages, MovePixels) {
    EXPECT_EQ(valuesAfter("turn 90", six), (Values{4, 1, 5, 2, 6, 3}));
    EXPECT_EQ(valuesAfter("turn 180", six), (Values{6, 5, 4, 3, 2, 1}));
    EXPECT_EQ(valuesAfter("turn 270", six), (Values{3, 6, 2, 5, 1, 4}));
    EXPECT_EQ(valuesAfter("flip horizontal", six), (Values{3, 2, 1, 6, 5, 4}));
    EXPECT_EQ(valuesAfter("flip vertical", six), (Values{4, 5, 6, 1, 2, 3}));
    EXPECT_EQ(valuesAfter("crop 1,-1,4,1 fill=9", six), (Values{9, 9, 9, 2, 3, 9}));
    EXPECT_EQ(valuesAfter("crop 7,7,9,8 fill=9", six), (Values{9, 9}));
    EXPECT_EQ(valuesAfter("pad 1,0,0,0", six), (Values{0, 1, 2, 3, 0, 4, 5, 6}));
    EXPECT_EQ(valuesAfter("pad 3x3 fill=8", six), (Values{1, 2, 3, 4, 5, 6, 8, 8, 8}));
    EXPECT_EQ(valuesAfter("crop 0,0,1,1 | place 1,1", six), (Values{0, 0, 0, 0, 1, 0}));
    EXPECT_EQ(valuesAfter("slice 2x2 overlap=0.5", six), (Values{1, 2, 4, 5, 2, 3, 5, 6}));
    EXPECT_EQ(valuesAfter("off turn 90", six), valuesOf(six.view()));
}

TEST_P(Stages, CentreACropAsEachLibraryDoes) {
    const Tensor row = tensorOf(PixelType::U8, {1, 1, 1, 4}, {1, 2, 3, 4});
    EXPECT_EQ(valuesAfter("center-crop 1x1", row), Values{2});
    EXPECT_EQ(valuesAfter("center-crop 1x1 offset=round", row), Values{3});
    EXPECT_EQ(valuesAfter("center-crop 3x1 offset=round", row), (Values{1, 2, 3}));
    EXPECT_EQ(valuesAfter("center-crop 5x1", row), (Values{0, 1, 2, 3, 4}));
    EXPECT_EQ(valuesAfter("center-crop 5x1 offset=truncate", row), (Values{1, 2, 3, 4, 0}));
    EXPECT_EQ(valuesAfter("center-crop 5x1 offset=round", row), (Values{1, 2, 3, 4, 0}));
}

TEST_P(Stages, DecodeTheStandardsColourBars) {
    // Red in each matrix, as Y, U and V of limited range. Rounding those leaves a level or so.
    for (const auto& [matrix, y, u, v] : {std::tuple("bt601", 81.0, 90.0, 240.0),
                                          {"bt709", 63, 102, 240},
                                          {"bt2020", 74, 97, 240}}) {
        const auto decoded = [&, matrix = matrix](const char* format, const Shape& shape,
                                                  const Values& frame) {
            return valuesAfter(concat("yuv ", format, " matrix=", matrix, " | crop 1,0,2,1"),
                               tensorOf(PixelType::U8, shape, frame));
        };
        const Values red = decoded("nv12", {1, 1, 3, 2}, {y, y, y, y, u, v});
        EXPECT_THAT(red, testing::Pointwise(testing::DoubleNear(1), Values{255, 0, 0})) << matrix;
        EXPECT_EQ(decoded("nv21", {1, 1, 3, 2}, {y, y, y, y, v, u}), red);
        EXPECT_EQ(decoded("i420", {1, 1, 3, 2}, {y, y, y, y, u, v}), red);
        EXPECT_EQ(decoded("yuyv", {1, 1, 1, 4}, {0, u, y, v}), red);
        EXPECT_EQ(decoded("uyvy", {1, 2, 1, 2}, {u, v, 0, y}), red);
    }
    const Tensor deep = tensorOf(PixelType::U16, {1, 1, 3, 2},
                                 {64 << 6, 940 << 6, 502 << 6, 0, 512 << 6, 512 << 6});
    EXPECT_EQ(valuesAfter("yuv p010 | channels 1 | crop 0,0,2,1", deep), (Values{0, 65535}));
    EXPECT_EQ(valuesAfter("yuv p010 bits=8 | channels 1 | crop 0,0,2,1", deep), (Values{0, 255}));
}

TEST_P(Stages, BlendChromaFromWhereItSits) {
    // In full range, blue is Y + 1.772·(U − 128).
    const Tensor frame = tensorOf(PixelType::U8, {1, 1, 1, 8}, {0, 128, 0, 128, 0, 228, 0, 128});
    const std::string blue = "yuv yuyv range=full";
    EXPECT_EQ(valuesAfter(blue + " | channels 2", frame), (Values{0, 0, 177, 177}));
    EXPECT_EQ(valuesAfter(blue + " chroma=bilinear | channels 2", frame),
              (Values{0, 44, 133, 177}));
    EXPECT_EQ(valuesAfter(blue + " chroma=bilinear siting=left | channels 2", frame),
              (Values{0, 89, 177, 177}));
}

TEST_P(Stages, StoreNarrowTypes) {
    const Tensor floats =
        tensorOf(PixelType::F32, {1, 1, 1, 6}, {2049, 2051, 65520, 0x1p-25, 0x3p-25, -2.5});
    const Tensor halves = apply("to float16", floats);
    EXPECT_EQ(halves.type(), PixelType::F16);
    EXPECT_EQ(valuesOf(halves.view()), (Values{2048, 2052, HUGE_VAL, 0, 0x1p-23, -2.5}));
    EXPECT_EQ(valuesAfter("flip horizontal", halves),
              (Values{-2.5, 0x1p-23, 0, HUGE_VAL, 2052, 2048}));
    EXPECT_EQ(valuesAfter("to bfloat16", tensorOf(PixelType::F32, {1, 1, 1, 3}, {257, 259, 1e-3})),
              (Values{256, 260, 0x83p-17}));

    const Tensor ties = tensorOf(PixelType::F32, {1, 1, 1, 6}, {0.5, 1.5, -2.5, 2.9, 900, NAN});
    EXPECT_EQ(valuesAfter("to int8", ties), (Values{1, 2, -2, 3, 127, 0}));
    EXPECT_EQ(valuesAfter("to int8 rounding=truncate", ties), (Values{0, 1, -2, 2, 127, 0}));
    EXPECT_EQ(valuesAfter("to int8 scale=1 zero=-127", ties),
              (Values{-127, -125, -128, -124, 127, -127}));
}

TEST_P(Stages, KeepTheirInputsType) {
    const Tensor pair = tensorOf(PixelType::U8, {1, 1, 1, 2}, {0, 1});
    const std::string halved = "resize 1x1 like=torch-bilinear";
    EXPECT_EQ(valuesAfter(halved + " | normalize", pair), Values{1});
    EXPECT_EQ(valuesAfter("to float32 | " + halved, pair), Values{0.5});
    EXPECT_EQ(valuesAfter("to int8 | " + halved + " | to float32", pair), Values{1});
    EXPECT_EQ(valuesAfter(halved + " rounding=truncate", pair), Values{0});
}

TEST_P(Stages, AverageAVeryLongRowWithoutDrift) {
    const Tensor row = tensorOf(PixelType::U16, {1, 1, 1, 300'001}, Values(300'001, 60001));
    for (const char* like : {"torch-area", "opencv-area", "pillow-box"})
        EXPECT_EQ(valuesAfter(concat("resize 1x1 like=", like), row), Values{60001}) << like;
}

TEST_P(Stages, WarpInPerspective) {
    // The output's x reads the source at x / (1 + x / 2).
    const Tensor ramp = tensorOf(PixelType::F32, {1, 1, 1, 3}, {0, 30, 60});
    EXPECT_THAT(valuesAfter("warp 1,0,0,0,1,0,0.5,0,1 convention=inverse", ramp),
                testing::Pointwise(testing::DoubleNear(1e-4), Values{0, 20, 30}));
    EXPECT_THAT(valuesAfter("warp 2,0,0,0,2,0,-1,0,2", ramp),
                testing::Pointwise(testing::DoubleNear(1e-4), Values{0, 20, 30}));
}

TEST_P(Stages, WarpWithAnotherCubicCoefficient) {
    // Halfway between two pixels the outer taps weigh a / 8, and the inner ones (4 − a) / 8.
    const Tensor spike = tensorOf(PixelType::F32, {1, 1, 1, 5}, {0, 0, 64, 0, 0});
    const std::string halfway = "warp 1,0,0.5,0,1,0 convention=inverse mode=bicubic";
    EXPECT_EQ(valuesAfter(halfway, spike), (Values{-6, 38, 38, -6, 0}));
    EXPECT_EQ(valuesAfter(halfway + " a=-0.5", spike), (Values{-4, 36, 36, -4, 0}));
    EXPECT_EQ(valuesAfter(halfway + " a=-1 | normalize", spike), (Values{-8, 40, 40, -8, 0}));
}

TEST_P(Stages, WarpWithAHardEdge) {
    // The samples lie at −0.75, −0.25 and so on to 1.75.
    const Tensor pair = tensorOf(PixelType::U8, {1, 1, 1, 2}, {40, 80});
    const std::string warp = "warp 0.5,0,-0.75,0,1,0 size=6x1 convention=inverse fill=8";
    EXPECT_EQ(valuesAfter(warp + " padding=border edge=0.5", pair), (Values{8, 40, 50, 70, 80, 8}));
    EXPECT_EQ(valuesAfter(warp + " edge=0,1", pair), (Values{8, 8, 50, 70, 62, 26}));
}

TEST_P(Stages, MakeGreyWithOtherWeights) {
    const Tensor colour = tensorOf(PixelType::U8, {1, 3, 1, 1}, {10, 100, 201});
    EXPECT_EQ(valuesAfter("channels grey weights=0.25,0.25,0.5", colour), Values{128});
    EXPECT_EQ(valuesAfter("to float32 | channels grey weights=0,0.5,0.5", colour), Values{150.5});
}

TEST(Lowering, FindsEachLibrarysSizesAndAxes) {
    const auto after = [](const std::string& text, Size size = {1920, 1080}) {
        return lower(parsePipeline(text), {{Shape{1, 3}.withSize(size)}}).output();
    };
    EXPECT_EQ(after("resize short=256").shape.size(), (Size{455, 256}));
    EXPECT_EQ(after("resize short=800 max=1333").shape.size(), (Size{1333, 749}));
    EXPECT_EQ(after("resize short=800 max=1333 sizing=detr").shape.size(), (Size{1333, 750}));
    EXPECT_EQ(after("resize long=1024", {427, 640}).shape.size(), (Size{683, 1024}));
    EXPECT_EQ(after("letterbox 640x640 stride=32").shape.size(), (Size{640, 384}));
    EXPECT_EQ(after("yolo 640x640 | to float16"),
              (TensorFormat{{1, 3, 640, 640}, NumberType::F16, Layout::NCHW}));
    EXPECT_EQ(after("channels grey").layout, Layout::HW);
    EXPECT_EQ(after("slice 2048 | to chw").layout, Layout::NCHW);
}

TEST(Lowering, NamesTheStageThatCannotWork) {
    const auto problem = [](const std::string& text, const Shape& shape = {1, 3, 48, 64}) {
        return refusal([&] { lower(parsePipeline(text), {{shape}}); });
    };
    EXPECT_THAT(problem("flip both | yuv nv12"),
                HasSubstr("stage 2 (yuv): format: nv12 is an array of 3H/2 rows"));
    EXPECT_THAT(problem("yuv nv12", {1, 1, 72, 63}),
                HasSubstr("stage 1 (yuv): format: nv12 needs an even width"));
    EXPECT_THAT(problem("yuv p010", {1, 1, 72, 64}), HasSubstr("p010 is held in uint16"));
    EXPECT_THAT(problem("yuv nv12 matrix=bt709 like=opencv", {1, 1, 72, 64}),
                HasSubstr("cvtColor decodes only"));
    EXPECT_THAT(problem("warp 1,0,0,0,1,0,-0.05,0,1 convention=inverse"),
                HasSubstr("stage 1 (warp): matrix: it passes through infinity"));
    EXPECT_THAT(problem("warp 1,2,3,2,4,6,1,0,1"), HasSubstr("singular"));
    EXPECT_THAT(problem("channels grey | normalize mean=1,2,3"),
                HasSubstr("stage 2 (normalize): mean: 3 values were given for 1 channel"));
    EXPECT_THAT(problem("normalize std=0"), HasSubstr("other than 0"));
    EXPECT_THAT(problem("channels 3"), HasSubstr("there is no channel 3"));
    EXPECT_THAT(problem("pad 32x32"), HasSubstr("does not fit into 32x32"));
    EXPECT_THAT(problem("letterbox 64 fill=300"),
                HasSubstr("stage 1 (letterbox): fill: 300 does not fit uint8"));
    EXPECT_THAT(problem("resize scale=0.001"),
                HasSubstr("stage 1 (resize): size: both sides must be at least 1"));
}

} // namespace
} // namespace warplens::test
