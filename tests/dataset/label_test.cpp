// What becomes of labels, and the files that users have them in.

#include "app/dataset/mask.h"
#include "tests/dataset/dataset_fixture.h"

namespace warplens::test {
namespace {

TEST_F(Dataset, ABoxIsCutAndMovedWithoutRounding) {
    const Json labels = cut(R"([{"bbox": [70.5, 10.25, 40, 20]}])");
    EXPECT_EQ(column(labels, "bbox"), "[[70.5, 10.25, 29.5, 20], [0, 10.25, 30.5, 20]]"_j);
    EXPECT_EQ(column(labels, "id"), "[1, 2]"_j);
    EXPECT_EQ(column(labels, "image_id"), "[1, 2]"_j);
    EXPECT_EQ(column(labels, "category_id"), "[7, 7]"_j);
    EXPECT_EQ(column(read("out/annotations.json")["images"], "file_name"),
              R"(["a_0_0_0_100_100.png", "a_0_80_0_180_100.png"])"_j);
}

TEST_F(Dataset, ATileKeepsWhatItHoldsATenthOf) {
    EXPECT_EQ(column(cut(R"([{"bbox": [99, 10, 10, 10]}])"), "image_id"), "[1, 2]"_j);
    EXPECT_EQ(column(cut(R"([{"bbox": [99.05, 10, 10, 10]}])"), "image_id"), "[2]"_j);
}

TEST_F(Dataset, APolygonKeepsItsAreaAndNotTheStrayEdgeOfItsCut) {
    const Json labels = cut(R"([{"bbox": [0, 0, 1, 1], "segmentation":
        [[60,10, 120,10, 120,60, 100,60, 100,40, 110,40, 110,30, 60,30]]}])");
    EXPECT_EQ(column(labels, "area"), "[800, 1300]"_j);
    EXPECT_EQ(column(labels, "bbox"), "[[60, 10, 40, 20], [0, 10, 40, 50]]"_j);
}

TEST_F(Dataset, ASelfCrossingPolygonIsRepairedIntoBothItsHalves) {
    const Json labels = cut(R"([{"segmentation": [[10,10, 30,30, 30,10, 10,30]]}])");
    EXPECT_EQ(labels[0]["area"], 200);
    EXPECT_EQ(labels[0]["segmentation"].size(), 2);
}

TEST_F(Dataset, AreasCrowdsKeypointsAndUnknownFieldsSurvive) {
    const Json labels = cut(R"([{"bbox": [70, 10, 40.5, 20.5], "iscrowd": 1, "track": {"n": 4},
                                 "keypoints": [75, 12, 2, 105, 15, 1, 0, 0, 0]}])");
    EXPECT_EQ(column(labels, "area"), "[615, 625.25]"_j);
    EXPECT_EQ(column(labels, "iscrowd"), "[1, 1]"_j);
    EXPECT_EQ(column(labels, "track"), R"([{"n": 4}, {"n": 4}])"_j);
    EXPECT_EQ(column(labels, "keypoints"), "[[75,12,2, 0,0,0, 0,0,0], [0,0,0, 25,15,1, 0,0,0]]"_j);
    EXPECT_EQ(column(labels, "num_keypoints"), "[1, 1]"_j);
}

TEST_F(Dataset, ARunLengthMaskIsCutAsPixels) {
    // Rows 5 and 6 of columns 99 and 100.
    const Json labels =
        cut(R"([{"segmentation": {"size": [100, 180], "counts": [9905, 2, 98, 2, 7993]}}])");
    EXPECT_EQ(column(labels, "segmentation"), R"([{"size": [100, 100], "counts": [9905, 2, 93]},
                  {"size": [100, 100], "counts": [1905, 2, 98, 2, 7993]}])"_j);
    EXPECT_EQ(column(labels, "bbox"), "[[99, 5, 1, 2], [19, 5, 2, 2]]"_j);
}

TEST(Masks, RunsSurviveBeingWrittenAsText) {
    Dice dice(8);
    for (int round = 0; round < 200; ++round) {
        const Size size{dice.between(1, 90), dice.between(1, 90)};
        std::vector<Index> runs;
        for (Index left = size.area(); left > 0; left -= runs.back())
            runs.push_back(std::min<Index>(left, dice.between(1, 300)));
        const std::string text = dataset::Mask::ofRuns(size, runs).text();
        EXPECT_EQ(dataset::Mask::ofText(size, text).runs(), runs);
    }
}

