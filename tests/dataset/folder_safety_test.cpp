// What an export may remove or replace, and what happens when two want one folder.

#include "app/dataset/export_set.h"
#include "app/dataset/output_folder.h"
#include "app/dataset/read_labels.h"
#include "tests/dataset/dataset_fixture.h"

#include <future>

namespace warplens::test {
namespace {

using testing::Key;

class ExportFolder : public Dataset {
protected:
    void SetUp() override {
        Dataset::SetUp();
        savePicture("a.png");
        savePicture("b.png", {180, 100}, 2);
        writeCocoOf({"a.png", "b.png"});
    }

    /// Its result keeps the folder locked, as a run that is still at work would.
    static dataset::CutSummary startShard(dataset::Shard shard) {
        return dataset::cutImages(dataset::readLabels("set.json", {}), {.slice = {Size{100, 100}}},
                                  shard, "out", Overwrite::Refuse, ignoreProgress);
    }

    /// As Warplens 0.1 left it after the first of two shards of `dataset set.json --tile 180`.
    void writeFirstReleasesShard() {
        savePicture("out/images/a_0_0_0_180_100.png");
        write("out/.warplens-records/job.json", R"({"version":1,"settings":{"tile":[180,180],
    "overlap":[0.2,0.2],"order":"rows","min_area_ratio":0.1,"labels":"coco",
    "jpeg_quality":null,"skip_empty":false,"val":null,"seed":0},
    "fingerprint":"a464059bc2ba369a","images":2,"stems":["a_0","b_1"],"has_polygons":false,
    "keypoints":0,"categories":[{"id":1,"name":"car"}],"fields":{},"issues":[]})");
        Json record = R"({"source":"a.png",
    "stamp":"132-bb50a79087478c52","split":"","fields":{},
    "tiles":[{"labels":[{"category_id":0,"bbox":[70,0,40,20],"area":800,"segmentation":[],
    "iscrowd":0}],"file":"images/a_0_0_0_180_100.png","box":[0,0,180,100],"bytes":309}],
    "size":[180,100],"issues":[]})"_j;
        record["tiles"][0]["bytes"] = std::filesystem::file_size("out/images/a_0_0_0_180_100.png");
        // The stamp is the file's length and a hash of its middle, which depend on the encoder.
        const std::string bytes = folder.read("a.png");
        record["stamp"] = concat(bytes.size(), '-', std::hex,
                                 dataset::hashOf(bytes.substr(bytes.size() / 2, 4096), 1));
        write("out/.warplens-records/0.json", record.dump());
    }
};

TEST_F(ExportFolder, ForceRemovesOnlyWhatTheEarlierExportWrote) {
    for (const std::string format : {"coco", "yolo", "dota"}) {
        const std::string line = concat("dataset set.json --format ", format, " -o ", format);
        ASSERT_EQ(run(line + " --tile 100 --val 0.5").status, 0);
        const std::string mine = format == "yolo" ? "annotations.json" : "data.yaml";
        for (const std::string& name : {mine, std::string("annotations_test.json")})
            write(concat(format, '/', name), "mine");
        ASSERT_EQ(run(line + " --force").status, 0);
        run(line + "-fresh");
        auto expected = contents(format + "-fresh");
        expected[mine] = expected["annotations_test.json"] = "mine";
        EXPECT_TRUE(contents(format) == expected) << format;
    }
}

TEST_F(ExportFolder, ForceKeepsALabelOrATileThatWasEdited) {
    for (const std::string name : {"labels/a_0_0_0_180_100.txt", "images/b_1_0_0_180_100.png"}) {
        std::filesystem::remove_all("out");
        ASSERT_EQ(run("dataset set.json --format yolo -o out").status, 0);
        const auto files = contents("out");
        const auto file = std::find_if(files.begin(), files.end(), [&](const auto& entry) {
            return entry.first.ends_with(Path(name).filename().string());
        });
        ASSERT_NE(file, files.end()) << name;
        // Of the same length, so that only its content tells.
        write("out/" + file->first, '1' + file->second.substr(1));
        const auto before = contents("out");
        EXPECT_THAT(run("dataset set.json --format yolo --force -o out").err,
                    HasSubstr(file->first));
        EXPECT_TRUE(contents("out") == before);
    }
}

