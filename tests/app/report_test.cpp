#include "app/audit/live_code.h"
#include "app/dataset/located_set.h"
#include "app/document/pipeline_file.h"
#include "app/document/session.h"
#include "app/report/html.h"
#include "app/report/pack.h"
#include "app/report/report.h"
#include "gpu/pipeline/text.h"
#include "tests/support/command_line.h"

namespace warplens::test {
namespace {

using testing::Not;

class HandingOver : public CommandLine {
protected:
    /// row.png, flipped, against a file that holds these values.
    Document flipAgainst(const Values& values) {
        save("theirs.png", tensorOf(PixelType::U8, {1, 1, 1, 4}, values));
        Document document{InputFile::load("row.png")};
        document.pipeline = parsePipeline("flip horizontal");
        document.sides[1].file = InputFile::load("theirs.png");
        return document;
    }

    std::string pageOf(const report::Request& request,
                       const Backends::Factory& factory = withoutGpu) {
        Backends backends(factory);
        report::writeReport("r.html", request, backends, Overwrite::Allow, ignoreProgress);
        return folder.read("r.html");
    }

    /// Without the program's name.
    static std::string commandIn(const std::string& page) {
        constexpr std::string_view kStart = "<pre id=\"command\">warplens-cli ";
        std::string line = page.substr(page.find(kStart) + kStart.size());
        line.resize(line.find("</pre>"));
        for (const auto& [entity, letter] : {std::pair{"&quot;", "\""}, {"&#39;", "'"}}) {
            for (std::size_t at = 0; (at = line.find(entity)) != std::string::npos;)
                line.replace(at, std::strlen(entity), letter);
        }
        return line;
    }

    /// Packs it, and unpacks it once all that lay in the folder has gone.
    report::Unpacked sentAway(const Document& document, const Json& view = {}) {
        omissions = report::packSession("sent.warplenspack", document, view, Overwrite::Refuse,
                                        ignoreProgress);
        std::filesystem::rename("sent.warplenspack", elsewhere / "got.warplenspack");
        for (const std::string& name : folder.listing())
            std::filesystem::remove_all(folder / name);
        report::Unpacked unpacked = report::unpackSession(elsewhere / "got.warplenspack",
                                                          elsewhere / "got", ignoreProgress);
        loadFiles(unpacked.document);
        return unpacked;
    }

    void put(const Path& name, std::string_view text) const {
        std::filesystem::create_directories(folder.path() / name.parent_path());
        folder.write(name, text);
    }