TEST_F(Dataset, EachBadOrDroppedLabelIsReportedAndTheRestGoOn) {
    const Json labels =
        cut(R"([{"bbox": [5, 5, 0, 9]}, {"bbox": [1, 2, 3]}, {"bbox": [500, 5, 9, 9]},
        {"bbox": [0, 0, 180, 100]}, {"bbox": [5, 5, 0.25, 0.25]}, {"bbox": [-2, 90, 12, 11]}])",
            "--min-area-ratio 0.6 --skip-bad-labels");
    EXPECT_EQ(column(labels, "bbox"), "[[5, 5, 0.25, 0.25], [0, 90, 10, 10]]"_j);
    const Json issues = read("out/report.json")["issues"];
    EXPECT_EQ(column(issues, "label"), R"(["1", "2", "3", "4"])"_j);
    EXPECT_EQ(column(issues, "kind"),
              R"(["bad-label", "bad-label", "bad-label", "dropped-label"])"_j);
}

TEST_F(Dataset, ThePlanCountsWithoutAnyImage) {
    writeCoco(
        R"([{"bbox": [70, 10, 40, 20]}, {"bbox": [80, 10, 20, 20]}, {"bbox": [1, 1, 0, 0]}])");
    std::filesystem::remove("a.png");
    // At no overlap the tiles start at x 0, 50, 100 and 130, and at y 0 and 50.
    const Json plan = run("dataset set.json --tile 50 --overlap 0 --plan --json").json();
    EXPECT_EQ(plan["tiles"], 8);
    EXPECT_EQ(plan["empty_tiles"], 6);
    EXPECT_EQ(plan["labels"], 3);
    EXPECT_EQ(plan["never_whole"], 1);
    EXPECT_THAT(run(concat("dataset set.json", kTwoTiles)).err,
                AllOf(HasSubstr("none of its images was found"), HasSubstr("--images")));
}

TEST_F(Dataset, TheSweepAgreesWithLookingAtEveryTile) {
    Dice dice(3);
    Json set{{"images", {{{"id", 1}, {"file_name", "a"}, {"width", 1900}, {"height", 700}}}}};
    std::vector<Box> boxes;
    for (int i = 0; i < 60; ++i) {
        const auto draw = [&](Index limit) { return dice.between(0, limit - 1); };
        const std::array box{draw(1700), draw(500), 1 + draw(200), 1 + draw(200)};
        boxes.push_back({box[0], box[1], box[0] + box[2], box[1] + box[3]});
        set["annotations"].push_back({{"image_id", 1}, {"category_id", 1}, {"bbox", box}});
    }
    write("set.json", set.dump());
    const Json sweep = run("dataset set.json --sweep --json").json()["sweep"];
    ASSERT_EQ(sweep.size(), 56);
    for (const Json& point : sweep) {
        const SlicePlan plan =
            planSlices({1900, 700},
                       {{point["tile"][0], point["tile"][1]}, point["overlap"], point["overlap"]});
        const auto isNeverWhole = [&](const Box& box) {
            for (Index i = 0; i < plan.count(); ++i) {
                const Box tile = plan.box(i);
                if (tile.x0 <= box.x0 && tile.y0 <= box.y0 && tile.x1 >= box.x1 &&
                    tile.y1 >= box.y1)
                    return false;
            }
            return true;
        };
        EXPECT_EQ(point["never_whole"], std::count_if(boxes.begin(), boxes.end(), isNeverWhole));
    }
}

