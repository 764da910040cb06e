// Oriented boxes, masks, poses and bands, and labels that must not be left out in silence.

#include "app/dataset/cut_label.h"
#include "app/dataset/oriented_box.h"
#include "app/dataset/polygons.h"
#include "app/dataset/read_labels.h"
#include "tests/dataset/dataset_fixture.h"

#include <cmath>

namespace warplens::test {
namespace {

using dataset::Ring;
using testing::DoubleNear;
using testing::Key;
using testing::Pointwise;

std::vector<double> numbersIn(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<double>(stream), {}};
}

TEST(OrientedBoxes, ACutBoxIsARectangleAtTheSameAngleAroundAllOfItsPart) {
    Dice dice(4);
    const dataset::Bounds tile{0, 0, 100, 100};
    for (int round = 0; round < 300; ++round) {
        const auto draw = [&](Index from, Index to) {
            return static_cast<double>(dice.between(from, to));
        };
        const Point corner{draw(-20, 100), draw(-20, 100)};
        Ring whole = dataset::turnedCorners(
            {corner.x, corner.y, corner.x + draw(4, 90), corner.y + draw(4, 30)}, draw(1, 359));
        if (round % 2 == 1)
            std::reverse(whole.begin(), whole.end());
        const double inside = dataset::areaWithin({{whole}}, tile);
        if (inside < 1)
            continue;
        const Ring cut = dataset::cornersWithin(
            {.id = {}, .bounds = dataset::boundsOf({{whole}}), .polygons = {{whole}}}, tile);
        ASSERT_EQ(cut.size(), 4);
        for (std::size_t i = 0; i < 4; ++i) {
            const auto headingOf = [&](const Ring& ring) {
                return std::atan2(ring[(i + 1) % 4].y - ring[i].y, ring[(i + 1) % 4].x - ring[i].x);
            };
            EXPECT_NEAR(std::cos(headingOf(cut) - headingOf(whole)), 1, 1e-9);
        }
        EXPECT_NEAR(dataset::areaWithin({{cut}}, tile), inside, 1e-6);
    }
}

TEST_F(Dataset, YoloRectanglesStayRectanglesAndOtherShapesArePolygons) {
    // A square on its corner, from x 70 to 110. The first tile's edge cuts off its right tip.
    savePicture("set/a.png", {200, 100});
    write("set/a.txt", "0 0.45 0.3 0.55 0.5 0.45 0.7 0.35 0.5");
    const auto firstTile = [&](const char* options) {
        run(concat("dataset set --force", kTwoTiles, options));
        return numbersIn(folder.read("out/labels/train/a_0_0_0_100_100.txt"));
    };
    EXPECT_THAT(firstTile(""),
                Pointwise(DoubleNear(1e-9), {0.0, 0.9, 0.3, 1.1, 0.5, 0.9, 0.7, 0.7, 0.5}));
    EXPECT_EQ(firstTile(" --task segment").size(), 11);
    EXPECT_THAT(firstTile(" --task detect"),
                Pointwise(DoubleNear(1e-9), {0.0, 0.85, 0.5, 0.3, 0.4}));
    write("set/a.txt", folder.read("set/a.txt") + "\n0 0.9 0.1 0.95 0.1 0.9 0.2");
    EXPECT_EQ(firstTile("").size(), 11);
    EXPECT_EQ(firstTile(" --task obb").size(), 9);
}

TEST_F(Dataset, CvatsRotationTurnsTheBoxBeforeItIsCut) {
    // Upright it covers x 60 to 70. Unturned it would reach from 35 to 95, into the second tile.
    const std::string pole = R"([{"bbox": [35, 45, 60, 10], "attributes": {"rotation": 90}}])";
    const Json kept = cut(pole);
    EXPECT_EQ(column(kept, "bbox"), "[[35, 45, 60, 10]]"_j);
    EXPECT_EQ(column(kept, "attributes"), R"([{"rotation": 90}])"_j);
    const Json upright = cut(pole, "--task detect");
    EXPECT_EQ(column(upright, "bbox"), "[[60, 20, 10, 60]]"_j);
    EXPECT_EQ(column(upright, "attributes"), R"([{"rotation": 0}])"_j);
    run(concat("dataset set.json --force --format dota", kTwoTiles));
    EXPECT_EQ(folder.read("out/labelTxt/a_0_0_0_100_100.txt"), "70 20 70 80 60 80 60 20 car 0\n");
    // Here the first tile holds 40 of its 60 pixels of length.
    const Json halves = cut(R"([{"bbox": [85, 20, 10, 60], "attributes": {"rotation": 90}}])");
    EXPECT_EQ(column(halves, "bbox"), "[[75, 30, 10, 40], [15, 30, 10, 40]]"_j);
}

TEST_F(Dataset, DotaIsReadAndWrittenWithItsSplitsClassesAndDifficulty) {
    for (const std::string split : {"train", "val"}) {
        savePicture("set/" + split + "/images/a.png");
        write("set/" + split + "/labelTxt/a.txt",
              "imagesource:GoogleEarth\r\ngsd:0.1\r\n110 10 130.5 10 130.5 20 110 20 harbor 1\r\n");
    }
    ASSERT_EQ(run(concat("dataset set", kTwoTiles)).status, 0);
    EXPECT_EQ(folder.read("out/val/labelTxt/a_1_80_0_180_100.txt"),
              "30 10 50.5 10 50.5 20 30 20 harbor 1\n");
    ASSERT_EQ(run("dataset out --format yolo -o yolo").status, 0);
    // DOTA's eighth class, as in Ultralytics' own conversion.
    EXPECT_EQ(folder.read("yolo/labels/train/a_0_80_0_180_100_1_0_0_100_100.txt"),
              "7 0.3 0.1 0.505 0.1 0.505 0.2 0.3 0.2\n");
}

TEST_F(Dataset, LabelsAreFoundInTheUsualFoldersBesideTheImages) {
    savePicture("one/Images/a.png");
    write("one/Annotations/a.txt", "0 0.5 0.5 0.1 0.1");
    savePicture("two/val/images/a.png");
    write("two/val/labelTxt/a.txt", "1 1 5 1 5 5 1 5 light-van 0");
    write("two/data.yaml", "val: ../valid/images\nnames: [car, light van]");
    EXPECT_EQ(run("dataset one -o out1 --json").json()["labels_written"], 1);
    run("dataset two --format coco -o out2");
    EXPECT_EQ(column(read("out2/annotations.json")["annotations"], "category_id"), "[1]"_j);
}

TEST_F(Dataset, MasksAreCutWithTheirImagesAndTheirSettingsAreRepeated) {
    save("a.png", tensorOf(PixelType::U8, {1, 1, 1, 6}, {0, 0, 7, 1, 255, 0}));
    savePicture("set/images/val/a.png", {6, 1});
    write("set/ids/val/a.png", folder.read("a.png"));
    write("set/data.yaml", "val: images/val\nmasks_dir: ids\nnames: [background, road]\n"
                           "label_mapping: {7: 1, -1: ignore_label}");
    const std::string line = "dataset set --tile 2x1 --overlap 0 --force -o out";
    ASSERT_EQ(run(line).status, 0);
    EXPECT_EQ(load("out/masks/val/a_0_4_0_6_1.png"), (Values{255, 0}));
    EXPECT_THAT(folder.read("out/data.yaml"),
                HasSubstr("masks_dir: masks\nlabel_mapping:\n  7: 1\n  -1: ignore_label\n"));
    run(line + " --skip-empty");
    EXPECT_THAT(contents("out/masks"), ElementsAre(Key("val/a_0_2_0_4_1.png")));
    savePicture("set/ids/val/a.png", {3, 1});
    EXPECT_THAT(run(line).err,
                AllOf(HasSubstr("its mask a.png: it is 3x1"), HasSubstr("1 image failed")));
}

TEST_F(Dataset, LabelsThatAreNotUnderstoodStopTheExport) {
    const std::pair<const char*, const char*> files[] = {
        {"Annotations/a.xml", "<annotation><object/></annotation>"},
        {"images/a.json", R"({"shapes": []})"},
        {"boxes.csv", "filename,xmin,ymin,xmax,ymax"},
        {"labels/a.txt", "684,8,273,116,0,0,0,0"},
        {"labels/a.txt", "Car 0.0 0 -1.5 58 17 61 20 1.6 1.6 3.6 -0.6 1.7 46 -1.5"},
        {"masks/gt_a.png", "any picture"},
        {"more/gtFine/a_ids.png", "any picture"}};
    for (const auto& [name, text] : files) {
        std::filesystem::remove_all("set");
        savePicture("set/images/a.png");
        write(concat("set/", name), text);
        const Outcome outcome = run("dataset set -o out");
        EXPECT_EQ(outcome.status, 2) << name;
        EXPECT_THAT(outcome.err, HasSubstr("--skip-bad-labels"));
        EXPECT_FALSE(std::filesystem::exists("out"));
    }
    EXPECT_EQ(run("dataset set --skip-bad-labels -o out --json").json()["tiles"], 1);
}

TEST_F(Dataset, OtherFilesStopAnExportOnlyIfAnImageLacksTheirLabels) {
    savePicture("set/a.png");
    write("set/README.txt", "Taken on 3 May 2024 at 10 in the morning, 120 m up.");
    write("set/a.png.aux.xml", "<PAMDataset>bbox</PAMDataset>");
    EXPECT_EQ(run("dataset set -o plain").status, 0);
    write("set/a.txt", "0 0.5 0.5 0.1 0.1");
    write("set/a.xml", "<annotation/>");
    savePicture("set/b.png");
    EXPECT_EQ(run("dataset set -o twice").status, 0);
    write("set/b.xml", "<annotation/>");
    EXPECT_THAT(run("dataset set -o part").err, HasSubstr("b.xml cannot be read"));
    savePicture("voc/JPEGImages/a.png");
    savePicture("voc/SegmentationClass/a.png");
    write("voc/Annotations/a.xml", "<annotation/>");
    EXPECT_THAT(run("dataset voc -o masks").err, HasSubstr("a.xml cannot be read"));
}

TEST_F(Dataset, CocoToYoloLeavesOutCrowdsTracesMasksAndTakesATask) {
    // The mask is a right triangle: 3, 2 and 1 pixels of the columns 10 to 12, from row 20.
    writeCoco(R"([{"segmentation": {"size": [100, 180], "counts": [1020, 3, 97, 2, 98, 1, 16779]},
                   "keypoints": [11, 21, 2]},
                  {"bbox": [120, 10, 30, 30], "iscrowd": 1}])");
    const auto firstTile = [&](const char* options) {
        const Outcome outcome = run(concat(
            "dataset set.json --format yolo --skip-empty --force --json", kTwoTiles, options));
        EXPECT_EQ(outcome.json()["tiles"], 1);
        return folder.read("out/labels/train/a_0_0_0_100_100.txt");
    };
    EXPECT_EQ(firstTile(""), "0 0.1 0.2 0.1 0.22 0.12 0.2\n");
    EXPECT_THAT(folder.read("out/report.json"), HasSubstr("--task pose"));
    EXPECT_EQ(firstTile(" --task detect"), "0 0.115 0.215 0.03 0.03\n");
    EXPECT_EQ(firstTile(" --task pose"), "0 0.115 0.215 0.03 0.03 0.11 0.21 2\n");
    EXPECT_EQ(run(concat("dataset set.json --format yolo --force --json", kTwoTiles))
                  .json()["labels_written"],
              1);
}

