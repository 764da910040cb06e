// Each kind of file, as make_files.py has real libraries write it.

#include "app/io/raw_guess.h"
#include "app/io/read.h"
#include "app/io/scaling.h"
#include "app/io/stored_array.h"
#include "app/io/write.h"
#include "tests/support/file_fixtures.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Values valuesIn(const std::string& name, const ReadOptions& options = {}) {
    return valuesOf(readImage(fixtureFile(name), options).pixels.view());
}

auto within(double levels, const Values& expected) {
    return testing::Pointwise(testing::DoubleNear(levels), expected);
}

TEST(Formats, GiveTheValuesAsStoredInRgbOrder) {
    struct Case {
        const char* name;
        const char* description;
        double gain = 1;
        double tolerance = 0;
    };
    for (const auto& [name, description, gain, tolerance] : {
             Case{"rgb-16.png", "3 channels, uint16, hwc", 257},
             Case{"palette.png", "3 channels, uint8, hwc, palette colours"},
             Case{"palette-alpha.png", "4 channels, uint8, hwc, palette colours"},
             Case{"progressive.jpg", "3 channels, uint8, hwc", 1, 2},
             Case{"cmyk.jpg", "3 channels, uint8, hwc, CMYK as RGB, with no colour profile", 1, 2},
             Case{"big.tif", "3 channels, uint8, hwc"},
             Case{"signed.tif", "1 channel, int16 as float32, hw", -1},
             Case{"double.tif", "3 channels, float64 as float32, hwc"},
             Case{"12-bit.tif", "1 channel, uint16, hw, 12-bit values", 64},
             Case{"white-is-zero.tif", "1 channel, uint8, hw, 0 is white"},
             Case{"palette.tif", "3 channels, uint8, hwc, palette colours"},
             Case{"cmyk.tif", "3 channels, uint8, hwc, CMYK as RGB, with no colour profile"},
             Case{"jpeg.tif", "3 channels, uint8, hwc", 1, 3},
             Case{"ycbcr.tif", "3 channels, uint8, hwc, converted to 8-bit RGB", 1, 3},
             Case{"turned.tif", "5 channels, uint16, hwc, orientation 6 applied", 257},
             Case{"pages.tif", "3 channels, uint8, hwc, page 1 of 3"},
             Case{"half.exr", "4 channels, float16 as float32, hwc, channels R G B A"},
             Case{"tiled.exr", "1 channel, float32, hw, channels Z"},
             Case{"lossless.webp", "4 channels, uint8, hwc"},
             Case{"exif-6.webp", "3 channels, uint8, hwc, orientation 6 applied"},
             Case{"rgba.avif", "4 channels, uint8, hwc", 1, 2},
             Case{"turned.avif", "3 channels, uint8, hwc, orientation 6 applied", 1, 2},
             Case{"rgba.jp2", "4 channels, uint8, hwc"},
             Case{"grey-16.j2k", "1 channel, uint16, hw", 257},
             Case{"scene.jp2", "3 channels, uint8, hwc, palette colours, georeferenced"},
             Case{"runs.bmp", "3 channels, uint8, hwc, palette colours"},
             Case{"palette.bmp", "3 channels, uint8, hwc, palette colours"},
             Case{"old.bmp", "3 channels, uint8, hwc"},
             Case{"alpha.bmp", "4 channels, uint8, hwc"},
             Case{"565.bmp", "3 channels, uint8, hwc, channels of fewer bits scaled to 8", 1, 8},
             Case{"pages.png", "3 channels, uint8, hwc, only the first frame of an animation"},
             Case{"imagej.tif", "1 channel, uint8, hw, only the first of 3 planes"},
             Case{"rgb.ppm", "3 channels, uint8, hwc"},
             Case{"text.pgm", "1 channel, uint8, hw"},
             Case{"grey-16.pgm", "1 channel, uint16, hw", 256},
             Case{"rgb.pfm", "3 channels, float32, hwc"},
             Case{"big-endian.pfm", "1 channel, float32, hw"},
             Case{"flow.flo", "2 channels, float32, hwc"},
             Case{"version-2.npy", "3 channels, uint8, hwc"},
             Case{"version-3.npy", "3 channels, uint8, hwc"},
             Case{"compressed.npz", "3 channels, uint8, hwc"},
             Case{"zip64.npz", "3 channels, uint8, hwc"},
             Case{"bfloat16.safetensors", "3 channels, bfloat16 as float32, chw"},
             Case{"raw-data.pb", "3 channels, float32, nchw"},
             Case{"floats.pb", "3 channels, float32, nchw"},
             Case{"halves.pb", "3 channels, float16 as float32, nchw"},
             Case{"negative.pb", "3 channels, int16 as float32, nchw", -1},
         }) {
        const Image image = readImage(fixtureFile(name));
        EXPECT_EQ(image.describe(), concat("7x5, ", description)) << name;
        EXPECT_THAT(valuesOf(image.pixels.view()),
                    within(tolerance, ramp(image.pixels.shape().channels, gain)))
            << name;
    }
}