TEST_F(Dataset, CocoMayHaveABomCrlfStringIdsBackslashesAndNan) {
    savePicture("images/day 1/a.png");
    write("set.json", "\xEF\xBB\xBF{\r\n"
                      R"("images": [{"id": "x1", "width": "180", "height": 100.0,
        "file_name": "C:\\data\\images\\day 1\\a.png", "weather": "fog"}], "info": {"year": NaN},
        "categories": [{"id": "7", "name": "car"}],
        "annotations": [{"id": "k", "image_id": "x1", "category_id": 7, "bbox": [1, 2, 3, 4]}])"
                      "\r\n}");
    ASSERT_EQ(run(concat("dataset set.json", kTwoTiles)).status, 0);
    const Json out = read("out/annotations.json");
    EXPECT_EQ(column(out["annotations"], "bbox"), "[[1, 2, 3, 4]]"_j);
    EXPECT_EQ(column(out["annotations"], "category_id"), R"(["7"])"_j);
    EXPECT_EQ(column(out["images"], "weather"), R"(["fog", "fog"])"_j);
    EXPECT_EQ(read("out/report.json")["issues"], Json::array());
}

TEST_F(Dataset, TheFolderAboveIsSearchedOnlyFromAFolderOfLabels) {
    writeCoco("[]");
    for (const std::string name : {"annotations", "other"}) {
        write(name + "/set.json", folder.read("set.json"));
        EXPECT_EQ(run(concat("dataset ", name, "/set.json -o out-", name)).status,
                  name == "other" ? 2 : 0);
    }
}

TEST_F(Dataset, YoloMayHaveABomCrlfAndEmptyOrMissingFiles) {
    for (const char* name : {"train/a", "train/empty", "val/missing"})
        savePicture(concat("set/images/", name, ".png"));
    write("set/data.yaml", "\xEF\xBB\xBFnames: [car, 'b: c']\r\n");
    write("set/labels/train/a.txt", "\xEF\xBB\xBF"
                                    "1 0.25 0.5 0.1 0.2\r\n\r\n0 1 1 0.1 0.2\r\n0 45 50 18 20\r\n");
    write("set/labels/train/empty.txt", "");
    const Outcome outcome = run(concat("dataset set", kTwoTiles));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("a.png: label on line 4: its numbers: they must be shares"));
    EXPECT_EQ(folder.read("out/labels/train/a_0_0_0_100_100.txt"), "1 0.45 0.5 0.18 0.2\n");
    EXPECT_EQ(folder.read("out/labels/train/a_0_80_0_180_100.txt"), "0 0.955 0.95 0.09 0.1\n");
    EXPECT_TRUE(contents("out").contains("labels/val/missing_2_0_0_100_100.txt"));
    EXPECT_THAT(folder.read("out/data.yaml"),
                AllOf(HasSubstr("val: images/val"), HasSubstr("1: \"b: c\"")));
}

TEST_F(Dataset, TheDataFileDecidesTheImagesAndTheirSplits) {
    for (const char* name :
         {"one/images/a", "two/images/b", "two/images/unlisted", "three/images/c", "logo"})
        savePicture(concat("set/", name, ".png"));
    write("set/two/labels/b.TXT", "0 0.5 0.5 0.1 0.1 0.5 0.5 2");
    write("set/list.txt", "./two/images/b.png\r\n");
    write("set/mine.yaml", "path: /another/machine\ntrain: [../one/images, gone]\nval: list.txt\n"
                           "test: /old/set/three/images\nnames: {0: car}\nkpt_shape: [1, 3]");
    const Outcome outcome = run("dataset set -o out");
    EXPECT_THAT(outcome.err, HasSubstr("train: /another/machine/gone is not there"));
    EXPECT_EQ(column(read("out/manifest.json")["tiles"], "file"),
              R"(["images/train/a_0_0_0_180_100.png", "images/val/b_1_0_0_180_100.png",
                  "images/test/c_2_0_0_180_100.png"])"_j);
    EXPECT_EQ(folder.read("out/labels/val/b_1_0_0_180_100.txt"), "0 0.5 0.5 0.1 0.1 0.5 0.5 2\n");
    run("dataset set --val 0.9 -o again");
    EXPECT_EQ(read("again/manifest.json")["tiles"][2]["split"], "test");
    EXPECT_THAT(run("dataset set/one -o set/one").err, HasSubstr("the data set itself"));

    write("set/mine.yaml", "train: gone\nnames: [car]");
    EXPECT_THAT(run("dataset set --plan").err, HasSubstr("none of the images that it names"));
}