TEST_F(Dataset, AKeypointOutsideTheTileIsNotLabelled) {
    savePicture("set/a.png", {200, 100});
    write("set/a.txt", "0 0.5 0.5 0.6 0.4 0.3 0.5 0.75 0.5");
    write("set/data.yaml", "kpt_shape: [2, 2]\nflip_idx: [1, 0]\nnames: [thing]");
    run(concat("dataset set", kTwoTiles));
    EXPECT_EQ(folder.read("out/labels/train/a_0_0_0_100_100.txt"),
              "0 0.7 0.5 0.6 0.4 0.6 0.5 2 0 0 0\n");
    EXPECT_THAT(folder.read("out/data.yaml"), HasSubstr("kpt_shape: [2, 3]\nflip_idx: [1, 0]"));
}

TEST_F(Dataset, CachedCopiesAreNoImagesAndTwinsShareTheirSplit) {
    for (const char* name : {"a.png", "a.npy", "a.tif", "b.npy"})
        savePicture(concat("set/", name));
    for (const int seed : {0, 1, 2, 3}) {
        run(concat("dataset set --force --val 0.5 -o out --seed ", seed));
        const Json tiles = read("out/manifest.json")["tiles"];
        ASSERT_EQ(column(tiles, "source"), R"(["a.png", "a.tif", "b.npy"])"_j);
        EXPECT_EQ(tiles[0]["split"], tiles[1]["split"]);
    }
}

