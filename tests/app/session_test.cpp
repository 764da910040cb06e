#include "app/document/session.h"
#include "gpu/pipeline/text.h"
#include "tests/support/command_line.h"

namespace warplens::test {
namespace {

/// What the fixture of version 1 holds. Its warp and its tiles were set, but not in use.
Document busyDocument(const Scratch& folder) {
    GridRecipe recipe{GridBase::Swirl, Size{5, 6}, false, Affine::scaling(2, 3),
                      {{"angle", 7}},  "x*2",      "-y",  {folder / "grid.npy"},
                      GridUnits::Flow};
    recipe.meshOffsets[7] = {0.25, -0.5};
    recipe.typedPoints[{1, 2}] = {HUGE_VAL, 3};
    Pipeline stages = parsePipeline(R"(
        off warp 0.1,0.2,0.3,0.4,0.5,1e-17 convention=theta-aligned size=3x4 mode=bicubic padding=wrap fill=1,2.5,3
        off slice 7x8 overlap=0.29,0.5 order=columns fill=9
        off slice auto order=columns fill=9)");
    stages.insert(stages.begin() + 1,
                  {sampleOf(recipe, {Interpolation::Nearest, GridPadding::Reflection, true})});
    return {{folder / "in/a b.npy", {Layout::CHW}},
            stages,
            {Side{BackendKind::Cpu,
                  {Interpolation::Nearest, WarpPadding::Border, GridPadding::Border, true}},
             Side{{}, {}, {folder / "theirs.png"}}},
            0.5};
}

Document released(const Scratch& folder, const std::string& name) {
    return readSession(
        folder.write("moved.warplens", readTextFile(Path(WARPLENS_FIXTURES) / name, 100'000)));
}

TEST(Sessions, KeepEverySetting) {
    const Scratch folder;
    Document document = busyDocument(folder);
    document.sides[1].pipeline = parsePipeline("normalize std=0.5 | off channels reverse");
    saveSession(folder / "s.warplens", document, Overwrite::Refuse);
    EXPECT_TRUE(readSession(folder / "s.warplens") == document);
}

TEST(Sessions, EveryVersionStaysReadableAndItsPathsAreRelative) {
    const Scratch folder;
    const std::string wanted = formatSession(busyDocument(folder), folder.path());
    EXPECT_THAT(wanted, HasSubstr("\"in/a b.npy\""));
    for (const char* name : {"version-1.warplens", "version-2.warplens"})
        EXPECT_EQ(formatSession(released(folder, name), folder.path()), wanted) << name;
}

TEST(Sessions, HoldOnlyWhatIsInUse) {
    const Document document{{"/in/a.png"}, parsePipeline("letterbox 64x64 | to chw")};
    EXPECT_EQ(Json::parse(formatSession(document, "/in")), Json::parse(R"({
        "format": "warplens-session", "version": 2, "source": {"path": "a.png"},
        "pipeline": ["letterbox 64x64", "to chw"]})"));
}

TEST(Sessions, SayWhatIsWrong) {
    const auto problem = [](const std::string& rest) {
        return refusal(
            [&] { parseSession(R"({"format": "warplens-session", )" + rest + "}", "/", "s"); });
    };
    const std::string start = R"("version": 1, "source": {"path": "a.png"})";
    EXPECT_EQ(problem(start), "");
    EXPECT_THAT(problem(R"("version": 3)"), HasSubstr("update Warplens"));
    EXPECT_THAT(problem(R"("version": 1)"), HasSubstr("names no source"));
    EXPECT_THAT(problem(start + R"(, "warp": {"mode": "best"})"),
                HasSubstr("s: warp: mode: \"best\" is not one of"));
    EXPECT_THAT(problem(start + R"(, "slice": {"tile": [1]})"),
                HasSubstr("s: slice: tile: it must be a list of 2"));
    EXPECT_THAT(problem(start + ","), HasSubstr("not valid JSON"));
    EXPECT_THAT(problem(start + ", \"a\": " + std::string(5000, '[')), HasSubstr("nested"));
    EXPECT_THAT(problem(R"("version": 2, "source": {"path": "a.png"}, "pipeline": ["flop"])"),
                AllOf(HasSubstr("s: pipeline"), HasSubstr("flip")));
}

class Version1Sessions : public CommandLine {
protected:
    /// On row.png, which holds 10, 20, 30, 40.
    void write(const std::string& settings) {
        folder.write(
            "s.warplens",
            R"({"format": "warplens-session", "version": 1, "source": {"path": "row.png"},)" +
                settings + '}');
    }
};

TEST_F(Version1Sessions, OfEveryKindGiveWhatTheyGave) {
    const std::string shift =
        R"("warp": {"matrix": [[1, 0, 0.375], [0, 1, 0]], "convention": "inverse", "size": [2, 1]})";
    for (const auto& [settings, expected] : std::vector<std::pair<std::string, Values>>{
             {shift, {14, 24}},
             {shift + R"(, "rounding": "truncate")", {13, 23}},
             {shift + R"(, "rounding": "none")", {13.75, 23.75}},
             {shift + R"(, "sides": [{"mode": "nearest"}, {}])", {10, 20}},
             {R"("warp": {"like": "torch-area", "crop": [1, 0, 4, 1], "place": [1, 0, 3, 1],
                          "size": [4, 1], "fill": [7]})",
              {7, 25, 35, 7}},
             {R"("warp": {"like": "torch-nearest", "flip": "horizontal-first", "size": [3, 1]})",
              {40, 30, 20}},
             {R"("warp": {"like": "torch-nearest", "flip": "horizontal", "size": [3, 1]})",
              {30, 20, 10}},
             {R"("warp": {"like": "letterbox-pad", "size": [4, 2], "fill": [7]})",
              {10, 20, 30, 40, 7, 7, 7, 7}},
             {R"("warp": {"size": [2, 1]}, "sides": [{"like": "pillow-nearest"}, {}])", {20, 40}},
             {R"("operation": "grid", "grid": {"recipe": {"base": "formula", "formula_x": "-x"}})",
              {40, 30, 20, 10}},
             {R"("operation": "slice", "slice": {"tile": [3, 1], "overlap_x": 0})",
              {10, 20, 30, 20, 30, 40}}}) {
        write(settings);
        ASSERT_EQ(run("run s.warplens --force -o out.npy").status, 0) << settings;
        const Image output = readImage(
            "out.npy", {settings.find("slice") == std::string::npos ? Layout::HW : Layout::CHW});
        EXPECT_EQ(valuesOf(output.pixels.view()), expected) << settings;
    }
}

TEST_F(Version1Sessions, OfExplainStillUndoTheFilesValues) {
    save("theirs.npy", tensorOf(PixelType::F32, {1, 1, 1, 4}, {4, 9, 14, 19}));
    for (const auto& [bias, status] : {std::pair("-1", 0), {"0", 1}}) {
        write(concat(R"("sides": [{}, {"file": {"path": "theirs.npy"}, "values": {"gain": [0.5], )",
                     "\"bias\": [", bias, "]}}]"));
        EXPECT_EQ(run("check s.warplens").status, status) << bias;
    }
}

} // namespace
} // namespace warplens::test
