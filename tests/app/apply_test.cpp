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
             {"leterbox 64x64", "letterbox"},
             {"absent.txt", "absent.txt"}}) {
        const Outcome outcome = run("apply row.png -o out.npy --pipeline '" + text + '\'');
        EXPECT_EQ(outcome.status, 2) << text;
        EXPECT_THAT(outcome.err, HasSubstr(cause)) << text;
    }
    EXPECT_THAT(folder.listing(), ElementsAre("row.png"));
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