TEST(Formats, EveryOrientationIsAppliedUnlessItIsTurnedOff) {
    for (int orientation = 1; orientation <= 8; ++orientation) {
        EXPECT_THAT(valuesIn(concat("exif-", orientation, ".jpg")), within(2, ramp(3, 1)))
            << orientation;
        const Image stored = readImage(fixtureFile(concat("exif-", orientation, ".jpg")),
                                       {.ignoresOrientation = true});
        EXPECT_EQ(stored.pixels.size(), (orientation <= 4 ? Size{7, 5} : Size{5, 7}));
    }
    EXPECT_EQ(valuesIn("exif-8-alpha.png"), ramp(4, 1));
}

TEST(Formats, APaletteGivesItsIndicesOnRequest) {
    EXPECT_EQ(valuesIn("palette.png", {.paletteIndices = true}), ramp(1, 1));
    EXPECT_EQ(valuesIn("palette.tif", {.paletteIndices = true}), ramp(1, 1));
}

TEST(Formats, SingleBitsAreZerosAndOnes) {
    Values odd = ramp(1, 1);
    for (double& value : odd)
        value = std::fmod(value, 2);
    EXPECT_EQ(valuesIn("odd.bmp", {.paletteIndices = true}), odd);
    for (const char* name : {"odd.png", "odd.tif", "odd.pbm", "odd-text.pbm", "odd.npy"})
        EXPECT_EQ(valuesIn(name), odd) << name;
}

TEST(Formats, GiveTheChosenPageOrAllAsABatch) {
    for (const char* name : {"pages.tif", "pages.webp", "pages.exr"}) {
        const Image all = readImage(fixtureFile(name), {.page = ReadOptions::kAllPages});
        EXPECT_EQ(all.pixels.shape(), (Shape{3, 3, 5, 7})) << name;
        EXPECT_EQ(valueAt(all.pixels.view(), 2, 1, 0, 0), 52) << name;
        EXPECT_EQ(valuesIn(name, {.page = 2}), valuesOf(all.pixels.item(1).view())) << name;
        EXPECT_THAT(refusal([&] { valuesIn(name, {.page = 4}); }), HasSubstr("3 pages"));
    }
}

TEST(Formats, GiveTheChosenArrayAndListTheOthers) {
    for (const std::string name : {"two.npz", "two.safetensors"}) {
        EXPECT_EQ(valuesIn(name, {.key = "b"}), ramp(3, 1));
        EXPECT_THAT(readKeys(fixtureFile(name)), ElementsAre("a", "b"));
        EXPECT_THAT(refusal([&] { valuesIn(name); }),
                    AllOf(HasSubstr(name), HasSubstr(R"("a", "b")")));
        EXPECT_THAT(refusal([&] { valuesIn(name, {.key = "c"}); }), HasSubstr(R"(no array "c")"));
    }
}

