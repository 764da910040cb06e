// `apply`, and the files that may stand for a pipeline. Expected values follow from the
// definitions.

#include "app/document/pipeline_file.h"
#include "gpu/pipeline/text.h"
#include "tests/support/command_line.h"

namespace warplens::test {
namespace {

using Applying = CommandLine;

TEST_F(Applying, WritesTheTensorInItsTypeAndLayout) {
    const Outcome outcome = run("apply row.png --pipeline 'flip horizontal | normalize divide=8 | "
                                "to float16 nchw' --check --json -o out.npy");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(folder.read("out.npy"), AllOf(HasSubstr("'<f2'"), HasSubstr("(1, 1, 1, 4)")));
    EXPECT_THAT(valuesOf(readImage("out.npy", {Layout::NCHW}).pixels.view()),
                ElementsAre(5, 3.75, 2.5, 1.25));
    EXPECT_EQ(outcome.json()["passed"], true);
}

TEST_F(Applying, TakesTextAsEditorsSaveItAndASession) {
    folder.write("notepad.txt", "\xEF\xBB\xBF# mine\r\ncrop 1,0,3,1\r\n\r\nflip horizontal\r\n");
    ASSERT_EQ(run("apply row.png --pipeline notepad.txt --save-session s.warplens -o a.png").status,
              0);
    ASSERT_EQ(run("apply row.png --pipeline s.warplens -o b.png").status, 0);
    EXPECT_THAT(load("a.png"), ElementsAre(30, 20));
    EXPECT_THAT(load("b.png"), ElementsAre(30, 20));
}

TEST_F(Applying, NamesTheStageThatCannotWorkAndWritesNothing) {
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"flip both | yuv nv12", "stage 2 (yuv)"},
             {"resize 9x9 | channels 0,3", "stage 2 (channels)"},
             {"warp 1,0,0,0,1,0,-0.5,0,1 convention=inverse", "infinity"},
             {"flip both | resize 900000x900000", "stage 2 (resize)"},
             {"channels 0,0,0,0 | channels rgb", "put \"channels 0,1,2\" first"},
             {"channels 0,0,0 | to hw", "the input's shape is"},
             {"row.png", "row.png: it is not text"},
             {"leterbox 64x64", "letterbox"},
             {"absent.txt", "absent.txt"}}) {
        const Outcome outcome = run("apply row.png -o out.npy --pipeline '" + text + '\'');
        EXPECT_EQ(outcome.status, 2) << text;
        EXPECT_THAT(outcome.err, HasSubstr(cause)) << text;
        EXPECT_THAT(outcome.err, testing::Not(HasSubstr("--layout"))) << text;
    }
    EXPECT_THAT(folder.listing(), ElementsAre("row.png"));
}

TEST_F(Applying, PadsNormalisedValuesWithAFillThatIsGiven) {
    const Outcome outcome =
        run("apply row.png --pipeline 'normalize divide=10 | letterbox 4x2 fill=114' -o out.npy");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(load("out.npy"), ElementsAre(1, 2, 3, 4, 114, 114, 114, 114));
}

TEST_F(Applying, APresetTakesP010OnlyAtEightBits) {
    // White: luma of 940 and chroma of 512, at the top of their words.
    save("white.npy",
         tensorOf(PixelType::U16, {1, 1, 3, 2}, {60160, 60160, 60160, 60160, 32768, 32768}));
    EXPECT_THAT(run("apply white.npy --pipeline 'yuv p010 | yolo 2' -o out.npy").err,
                HasSubstr("yuv p010 bits=8"));
    ASSERT_EQ(run("apply white.npy --pipeline 'yuv p010 bits=8 | yolo 2' -o out.npy").status, 0);
    EXPECT_EQ(valuesOf(readImage("out.npy", {Layout::NCHW}).pixels.view()), Values(12, 1));
}

/// An NV12 frame of 24x36, of dark and light bands with no colour.
std::string bandedFrame() {
    std::string frame;
    for (int row = 0; row < 36; ++row)
        frame.append(24, static_cast<char>(row % 2 == 0 ? 16 : 235));
    return frame.append(frame.size() / 2, static_cast<char>(128));
}

