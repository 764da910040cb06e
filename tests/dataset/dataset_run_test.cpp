// Exports of whole sets: their files, and runs that fail, are killed or are split.

#include "gpu/core/parallel.h"
#include "tests/dataset/dataset_fixture.h"

#include <csignal>
#include <set>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warplens::test {
namespace {

class DatasetRun : public Dataset {
protected:
    void writeMany(unsigned count) {
        std::vector<std::string> names;
        for (unsigned i = 0; i < count; ++i) {
            names.push_back(concat("in/", i, "/frame.png"));
            savePicture(names.back(), {180, 100}, i);
        }
        writeCocoOf(names);
    }
};

TEST_F(DatasetRun, TheManifestLeadsFromEachTileToTheSamePixelsOfItsSource) {
    writeMany(3);
    save("in/1/frame.png", Dice(5).noise(PixelType::U16, {1, 1, 100, 180}, Packing::Interleaved));
    ASSERT_EQ(run(concat("dataset set.json", kTwoTiles)).status, 0);
    const Json tiles = read("out/manifest.json")["tiles"];
    ASSERT_EQ(tiles.size(), 6);
    for (const Json& tile : tiles) {
        const Tensor source = readImage(tile["source"].get<std::string>()).pixels;
        EXPECT_EQ(load("out/" + tile["file"].get<std::string>()),
                  valuesOf(source.view().crop({tile["origin"][0], tile["origin"][1], 100, 100})));
    }
}

TEST_F(DatasetRun, APlainFolderIsCutToo) {
    savePicture("photos/a.png");
    ASSERT_EQ(run(concat("dataset photos --tile-format jpeg", kTwoTiles)).status, 0);
    EXPECT_EQ(readImage("out/images/a_0_80_0_180_100.jpg").facts.format, "JPEG");
}

TEST_F(DatasetRun, AnIgnoredEmptyTileGetsNoFile) {
    cut(R"([{"bbox": [5, 5, 9, 9]}])", "--skip-empty");
    EXPECT_EQ(contents("out/images").size(), 1);
    EXPECT_EQ(read("out/annotations.json")["images"].size(), 1);
}

TEST_F(DatasetRun, SplitsGoBySourceImage) {
    writeMany(10);
    ASSERT_EQ(run(concat("dataset set.json --val 0.3", kTwoTiles)).status, 0);
    std::map<std::string, std::set<std::string>> sources;
    const Json tiles = read("out/manifest.json")["tiles"];
    for (const Json& tile : tiles)
        sources[tile["split"]].insert(tile["source"].get<std::string>());
    EXPECT_EQ(sources["val"].size(), 3);
    EXPECT_EQ(sources["train"].size(), 7);
    EXPECT_EQ(read("out/annotations_val.json")["images"].size(), 6);
}

TEST_F(DatasetRun, NamesInTheLabelsCannotLeadOutOfTheFolder) {
    savePicture("a.png");
    savePicture("deep/er/b.png");
    writeCocoOf(
        {"../../a.png", folder / "a.png", "..\\..\\a.png", "b.png", "..", "x/../../../../y"});
    std::filesystem::create_directory("out");
    const auto outside = [&] {
        std::vector<std::string> names = folder.listing();
        std::erase_if(names, [](const std::string& name) { return name.starts_with("out/"); });
        return names;
    };
    const std::vector<std::string> before = outside();
    run(concat("dataset set.json --images deep/er --format yolo", kTwoTiles));
    EXPECT_EQ(outside(), before);
    EXPECT_EQ(contents("out/images/train").size(), 8);
}

TEST_F(DatasetRun, OneBadImageIsReportedAndTheRestGoOn) {
    writeMany(3);
    write("in/1/frame.png", folder.read("in/1/frame.png").substr(0, 900));
    const Outcome outcome = run(concat("dataset set.json", kTwoTiles));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("4 tiles with 4 labels from 2 images; 1 image failed"));
    EXPECT_EQ(read("out/report.json")["issues"][0]["image"], "in/1/frame.png");
    savePicture("in/1/frame.png");
    const Json again = run(concat("dataset set.json --json", kTwoTiles)).json();
    EXPECT_EQ(again["resumed"], 2);
    EXPECT_EQ(again["tiles"], 6);
}

