#include "app/io/read.h"
#include "app/io/samples.h"
#include "app/io/write.h"
#include "tests/support/file_fixtures.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Reading, GivesTheValuesAsStoredInRgbOrder) {
    struct Case {
        const char* name;
        const char* description;
        double gain = 1;
    };
    for (const auto& [name, description, gain] : {
             Case{"rgb.png", "7x5, 3 channels, uint8, hwc"},
             Case{"rgb.bmp", "7x5, 3 channels, uint8, hwc"},
             Case{"rgba.png", "7x5, 4 channels, uint8, hwc"},
             Case{"grey-alpha.png", "7x5, 2 channels, uint8, hwc"},
             Case{"grey-16.png", "7x5, 1 channel, uint16, hw", 257},
             Case{"rgba.tif", "7x5, 4 channels, uint8, hwc"},
             Case{"planar-16.tif", "7x5, 3 channels, uint16, hwc", 257},
             Case{"tiled-bands.tif", "7x5, 5 channels, float32, hwc"},
             Case{"hwc.npy", "7x5, 3 channels, uint8, hwc"},
             Case{"chw.npy", "7x5, 3 channels, float32, chw"},
             Case{"nchw.npy", "7x5, 3 channels, int64 as float32, nchw"},
             Case{"fortran.npy", "7x5, 3 channels, float64 as float32, hwc"},
             Case{"big-endian.npy", "7x5, 3 channels, uint16, hwc", 257},
             Case{"half.npy", "7x5, 1 channel, float16 as float32, hw"},
             Case{"int8.npy", "7x5, 1 channel, int8 as float32, hw"},
             Case{"int16.npy", "7x5, 1 channel, int16 as float32, hw"},
             Case{"int32.npy", "7x5, 1 channel, int32 as float32, hw"},
             Case{"uint32.npy", "7x5, 1 channel, uint32 as float32, hw"},
             Case{"uint64.npy", "7x5, 1 channel, uint64 as float32, hw"},
             Case{"exif-6.png", "7x5, 3 channels, uint8, hwc, orientation 6 applied"},
         }) {
        const Image image = readImage(fixtureFile(name));
        EXPECT_EQ(image.describe(), description) << name;
        EXPECT_EQ(valuesOf(image.pixels.view()), ramp(image.pixels.shape().channels, gain)) << name;
    }
}

TEST(Reading, GoesByContentNotByName) {
    const Scratch folder;
    EXPECT_EQ(valuesOf(readImage(folder.write("图 100%.JPG", bytesOf("rgb.png"))).pixels.view()),
              ramp(3, 1));
}

TEST(Reading, GuessesALayoutOnlyWhereTheShapeDecides) {
    EXPECT_EQ(guessLayout({2, 32, 32, 3}), Layout::NHWC);
    EXPECT_EQ(guessLayout({2, 16, 32, 3}), std::nullopt);
    EXPECT_EQ(guessLayout({2, 32, 32, 2}), std::nullopt);
    EXPECT_EQ(guessLayout({2, 512, 7, 7}), Layout::NCHW);
    EXPECT_EQ(guessLayout({3, 4, 4}), std::nullopt);
    EXPECT_THAT(refusal([] { readImage(fixtureFile("ambiguous.npy")); }),
                HasSubstr("(5, 7, 5) could have"));
    EXPECT_EQ(valuesOf(readImage(fixtureFile("ambiguous.npy"), {Layout::HWC}).pixels.view()),
              ramp(5, 1));
    EXPECT_THAT(refusal([] { readImage(fixtureFile("hwc.npy"), {Layout::NCHW}); }),
                HasSubstr("does not fit"));
}

TEST(Reading, NamesTheFileAndTheCause) {
    const Scratch folder;
    const auto problem = [](const Path& path) { return refusal([&] { readImage(path); }); };
    EXPECT_THAT(problem(folder / "absent.png"),
                AllOf(HasSubstr("absent.png"), HasSubstr("No such file")));
    EXPECT_THAT(problem(folder.path()), HasSubstr("it is a folder"));
    EXPECT_THAT(problem(folder.write("empty.png", "")), HasSubstr("the file is empty"));
    EXPECT_THAT(problem(folder.write("words.png", "hello")),
                HasSubstr("none of the known formats"));
    EXPECT_THAT(problem(fixtureFile("objects.npy")), HasSubstr("Python objects"));
    std::string huge = bytesOf("hwc.npy");
    huge.replace(huge.find("(5, 7, 3), }"), 24, "(999999, 99999999, 3), }");
    EXPECT_THAT(problem(folder.write("huge.npy", huge)), HasSubstr("shorter than its header says"));
    EXPECT_THAT(refusal([] { readGrid(fixtureFile("hwc.npy")); }),
                HasSubstr("(H, W, 2) or (N, H, W, 2), not (5, 7, 3)"));
}

