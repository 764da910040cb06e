// Outputs come from the linked OpenCV. tests/peers/check_explain.py scores many more.

#include "app/explain/explain.h"
#include "app/explain/opencv_view.h"
#include "app/explain/value_fit.h"
#include "tests/support/command_line.h"

#include <opencv2/imgproc.hpp>

namespace warplens::test {
namespace {

class Explaining : public CommandLine {
protected:
    static constexpr const char* kMeant = " --matrix '0.6 0.2 -12 -0.2 0.6 14.3'";
    const cv::Matx23d forward{0.6, 0.2, -12, -0.2, 0.6, 14.3};
    Tensor pixels = explain::makeProbeImage({210, 150}, 3).pixels;
    cv::Mat source = matOver(pixels.view());

    static void saveMat(const Path& name, const cv::Mat& values) {
        const cv::Mat packed = values.clone();
        save(name, Tensor::copyOf(
                       TensorView::packed(reinterpret_cast<const std::byte*>(packed.data),
                                          packed.depth() == CV_8U ? PixelType::U8 : PixelType::F32,
                                          {1, packed.channels(), packed.rows, packed.cols},
                                          Packing::Interleaved),
                       Packing::Interleaved));
    }

    [[nodiscard]] cv::Mat warped(const cv::Mat& image,
                                 const cv::Scalar& fill = cv::Scalar::all(128)) const {
        cv::Mat output;
        cv::warpAffine(image, output, forward, {100, 80}, cv::INTER_LINEAR, cv::BORDER_CONSTANT,
                       fill);
        return output;
    }

    static cv::Mat resizedTo(const cv::Mat& image, cv::Size size, int mode = cv::INTER_LINEAR) {
        cv::Mat output;
        cv::resize(image, output, size, 0, 0, mode);
        return output;
    }