TEST_F(ExportFolder, ForceKeepsTheEarlierExportIfNoImageCanBeCut) {
    ASSERT_EQ(run("dataset set.json -o out").status, 0);
    const auto before = contents("out");
    for (const char* name : {"a.png", "b.png"})
        write(name, "no longer a picture");
    EXPECT_EQ(run("dataset set.json --force -o out").status, 2);
    EXPECT_TRUE(contents("out") == before);
}

TEST_F(ExportFolder, AFileThatSomeoneAddedOrChangedIsNeverReplaced) {
    run("dataset set.json -o out");
    write("out/data.yaml", "mine");
    run("dataset set.json --format yolo -o edited");
    write("edited/data.yaml", folder.read("edited/data.yaml") + "  1: bus\n");
    for (const std::string name : {"out", "edited"}) {
        const auto before = contents(name);
        const Outcome outcome = run("dataset set.json --format yolo --force -o " + name);
        EXPECT_THAT(outcome.err, HasSubstr("data.yaml, which someone else wrote or changed"));
        EXPECT_TRUE(contents(name) == before);
    }
    run("dataset set.json --format yolo --shard 0/1 -o unfinished");
    write("unfinished/data.yaml", "mine");
    EXPECT_EQ(run("dataset --merge -o unfinished").status, 2);
    EXPECT_EQ(folder.read("unfinished/data.yaml"), "mine");
}

TEST_F(ExportFolder, SomeonesOriginalSetIsRefusedEvenWithForce) {
    savePicture("yolo/images/train/x.png");
    write("yolo/data.yaml", "names: [cat]");
    savePicture("dota/train/images/x.png");
    write("coco/instances.json", folder.read("set.json"));
    write("slices/manifest.json", R"({"format": "warplens-slices"})");
    for (const std::string name : {"yolo", "dota", "coco", "slices"}) {
        const auto before = contents(name);
        const Outcome outcome = run("dataset set.json --format yolo --force -o " + name);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr("choose another folder"));
        EXPECT_TRUE(contents(name) == before) << name;
    }
}

TEST_F(ExportFolder, WhileAShardRunsOnlyItsFellowsGetIn) {
    std::optional running = startShard({0, 2});
    for (const char* line : {"set.json --tile 100", "set.json --tile 90 --force", "--merge",
                             "set.json --tile 90 --force --shard 1/2"})
        EXPECT_THAT(run(concat("dataset -o out ", line)).err,
                    HasSubstr("another export is at work"));
    EXPECT_EQ(run("dataset set.json --tile 100 --force --shard 1/2 -o out").status, 0);
    running.reset();
    ASSERT_EQ(run("dataset --merge -o out").status, 0);
    run("dataset set.json --tile 100 -o whole");
    EXPECT_TRUE(contents("out") == contents("whole"));
}

TEST_F(ExportFolder, OfTwoExportsStartedTogetherOneIsRefused) {
    const auto exportWith = [](Index tile, const Path& into) {
        try {
            const auto cut = dataset::cutImages(dataset::readLabels("set.json", {}),
                                                {.slice = {Size{tile, tile}}}, {}, into,
                                                Overwrite::Refuse, ignoreProgress);
            return dataset::mergeRecords(*cut.folder, ignoreProgress).tiles;
        } catch (const Error&) {
            return Index{0};
        }
    };
    for (int round = 0; round < 5; ++round) {
        const std::string into = concat("out", round);
        auto other = std::async(std::launch::async, exportWith, 100, into);
        const std::array tiles{exportWith(180, into), other.get()};
        EXPECT_THAT(tiles, testing::AnyOf(ElementsAre(2, 0), ElementsAre(0, 4)));
        EXPECT_EQ(contents(into + "/images").size(), tiles[0] + tiles[1]);
    }
}

