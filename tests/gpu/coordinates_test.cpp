#include "tests/gpu/pipeline_cases.h"

#include "gpu/pipeline/coordinates.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

CoordinateMap coordinatesOf(const std::string& text, Size source) {
    return CoordinateMap(lowerGeometry(parsePipeline(text), source));
}

double distanceBetween(Point a, Point b) {
    return std::hypot(a.x - b.x, a.y - b.y);
}

/// Runs the stages on a smooth spot, and gives the centre of what each item has of it.
std::vector<Point> whereASpotLands(const std::string& text, Size size, Point spot) {
    constexpr double kSpotSigma = 5;
    Values values;
    for (Index y = 0; y < size.height; ++y) {
        for (Index x = 0; x < size.width; ++x) {
            const Point centre{static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5};
            values.push_back(
                std::exp(-std::pow(distanceBetween(centre, spot) / kSpotSigma, 2) / 2));
        }
    }
    const Tensor source = tensorOf(PixelType::F32, Shape{1, 1}.withSize(size), values);
    const Tensor output = runProgram(*makeBackend(BackendKind::Reference), source,
                                     programFor(parsePipeline(text), source));
    std::vector<Point> centres;
    for (Index item = 0; item < output.shape().batch; ++item) {
        Point moment;
        double mass = 0;
        Index at = 0;
        for (const double value : valuesOf(output.view().items(item, 1))) {
            const Index row = at / output.size().width;
            moment.x += value * (static_cast<double>(at++ % output.size().width) + 0.5);
            moment.y += value * (static_cast<double>(row) + 0.5);
            mass += value;
        }
        centres.push_back({moment.x / mass, moment.y / mass});
    }
    return centres;
}

TEST(Coordinates, ThereAndBackIsExactOnSeededPipelines) {
    Dice dice(19);
    int compared = 0;
    for (int round = 0; round < 1000; ++round) {
        const auto [source, pipeline] = randomPipeline(dice);
        SCOPED_TRACE(formatPipeline(pipeline));
        const CoordinateMap map(programFor(pipeline, source));
        const CoordinateMap bySizeAlone(lowerGeometry(pipeline, map.source().size()));
        const EdgeBox whole = EdgeBox::whole(map.source().size());
        for (int i = 0; i < 10; ++i) {
            const Index item = dice.between(0, map.output().batch - 1);
            const Point start{dice.real(0, whole.x1), dice.real(0, whole.y1)};
            const Point there = map.toOutput(start, item);
            if (std::isnan(there.x))
                continue;
            ++compared;
            ASSERT_LT(distanceBetween(map.toSource(there, item), start), 1e-6);
            ASSERT_EQ(bySizeAlone.toOutput(start, item / map.source().batch), there);
        }
    }
    EXPECT_GT(compared, 9900);
}

TEST(Coordinates, AgreeWithWhereASpotLandsInThePixels) {
    constexpr Size kSize{131, 110};
    constexpr Point kSpot{68.3, 51.8};
    std::vector<std::string> texts{"crop -7,9,120,130",
                                   "center-crop 80x71",
                                   "pad 3,8,1,0",
                                   "place 9,-4 size=140x120",
                                   "flip both",
                                   "flip horizontal | turn 90",
                                   "turn 270",
                                   "letterbox 96x96 fill=0",
                                   "letterbox 96x96 fill=0 stride=32",
                                   "letterbox 96x96 fill=0 like=letterbox-affine",
                                   "warp 0.8,0.3,-5,-0.3,0.8,30",
                                   "warp 0.9,0.1,0.05,0,1.1,0 convention=theta-aligned size=90x80",
                                   "warp 1,0.1,3,0,0.9,8,0.0004,-0.0003,1",
                                   "warp -1,-0.1,-3,0,-0.9,-8,-0.0004,0.0003,-1",
                                   "slice 100 overlap=0.7 order=columns | turn 180",
                                   "resize 262x220 | slice 200 | letterbox 64x80 fill=0"};
    for (const std::string size : {"47x151", "scale=0.37x1.6"}) {
        for (const std::string& like : resizeNames())
            texts.push_back(concat("resize ", size, " like=", like));
        for (const std::string& way : namesOf<OnnxCoordinates>()) {
            texts.push_back(concat("resize ", size, " like=onnx-linear coordinates=", way));
            for (const std::string& rounding : namesOf<OnnxNearest>())
                texts.push_back(concat("resize ", size, " like=onnx-nearest coordinates=", way,
                                       " nearest=", rounding));
        }
    }
    for (const std::string& text : texts) {
        const CoordinateMap map = coordinatesOf(text, kSize);
        // A tenth of a pixel tells every convention from the others. Whole pixels are coarser, but
        // still well within the half of a pixel that a wrong convention would give.
        const bool picksPixels = text.find("nearest") != std::string::npos ||
                                 text.find("area") != std::string::npos ||
                                 text.find("box") == text.size() - 3;
        Index item = 0;
        for (const Point landed : whereASpotLands(text, kSize, kSpot))
            EXPECT_LT(distanceBetween(map.toSource(landed, item++), kSpot),
                      picksPixels ? 0.25 : 0.1)
                << text;
    }
}

TEST(Coordinates, CountFromTheEdgeOfTheDecodedPicture) {
    const CoordinateMap map = coordinatesOf(
        "yuv nv12 | letterbox 640 fill=1,2,3 | normalize mean=1,2,3 | channels 2,0", {1280, 720});
    EXPECT_EQ(map.toSource(EdgeBox{0, 140, 640, 500}, 0), (EdgeBox{0, 0, 1280, 720}));
    EXPECT_EQ(map.shownBy(0), (EdgeBox{0, 0, 1280, 720}));
    EXPECT_EQ(coordinatesOf("turn 90", {30, 20}).toOutput(EdgeBox{0, 0, 3, 2}, 0),
              (EdgeBox{18, 0, 20, 3}));
    EXPECT_EQ(coordinatesOf("slice 20 overlap=0.5 | pad 5,5,5,5", {30, 20}).shownBy(1),
              (EdgeBox{10, 0, 30, 20}));
}

TEST(Coordinates, SayWhatHasNoPlace) {
    // The depth is 1 − y / 100, so the source's rows from 100 on are behind the viewer.
    const CoordinateMap tilted = coordinatesOf("warp 1,0,0,0,1,0,0,-0.01,1", {200, 200});
    EXPECT_TRUE(tilted.toOutput(EdgeBox{0, 0, 10, 90}, 0).isFinite());
    EXPECT_FALSE(tilted.toOutput(EdgeBox{0, 0, 10, 110}, 0).isFinite());
    const CoordinateMap flat = coordinatesOf("warp 1,0,0,0,0,4 convention=inverse", {9, 9});
    EXPECT_EQ(flat.toSource(Point{2, 7}, 0), (Point{2, 4.5}));
    EXPECT_THAT(refusal([&] { return flat.toOutput(Point{}, 0); }), testing::HasSubstr("singular"));
    EXPECT_THAT(refusal([&] { return flat.toSource(Point{}, 1); }),
                testing::HasSubstr("no item 1"));
}

} // namespace
} // namespace warplens::test
