#include "tests/gpu/pipeline_cases.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

std::string reprinted(const std::string& text) {
    return formatPipeline(parsePipeline(text));
}

TEST(PipelineText, SurvivesARoundTrip) {
    Dice dice(19);
    for (int trial = 0; trial < 1000; ++trial) {
        const Pipeline pipeline = randomPipeline(dice).pipeline;
        ASSERT_EQ(parsePipeline(formatPipeline(pipeline, trial % 2 == 0 ? " | " : "\n")), pipeline)
            << formatPipeline(pipeline);
    }
    EXPECT_EQ(parsePipeline(formatPipeline(everyStage())), everyStage());
    for (const char* name :
         {"a b.npy", "it's #1 | x=2.npy", "[1,.npy", "caf\xE9.npy", R"({"base": "swirl"})"}) {
        const Pipeline sample{{stage::Sample{std::make_shared<GridSource>(name)}}};
        EXPECT_EQ(parsePipeline(formatPipeline(sample)), sample) << name;
    }
}

TEST(PipelineText, IsReadAsPeopleTypeIt) {
    const std::string clean = "resize 640x480 like=onnx-linear coordinates=align-corners "
                              "antialias=true | normalize mean=0.5,-0.25,1 | to float16 nchw";
    for (const char* typed :
         {"\uFEFF# training\r\nResize 640 x 480 like = onnx_linear coordinates=align_corners "
          "antialias  # as exported\r\n\r\nnormalise mean=0.5, \u22120.25, 1\r\nto NCHW fp16\r\n",
          "| resize antialias=True coordinates='align_corners' like=\"onnx-linear\" 640\u00D7480 "
          "|| normalize mean=[0.5,\n -0.25, 1] | to half nchw |",
          "resize\u00A0640X480\tlike=onnx-linear coordinates=align-corners antialias=1|normalize "
          "mean=0,5; -0,25; 1|to float16 nchw"})
        EXPECT_EQ(reprinted(typed), clean);
    for (const char* typed : {"warp 1 0 -5 0 2 0", "warp [[1, 0, -5],\n [0, 2, 0]]",
                              "warp 1,0,-5,\n0,2,0", "warp [1 0 -5; 0 2 0]"})
        EXPECT_EQ(reprinted(typed), "warp 1,0,-5,0,2,0");
    EXPECT_EQ(reprinted("resize scale=1,5"), "resize scale=1.5");
    EXPECT_EQ(
        reprinted(
            R"(sample {"base": "formula", "formula_x": "x > 0 || y ? 1 : '}'"} align-corners)")
            .substr(0, 17),
        R"(sample '{"base": )");
}

TEST(PipelineText, ExpandsPresets) {
    EXPECT_EQ(reprinted("yolo 640x384 stride=32"),
              "letterbox 640x384 stride=32 | normalize divide=255 | to float32 nchw");
    EXPECT_EQ(
        reprinted("imagenet 224"),
        "resize short=256 like=pillow-bilinear | center-crop 224x224 offset=round | normalize "
        "divide=255 mean=0.485,0.456,0.406 std=0.229,0.224,0.225 | to float32 nchw");
    // Inception v3's weights in torchvision.
    EXPECT_THAT(reprinted("imagenet 299"), testing::StartsWith("resize short=342 "));
    EXPECT_THAT(reprinted("clip 336"),
                testing::StartsWith("resize short=336 like=pillow-bicubic | center-crop 336x336"));
    EXPECT_EQ(reprinted("resize 64 like=letterbox-pad"), "letterbox 64x64 fill=0");
}

TEST(PipelineText, NamesTheStageTheWordAndTheNearestValidOne) {
    const auto expectRefusal = [](const std::string& text, const std::string& start,
                                  const std::string& end) {
        EXPECT_THAT(refusal([&] { parsePipeline(text); }),
                    testing::AllOf(testing::StartsWith(start), testing::EndsWith(end)));
    };
    expectRefusal("flip both | leterbox 640", "stage 2 (leterbox): name: \"leterbox\"",
                  "the nearest is letterbox");
    expectRefusal("letterbox 640 fil=3", "stage 1 (letterbox): setting: \"fil\"",
                  "the nearest is fill");
    expectRefusal("resize 64 like=pilow-bicubic", "stage 1 (resize): like: \"pilow-bicubic\"",
                  "the nearest is pillow-bicubic");
    expectRefusal("yuv nv12 bt709", "stage 1 (yuv): setting: \"bt709\"",
                  "the nearest is matrix=bt709");
    expectRefusal("yolo | to flaot16", "stage 4 (to)", "the nearest is float16");
    expectRefusal("channels revers", "stage 1 (channels)", "the nearest is reverse");
    expectRefusal("resize", "stage 1 (resize): size: it is missing", "\"resize 224x224\"");
    expectRefusal("resize 64 short=32", "stage 1 (resize): size", "give only one of them");
    expectRefusal("resize 640 480", "stage 1 (resize): size: \"640 480\" is not a size", "640x480");
    expectRefusal("resize 64 a=-0.5", "stage 1 (resize): a", "only for onnx-cubic");
    expectRefusal("resize 64 mode=bilinear", "stage 1 (resize): mode", "like=torch-nearest");
    expectRefusal("pad 4", "stage 1 (pad)", "as in 640x640");
    expectRefusal("crop 0,0,4,4 fill=1 fill=2", "stage 1 (crop): fill", "given twice");
    expectRefusal("normalize mean=1,,2", "stage 1 (normalize): mean: a cell is empty", "");
    expectRefusal("warp [1,0,0", "pipeline: a bracket is not closed", "");
}

} // namespace
} // namespace warplens::test
