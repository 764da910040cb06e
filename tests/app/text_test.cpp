#include "app/text/matrix_text.h"
#include "gpu/core/number_text.h"
#include "tests/support/tensors.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

using testing::HasSubstr;

TEST(Numbers, TakeADecimalCommaUnlessItIsAmbiguous) {
    EXPECT_EQ(parseNumber(" 0,25 ", "f"), 0.25);
    EXPECT_EQ(parseNumber("0,125", "f"), 0.125);
    EXPECT_EQ(parseNumber("\u22121.5e2", "f"), -150);
    EXPECT_EQ(parseNumber("+3", "f"), 3);
    EXPECT_THAT(refusal([] { parseNumber("1,234", "f"); }), HasSubstr("write 1.234 or 1234"));
    EXPECT_EQ(refusal([] { parseNumber("1.2.3", "f"); }), "f: \"1.2.3\" is not a number");
    EXPECT_EQ(parseNumbers("1,2, 3", "f"), Values({1, 2, 3}));
    EXPECT_EQ(parseNumbers("0,5; -1", "f"), Values({0.5, -1}));
}

TEST(Numbers, ReadSizes) {
    EXPECT_EQ(parseSize("640 × 480", "size"), (Size{640, 480}));
    EXPECT_EQ(parseSize("512", "size"), (Size{512, 512}));
    for (const char* bad : {"", "12x", "1.5x2", "3x4x5", "0x4", "-1x4", "99999999999999999999x1"})
        EXPECT_THAT(refusal([&] { parseSize(bad, "size"); }), testing::StartsWith("size: ")) << bad;
}

TEST(Numbers, AreWrittenPlainly) {
    EXPECT_EQ(formatExact(-0.0), "0");
    EXPECT_EQ(formatExact(0.1 + 0.2), "0.30000000000000004");
    EXPECT_EQ(countOf(1234567, "tile"), "1,234,567 tiles");
    EXPECT_EQ(countOf(1, "tile"), "1 tile");
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): the long texts are split over lines
TEST(MatrixText, ReadsWhatEachLibraryPrints) {
    const Affine expected{{1.5, -0.5, 20, 0.125, 2, -3}};
    for (const char* text : {
             "1.5,-0.5,20,0.125,2,-3",
             "[[ 1.5   -0.5   20.   ]\n [ 0.125  2.    -3.   ]]",
             "M = np.array([[1.5, -0.5, 20.], [0.125, 2., -3.]], dtype=np.float32)",
             "np.float32([[1.5, -0.5, 20], [0.125, 2, -3]])  # 2 rows",
             "[[np.float64(1.5), np.float64(-0.5), np.float64(20.0)], [0.125, 2, -3]]",
             "tensor([[[1.5e+00, -5.0e-01, 2.0e+01],\n [1.25e-01, 2, -3]]], device='cuda:0', "
             "grad_fn=<ViewBackward0>)",
             "[1.5, -0.5, 20;\n 0.125, 2, -3]",
             "const cv::Matx23d matrix(1.5, -0.5, 20, 0.125, 2, -3);",
             "torch.tensor([[1.5, -0.5, 20], [0.125, 2, -3]]).float().cuda()",
             "cv::Mat m = (cv::Mat_<double>(2, 3) << 1.5, -0.5, 20, 0.125, 2, -3);",
             "const float m[2][3] = {{1.5f, -.5f, 20.f}, {0.125f, 2.f, -3.f}}; // 6 values",
             "[[1.5, -0.5, 20], [0.125, 2, -3], [0, 0, 1]]",
             "\uFEFFCamera 2 warp\r\nm00;m01;m02\r\n\r\n1,5;-0,5;20\r\n0,125;2;-3\r\n",
             "1.5,-0.5,20\r\n0.125,2,-3\r\n",
             "\"1,5\",\"-0,5\",20\n\"0,125\",2,-3\n",
             "1.5\t\u22120.5\t20\n0.125\t2\t\u22123",
             "%YAML:1.0\n---\nM: !!opencv-matrix\n   rows: 2\n   cols: 3\n   dt: d\n   data: [ "
             "1.5, -0.5,\n 20., 0.125,\n 2., -3. ]\n",
             "<M type_id=\"opencv-matrix\"><rows>2</rows><cols>3</cols><dt>d</dt>\n<data>1.5 -0.5 "
             "20. 0.125 2. -3.</data></M>",
         }) {
        Affine read;
        EXPECT_EQ(refusal([&] { read = parseMatrix(text); }), "") << text;
        EXPECT_EQ(read, expected) << text;
    }
}

// NOLINTEND(bugprone-suspicious-missing-comma)

TEST(MatrixText, SaysWhatIsWrong) {
    const auto problem = [](const char* text) { return refusal([&] { parseMatrix(text); }); };
    EXPECT_THAT(problem("1 0 0 0 1"), HasSubstr("there are 5"));
    EXPECT_THAT(problem("1 0 0 0 1 0 0.001 0 1"), HasSubstr("perspective"));
    EXPECT_THAT(problem("[[1, 0], [0, 1], [5, 6]]"), HasSubstr("transpose"));
    EXPECT_THAT(problem("1,0,(10)\n0,1,0"), HasSubstr("could be negative"));
    EXPECT_THAT(problem("1 0 nan 0 1 0"), HasSubstr("not finite"));
    EXPECT_THAT(problem("[[1, 0, tx], [0, 1, 0]]"), HasSubstr("\"tx\" is not a number"));
    EXPECT_THAT(problem("[[1, 0, -np.cos(3)], [0, 1, 0]]"), HasSubstr("is not a number"));
}

TEST(MatrixText, RoundTripsEveryDigit) {
    Dice dice(1);
    for (int trial = 0; trial < 200; ++trial) {
        Affine matrix;
        for (double& value : matrix.m)
            value = dice.real(-1, 1) * std::pow(10, dice.between(-12, 12));
        ASSERT_EQ(parseMatrix(formatMatrix(matrix)), matrix);
    }
}

} // namespace
} // namespace warplens::test
