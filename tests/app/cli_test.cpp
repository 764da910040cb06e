#include "app/export/command_line.h"
#include "app/export/export.h"
#include "tests/support/command_line.h"
#include "tests/support/file_fixtures.h"

namespace warplens::test {
namespace {

TEST_F(CommandLine, DevicesSaysWhyThereIsNoGpu) {
    EXPECT_THAT(run("devices").out,
                AllOf(HasSubstr("no NVIDIA GPU was found"), HasSubstr("auto chooses cpu")));
    EXPECT_EQ(run("devices --json").json()["backends"][0]["available"], false);
}

TEST_F(CommandLine, WarpsOnEachBackend) {
    for (const std::string backend : {"auto", "cpu", "reference"}) {
        const Outcome outcome = run(
            "warp row.png --matrix '1 0 0.5 0 1 0' --convention inverse --mode cubic --fill 100 "
            "--check --json --force -o out.npy --backend " +
            backend);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(outcome.json()["passed"], true);
        EXPECT_THAT(load("out.npy"), ElementsAre(6, 25, 30, 71));
    }
    ASSERT_EQ(
        run("warp row.png --matrix -1,0,3,0,1,0 --size 5x1 --padding wrap -o flipped.png").status,
        0);
    EXPECT_THAT(load("flipped.png"), ElementsAre(40, 30, 20, 10, 40));
}

TEST_F(CommandLine, AutoSaysWhatItChoseAndCudaDoesNotPretend) {
    EXPECT_THAT(run("warp row.png --matrix 1,0,0,0,1,0 -o a.png").err,
                AllOf(HasSubstr("backend: cpu"), HasSubstr("no NVIDIA GPU")));
    const Outcome refused = run("warp row.png --matrix 1,0,0,0,1,0 --backend cuda -o b.png");
    EXPECT_EQ(refused.status, 3);
    EXPECT_THAT(folder.listing(), ElementsAre("a.png", "row.png"));
}

TEST_F(CommandLine, CheckCatchesAWrongBackend) {
    FakeGpu gpu{.wrongPixel = Pixel{2, 0}};
    const Outcome outcome =
        run("warp row.png --matrix 1,0,0,0,1,0 --check --json -o a.png", gpu.factory());
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.json()["mismatches"], 1);
    EXPECT_EQ(outcome.json()["worst"]["x"], 2);
}

TEST_F(CommandLine, SamplesInEachUnit) {
    save("grid.npy", gridOf({3, 1}, {-1, 0, 0, 0, 1, 0}));
    const auto sampled = [](const std::string& options) {
        EXPECT_EQ(
            run("sample row.png --grid grid.npy --check --force -o out.npy " + options).status, 0);
        return load("out.npy");
    };
    EXPECT_THAT(sampled(""), ElementsAre(5, 25, 20));
    EXPECT_THAT(sampled("--align-corners"), ElementsAre(10, 25, 40));
    EXPECT_THAT(sampled("--padding border"), ElementsAre(10, 25, 40));
    EXPECT_THAT(sampled("--grid-units pixels"), ElementsAre(0, 10, 20));
    EXPECT_THAT(sampled("--grid-units flow"), ElementsAre(0, 20, 40));
}

TEST_F(CommandLine, PlansAndCutsTiles) {
    EXPECT_EQ(run("slice --plan --source-size 922x400 --tile 512x512 --json").json()["tiles"],
              Json::parse("[[0, 0, 512, 400], [410, 0, 922, 400]]"));
    EXPECT_EQ(run("slice --plan --source-size 3840x2160 --json").json()["tiles"].size(), 18);
    EXPECT_EQ(run("slice row.png --plan --tile 3x1 --overlap 0").out, "0 0 3 1\n1 0 4 1\n");
    ASSERT_EQ(run("slice row.png --tile 3x2 --overlap 0,0 --check -o batch.npy").status, 0);
    EXPECT_THAT(valuesOf(readImage("batch.npy", {Layout::CHW}).pixels.view()),
                ElementsAre(10, 20, 30, 114, 114, 114, 20, 30, 40, 114, 114, 114));
    ASSERT_EQ(run("slice row.png --tile 3x2 -o tiles/").status, 0);
    EXPECT_THAT(load("tiles/row_1_0_4_1.png"), ElementsAre(20, 30, 40));
    EXPECT_THAT(run("slice row.png --tile 3x2 -o tiles").err, HasSubstr("--force"));
    folder.write("tiles/row_notes.txt", "mine");
    ASSERT_EQ(run("slice row.png --tile 4x1 -o tiles --force").status, 0);
    EXPECT_THAT(folder.listing(),
                ElementsAre("batch.npy", "row.png", "tiles", "tiles/manifest.json",
                            "tiles/row_0_0_4_1.png", "tiles/row_notes.txt"));
}

TEST_F(CommandLine, DiffsFiles) {
    save("other.png", tensorOf(PixelType::U8, {1, 1, 1, 4}, {10, 21, 33, 40}));
    EXPECT_EQ(run("diff row.png row.png").status, 0);
    EXPECT_EQ(run("diff row.png other.png --tolerance 3").status, 0);
    const Outcome outcome = run("diff row.png other.png --json --heatmap heat.png");
    EXPECT_EQ(outcome.status, 1);
    const Json json = outcome.json();
    EXPECT_EQ(Json({json["passed"], json["max_error"], json["mean_error"], json["mismatches"],
                    json["worst"]["x"]}),
              Json({false, 3, 1, 2, 2}));
    EXPECT_THAT(valuesOf(readImage("heat.png").pixels.view().channels(0, 1)),
                ElementsAre(0, testing::Gt(0), testing::Gt(200), 0));
}

TEST_F(CommandLine, DiffsEachFloatByItsOwnMagnitudeAndNeverPassesNan) {
    const auto against = [](const Values& values) {
        save("a.npy", tensorOf(PixelType::F32, {1, 1, 1, 2}, {1000, 0}));
        save("b.npy", tensorOf(PixelType::F32, {1, 1, 1, 2}, values));
        return run("diff a.npy b.npy --json").json();
    };
    EXPECT_EQ(against({1000.009, 0})["passed"], true);
    EXPECT_EQ(against({1000.011, 0})["passed"], false);
    EXPECT_EQ(against({1000, 0.009})["passed"], false);
    const Json json = against({0, NAN});
    EXPECT_EQ(Json({json["max_error"], json["mismatches"], json["worst"]["x"]}),
              Json({nullptr, 2, 1}));
}

TEST_F(CommandLine, DiffsWhatFloat32CannotTellApart) {
    const auto diff = [](const char* a, const char* b) {
        return run(concat("diff --json '" WARPLENS_FIXTURES "/files/", a,
                          "' '" WARPLENS_FIXTURES "/files/", b, '\''))
            .json();
    };
    EXPECT_EQ(diff("large.npy", "large-plus-1.npy")["max_error"], 1);
    EXPECT_EQ(diff("large-plus-1.npy", "large-plus-1.npy")["passed"], true);
}

TEST_F(CommandLine, ConvertsMatrices) {
    const Json json =
        run("matrix '[[2, 0, 0.5], [0, 2, 0.5]]' --source-size 4x2 --size 8x4 --json").json();
    EXPECT_EQ(json["inverse"], Json::parse("[[0.5, 0, -0.25], [0, 0.5, -0.25]]"));
    EXPECT_EQ(json["theta"], Json::parse("[[1, 0, 0], [0, 1, 0]]"));
    EXPECT_NEAR(json["theta_aligned"][0][0], 3.5 / 3, 1e-12);
    EXPECT_EQ(run("matrix -1,0,3,0,1,0 --source-size 4x2 --json").json()["theta"],
              Json::parse("[[-1, 0, 0], [0, 1, 0]]"));
}

TEST_F(CommandLine, BadInputNamesTheCauseAndWritesNothing) {
    save("three.npy", Dice(1).noise(PixelType::F32, {1, 3, 3, 3}, Packing::Planar));
    const std::string warp = "warp row.png -o out.png --matrix ";
    for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
             {"warp absent.png --matrix 1,0,0,0,1,0 -o out.png", "absent.png: it cannot be read"},
             {warp + "1,2,0,2,4,0", "singular"},
             {warp + "absent.txt", "absent.txt: it cannot be read"},
             {warp + "1,0,0,0,1,0 --size 900000x900000", "of memory"},
             {warp + "1,0,0,0,1,0 --fill 1,2", "2 values were given for 1 channel"},
             {warp + "1,0,0,0,1,0 --mode best", "\"best\" is not one of"},
             {"warp three.npy --matrix 1,0,0,0,1,0 -o out.npy", "--layout"},
             {"warp row.png --matrix 1,0,0,0,1,0 -o row.png", "--force"},
             {"sample row.png --grid three.npy -o out.png", "a grid has the shape"},
             {"slice row.png --tile 2x1 --overlap 1 -o tiles", "overlap: it must be"},
             {"slice row.png", "-o"},
             {"diff row.png sample:numbered", "its shape is (4, 4)"},
             {"warp row.png -o out.png", "--matrix is required"},
             {"", "Usage"}}) {
        const Outcome outcome = run(line);
        EXPECT_EQ(outcome.status, 2) << line;
        EXPECT_THAT(outcome.err, HasSubstr(cause)) << line;
        EXPECT_EQ(outcome.out, "") << line;
    }
    EXPECT_EQ(run("warp row.png --matrix 1,0,0,0,1,0 -o no/such/out.png").status, 3);
    EXPECT_THAT(folder.listing(), ElementsAre("row.png", "three.npy"));
}