TEST_F(Dataset, APoseIsNeverReadAsAPolygon) {
    savePicture("set/a.png");
    write("set/a.txt", "0 0.5 0.5 0.1 0.1 0.5 0.5 2 0.4 0.6 1");
    EXPECT_THAT(run("dataset set --plan").err, HasSubstr("they are a pose"));
}

TEST_F(Dataset, CocoKeypointsBecomeYoloPoses) {
    writeCoco(
        R"([{"bbox": [10, 20, 30, 40], "keypoints": [15, 25, 2], "segmentation": [[0,0,0,0,0,0,0,0]]}])");
    run(concat("dataset set.json --format yolo", kTwoTiles));
    EXPECT_EQ(folder.read("out/labels/train/a_0_0_0_100_100.txt"),
              "0 0.25 0.4 0.3 0.4 0.15 0.25 2\n");
    EXPECT_THAT(folder.read("out/data.yaml"), HasSubstr("kpt_shape: [1, 3]"));
}

TEST_F(Dataset, AFolderOfCocoFilesIsReadWithItsSplits) {
    writeCoco(R"([{"bbox": [1, 2, 3, 4]}])");
    for (const std::string split : {"train", "valid"}) {
        savePicture("set/" + split + "/a.png");
        write("set/" + split + "/_annotations.coco.json", folder.read("set.json"));
    }
    ASSERT_EQ(run("dataset set -o out").status, 0);
    EXPECT_EQ(column(read("out/manifest.json")["tiles"], "split"), R"(["train", "val"])"_j);
    for (const char* labels : {"set", "out"})
        EXPECT_EQ(run(concat("dataset --plan --json ", labels)).json()["labels"], 2);
    write("set/other.json", folder.read("set.json"));
    EXPECT_THAT(run("dataset set --plan").err, HasSubstr("several COCO files"));
}

TEST_F(Dataset, AMissingImageIsNotReplacedByANamesake) {
    savePicture("day 1/a.png");
    savePicture("b.png");
    writeCocoOf({"day%201/a.png", "day 2/b.png"});
    EXPECT_THAT(run("dataset set.json -o out").err, HasSubstr("from 1 image; 1 image failed"));
    writeCocoOf({"day 2/b.png"});
    EXPECT_THAT(run("dataset set.json -o alone").err, HasSubstr("matched by name alone"));
}

TEST_F(Dataset, AYoloPolygonBecomesACocoOne) {
    savePicture("set/a.png");
    write("set/a.txt", "0 0 0 0.25 0 0 0.5\n");
    ASSERT_EQ(run(concat("dataset set --format coco", kTwoTiles)).status, 0);
    EXPECT_EQ(column(read("out/annotations.json")["annotations"], "segmentation"),
              "[[[0, 0, 45, 0, 0, 50]]]"_j);
}

TEST_F(Dataset, ARotatedPhotographIsCutAsItsLabelsSawIt) {
    std::filesystem::copy(WARPLENS_FIXTURES "/files/exif-6.jpg", "a.jpg");
    for (const bool asStored : {false, true}) {
        const Image expected = readImage("a.jpg", {.ignoresOrientation = asStored});
        const Size size = expected.pixels.size();
        write("set.json", concat(R"({"images": [{"id": 1, "file_name": "a.jpg", "width": )",
                                 size.width, R"(, "height": )", size.height, "}]}"));
        const Outcome outcome = run("dataset set.json --force -o out");
        EXPECT_EQ(outcome.err.find("the labels say") != std::string::npos, asStored);
        EXPECT_EQ(load(concat("out/images/a_0_0_0_", size.width, '_', size.height, ".png")),
                  valuesOf(expected.pixels.view()));
    }
}

TEST_F(Dataset, ASizeThatDisagreesWithTheImageIsReported) {
    writeCoco(R"([{"bbox": [185, 5, 9, 9]}])");
    savePicture("a.png", {200, 100});
    EXPECT_THAT(run(concat("dataset set.json", kTwoTiles)).err,
                HasSubstr("a.png: the labels say 180x100, and the image is 200x100"));
    EXPECT_EQ(column(read("out/report.json")["issues"], "kind"), R"(["size-mismatch"])"_j);
    EXPECT_EQ(column(read("out/annotations.json")["annotations"], "bbox"), "[[85, 5, 9, 9]]"_j);
}

} // namespace
} // namespace warplens::test