TEST_F(ExportFolder, ShardsWithForceReplaceAnExportOnlyOnce) {
    run("dataset set.json -o out");
    for (const char* shard : {"0/2", "1/2"})
        run(concat("dataset set.json --tile 100 --force -o out --shard ", shard));
    ASSERT_EQ(run("dataset --merge -o out").status, 0);
    EXPECT_EQ(contents("out/images").size(), 4);
}

TEST_F(ExportFolder, AnExportOfTheFirstReleaseIsReplaced) {
    write("out/manifest.json", R"({"format":"warplens-dataset","version":1,
    "settings":{"tile":[512,512],"overlap":[0.2,0.2],"order":"rows","min_area_ratio":0.1,
    "labels":"yolo","jpeg_quality":null,"skip_empty":false,"val":null,"seed":0},
"tiles":[
{"file":"images/train/a_0_0_0_180_100.png","source":"a.png","source_index":0,
    "source_size":[180,100],"origin":[0,0],"box":[0,0,180,100],"split":"train",
    "labels_file":"labels/train/a_0_0_0_180_100.txt"},
{"file":"images/train/b_1_0_0_180_100.png","source":"b.png","source_index":1,
    "source_size":[180,100],"origin":[0,0],"box":[0,0,180,100],"split":"train",
    "labels_file":"labels/train/b_1_0_0_180_100.txt"}
]}
)");
    write("out/report.json", R"({"format":"warplens-dataset-report",
    "version":1,"images":2,"failed_images":0,"tiles":2,"labels_written":2,
"issues":[
]}
)");
    write("out/data.yaml", R"(train: images/train
val: images/train  # there is no validation split, so its scores mean nothing
nc: 1
names:
  0: "car"
)");
    write("out/annotations_test.json", "mine");
    for (const char* name : {"a_0", "b_1"}) {
        write(concat("out/images/train/", name, "_0_0_180_100.png"), "a tile");
        write(concat("out/labels/train/", name, "_0_0_180_100.txt"), "its labels");
    }
    std::filesystem::copy("out", "edited", std::filesystem::copy_options::recursive);
    const std::string mine = "train: images/train\nval: images/val\nnames: [car]\n";
    write("edited/data.yaml", mine);
    EXPECT_EQ(run("dataset set.json -o edited --force").status, 0);
    EXPECT_EQ(folder.read("edited/data.yaml"), mine);
    EXPECT_THAT(run("dataset set.json -o out").err, HasSubstr("--force"));
    ASSERT_EQ(run("dataset set.json -o out --force").status, 0);
    EXPECT_THAT(contents("out"),
                ElementsAre(Key("annotations.json"), Key("annotations_test.json"),
                            Key("images/a_0_0_0_180_100.png"), Key("images/b_1_0_0_180_100.png"),
                            Key("manifest.json"), Key("report.json")));
}

TEST_F(ExportFolder, ARunOfTheFirstReleaseIsResumed) {
    writeFirstReleasesShard();
    EXPECT_THAT(run("dataset --merge -o out").err, HasSubstr("a shard has not finished"));
    EXPECT_EQ(run("dataset set.json --tile 180 -o out --json").json()["resumed"], 1);
    run("dataset set.json --tile 180 -o whole");
    EXPECT_TRUE(contents("out") == contents("whole"));
}

TEST_F(ExportFolder, WhatTheFirstReleaseMayHaveCutWronglyIsCutAgain) {
    // The content decides a file's format, so this is a TIFF, which may have bands or a place.
    savePicture("a.tif");
    std::filesystem::rename("a.tif", "a.png");
    writeFirstReleasesShard();
    const Json result = run("dataset set.json --tile 180 -o out --json").json();
    EXPECT_EQ(result["resumed"], 0);
    EXPECT_EQ(result["tiles"], 2);
}

} // namespace
} // namespace warplens::test
