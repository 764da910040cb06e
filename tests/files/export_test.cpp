#include "app/document/json_text.h"
#include "app/export/export.h"
#include "app/io/read.h"
#include "gpu/pipeline/text.h"
#include "tests/support/fake_gpu.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>

namespace warplens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Exports : public testing::Test {
protected:
    std::string run(const std::string& name, const Progress& progress = ignoreProgress) {
        return refusal([&] {
            exportResult(document, backends.nearest(std::nullopt),
                         {folder / name, Overwrite::Allow}, progress);
        });
    }

    void slice(Size tile) { document.pipeline = {{stage::Slice{.tile = tile, .pad = false}}}; }

    Scratch folder;
    Backends backends{withoutGpu};
    Document document = documentOn(
        Dice(1).noise(PixelType::U16, {1, 3, 700, 900}, Packing::Interleaved), "/in/photo.v2.png");
};

TEST_F(Exports, JoinTheirBandsSeamlessly) {
    stageOf<stage::Warp>(document).matrix = Affine::translation(0, -3);
    ASSERT_EQ(run("out.png"), "");
    EXPECT_EQ(valuesOf(readImage(folder / "out.png").pixels.view().crop({0, 0, 900, 697})),
              valuesOf(document.source.image->pixels.view().crop({0, 3, 900, 697})));
}

TEST_F(Exports, TilesAreNamedAsSahiNamesThemAndListedInTheManifest) {
    slice({512, 800});
    ASSERT_EQ(run("tiles"), "");
    EXPECT_THAT(folder.listing(),
                ElementsAre("tiles", "tiles/manifest.json", "tiles/photo.v2_0_0_512_700.png",
                            "tiles/photo.v2_388_0_900_700.png"));
    const Json manifest = Json::parse(folder.read("tiles/manifest.json"));
    EXPECT_EQ(manifest["version"], 1);
    EXPECT_EQ(manifest["tiles"], Json::parse("[[0, 0, 512, 700], [388, 0, 900, 700]]"));
    const Image tile = readImage(folder.path() / "tiles" / manifest["files"][1].get<std::string>());
    EXPECT_EQ(valuesOf(tile.pixels.view()),
              valuesOf(document.source.image->pixels.view().crop({388, 0, 512, 700})));
}

TEST_F(Exports, ReplacingTilesRemovesOnlyWhatTheEarlierExportWrote) {
    slice({400, 700});
    ASSERT_EQ(run("tiles"), "");
    folder.write("tiles/photo.v2_320_0_720_700.png", "retouched");
    folder.write("tiles/photo.v2_notes.png", "mine");
    Json manifest = Json::parse(folder.read("tiles/manifest.json"));
    manifest["files"][0] = "photo.v2_notes.png";
    folder.write("tiles/manifest.json", manifest.dump());
    slice({900, 700});
    ASSERT_EQ(run("tiles"), "");
    EXPECT_THAT(folder.listing(),
                ElementsAre("tiles", "tiles/manifest.json", "tiles/photo.v2_0_0_900_700.png",
                            "tiles/photo.v2_320_0_720_700.png", "tiles/photo.v2_notes.png"));
}

TEST_F(Exports, TilesOfAManifestWithoutSizesAreReplacedToo) {
    slice({512, 800});
    ASSERT_EQ(run("tiles"), "");
    Json manifest = Json::parse(folder.read("tiles/manifest.json"));
    manifest.erase("bytes");
    folder.write("tiles/manifest.json", manifest.dump());
    slice({900, 700});
    ASSERT_EQ(run("tiles"), "");
    EXPECT_THAT(folder.listing(),
                ElementsAre("tiles", "tiles/manifest.json", "tiles/photo.v2_0_0_900_700.png"));
}

TEST_F(Exports, SomeoneElsesManifestIsNeverReplaced) {
    slice({512, 800});
    folder.write("manifest.json", R"({"name": "my app"})");
    EXPECT_THAT(run("."), HasSubstr("never replaced"));
    EXPECT_THAT(folder.listing(), ElementsAre("manifest.json"));
}