    Scratch elsewhere;
    std::vector<std::string> omissions;
};

TEST_F(HandingOver, TextStaysText) {
    EXPECT_EQ(report::markup("<b title=\"{0}\">{0}</b>", "\"'<&{}").code(),
              "<b title=\"&quot;&#39;&lt;&amp;{}\">&quot;&#39;&lt;&amp;{}</b>");
    // A byte that is not UTF-8, a control character, a no-break space, and an accented letter.
    EXPECT_EQ(report::Html("\xff\x1b\u00a0é").code(), "\\xff\\x1b\u00a0é");
}

TEST_F(HandingOver, AReportGivesTheVerdictAndTheWorstPixelsValues) {
    EXPECT_THAT(pageOf({flipAgainst({40, 30, 27, 10})}),
                AllOf(HasSubstr("<h1>A and B differ.</h1>"), HasSubstr("1 of 4 pixels lies beyond"),
                      HasSubstr("values are only moved"), HasSubstr("It is at x 2, y 0"),
                      HasSubstr(R"(>20</td><td class="number">27</td><td class="number">7<)"),
                      HasSubstr("<pre>flip horizontal</pre>"), HasSubstr("Read from theirs.png"),
                      Not(HasSubstr(folder.path().string()))));
    EXPECT_THAT(pageOf({flipAgainst({40, 30, 20, 10})}),
                AllOf(HasSubstr("<h1>A and B agree.</h1>"), Not(HasSubstr("The worst pixel"))));
}

TEST_F(HandingOver, TheCommandRepeatsASessionThatIsUnsavedOrHasBeenEdited) {
    Document document = flipAgainst({40, 30, 27, 10});
    EXPECT_EQ(run(commandIn(pageOf({document})) + " --json").json()["max_error"], 7);
    saveSession("s.warplens", document, Overwrite::Refuse);
    const Path session = folder / "s.warplens";
    EXPECT_EQ(commandIn(pageOf({.document = document, .session = session})), "check s.warplens");
    document.tolerance = 7;
    const std::string page = pageOf({.document = document, .session = session});
    EXPECT_THAT(page, HasSubstr("A and B agree."));
    EXPECT_EQ(run(commandIn(page)).status, 0);
}

TEST_F(HandingOver, AReportNamesTheBackendThatReallyRan) {
    Document document = flipAgainst({40, 30, 20, 10});
    document.sides[0].backend = BackendKind::Cuda;
    const std::string page = pageOf({document});
    EXPECT_THAT(page, AllOf(HasSubstr("Computed by the SIMD backend"), Not(HasSubstr("CUDA"))));
    EXPECT_EQ(run(commandIn(page)).status, 0);
    FakeGpu gpu;
    EXPECT_THAT(pageOf({document}, gpu.factory()), HasSubstr("Computed by the CUDA backend"));
}

TEST_F(HandingOver, SidesOfDifferentSizesAreStillShown) {
    Document document = flipAgainst({40, 30, 20, 10});
    document.pipeline = parsePipeline("crop 0,0,2,1");
    EXPECT_THAT(pageOf({document}),
                AllOf(HasSubstr("cannot be compared"), HasSubstr("<p>theirs.png is 4x1"),
                      HasSubstr("alt=\"Side A\""), HasSubstr("alt=\"Side B\"")));
}

TEST_F(HandingOver, AnAuditsReportShowsTheLineAndRepeatsTheAudit) {
    put("src/k.cu", "one\r\nif (a<b) two;\r\nthree\r\n");
    Document document = flipAgainst({40, 30, 27, 10});
    const SharedImage output = document.sides[1].file.image;
    document.sides[1].setCode({{folder / "src/k.cu"}});
    const audit::Report audited{
        .code = {.ranOn = audit::RanOn::Emulated,
                 .entry = "flip",
                 .parameters = {{"n", "int", "source_width"}},
                 .files = {folder / "src/k.cu"}},
        .findings = {{"offset", "It is shifted.", "x = n - 1 - x;", {folder / "src/k.cu", 2}}},
        .cases = 3};
    const audit::Task task(document.source.image, document.pipeline);
    const std::string page = pageOf(
        {audit::withCodeOutput(document, task, output, audit::RanOn::Emulated), {}, audited});
    EXPECT_THAT(page, AllOf(HasSubstr("1 fault in 3 cases, emulated on the CPU: offset."),
                            HasSubstr("k.cu:2"), HasSubstr("blamed\"><i>2</i>if (a&lt;b) two;\n"),
                            HasSubstr("x = n - 1 - x;"), HasSubstr("source_width"),
                            Not(HasSubstr(folder.path().string()))));
    EXPECT_THAT(commandIn(page), AllOf(testing::StartsWith("audit '{"), HasSubstr("\"src/k.cu\""),
                                       Not(HasSubstr("emulated"))));
    EXPECT_THAT(pageOf({document, {}, audited}), HasSubstr("It gave no output to show."));
}

TEST_F(HandingOver, NothingReplacesAnInputOrIsLeftByACancel) {
    const Document document = flipAgainst({40, 30, 20, 10});
    const std::vector<std::string> before = folder.listing();
    Backends backends(withoutGpu);
    const Progress cancel = [](double) { cancelWork(); };
    const auto cancelsLate = [](double share) { share > 0.3 ? cancelWork() : void(); };
    EXPECT_THAT(refusal([&] {
                    report::writeReport("./row.png", {document}, backends, Overwrite::Allow,
                                        cancel);
                }),
                HasSubstr("also reads"));
    EXPECT_THAT(
        refusal([&] { report::packSession("theirs.png", document, {}, Overwrite::Allow, cancel); }),
        HasSubstr("also reads"));
    EXPECT_THROW(report::writeReport("r.html", {document}, backends, Overwrite::Allow, cancel),
                 Error);
    EXPECT_THROW(report::packSession("p.warplenspack", document, {}, Overwrite::Allow, cancelsLate),
                 Error);
    const Path pack = elsewhere / "p.warplenspack";
    report::packSession(pack, document, {}, Overwrite::Refuse, ignoreProgress);
    EXPECT_THROW(report::packSession(pack, document, {}, Overwrite::Refuse, ignoreProgress), Error);
    EXPECT_THROW(report::unpackSession(pack, "new", cancelsLate), Error);
    EXPECT_THROW(report::unpackSession(pack, folder.path(), ignoreProgress), Error);
    EXPECT_EQ(folder.listing(), before);
}

TEST_F(HandingOver, APackOpensWithoutItsOriginals) {
    Document document = flipAgainst({40, 30, 27, 10});
    put("b \xff/row.png", folder.read("theirs.png"));
    put("found\\\xff.json", "[]");
    save("grid.npy", tensorOf(PixelType::F32, {1, 2, 1, 4}, {3, 2, 1, 0, 0, 0, 0, 0}));
    document.pipeline = pipelineFrom("sample grid.npy units=pixels | off sample gone.npy");
    document.sides[1].file = InputFile::load("b \xff/row.png");
    document.detections = {folder / "found\\\xff.json", 0.25, false};
    document.pointPairs = {{{1, 2}, {3, 4}}};
    const Json view{{"zoom", 2.5}, {"pinned", {2, 0}}};
    report::packSession("sent.warplenspack", document, view, Overwrite::Refuse, ignoreProgress);
    for (const char* name : {"row.png", "b \xff", "grid.npy", "found\\\xff.json"})
        std::filesystem::remove_all(name);

    const report::Unpacked got =
        report::unpackSession("sent.warplenspack", elsewhere / "got", ignoreProgress);
    EXPECT_EQ(got.view, view);
    EXPECT_EQ(got.session, elsewhere / "got/sent.warplens");
    EXPECT_EQ(readTextFile(got.document.detections.file, 9), "[]");
    EXPECT_EQ(got.document.detections.minScore, 0.25);
    EXPECT_TRUE(got.document.pointPairs == document.pointPairs);
    EXPECT_THAT(elsewhere.read("got/sent.warplens"), Not(HasSubstr("\"/")));
    EXPECT_EQ(run("check sent.warplenspack --json").json()["max_error"], 7);
    EXPECT_EQ(run("run sent.warplenspack -o run.png").status, 0);
    EXPECT_THAT(load("run.png"), ElementsAre(40, 30, 20, 10));
    EXPECT_EQ(run("check sample:ramp run.png --meant sent.warplenspack").status, 1);
}

TEST_F(HandingOver, APackWritesOutWhatIsOnlyInMemoryAndNeedsNoSample) {
    const Values values{0.5, -1, 2, 3, 4, 5, 6, 1e9};
    Document document{InputFile::load("sample:ramp")};
    Image image = Image::of(tensorOf(PixelType::F32, {2, 2, 1, 2}, values));
    image.layout = Layout::NCHW;
    document.sides[1].file = {"pasted", {}, std::make_shared<const Image>(image)};
    const Document got = sentAway(document).document;
    EXPECT_EQ(got.source.path, "sample:ramp");
    EXPECT_EQ(got.sides[1].file.image->pixels.shape(), image.pixels.shape());
    EXPECT_EQ(valuesOf(got.sides[1].file.image->pixels.view()), values);
}

TEST_F(HandingOver, APackHoldsCodeWithItsOwnHeadersAndNoOthers) {
    put("p/.git/HEAD", "");
    put("p/src/k.cu", "\xEF\xBB\xBF#include \"../common/a.h\"\r\n #  include <lib/b.h>\r\n"
                      "#include <vector>\n#ifdef X\n#include \"far.h\"\n#endif\n");
    put("p/common/a.h", "#include \"a.h\"\n#include \"empty.h\"");
    put("p/common/empty.h", "");
    put("p/common/a.cpp", "int a();");
    put("p/common/secret.h", "");
    put("p/third/far.h", "// found by a search");
    put("sdk/include/lib/b.h", "// found by its folder");
    Document document{InputFile::load("row.png")};
    document.sides[1].setCode({.files = {folder / "p/src/k.cu"},
                               .includeFolders = {folder / "sdk/include", "/usr/include"}});
    const CodeSettings code = sentAway(document).document.sides[1].code.value();
    std::vector<std::string> files = elsewhere.listing();
    std::erase_if(files, [](const std::string& name) {
        return !name.starts_with("got/code/") || !Path(name).has_extension();
    });
    EXPECT_THAT(files,
                ElementsAre("got/code/1/common/a.cpp", "got/code/1/common/a.h",
                            "got/code/1/common/empty.h", "got/code/1/src/k.cu",
                            "got/code/1/third/far.h", testing::MatchesRegex("got/code/./lib/b.h")));
    ASSERT_EQ(code.includeFolders.size(), 1);
    EXPECT_TRUE(std::filesystem::exists(code.includeFolders.front() / "lib/b.h"));
}

TEST_F(HandingOver, APackHoldsTheModulesThatAScriptImports) {
    put("s.py", "import numpy, near as n\nfrom kit import (\n    part,\n)\n");
    for (const char* name : {"near.py", "unused.py", "kit/__init__.py", "kit/inner.py"})
        put(name, "");
    put("kit/part.py", "from .inner import x");
    Document document{InputFile::load("row.png")};
    document.sides[1].setCode({.files = {folder / "s.py"}, .entry = "f"});
    const Path got = sentAway(document).document.sides[1].code.value().files.front().parent_path();
    for (const char* name : {"near.py", "kit/__init__.py", "kit/part.py", "kit/inner.py"})
        EXPECT_TRUE(std::filesystem::exists(got / name)) << name;
    EXPECT_FALSE(std::filesystem::exists(got / "unused.py"));
}

TEST_F(HandingOver, APackHoldsTheLabelsOfTheWholeSet) {
    for (const std::string split : {"train", "val"}) {
        put("set/images/" + split + "/a.png", folder.read("row.png"));
        put("set/labels/" + split + "/a.txt", split == "val" ? "1 0.5 0.5 0.5 1" : "0 0.5 0.5 1 1");
    }
    put("set/data.yaml",
        "path: " + folder / "set" + "\ntrain: images/train\nval: images/val\nnames: [cat, dog]\n");
    Document document{InputFile::load("set/images/val/a.png")};
    document.dataset.labels = folder / "set/data.yaml";
    const Document got = sentAway(document).document;
    const auto located = dataset::LocatedSet::read(got.dataset, ignoreProgress);
    EXPECT_EQ(located.set.labelCount, 2);
    EXPECT_EQ(located.missingImages, 1);
    const dataset::Label& label =
        located.set.images[located.positionOf(got.source.path).value()].labels.at(0);
    EXPECT_EQ(dataset::categoryName(located.set.categories, label.category), "dog");
    EXPECT_TRUE(label.bounds == (dataset::Bounds{1, 0, 3, 1}));
    EXPECT_THAT(omissions, ElementsAre(HasSubstr("other images")));
}

} // namespace
} // namespace warplens::test