TEST_F(CommandLine, ReplaysASessionOnOneFileOrMany) {
    ASSERT_EQ(
        run("warp row.png --matrix 1,0,1,0,1,0 --fill 7 --save-session s.warplens -o first.png")
            .status,
        0);
    ASSERT_EQ(run("run s.warplens -o again.png").status, 0);
    EXPECT_THAT(load("again.png"), ElementsAre(7, 10, 20, 30));

    std::filesystem::create_directory("more");
    save("more/row.png", tensorOf(PixelType::U8, {1, 1, 1, 2}, {1, 2}));
    const Outcome outcome = run("run s.warplens row.png absent.png more/row.png -o all --json");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.json()["results"][1]["error"].get<std::string>(), HasSubstr("absent.png"));
    EXPECT_THAT(load("all/row_warped.png"), ElementsAre(7, 10, 20, 30));
    EXPECT_THAT(load("all/row_warped_2.png"), ElementsAre(7, 1));
}

TEST_F(CommandLine, TheCopiedCommandGivesTheDocumentsOutput) {
    save("it's $a (b).png", Dice(1).noise(PixelType::U8, {1, 3, 20, 30}, Packing::Planar));
    Document document{InputFile::load("it's $a (b).png")};
    const stage::Warp warp{{{-0.9, 0.2, 0.1, 0.3, 1.1, 0}}, Convention::Theta,     Size{17, 19},
                           Interpolation::Bicubic,          WarpPadding::Constant, {1, 2, 3}};
    GridRecipe swirl{.base = GridBase::Swirl, .size = Size{9, 9}};
    swirl.meshOffsets[12] = {0.3, 0.1};
    const stage::Slice slice{Size{16, 25}, Point{0.29, 0}, TileOrder::Columns, true, Fill{5}};
    document.sides[0].overrides = {.mode = Interpolation::Bilinear, .alignCorners = false};
    Backends backends(withoutGpu);

    for (const Stage& operation :
         {Stage{warp}, Stage{sampleOf(swirl, {Interpolation::Nearest, GridPadding::Border, true})},
          Stage{slice}}) {
        document.pipeline = {operation};
        const std::string command = commandLine(document);
        ASSERT_EQ(run(command.substr(command.find(' '))).status, 0) << command;
        const std::string name = suggestedOutputName(document);
        exportResult(document, backends.nearest(std::nullopt), {"own " + name}, ignoreProgress);
        const std::string inside =
            operation.as<stage::Slice>() ? "/it's $a (b)_14_0_30_20.png" : "";
        EXPECT_EQ(load(name + inside), load(concat("own ", name, inside))) << command;
    }
}