TEST_F(Exports, ABatchIsPadded) {
    slice({512, 800});
    ASSERT_EQ(run("batch.npy"), "");
    const Image batch = readImage(folder / "batch.npy");
    EXPECT_EQ(batch.pixels.shape(), (Shape{2, 3, 800, 512}));
    EXPECT_EQ(valueAt(batch.pixels.view(), 1, 2, 699, 0),
              valueAt(document.source.image->pixels.view(), 0, 2, 699, 388));
    EXPECT_EQ(valueAt(batch.pixels.view(), 1, 2, 700, 0), 114);
}

TEST_F(Exports, CancellingAtAnyStepLeavesTheFolderAsItWas) {
    folder.write("out.npy", "earlier");
    for (const auto& [operation, name] : {std::pair("warp", "out.npy"),
                                          {"slice 512x512", "out.npy"},
                                          {"slice 512x512", "tiles"},
                                          {"slice 512x512", "."}}) {
        document.pipeline = parsePipeline(operation);
        for (const double share : {0.0, 0.5}) {
            EXPECT_EQ(run(name, [&](double done) { done >= share ? cancelWork() : void(); }),
                      "cancelled");
            EXPECT_THAT(folder.listing(), ElementsAre("out.npy"));
            EXPECT_EQ(folder.read("out.npy"), "earlier");
        }
    }
}

TEST_F(Exports, AFailedWriteLeavesTheFolderAsItWas) {
    folder.write("out.tif", "earlier");
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{100'000, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    std::vector problems{run("out.tif"), run("out.png"), run("out.npy")};
    slice({512, 512});
    problems.push_back(run("tiles"));
    setrlimit(RLIMIT_FSIZE, &before);

    EXPECT_THAT(problems, testing::Each(HasSubstr("cannot be written: File too large")));
    EXPECT_THAT(folder.listing(), ElementsAre("out.tif"));
    EXPECT_EQ(folder.read("out.tif"), "earlier");
}

/// Runs `work` in a copy of this process, and returns how that ended.
int statusOfChild(const std::function<int()>& work) {
    const pid_t child = fork();
    if (child == 0)
        _exit(work());
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

TEST_F(Exports, AKillInTheMiddleOfAWriteLosesNothing) {
    for (const char* name : {"out.npy", "out.png", "out.tif"})
        folder.write(name, "earlier");
    slice({512, 512});
    ASSERT_EQ(run("tiles"), "");
    const std::string tile = folder.read("tiles/photo.v2_0_0_512_512.png");
    const std::vector<std::string> before = folder.listing();

    for (const std::string name : {"out.npy", "out.png", "out.tif", "new.png", "tiles", "new"}) {
        document.pipeline =
            parsePipeline(name.find('.') == std::string::npos ? "slice 512x512 pad=false" : "warp");
        const int status = statusOfChild([&] {
            std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
            const rlimit small{100'000, 100'000};
            setrlimit(RLIMIT_FSIZE, &small);
            return run(name).empty() ? 0 : 1;
        });
        EXPECT_EQ(WTERMSIG(status), SIGKILL) << name;
    }
    std::vector<std::string> after = folder.listing();
    std::erase_if(
        after, [](const std::string& name) { return name.find(".partial") != std::string::npos; });
    EXPECT_EQ(after, before);
    EXPECT_EQ(folder.read("tiles/photo.v2_0_0_512_512.png"), tile);
    for (const char* name : {"out.npy", "out.png", "out.tif"})
        EXPECT_EQ(folder.read(name), "earlier");
}

TEST_F(Exports, AReadOnlyFolderOrFileIsRefusedAndKept) {
    namespace fs = std::filesystem;
    fs::create_directory(folder / "locked");
    folder.write("locked/out.png", "earlier");
    fs::permissions(folder.write("kept.png", "earlier"), fs::perms{0444});
    fs::permissions(folder / "locked", fs::perms{0555});
    fs::permissions(folder.path(), fs::perms::all);
    EXPECT_EQ(0, statusOfChild([&] {
                  // Root may write anywhere.
                  if (geteuid() == 0 && setuid(65534) != 0)
                      return 2;
                  return run("locked/out.png").ends_with("Permission denied") &&
                                 run("kept.png").ends_with("Permission denied")
                             ? 0
                             : 1;
              }));
    fs::permissions(folder / "locked", fs::perms::owner_all);
    EXPECT_THAT(folder.listing(), ElementsAre("kept.png", "locked", "locked/out.png"));
    EXPECT_EQ(folder.read("locked/out.png") + folder.read("kept.png"), "earlierearlier");
}

} // namespace
} // namespace warplens::test