TEST(Formats, UnknownFlowIsNan) {
    const Image flow = readGrid(fixtureFile("unknown.flo"));
    EXPECT_TRUE(std::isnan(valueAt(flow.pixels.view(), 0, 1, 2, 3)));
    EXPECT_EQ(valueAt(flow.pixels.view(), 0, 1, 2, 4), 74);
    EXPECT_THAT(flow.describe(), HasSubstr("1 pixel of unknown flow"));
}

TEST(Formats, KeepWhatFloat32Rounds) {
    const Scratch folder;
    const Image image = readImage(fixtureFile("huge-values.npy"));
    EXPECT_THAT(image.describe(), HasSubstr("int64 as float32 (rounded)"));
    for (const std::string name : {"copy.npy", "copy.tif"}) {
        writeImage(folder / name, image, Overwrite::Refuse);
        const Image copy = readImage(folder / name);
        ASSERT_TRUE(copy.original);
        EXPECT_EQ(static_cast<Index>(copy.original->at(0, 0, 0, 0)), (Index{1} << 62) + 1);
    }
}

TEST(Formats, AnExrOfMixedTypesLosesNothing) {
    const Image image = readImage(fixtureFile("mixed.exr"));
    EXPECT_EQ(storedValueAt(image, 0, 0, 4, 5), 45);
    EXPECT_EQ(storedValueAt(image, 0, 1, 4, 5), (1 << 30) + 45);
}

TEST(Formats, WritingKeepsWhatTheValuesMean) {
    const Scratch folder;
    writeImage(folder / "a.tif", readImage(fixtureFile("white-is-zero.tif")), Overwrite::Refuse);
    EXPECT_THAT(readImage(folder / "a.tif").describe(), HasSubstr("0 is white"));
    for (const char* name : {"rgb.png", "text.pgm"}) {
        writeImage(folder / "a.bmp", readImage(fixtureFile(name)), Overwrite::Allow);
        EXPECT_EQ(valuesOf(readImage(folder / "a.bmp").pixels.view()), valuesIn(name));
    }
    const std::array close{1e9, 1e9 + 1, 1e9 + 5};
    const std::string dump =
        folder.write("dump", {reinterpret_cast<const char*>(close.data()), sizeof close});
    EXPECT_THAT(valuesOf(scaledToBytes(readImage(dump, {.raw = RawFormat{{'f', 8}, {1, 3}}}),
                                       Scaling::Range)
                             .pixels.view()),
                ElementsAre(0, 51, 255));
}

TEST(Formats, TheHeaderGivesTheUprightSize) {
    for (const char* name :
         {"exif-6.png", "exif-6.jpg", "turned.tif", "turned.avif", "rgba.jp2", "grey-16.j2k"})
        EXPECT_EQ(readImageSize(fixtureFile(name)), (Size{7, 5})) << name;
}

TEST(Formats, BlocksThatATiffLeavesOutAreNodata) {
    Values expected = ramp(1, 1);
    std::fill(expected.begin() + 21, expected.end(), -9999);
    const Image image = readImage(fixtureFile("sparse.tif"));
    EXPECT_EQ(valuesOf(image.pixels.view()), expected);
    EXPECT_EQ(image.facts.nodata, -9999);
    EXPECT_EQ(scaledRange(image, Scaling::Range), (ValueRange{0, 26}));
}

TEST(Formats, AJpegNeedsAllItsPixelsButNoEndMarker) {
    const Scratch folder;
    for (const char* name : {"exif-1.jpg", "progressive.jpg"}) {
        const std::string whole = bytesOf(name);
        const auto cutTo = [&](std::size_t length, const std::string& tail = {}) {
            return readImage(folder.write(name, whole.substr(0, length) + tail));
        };
        EXPECT_EQ(valuesOf(cutTo(whole.size() - 2).pixels.view()), valuesIn(name));
        for (std::size_t length = whole.find("\xFF\xDA"); length < whole.size() - 2; ++length) {
            ASSERT_THAT(refusal([&] { cutTo(length); }), HasSubstr("cut short")) << name << length;
            ASSERT_THAT(refusal([&] { cutTo(length, std::string(999, '\0')); }),
                        HasSubstr("cut short"))
                << name << length;
        }
    }
}