TEST_F(CommandLine, InfoSaysWhatAFileHoldsAsStored) {
    const Json info = run("info --json " + fixtureFile("huge-values.npy").string()).json();
    EXPECT_EQ(info["format"], "npy");
    EXPECT_EQ(info["shape"], Json::parse("[1, 2]"));
    EXPECT_EQ(info["type"], "int64");
    EXPECT_EQ(info["min"], -7);
    EXPECT_EQ(info["max"].get<Index>(), (Index{1} << 62) + 1);
    EXPECT_EQ(info["rounded"], true);
    EXPECT_THAT(run("info row.png").out, HasSubstr("values  10 to 40"));
}

TEST_F(CommandLine, ConvertTakesTheReadingOptions) {
    const std::string archive = fixtureFile("two.npz");
    const Outcome undecided = run("convert " + archive + " -o a.npy");
    EXPECT_EQ(undecided.status, 2);
    EXPECT_THAT(undecided.err, HasSubstr("say which with --key"));
    ASSERT_EQ(run("convert " + archive + " --key b -o a.npy").status, 0);
    EXPECT_EQ(load("a.npy"), ramp(3, 1));
    EXPECT_EQ(run("convert row.png -o a.npy").status, 2);
    EXPECT_EQ(load("a.npy"), ramp(3, 1));

    folder.write("dump.bin", "--\1\2\3_\4\5\6");
    const std::string raw = " --raw-shape 2x1x3 --layout hwc --raw-pitch 4 --raw-offset 2 --bgr";
    ASSERT_EQ(run("convert dump.bin -o dump.png" + raw).status, 0);
    EXPECT_THAT(load("dump.png"), ElementsAre(3, 6, 2, 5, 1, 4));
    EXPECT_EQ(run("diff dump.png dump.bin" + raw).status, 0);
    ASSERT_EQ(
        run("warp dump.bin --matrix 1,0,0,0,1,0 -o w.npy --save-session s.warplens" + raw).status,
        0);
    ASSERT_EQ(run("run s.warplens row.png -o replayed.png").status, 0);
    EXPECT_THAT(load("replayed.png"), ElementsAre(10, 20, 30, 40));
    EXPECT_THAT(run("info dump.bin").err, HasSubstr("--raw-shape"));
    EXPECT_THAT(run("info dump.bin --raw-type uint8").err, HasSubstr("3x3 hw"));
}