TEST_F(Applying, RefusesAShapeThatIsNotTheFramesAndNamesTheOneThatIs) {
    const auto decode = [](const std::string& dump, const std::string& format = "nv12") {
        return run("apply " + dump + " --pipeline 'yuv " + format + "' --force -o out.npy");
    };
    folder.write("one.bin", bandedFrame());
    folder.write("two.bin", bandedFrame() + bandedFrame());
    folder.write("wide.bin", std::string(16UL * 6, 'x'));
    folder.write("long.bin", bandedFrame() + "more");
    for (const auto& [dump, advice] : std::vector<std::pair<std::string, std::string>>{
             {"one.bin --raw-shape 36x24", "the shape is 54x24"},
             {"two.bin --raw-shape 36x24", "the shape is 54x24"},
             {"wide.bin --raw-shape 16x6", "rows x columns, so 6x16"},
             {"wide.bin --raw-shape 16x4", "16 wide and 4 high it is 6x16"},
             {"long.bin --raw-shape 54x24", "not whole nv12 frames"}}) {
        const Outcome outcome = decode(dump);
        EXPECT_EQ(outcome.status, 2) << dump;
        EXPECT_THAT(outcome.err, HasSubstr(advice)) << dump;
    }
    EXPECT_THAT(decode("wide.bin --raw-shape 6x8", "yuyv").err, HasSubstr("the shape is 6x16"));

    const Outcome first = decode("two.bin --raw-shape 54x24");
    ASSERT_EQ(first.status, 0) << first.err;
    EXPECT_THAT(first.err, AllOf(HasSubstr("2 frames of 24x36"), HasSubstr("(36, 24, 3) uint8")));
    const Values values = load("out.npy");
    EXPECT_EQ(values.front(), 0);
    EXPECT_EQ(values.back(), 255);
}

TEST_F(Applying, WarnsOfAFrameThatIsNotDecoded) {
    folder.write("f.nv21", bandedFrame());
    EXPECT_THAT(run("apply f.nv21 --raw-shape 54x24 --pipeline 'resize 4x2' -o out.npy").err,
                AllOf(HasSubstr("with \"yuv nv21 |\""), HasSubstr("wrote out.npy: (2, 4) uint8")));
}

TEST_F(Applying, IsNamedWhereAHomographyIsRefused) {
    EXPECT_THAT(run("warp row.png --matrix 1,0,0,0,1,0,0.5,0,1 -o out.npy").err,
                HasSubstr("apply --pipeline 'warp 1,0,0,0,1,0,0.5,0,1'"));
}

TEST_F(Applying, KnowsPipelineTextFromOtherText) {
    EXPECT_TRUE(looksLikePipeline(folder.write("a.txt", "# mine\nyolo 320x320\n")));
    EXPECT_TRUE(looksLikePipeline(folder.write("b.txt", "flip both\nnormalize divid=2\n")));
    for (const char* other : {"1 0 0\n0 1 0\n", "warp\n1 0 0\n0 1 0\n", "0 0.5 0.5 0.1 0.1\n", ""})
        EXPECT_FALSE(looksLikePipeline(folder.write("c.txt", other))) << other;
}

TEST_F(Applying, APreprocessorThatConvertsToRgbRepeatsGrey) {
    folder.write("preprocessor_config.json", R"({"image_processor_type": "CLIPImageProcessor",
        "do_resize": false, "do_center_crop": false, "do_rescale": false,
        "image_mean": [0, 10, 20], "image_std": [1, 1, 1]})");
    ASSERT_EQ(run("apply row.png --pipeline preprocessor_config.json -o out.npy").status, 0);
    EXPECT_THAT(valuesOf(readImage("out.npy", {Layout::NCHW}).pixels.view()),
                ElementsAre(10, 20, 30, 40, 0, 10, 20, 30, -10, 0, 10, 20));
}

TEST_F(Applying, ReadsAPreprocessorWithTheModelsTypeBesideIt) {
    const Path file = folder.write("preprocessor_config.json", R"({"size": 32, "do_resize": true,
        "do_normalize": true, "image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5]})");
    EXPECT_THAT(refusal([&] { readPipeline(file); }), HasSubstr("config.json"));
    folder.write("config.json", R"({"model_type": "vit"})");
    EXPECT_THAT(formatPipeline(readPipeline(file)),
                AllOf(HasSubstr("resize 32x32 like=torchvision-bilinear"), HasSubstr("nchw")));
    folder.write("preprocessor_config.json",
                 R"({"image_processor_type": "DetrImageProcessor", "format": "coco_detection"})");
    EXPECT_THAT(formatPipeline(readPipeline(file)), HasSubstr("short=800 max=1333"));
    folder.write("preprocessor_config.json", R"({"image_processor_type": "DonutImageProcessor"})");
    EXPECT_THAT(refusal([&] { readPipeline(file); }), HasSubstr("DonutImageProcessor"));
}

} // namespace
} // namespace warplens::test