TEST_F(DatasetRun, AMendedImageOfAYoloSetIsTheOnlyOneCutAgain) {
    savePicture("set/a.png");
    write("set/b.png", "no picture, and so no size");
    for (const char* name : {"set/a.txt", "set/b.txt"})
        write(name, "0 0.1 0.1 0.1 0.1");
    EXPECT_EQ(run("dataset set -o out").status, 2);
    savePicture("set/b.png");
    const Json again = run("dataset set -o out --json").json();
    EXPECT_EQ(again["resumed"], 1);
    EXPECT_EQ(again["labels_written"], 2);
}

TEST_F(DatasetRun, AnEarlierExportIsReplacedOnlyWithConsentAndOtherFilesStay) {
    writeMany(1);
    run(concat("dataset set.json", kTwoTiles));
    write("out/images/mine.txt", "mine");
    const auto before = contents("out");
    EXPECT_THAT(run("dataset set.json -o out").err, HasSubstr("--force"));
    EXPECT_EQ(contents("out"), before);
    EXPECT_EQ(run("dataset set.json -o out --force").status, 0);
    EXPECT_THAT(contents("out/images"),
                ElementsAre(testing::Key("frame_0_0_0_180_100.png"), testing::Key("mine.txt")));
    EXPECT_THAT(run("dataset set.json -o . --force").err,
                HasSubstr("the data set itself is there"));
}

TEST_F(DatasetRun, AKilledRunResumesWithTheSameResult) {
    writeMany(6);
    // Its tiles are larger than the others', and so the first to pass the limit.
    save("in/4/frame.png", Dice(5).noise(PixelType::U16, {1, 3, 100, 180}, Packing::Interleaved));
    run("dataset set.json --tile 100 -o whole");
    const pid_t child = fork();
    if (child == 0) {
        leaveCoresFree(cpuThreadCount());
        std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
        const rlimit small{45'000, 45'000};
        setrlimit(RLIMIT_FSIZE, &small);
        _exit(run("dataset set.json --tile 100 -o out").status);
    }
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_EQ(WTERMSIG(status), SIGKILL);
    EXPECT_FALSE(contents("out").contains("annotations.json"));
    EXPECT_THAT(run("dataset set.json --tile 90 -o out").err, HasSubstr("with other settings"));
    std::filesystem::copy("out", "forced", std::filesystem::copy_options::recursive);
    write("forced/images/frame_5_0_0_100_100.png", "of an image with no record");
    run("dataset set.json -o forced --force");
    EXPECT_EQ(contents("forced/images").size(), 6);
    // As a power cut can leave it.
    write("out/images/frame_0_0_0_100_100.png", "short");
    EXPECT_GE(run("dataset set.json --tile 100 -o out --json").json()["resumed"], 2);
    EXPECT_TRUE(contents("out") == contents("whole"));
}

TEST_F(DatasetRun, ShardsAndAMergeGiveOneRunsResult) {
    writeMany(7);
    for (const std::string format : {"coco", "yolo"}) {
        const std::string line = "dataset set.json --tile 100 --val 0.3 --format " + format;
        run(concat(line, " -o whole-", format));
        for (const char* shard : {"2/3", "0/3"})
            ASSERT_EQ(run(concat(line, " --shard ", shard, " -o ", format)).status, 0);
        EXPECT_THAT(run("dataset --merge -o " + format).err, HasSubstr("a shard has not finished"));
        run(concat(line, " --shard 1/3 -o ", format));
        EXPECT_THAT(run("dataset --merge --val 0.5 -o " + format).err,
                    HasSubstr("val 0.3, not 0.5"));
        ASSERT_EQ(run("dataset --merge -o " + format).status, 0);
        EXPECT_TRUE(contents(format) == contents("whole-" + format));
    }
}

} // namespace
} // namespace warplens::test