TEST_F(CommandLine, FloatsGoToPngOnlyWithAScaling) {
    save("floats.npy", tensorOf(PixelType::F32, {1, 1, 1, 4}, {-1, 0.5, 3, NAN}));
    const Outcome refused = run("convert floats.npy -o a.png");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("use .tif or .npy, or pick a --scale"));
    for (const auto& [scale, expected] : {std::pair<std::string, Values>{"range", {0, 96, 255, 0}},
                                          {"unit", {0, 128, 255, 0}},
                                          {"signed", {0, 191, 255, 0}},
                                          {"clip", {0, 1, 3, 0}}}) {
        ASSERT_EQ(run("convert floats.npy --force -o a.png --scale " + scale).status, 0);
        EXPECT_EQ(load("a.png"), expected) << scale;
    }
    ASSERT_EQ(
        run("warp floats.npy --matrix '1 0 1 0 1 0' --mode nearest --scale unit -o b.png").status,
        0);
    EXPECT_THAT(load("b.png"), ElementsAre(0, 0, 128, 255));
}

TEST_F(CommandLine, AFlowFileAndATableServeAsGrids) {
    const float flow[] = {1, 0, 1, 0, -2, 0, 0, 0};
    folder.write("move.flo", std::string("PIEH\4\0\0\0\1\0\0\0", 12) +
                                 std::string(reinterpret_cast<const char*>(flow), sizeof flow));
    ASSERT_EQ(run("sample row.png --grid move.flo -o a.npy").status, 0);
    EXPECT_THAT(load("a.npy"), ElementsAre(20, 30, 10, 40));
    folder.write("points.csv", "x;y;x;y\r\n2,5;0;0;0\r\n");
    ASSERT_EQ(run("sample row.png --grid points.csv --grid-units pixels -o b.npy").status, 0);
    EXPECT_THAT(load("b.npy"), ElementsAre(35, 10));
}

TEST_F(CommandLine, AfterADeviceFaultTheWorkGoesOnOnTheCpuUnlessCudaWasNamed) {
    for (const std::string action : {"allocate memory", "launch a kernel"}) {
        // The second batch item fails, so that part of the result is already there.
        save("two.npy", tensorOf(PixelType::U8, {2, 1, 1, 2}, {1, 2, 3, 4}));
        FakeGpu gpu{.faults = true, .faultyAction = action, .runsBeforeFault = 1};
        folder.write("out.npy", "earlier");
        const std::string command =
            "warp two.npy --layout nhwc --matrix '1 0 1 0 1 0' --force -o out.npy --json";
        const Outcome named = run(command + " --backend cuda", gpu.factory());
        EXPECT_EQ(named.status, 3);
        EXPECT_EQ(folder.read("out.npy"), "earlier");

        gpu.runs = 0;
        const Outcome automatic = run(command, gpu.factory());
        EXPECT_EQ(automatic.status, 0);
        EXPECT_THAT(automatic.err, HasSubstr("because the GPU could not " + action));
        EXPECT_EQ(automatic.json()["backend"], "cpu");
        EXPECT_THAT(load("out.npy"), ElementsAre(0, 1, 0, 3));
    }
}

TEST_F(CommandLine, ACopiedCommandReadsTheFileAsTheWindowDid) {
    const std::string name = folder.write("-$(x) 'a'.bin", "--\1\2\3_\4\5\6");
    const Document document{
        InputFile::load(name, {.layout = Layout::HWC, .raw = RawFormat{{}, {2, 1, 3}, 4, 2, true}}),
        {{stage::Warp{}}}};
    const Outcome outcome = run(commandLine(document).substr(std::size("warplens-cli")));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(valuesOf(readImage("-$(x) 'a'_warped.npy", {Layout::HWC}).pixels.view()),
                ElementsAre(3, 6, 2, 5, 1, 4));
}

} // namespace
} // namespace warplens::test