TEST(Formats, ADeepExrIsRefusedAsOne) {
    EXPECT_THAT(refusal([] { valuesIn("deep.exr"); }), HasSubstr("it is a deep image"));
}

TEST(Formats, PicklesAreNeverLoaded) {
    for (const char* name : {"objects.npy", "objects.npz", "pickled.pt", "pickled.pkl"})
        EXPECT_THAT(refusal([&] { valuesIn(name); }), HasSubstr("pickles are never loaded"))
            << name;
}

TEST(Formats, RefuseAFileThatIsCutAnywhere) {
    const Scratch folder;
    for (const char* name : {"rgb.png",        "rgb.bmp",
                             "runs.bmp",       "text.pgm",
                             "exif-6.jpg",     "progressive.jpg",
                             "rgba.tif",       "tiled-bands.tif",
                             "big.tif",        "half.exr",
                             "tiled.exr",      "lossless.webp",
                             "rgba.avif",      "rgba.jp2",
                             "grey-16.j2k",    "rgb.ppm",
                             "rgb.pfm",        "odd.pbm",
                             "flow.flo",       "chw.npy",
                             "compressed.npz", "bfloat16.safetensors",
                             "raw-data.pb",    "floats.pb"}) {
        const std::string whole = bytesOf(name);
        for (std::size_t length = 0; length + 4 < whole.size(); length += 3) {
            const std::string path = folder.write(name, whole.substr(0, length));
            ASSERT_THAT(refusal([&] { readImage(path); }), HasSubstr(path))
                << name << " at " << length;
        }
    }
}

TEST(Formats, RefuseDamageThatTheLibraryWouldPassOver) {
    const Scratch folder;
    // The end marker is there, and the last blocks before it are not.
    const std::string jpeg = bytesOf("exif-1.jpg");
    EXPECT_THAT(refusal([&] {
                    readImage(folder.write("a.jpg", jpeg.substr(0, jpeg.size() - 10) + "\xFF\xD9"));
                }),
                HasSubstr("damaged"));
    std::string tiff = bytesOf("jpeg.tif");
    tiff.replace(tiff.size() - 10, 10, 10, '\0');
    EXPECT_THAT(refusal([&] { readImage(folder.write("a.tif", tiff)); }), HasSubstr("damaged"));
    std::string archive = bytesOf("zip64.npz");
    ++archive[archive.find("\x32\x64\x01\x33")];
    EXPECT_THAT(refusal([&] { readImage(folder.write("a.npz", archive)); }), HasSubstr("CRC"));
}

TEST(Formats, RefuseAHugeClaimBeforeAllocating) {
    for (const char* name : {"claims-much.png", "claims-much.pgm", "claims-much.flo"})
        EXPECT_THAT(refusal([&] { valuesIn(name); }), AllOf(HasSubstr(name), HasSubstr("short")));
    std::string exr = bytesOf("pages.exr");
    exr[exr.find("page0") - 1] = 0x70;
    const Scratch folder;
    EXPECT_THAT(refusal([&] { readImage(folder.write("a.exr", exr)); }), HasSubstr("claims more"));
}

/// The bytes of an interleaved or planar tensor, with `gap` more after each row.
std::string dumpOf(const Tensor& pixels, Index gap) {
    const Index rowBytes = pixels.view().strides.row * bytesPerValue(pixels.type());
    std::string bytes;
    for (Index at = 0; at < pixels.view().spanBytes(); at += rowBytes)
        bytes += std::string(reinterpret_cast<const char*>(pixels.view().data) + at, rowBytes) +
                 std::string(gap, 'x');
    return bytes;
}