    Json explained(const cv::Mat& output, const std::string& options = {}, int status = 0) {
        saveMat("source.png", source);
        saveMat("output.npy", output);
        const Outcome outcome = run("explain source.png output.npy --json --force " + options);
        EXPECT_EQ(outcome.status, status) << outcome.out;
        return outcome.json();
    }
};

TEST_F(Explaining, NamesAHalfPixelAndTheCorrectedMatrixMendsIt) {
    // Sampling half a pixel up and left, then BGR, then /255.
    const auto pipeline = [&](const cv::Matx23d& matrix) {
        cv::Mat1d inverse;
        cv::invertAffineTransform(matrix, inverse);
        inverse.col(2) -= 0.5;
        cv::Mat output;
        cv::warpAffine(source, output, inverse, {100, 80}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                       cv::BORDER_CONSTANT, cv::Scalar::all(128));
        cv::cvtColor(output, output, cv::COLOR_RGB2BGR);
        output.convertTo(output, CV_32F, 1.0 / 255);
        return output;
    };
    const Json answer = explained(pipeline(forward), kMeant);
    EXPECT_EQ(answer["summary"], "Explained, on every pixel: bilinear as OpenCV 4 computes it, "
                                 "constant fill 128, rounded, channels reversed, divided by 255.");
    EXPECT_EQ(answer["causes"], Json{"half-pixel"});
    EXPECT_THAT(answer["findings"][0]["text"], HasSubstr("0.5 px left and 0.5 px up"));

    const std::string code = answer["findings"][0]["code"];
    const Json rows =
        Json::parse(code.substr(code.find("[["), code.find("]]") + 2 - code.find("[[")));
    const cv::Matx23d corrected(rows[0][0], rows[0][1], rows[0][2], rows[1][0], rows[1][1],
                                rows[1][2]);
    EXPECT_EQ(explained(pipeline(corrected), kMeant)["causes"], Json::array());
}

TEST_F(Explaining, ReportsTiesAsTies) {
    const Json third = explained(resizedTo(source, {70, 50}));
    EXPECT_THAT(third["mode"],
                testing::UnorderedElementsAre("nearest", "bilinear", "bicubic", "lanczos"));
    EXPECT_EQ(third["padding"].size(), 5);
    EXPECT_THAT(third["behaviours"],
                testing::IsSupersetOf(
                    {"opencv-linear", "opencv-cubic", "torch-nearest-exact", "pillow-nearest"}));
    EXPECT_EQ(third["channel_order"], Json{"same"});

    cv::Mat grey;
    cv::extractChannel(source, grey, 0);
    cv::cvtColor(grey, source, cv::COLOR_GRAY2RGB);
    EXPECT_EQ(explained(warped(source))["channel_order"], Json({"same", "reversed"}));
}

TEST_F(Explaining, EverySecondPixelIsNotOnlyNearest) {
    const Json answer = explained(resizedTo(source, {105, 75}, cv::INTER_NEAREST));
    EXPECT_THAT(answer["mode"], testing::UnorderedElementsAre("nearest", "bilinear", "bicubic"));
    EXPECT_EQ(answer["matrix"], Json({{2, 0, 0}, {0, 2, 0}}));
}

TEST_F(Explaining, AFlatBarIsLikeNoPartOfTheSource) {
    const auto reference = makeBackend(BackendKind::Reference);
    const Tensor bar(PixelType::F32, {1, 3, 80, 100}, Packing::Interleaved);
    for (int fill = 100; fill <= 128; ++fill) {
        matOver(bar.view()) = cv::Scalar::all(fill / 255.0);
        const explain::Evidence evidence(pixels, bar, Image::of(bar), *reference);
        const stage::Warp guess = explain::warpBy(Affine::scaling(1.7, 1.3), bar.size());
        EXPECT_EQ(explain::fitValuesInEitherOrder(evidence, {guess}).leftOver, 1) << fill;
    }
}

TEST_F(Explaining, PlainSourcesAreUninformativeAndTheProbeDecides) {
    source = cv::Mat(150, 210, CV_8UC3, cv::Scalar(9, 90, 200));
    EXPECT_EQ(explained(warped(source), kMeant, 1)["verdict"], "uninformative");
    for (int x = 0; x < source.cols; ++x)
        source.col(x) = cv::Scalar(x * 37 % 256, x * 11 % 256, x);
    EXPECT_EQ(explained(resizedTo(source, {90, 90}), "--write-probe probe.png", 1)["verdict"],
              "uninformative");

    pixels = readImage("probe.png").pixels;
    source = matOver(pixels.view());
    EXPECT_EQ(explained(resizedTo(source, {90, 90}))["behaviours"], Json{"opencv-linear"});
}

TEST_F(Explaining, WhatIsOutsideTheCatalogueGetsItsNearestFitAndAResidual) {
    cv::Mat curved;
    warped(source).convertTo(curved, CV_32F, 1.0 / 255);
    cv::pow(curved, 1.05, curved);
    const Json answer = explained(curved, "--heatmap residual.png", 1);
    EXPECT_EQ(answer["verdict"], "unexplained");
    EXPECT_EQ(answer["mode"], Json::array());
    EXPECT_EQ(answer["nearest_fit"]["mode"], Json{"bilinear"});
    EXPECT_THAT(answer.dump(), HasSubstr("gamma"));
    EXPECT_EQ(readImage("residual.png").pixels.size(), (Size{100, 80}));

    cv::Mat noise(80, 100, CV_8UC3);
    cv::randu(noise, 0, 256);
    EXPECT_THAT(explained(noise, "", 1)["summary"], HasSubstr("no part of the source"));
}

TEST_F(Explaining, OneValueOffByOneLevelIsOnlyClose) {
    cv::Mat output = warped(source);
    output.at<cv::Vec3b>(41, 52)[1] ^= 1;
    EXPECT_EQ(explained(output, kMeant, 1)["verdict"], "close");
}

TEST_F(Explaining, AResizeWithFaintNoiseIsOnlyClose) {
    cv::Mat output = resizedTo(source, {64, 64});
    for (int i = 0; i < 64 * 64; i += 3)
        output.data[3 * i] ^= 1;
    EXPECT_THAT(explained(output, "", 1).dump(), HasSubstr("What is left is within one level"));
}

TEST_F(Explaining, ALaunchThatWasRoundedDownLeavesTwoStrips) {
    for (const bool given : {true, false}) {
        cv::Mat output = given ? warped(source) : resizedTo(source, {100, 80});
        output.colRange(96, 100) = cv::Scalar::all(0);
        output.rowRange(64, 80) = cv::Scalar::all(0);
        EXPECT_EQ(explained(output, given ? kMeant : "")["defects"],
                  Json({{96, 0, 100, 80}, {0, 64, 100, 80}}));
    }
}

TEST_F(Explaining, LocatesDamageApartFromTheRest) {
    cv::Mat output;
    warped(source).convertTo(output, CV_32F);
    output.col(70) = cv::Scalar::all(0);
    output(cv::Rect(20, 30, 16, 8)) = cv::Scalar::all(NAN);
    const Json answer = explained(output);
    EXPECT_THAT(answer["defects"],
                testing::UnorderedElementsAre(Json({70, 0, 71, 80}), Json({20, 30, 36, 38})));
    EXPECT_EQ(answer["mode"], Json{"bilinear"});
}

TEST_F(Explaining, NamesAFillInOneChannelAndMissingAntialiasing) {
    const Json filled = explained(warped(source, cv::Scalar(114)), kMeant);
    EXPECT_EQ(filled["causes"], Json{"fill-one-channel"});
    EXPECT_EQ(filled["fill"], Json({114, 0, 0}));
    EXPECT_EQ(explained(resizedTo(source, {64, 64}))["causes"], Json{"missing-antialiasing"});
}

TEST_F(Explaining, NamesAResizeThatWasThenFlippedAndReplaysIt) {
    const cv::Mat small = resizedTo(source(cv::Rect(20, 10, 170, 120)), {64, 48}, cv::INTER_AREA);
    for (const auto& [axis, words] :
         {std::pair(1, "left to right"), {0, "top to bottom"}, {-1, "both ways"}}) {
        cv::Mat output;
        cv::copyMakeBorder(small, output, 30, 50, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(114));
        cv::flip(output, output, axis);
        const Json answer = explained(output, "--save-session fit.warplens");
        EXPECT_EQ(answer["behaviours"], Json{"opencv-area"});
        EXPECT_THAT(answer["summary"], HasSubstr(concat("flipped ", words)));
        ASSERT_EQ(run("run fit.warplens --force -o replayed.npy").status, 0);
        EXPECT_EQ(load("replayed.npy"), load("output.npy"));
    }
}

TEST_F(Explaining, TellsAFlipBeforeOpenCvsResizeFromOneAfter) {
    cv::Mat mirrored;
    cv::flip(source, mirrored, 1);
    const Json answer = explained(resizedTo(mirrored, {80, 190}, cv::INTER_AREA));
    EXPECT_EQ(answer["behaviours"], Json{"opencv-area"});
    EXPECT_EQ(answer["findings"][0]["text"],
              "The source is flipped left to right, then resized to 80x190, as by opencv-area.");
    EXPECT_THAT(answer["findings"][0]["code"],
                testing::ContainsRegex("::-1.*cv2.resize\\(x, \\(80, 190"));
}

TEST_F(Explaining, NamesAFlipThatWasNotMeant) {
    cv::Mat upsideDown;
    cv::flip(source, upsideDown, 0);
    const Json answer = explained(warped(upsideDown), kMeant);
    EXPECT_EQ(answer["causes"], Json{"flipped"});
    EXPECT_THAT(answer["findings"][0]["text"], HasSubstr("source is flipped top to bottom"));
}

TEST_F(Explaining, NearestOnAFillMayHaveBeenPaddedAfterwards) {
    cv::Mat output;
    cv::warpAffine(source, output, cv::Matx23d(0.41, 0, 5.3, 0, 0.41, 20.2), {100, 100},
                   cv::INTER_NEAREST, cv::BORDER_CONSTANT, cv::Scalar::all(114));
    const Json answer = explained(output, "--matrix '0.41 0 5.3 0 0.41 20.2'");
    EXPECT_THAT(answer["padding"], testing::UnorderedElementsAre("constant", "hard"));
    EXPECT_THAT(answer["summary"], HasSubstr("padded with 114"));
    // Detectors pad, and are trained with no antialiasing.
    EXPECT_EQ(answer["causes"], Json::array());
}

TEST_F(Explaining, NamesBuffersReadInTheWrongOrder) {
    const auto planesOf = [](const cv::Mat& image) {
        return cv::Mat(image.reshape(1, image.rows * image.cols).t()).reshape(3, image.rows);
    };
    const auto causeOf = [&](const cv::Mat& output) {
        const Json finding = explained(output, kMeant)["findings"][0];
        return finding["cause"].dump() + finding["text"].dump();
    };
    EXPECT_THAT(causeOf(planesOf(warped(source))),
                AllOf(HasSubstr("wrong-layout"), HasSubstr("output holds planar")));
    EXPECT_THAT(causeOf(warped(planesOf(source))),
                AllOf(HasSubstr("wrong-layout"), HasSubstr("source holds planar")));

    // Rows are laid `pitch` bytes apart, and read back as if they had no gaps.
    const auto misread = [](const cv::Mat& image, int pitch) {
        cv::Mat buffer = cv::Mat::zeros(image.rows, pitch, CV_8U);
        image.reshape(1).copyTo(buffer.colRange(0, image.cols * 3));
        return cv::Mat(image.size(), CV_8UC3, buffer.data).clone();
    };
    EXPECT_THAT(
        causeOf(misread(warped(source), 384)),
        AllOf(HasSubstr("wrong-pitch"), HasSubstr("written 384 bytes apart, and are read 300")));
    EXPECT_THAT(
        causeOf(warped(misread(source, 640))),
        AllOf(HasSubstr("wrong-pitch"), HasSubstr("lie 640 bytes apart, and are read 630")));
}

TEST_F(Explaining, FindsHowAGridWasRead) {
    // In 32nds of a pixel, which cv::remap keeps exactly.
    cv::Mat2f points(60, 70);
    points.forEach([](cv::Vec2f& point, const int* at) {
        point = {
            static_cast<float>(std::round((3.3 * at[1] - 9 + 5 * std::sin(at[0] / 7.0)) * 32) / 32),
            2.40625F * static_cast<float>(at[0])};
    });
    cv::Mat floats;
    cv::Mat output;
    source.convertTo(floats, CV_32F);
    cv::remap(floats, output, points, {}, cv::INTER_LINEAR, cv::BORDER_REFLECT_101);
    saveMat("pixels.npy", points);
    saveMat("aligned.npy", points.mul(cv::Scalar(2.0 / 209, 2.0 / 149)) - cv::Scalar(1, 1));

    const Json aligned = explained(output, "--grid aligned.npy");
    EXPECT_EQ(aligned["mode"], Json{"bilinear"});
    EXPECT_EQ(aligned["padding"], Json{"reflection"});
    EXPECT_EQ(aligned["align_corners"], Json::array({true}));
    EXPECT_EQ(aligned["causes"], Json::array());
    const Json inPixels = explained(output, "--grid pixels.npy");
    EXPECT_EQ(inPixels["grid_units"], Json{"pixels"});
    EXPECT_EQ(inPixels["causes"], Json{"grid-units"});
}

TEST_F(Explaining, TheSavedFitReplaysToTheirPixels) {
    const cv::Mat output = resizedTo(source(cv::Rect(20, 10, 170, 120)), {64, 48});
    explained(output, "--save-session fit.warplens");
    ASSERT_EQ(run("run fit.warplens -o replayed.npy").status, 0);
    EXPECT_EQ(load("replayed.npy"), load("output.npy"));
}

TEST_F(Explaining, TheAnswerIsAPipelineThatApplyReplays) {
    cv::Mat output;
    cv::cvtColor(resizedTo(source, {64, 48}), output, cv::COLOR_RGB2BGR);
    output.convertTo(output, CV_32F, 1.0 / 255);
    const std::string stages = explained(output)["pipeline"];
    ASSERT_EQ(run("apply source.png -o replayed.npy --pipeline '" + stages + '\'').status, 0);
    EXPECT_THAT(load("replayed.npy"),
                testing::Pointwise(testing::DoubleNear(1e-6), load("output.npy")));
}

TEST_F(Explaining, RefusesASearchThatMemoryCannotHoldBeforeItBegins) {
    // One pixel stands for all, so the output itself takes no memory.
    MutableTensorView everywhere = pixels.mutableView();
    everywhere.shape = everywhere.shape.withSize({1'000'000, 1'000'000});
    everywhere.strides.row = everywhere.strides.column = 0;
    const explain::Question question{
        std::make_shared<const Image>(Image::of(pixels)),
        std::make_shared<const Image>(
            Image{.pixels = Tensor(pixels.owner(), everywhere), .storedType = {'u', 1}})};
    EXPECT_THAT(
        refusal([&] {
            explain::explainOutput(question, *makeBackend(BackendKind::Cpu), [](double) {});
        }),
        testing::HasSubstr("the search's copies of 1000000x1000000 pixels need 96 TB of memory"));
}

TEST_F(Explaining, RefusesBadInputByName) {
    EXPECT_THAT(explained(warped(source), "--matrix '1 2 0 2 4 0'", 2)["error"],
                HasSubstr("matrix: it is singular"));
    saveMat("grid.npy", cv::Mat2f(5, 6, cv::Vec2f()));
    EXPECT_THAT(explained(warped(source), "--grid grid.npy", 2)["error"],
                HasSubstr("6x5 points, but the output is 100x80"));
}

} // namespace
} // namespace warplens::test