TEST_F(Dataset, AClassBeyondTheNamesAndAnImageThatCannotBeReadAreReported) {
    savePicture("set/a.png");
    write("set/a.txt", "3 0.5 0.5 0.1 0.1");
    write("set/data.yaml", "names: [ship]");
    EXPECT_THAT(run("dataset set --plan").err,
                HasSubstr("its class is 3, and the names end at class 0"));
    write("set/b.heic", "a phone's photograph");
    EXPECT_THAT(run("dataset set -o out").err, HasSubstr("1 image failed"));
}

TEST_F(Dataset, AHalfTurnedPhotographFollowsTheQuarterTurnedOnes) {
    for (const char* name : {"exif-3.jpg", "exif-6.jpg", "exif-8.jpg"})
        std::filesystem::copy(concat(WARPLENS_FIXTURES "/files/", name), name);
    const auto exportWith = [&](const std::map<std::string, bool>& asStored,
                                const char* options = "") {
        Json set{{"annotations", R"([{"image_id": 0, "category_id": 1, "bbox": [0, 0, 1, 1]}])"_j}};
        for (const auto& [name, stored] : asStored) {
            const Size size = readImage(name, {.ignoresOrientation = stored}).pixels.size();
            const std::size_t id = set["images"].size();
            set["images"].push_back(
                {{"id", id}, {"file_name", name}, {"width", size.width}, {"height", size.height}});
        }
        write("set.json", set.dump());
        return run(concat("dataset set.json --force -o out ", options)).err;
    };
    const auto wasCutAsStored = [&] {
        return load("out/" + read("out/manifest.json")["tiles"][0]["file"].get<std::string>()) !=
               load("exif-3.jpg");
    };
    for (const bool stored : {false, true}) {
        exportWith({{"exif-3.jpg", stored}, {"exif-6.jpg", stored}});
        EXPECT_EQ(wasCutAsStored(), stored);
    }
    EXPECT_THAT(exportWith({{"exif-3.jpg", true}}), HasSubstr("--orientation stored"));
    EXPECT_FALSE(wasCutAsStored());
    exportWith({{"exif-3.jpg", true}}, "--orientation stored");
    EXPECT_TRUE(wasCutAsStored());
    EXPECT_THAT(exportWith({{"exif-3.jpg", true}, {"exif-6.jpg", true}, {"exif-8.jpg", false}}),
                AllOf(HasSubstr("say which with --orientation"), HasSubstr("1 image failed")));
}

TEST_F(Dataset, AScribbleIsABadLabelAndNoLongWait) {
    Dice dice(1);
    Json points;
    for (int i = 0; i < 4000; ++i)
        points.push_back(dice.between(0, 100));
    writeCoco(Json::array({{{"segmentation", {points}}}}).dump());
    EXPECT_THAT(run("dataset set.json --plan").err, HasSubstr("too tangled"));
}

TEST_F(Dataset, InputsThatWouldOutgrowTheirJobAreRefusedOrCutShort) {
    savePicture("set/a.png");
    write("set/data.yaml", "names: [" + std::string(2'000'000, ',') + ']');
    EXPECT_THAT(run("dataset set --plan").err, HasSubstr("the limit for such a file is 1 MB"));
    write("set/data.yaml", "names: [a]\nlabel_mapping: &loop [*loop]");
    EXPECT_THAT(run("dataset set --plan").err, HasSubstr("nest or repeat too much"));
    write("set/data.yaml", "names: [a]");
    std::string lines;
    for (int i = 0; i < 5000; ++i)
        lines += "x\n";
    write("set/a.txt", lines);
    EXPECT_LT(run("dataset set --plan --json").json()["issues"].size(), 200);
}

} // namespace
} // namespace warplens::test