TEST(RawDumps, RoundTripInAnyLayoutPitchOffsetAndOrder) {
    const Scratch folder;
    for (unsigned seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Layout layout = dice.oneOf({Layout::HWC, Layout::CHW, Layout::NCHW, Layout::NHWC});
        const Shape shape{rankOf(layout) == 4 ? 2 : 1, dice.between(3, 4), dice.between(1, 9),
                          dice.between(1, 9)};
        const Tensor pixels = dice.noise(
            dice.oneOf({PixelType::U8, PixelType::U16, PixelType::F32}), shape, packingOf(layout));
        const Index gap = dice.between(0, 5);
        const RawFormat raw{StoredType::of(pixels.type()), dimensionsOf(shape, layout),
                            pixels.view().strides.row * bytesPerValue(pixels.type()) + gap,
                            dice.between(0, 7), dice.flip()};
        const Image read =
            readImage(folder.write("dump", std::string(raw.offset, 'P') + dumpOf(pixels, gap)),
                      {.layout = layout, .raw = raw});
        for (Index c = 0; c < shape.channels; ++c)
            ASSERT_EQ(valuesOf(read.pixels.view().channels(raw.bgr && c < 3 ? 2 - c : c, 1)),
                      valuesOf(pixels.view().channels(c, 1)));
    }
}

TEST(RawDumps, HoldHalfAndBfloat16) {
    const Scratch folder;
    const std::string path = folder.write("dump", std::string("\x00\x3C\x80\xBF", 4));
    const auto as = [&](const char* type) {
        return valuesOf(readImage(path, {.raw = RawFormat{parseStoredType(type, "type"), {1, 2}}})
                            .pixels.view());
    };
    EXPECT_THAT(as("half"), ElementsAre(1, -1.875));
    EXPECT_THAT(as("bfloat16"), ElementsAre(0x1p-7, -1));
}

TEST(RawDumps, SayWhatDoesNotFit) {
    const Scratch folder;
    const std::string path = folder.write("dump", std::string(100, 'a'));
    const auto problem = [&](const RawFormat& raw) {
        return refusal([&] { readImage(path, {.raw = raw}); });
    };
    EXPECT_THAT(problem({{'f', 4}, {10, 10}}), HasSubstr("needs 400 bytes, and it has 100"));
    EXPECT_THAT(problem({{}, {10, 10}, 9}), HasSubstr("9 is less than the 10 of a row"));
    EXPECT_THAT(problem({{}, {10, 10}, 11}), HasSubstr("needs 109 bytes"));
    EXPECT_THAT(problem({{}, {10, 10}, 0, 100}), HasSubstr("offset 100"));
    EXPECT_THAT(problem({{}, {10, 10}, 0, 0, true}), HasSubstr("3 or 4 channels"));
    EXPECT_THAT(readImage(path, {.raw = RawFormat{{}, {9, 10}}}).describe(),
                HasSubstr("10 bytes left over"));
}

TEST(RawDumps, TheTrueShapeIsSuggestedFirst) {
    const Scratch folder;
    struct Case {
        PixelType type;
        Shape shape;
        Packing packing;
        Index gap;
        const char* expected;
    };
    for (const auto& [type, shape, packing, gap, expected] :
         {Case{PixelType::U8, {1, 3, 210, 340}, Packing::Interleaved, 0, "210x340x3 hwc"},
          Case{PixelType::F32, {1, 3, 224, 224}, Packing::Planar, 0, "3x224x224 chw"},
          Case{PixelType::U16, {1, 1, 301, 170}, Packing::Planar, 0, "301x170 hw"},
          Case{PixelType::U8,
               {1, 3, 480, 640},
               Packing::Interleaved,
               128,
               "480x640x3 hwc, row pitch 2048"}}) {
        Tensor pixels(type, shape, packing);
        for (Index i = 0; i < shape.values(); ++i) {
            const auto [rest, x] = std::div(i, shape.width);
            const auto [c, y] = std::div(rest, shape.height);
            setValue(pixels.mutableView(), 0, c, y, x,
                     128 + 100 * std::sin(0.13 * static_cast<double>(x + 9 * c)) *
                               std::cos(0.09 * static_cast<double>(y)));
        }
        FileReader file(folder.write("dump", dumpOf(pixels, gap)));
        EXPECT_EQ(describeRawShape(guessRawReadings(file, StoredType::of(type), 0).at(0)),
                  expected);
    }
}

} // namespace
} // namespace warplens::test
