#include <warplens/warplens.hpp>

#include <gmock/gmock.h>

namespace warplens {
namespace {

using Bytes = std::vector<std::uint8_t>;
using testing::ElementsAre;

TEST(Pipelines, DescribeTheirResultAndTakeFramesOfDifferentSizes) {
    const Pipeline pipeline("letterbox 2x2 fill=8 | normalize divide=2 | to nchw");
    const Bytes wide{2, 4};
    const Bytes square{10, 20, 30, 40};
    const std::vector<Frame> frames{planar(wide.data(), 1, 1, 1, 2),
                                    planar(square.data(), 1, 1, 2, 2)};
    Tensor output = pipeline.describe(frames);
    EXPECT_EQ(output.type, WARPLENS_FLOAT32);
    EXPECT_THAT(output.shape, ElementsAre(2, 1, 2, 2));
    std::vector<float> values(8);
    output.data = values.data();
    pipeline(frames, output);
    EXPECT_THAT(values, ElementsAre(1, 2, 4, 4, 5, 10, 15, 20));
}

TEST(Pipelines, TakeAMatrixForEachCropAndGiveEachTilesOrigin) {
    const Bytes row{10, 20, 30, 40};
    const Tensor frame = planar(row.data(), 1, 1, 1, 4);
    const std::array<float, 12> shifts{1, 0, -2, 0, 1, 0, 1, 0, -0.5, 0, 1, 0};
    Bytes crops(4);
    Pipeline("warp size=2x1")(frame, Matrices(shifts.data(), 2), planar(crops.data(), 2, 1, 1, 2));
    EXPECT_THAT(crops, ElementsAre(30, 40, 15, 25));
    EXPECT_THAT(Pipeline("slice 3x1 overlap=0.5").origins(frame),
                ElementsAre(ElementsAre(0, 0), ElementsAre(1, 0)));
}

TEST(Pipelines, ReadPlanesThatLieApartWithTheirPitches) {
    // Two rows of BT.601's red, and two of its white.
    const Bytes luma{81, 81, 0, 81, 81, 0, 235, 235, 0, 235, 235};
    const Bytes uv{90, 240, 0, 0, 0, 128, 128};
    Bytes rgb(6);
    Pipeline("yuv nv12 | crop 1,1,2,3")(
        Frame(interleaved(luma.data(), 1, 4, 2, 1, 3), uv.data(), 5),
        interleaved(rgb.data(), 1, 2, 1, 3));
    EXPECT_THAT(rgb, ElementsAre(254, 0, 0, 255, 255, 255));
}

TEST(Pipelines, MapBoxesAndPointsBothWays) {
    // Halved, between bars of 140 rows.
    const Pipeline yolo("yuv nv12 | yolo 640x640");
    const Boxes found{{100, 130, 200, 240}};
    EXPECT_EQ(yolo.toSource(found, {1280, 720}), (Boxes{{200, -20, 400, 200}}));
    EXPECT_EQ(yolo.toSource(found, {1280, 720, 0, true}), (Boxes{{200, 0, 400, 200}}));
    EXPECT_EQ(yolo.toOutput(Points{{1280, 720}}, {1280, 720}), (Points{{640, 500}}));
    EXPECT_TRUE(yolo.toSource(Boxes{}, {1280, 720}).empty());

    const Pipeline tiles("slice 640");
    EXPECT_EQ(tiles.toSource(Points{{1, 2}}, {1920, 1080, 5}), (Points{{513, 442}}));
    EXPECT_THROW((void)tiles.toSource(found, {1920, 1080, 8}), Error);

    const std::array<float, 12> shifts{1, 0, -2, 0, 1, 0, 1, 0, -30, 0, 1, -40};
    EXPECT_EQ(Pipeline("warp size=8x8")
                  .toSource(Points{{1, 2}}, {99, 99, 1, false, Matrices(shifts.data(), 2)}),
              (Points{{31, 42}}));
}

TEST(Pipelines, NameWhatIsWrong) {
    const auto messageOf = [](const auto& call) -> std::string {
        try {
            call();
        } catch (const Error& error) {
            return error.what();
        }
        return {};
    };
    Bytes bytes(8);
    const Tensor frame = planar(bytes.data(), 1, 1, 2, 2);
    const Tensor output = planar(bytes.data() + 4, 1, 1, 2, 2);
    const std::array<double, 6> flat{};
    using testing::HasSubstr;
    EXPECT_THAT(messageOf([] { const Pipeline bad("leterbox 2x2"); }), HasSubstr("letterbox"));
    EXPECT_THAT(messageOf([&] { Pipeline("to float32")(frame, output); }), HasSubstr("float32"));
    EXPECT_THAT(messageOf([&] { Pipeline("flip both")(frame, frame); }), HasSubstr("overlaps"));
    EXPECT_THAT(messageOf([&] { Pipeline("flip both")(frame, Matrices(flat.data(), 1), output); }),
                HasSubstr("one warp stage"));
    EXPECT_THAT(messageOf([&] { Pipeline("warp")(frame, Matrices(flat.data(), 1), output); }),
                HasSubstr("singular"));
}

} // namespace
} // namespace warplens
