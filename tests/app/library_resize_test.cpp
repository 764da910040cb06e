// The libraries' resizes, each against the library that it is named after.

#include "app/document/like_options.h"
#include "app/explain/opencv_view.h"
#include "gpu/backend/run_steps.h"
#include "gpu/pipeline/text.h"
#include "gpu/reference/reference.h"
#include "tests/support/command_line.h"
#include "tests/support/fixture.h"

#include <opencv2/imgproc.hpp>

namespace warplens::test {
namespace {

class LibraryResizes : public CommandLine {
protected:
    static Values applied(const Pipeline& pipeline, const Tensor& source) {
        const Program program = lower(pipeline, {{source.shape(), numberTypeOf(source.type())}});
        return valuesOf(runProgram(*makeBackend(BackendKind::Cpu), source, program).view());
    }
    static Values resized(const Tensor& source, std::string_view like, Size size,
                          std::optional<Mirroring> flip = {}) {
        return applied(
            stagesOf({.like = std::string(like), .size = size, .fill = {114}, .flip = flip}),
            source);
    }

    /// Runs `compute(source, output)` on interleaved copies.
    static Values byOpenCv(const Tensor& source, Size size, const auto& compute) {
        const Tensor interleaved = Tensor::copyOf(source.view(), Packing::Interleaved);
        Tensor output(source.type(), source.shape().withSize(size), Packing::Interleaved);
        cv::Mat into = matOver(output.view());
        compute(matOver(interleaved.view()), into);
        return valuesOf(output.view());
    }
};

TEST_F(LibraryResizes, OpenCv4IsWarpAffineBitForBit) {
    if (cv::getVersionMajor() != 4 || cv::getVersionMinor() > 11)
        GTEST_SKIP() << "the linked OpenCV has another arithmetic";
    constexpr std::array kBorders{cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_REFLECT,
                                  cv::BORDER_REFLECT_101, cv::BORDER_WRAP};
    Dice dice(3);
    for (int trial = 0; trial < 450; ++trial) {
        const Shape shape{1, dice.between(1, 4), dice.between(1, 50), dice.between(1, 50)};
        const Tensor source = dice.noise(static_cast<PixelType>(trial % 3), shape, Packing::Planar);
        const Size size{dice.between(1, 90), dice.between(1, 40)};
        const Affine forward =
            turnAboutCentre(dice.real(-180, 180), dice.real(0.3, 3), shape.size(), size);
        const double fill = dice.oneOf({0.0, 100.5, 37.5, 255.0});
        const int mode = trial / 3 % 3;
        const int padding = trial / 9 % 5;
        const Warp warp{toOutputToSource(forward, Convention::Forward, shape.size(), size),
                        size,
                        static_cast<Interpolation>(mode),
                        static_cast<WarpPadding>(padding),
                        {fill},
                        Arithmetic::OpenCv4};
        Tensor ours(source.type(), shape.withSize(size), Packing::Planar);
        reference::run(source.view(), warp, Region::whole(size), ours.mutableView());
        ASSERT_EQ(valuesOf(ours.view()),
                  byOpenCv(source, size,
                           [&](const cv::Mat& in, cv::Mat& out) {
                               cv::warpAffine(in, out, cv::Matx23d(forward.m.data()), out.size(),
                                              mode, kBorders[padding], cv::Scalar::all(fill));
                           }))
            << "trial " << trial;
    }
}

TEST_F(LibraryResizes, OpenCv4RefusesWhatOpenCvRefuses) {
    save("long.npy", Dice(1).noise(PixelType::U8, {1, 1, 1, 32767}, Packing::Planar));
    const Outcome outcome =
        run("warp long.npy --matrix '1 0 0 0 1 0' --arithmetic opencv4 -o o.npy");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("side of 32767 or more"));
}

TEST_F(LibraryResizes, TorchAndPillowResizesAreTheLibrariesOwn) {
    const Fixture fixture("resizes.txt");
    for (const std::string like :
         {"torch-nearest", "torch-nearest-exact", "torch-bilinear", "torch-bilinear-aligned",
          "torch-bicubic", "torch-bicubic-aligned", "torch-area", "torch-bilinear-antialias",
          "torch-bicubic-antialias", "pillow-nearest", "pillow-bilinear", "pillow-bicubic",
          "pillow-lanczos", "pillow12-bilinear", "pillow12-bicubic", "pillow12-lanczos"}) {
        for (const Size size : {Size{9, 4}, {11, 7}, {26, 5}}) {
            const bool bytes = like.starts_with("pillow");
            const std::string name = concat(like, '/', size);
            EXPECT_THAT(
                resized(fixture.tensor("source", bytes ? PixelType::U8 : PixelType::F32), like,
                        size),
                testing::Pointwise(testing::DoubleNear(bytes ? 0 : (2e-6 + 3e-7 * 22) * 255),
                                   fixture.values(name)))
                << name;
        }
    }
}

TEST_F(LibraryResizes, OpenCvResizesAndTheLetterboxAreTheLibrarysOwn) {
    const Tensor source = Dice(5).noise(PixelType::U8, {1, 3, 27, 48}, Packing::Planar);
    for (const auto& entry : {std::pair("nearest", cv::INTER_NEAREST),
                              {"linear", cv::INTER_LINEAR},
                              {"cubic-fixed", cv::INTER_CUBIC},
                              {"area", cv::INTER_AREA}}) {
        EXPECT_EQ(resized(source, concat("opencv-", entry.first), {20, 20}),
                  byOpenCv(source, {20, 20}, [&](const cv::Mat& in, cv::Mat& out) {
                      cv::resize(in, out, out.size(), 0, 0, entry.second);
                  }));
    }
    // 27 × 20/48 rounds to 11, and of the 9 rows left the odd one goes below.
    EXPECT_EQ(resized(source, kPaddedLetterbox, {20, 20}),
              byOpenCv(source, {20, 20}, [](const cv::Mat& in, cv::Mat& out) {
                  cv::Mat small;
                  cv::resize(in, small, {20, 11});
                  cv::copyMakeBorder(small, out, 4, 5, 0, 0, cv::BORDER_CONSTANT,
                                     cv::Scalar::all(114));
              }));
    const Program affine =
        lower(parsePipeline("letterbox 640x640 like=letterbox-affine"), {{{1, 3, 1080, 1920}}});
    EXPECT_THAT(affine.steps.at(0).as<Warp>()->outputToSource.m, ElementsAre(3, 0, 1, 0, 3, -419));
}

TEST_F(LibraryResizes, FlippingFirstIsResizingAFlippedSource) {
    const Tensor source = Dice(7).noise(PixelType::U8, {1, 3, 30, 41}, Packing::Interleaved);
    for (const auto& [axes, code] :
         {std::pair(FlipAxes::Horizontal, 1), {FlipAxes::Vertical, 0}, {FlipAxes::Both, -1}}) {
        const Tensor flipped = Tensor::copyOf(source.view(), Packing::Interleaved);
        cv::Mat pixels = matOver(flipped.view());
        cv::flip(pixels, pixels, code);
        for (const std::string& like : resizeNames()) {
            // Pillow starts with the rows for one size, and with the columns for the other.
            for (const Size size : {Size{17, 23}, {50, 11}}) {
                EXPECT_EQ(resized(source, like, size, Mirroring{axes, true}),
                          resized(flipped, like, size))
                    << like << ' ' << nameOf(axes) << ' ' << size;
            }
        }
    }
}

TEST_F(LibraryResizes, AFlipComesAfterTheResizeOrFirst) {
    // Of 10 20 30 40, floor(x × 4/3) takes 10 20 30.
    ASSERT_EQ(run("warp row.png --like torch-nearest --flip horizontal --place=-1,0,2,1 --size 3x1 "
                  "--fill 7 -o a.npy")
                  .status,
              0);
    EXPECT_EQ(load("a.npy"), Values({20, 10, 7}));
    ASSERT_EQ(
        run("warp row.png --like torch-nearest --flip horizontal-first --size 3x1 -o first.npy")
            .status,
        0);
    EXPECT_EQ(load("first.npy"), Values({40, 30, 20}));
    ASSERT_EQ(run("warp row.png --like letterbox-affine --flip both -o b.npy").status, 0);
    EXPECT_EQ(load("b.npy"), Values({40, 30, 20, 10}));
    EXPECT_THAT(run("warp row.png --like torch-area --flip left -o c.npy").err,
                HasSubstr("flip: \"left\" is not one of none, horizontal"));
}

TEST_F(LibraryResizes, TheCommandLineResizesRoundsAndKeepsItInASession) {
    ASSERT_EQ(run("warp row.png --like torch-area --crop 1,0,4,1 --place 1,0,3,1 --size 4x1 --fill "
                  "7 --save-session s.warplens -o a.npy")
                  .status,
              0);
    EXPECT_EQ(load("a.npy"), Values({7, 25, 35, 7}));
    FakeGpu gpu;
    EXPECT_EQ(run("run s.warplens -o b.npy --json", gpu.factory()).json()["backend"], "cuda");
    EXPECT_GT(gpu.runs, 0);
    EXPECT_EQ(load("b.npy"), load("a.npy"));
    ASSERT_EQ(
        run("warp row.png --like torch-area --crop 2,0,6,1 --size 2x1 --fill 7 -o c.npy").status,
        0);
    EXPECT_EQ(load("c.npy"), Values({35, 7}));

    const std::string shift = "warp row.png --matrix '1 0 0.375 0 1 0' --convention inverse --size "
                              "2x1 --check --force -o r.npy --rounding ";
    for (const auto& [rounding, expected] :
         {std::pair("round", Values{14, 24}), {"truncate", {13, 23}}, {"none", {13.75, 23.75}}}) {
        EXPECT_EQ(run(shift + rounding).status, 0);
        EXPECT_EQ(load("r.npy"), expected);
    }
}

} // namespace
} // namespace warplens::test