TEST(Reading, KeepsAMatrixInFloat64) {
    EXPECT_EQ(readMatrix(fixtureFile("matrix.npy")), (Affine{{0.1, 0.2, 0.3, 0.4, 0.5, 0.6}}));
}

TEST(Writing, GivesTheBytesThatNumPyGives) {
    const Scratch folder;
    for (const char* name :
         {"hwc.npy", "chw.npy", "nchw.npy", "half.npy", "int8.npy", "uint32.npy"}) {
        writeImage(folder / name, readImage(fixtureFile(name)), Overwrite::Refuse);
        EXPECT_EQ(folder.read(name), bytesOf(name)) << name;
    }
}

TEST(Writing, LosslessFormatsRoundTrip) {
    const Scratch folder;
    Dice dice(1);
    for (const PixelType type : kSampledTypes) {
        for (Index channels = 1; channels <= 5; ++channels) {
            const Tensor pixels = dice.noise(type, {1, channels, 9, 13}, Packing::Planar);
            for (const std::string& extension :
                 {losslessExtension(type, pixels.shape()), std::string(".tif")}) {
                writeImage(folder / ("a" + extension), Image::of(pixels), Overwrite::Allow);
                const Image back = readImage(folder / ("a" + extension));
                EXPECT_EQ(back.pixels.type(), type);
                EXPECT_EQ(valuesOf(back.pixels.view()), valuesOf(pixels.view()))
                    << channels << extension;
            }
        }
    }
}

TEST(Writing, RefusesWhatWouldLoseValuesOrAFile) {
    const Scratch folder;
    const Image floats = readImage(fixtureFile("chw.npy"));
    const auto problem = [&](const std::string& name) {
        return refusal([&] { writeImage(folder / name, floats, Overwrite::Refuse); });
    };
    folder.write("mine.npy", "precious");
    EXPECT_THAT(problem("a.png"), AllOf(HasSubstr("cannot hold"), HasSubstr("use .tif or .npy")));
    EXPECT_THAT(problem("a.gif"), HasSubstr("must end in"));
    EXPECT_THAT(problem("no/such/a.npy"), HasSubstr("cannot be written"));
    EXPECT_THAT(problem("mine.npy"), HasSubstr("already exists"));
    EXPECT_THAT(folder.listing(), ElementsAre("mine.npy"));
    EXPECT_EQ(folder.read("mine.npy"), "precious");
}

TEST(Writing, DoesNotReplaceAFileThatAppearedMeanwhile) {
    const Scratch folder;
    AtomicFile file(folder / "a.txt", Overwrite::Refuse);
    file.write("mine");
    folder.write("a.txt", "theirs");
    EXPECT_THAT(refusal([&] { file.commit(); }), HasSubstr("already exists"));
    EXPECT_EQ(folder.read("a.txt"), "theirs");
}

TEST(Writing, ReplacingKeepsALinkAndThePermissions) {
    namespace fs = std::filesystem;
    const Scratch folder;
    const fs::perms mine = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(folder.write("real.txt", "earlier"), mine);
    fs::create_symlink("real.txt", folder / "link.txt");
    AtomicFile file(folder / "link.txt", Overwrite::Allow);
    file.write("later");
    file.commit();
    EXPECT_TRUE(fs::is_symlink(folder / "link.txt"));
    EXPECT_EQ(folder.read("real.txt"), "later");
    EXPECT_EQ(fs::status(folder / "real.txt").permissions(), mine);
}

TEST(Samples, HoldWhatTheirNamesSay) {
    EXPECT_EQ(valueAt(makeSample(Sample::Numbered).pixels.view(), 0, 0, 2, 1), 10);
    EXPECT_THAT(valuesOf(makeSample(Sample::Ramp).pixels.view().crop({200, 31, 1, 1})),
                ElementsAre(200, 31));
    EXPECT_THAT(valuesOf(makeSample(Sample::Checkerboard).pixels.view().crop({15, 15, 2, 2})),
                ElementsAre(0, 255, 255, 0));
    EXPECT_NEAR(valueAt(makeSample(Sample::ZonePlate).pixels.view(), 0, 0, 255, 255), 1, 1e-4);
}

} // namespace
} // namespace warplens::test
