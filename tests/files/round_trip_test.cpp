// Seeded properties of the parsers that are written here. installer/fuzz goes much further.

#include "app/document/session.h"
#include "app/io/read.h"
#include "app/io/stored_array.h"
#include "app/io/write.h"
#include "app/text/grid_text.h"
#include "app/text/matrix_text.h"
#include "gpu/core/number_text.h"
#include "tests/fuzz/targets.h"
#include "tests/support/file_fixtures.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace warplens::test {
namespace {

std::string littleEndian(Index value, int bytes) {
    return {reinterpret_cast<const char*>(&value), static_cast<std::size_t>(bytes)};
}

std::string varintOf(Index value) {
    return value < 128 ? littleEndian(value, 1)
                       : littleEndian(value % 128 + 128, 1) + varintOf(value / 128);
}

std::string randomBytes(Dice& dice, Index count) {
    std::string bytes;
    while (std::ssize(bytes) < count)
        bytes += static_cast<char>(dice.between(0, 255));
    return bytes;
}

std::string bytesIn(const TensorView& view) {
    return {reinterpret_cast<const char*>(view.data), static_cast<std::size_t>(view.spanBytes())};
}

TEST(RoundTrips, ArraysOfEveryTypeComeBackByteForByte) {
    const Scratch folder;
    for (unsigned seed = 0; seed < 130; ++seed) {
        Dice dice(seed);
        const StoredType type = storedTypes()[seed % 13];
        const Dimensions shape{dice.between(5, 9), dice.between(5, 9), dice.between(1, 4)};
        const std::string bytes = randomBytes(dice, shape[0] * shape[1] * shape[2] * type.bytes);
        const Image image = readImage(folder.write("dump", bytes), {.raw = RawFormat{type, shape}});
        writeImage(folder / "a.npy", image, Overwrite::Allow);
        const Image back = readImage(folder / "a.npy");
        // A NaN may lose its payload, and bool and bfloat16 are not written as they were read.
        if (type.kind == 'u' || type.kind == 'i') {
            ASSERT_TRUE(folder.read("a.npy").ends_with(bytes)) << type.name();
        }
        if (type.kind != 'b') {
            ASSERT_THAT(
                valuesOf(back.pixels.view()),
                testing::Pointwise(testing::NanSensitiveDoubleEq(), valuesOf(image.pixels.view())))
                << type.name();
        }
    }
}

TEST(RoundTrips, EachHeaderGivesBackItsShapeAndValues) {
    const Scratch folder;
    for (unsigned seed = 0; seed < 40; ++seed) {
        Dice dice(seed);
        const Index height = dice.between(5, 200);
        const Index width = dice.between(5, 9);
        const Tensor flow = dice.noise(PixelType::F32, {1, 2, height, width}, Packing::Interleaved);
        const Tensor rgb = dice.noise(PixelType::U8, {1, 3, height, width}, Packing::Interleaved);
        const std::string floats = bytesIn(flow.view());
        const std::string list = concat(R"({"t":{"dtype":"F32","shape":[)", height, ',', width,
                                        R"(,2],"data_offsets":[0,)", floats.size(), "]}}");
        for (const auto& [bytes, expected] :
             {std::pair(concat("PIEH", littleEndian(width, 4), littleEndian(height, 4), floats),
                        flow),
              {concat(littleEndian(std::ssize(list), 8), list, floats), flow},
              {concat('\x08', varintOf(height), '\x08', varintOf(width), "\x08\x02\x10\x01\x4A",
                      varintOf(std::ssize(floats)), floats),
               flow},
              {concat("P6 # a comment\n", width, dice.oneOf({" ", "\t", "\r\n"}), height, "\n255\n",
                      bytesIn(rgb.view())),
               rgb}}) {
            const Image image = readImage(folder.write("file", bytes));
            ASSERT_EQ(image.pixels.shape(), expected.shape()) << image.facts.format << seed;
            ASSERT_EQ(valuesOf(image.pixels.view()), valuesOf(expected.view()))
                << image.facts.format << seed;
        }
    }
}

/// As spreadsheets and Windows save a table.
std::string tableOf(Dice& dice, const std::vector<double>& numbers, Index columns) {
    const std::string separator = dice.oneOf({",", ", ", " ", ";", "\t"});
    const bool decimalComma = (separator == ";" || separator == "\t") && dice.flip();
    const std::string lineEnd = dice.oneOf({"\n", "\r\n", "\r\n\r\n"});
    std::string text =
        concat(dice.flip() ? "\xEF\xBB\xBF" : "", dice.flip() ? "From the camera" + lineEnd : "",
               dice.flip() ? lineEnd : "");
    for (Index i = 0; i < std::ssize(numbers); ++i) {
        std::string number = formatExact(numbers[i]);
        std::replace(number.begin(), number.end(), '.', decimalComma ? ',' : '.');
        text += number + ((i + 1) % columns == 0 ? lineEnd : separator);
    }
    return text;
}

TEST(RoundTrips, TablesReadTheSameHoweverTheyAreSaved) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        Dice dice(seed);
        std::vector<double> numbers(6);
        for (double& number : numbers)
            number = static_cast<float>(dice.real(-1, 1) * dice.oneOf({1e-7, 1.0, 500.0}));
        const std::string matrix = tableOf(dice, numbers, 3);
        ASSERT_THAT(parseMatrix(matrix).m, testing::ElementsAreArray(numbers)) << matrix;
        const std::string table = tableOf(dice, numbers, 2);
        const GridText grid = parseGridText(table, "grid");
        ASSERT_EQ(grid.size, (Size{1, 3})) << table;
        ASSERT_THAT(grid.points, testing::ElementsAreArray(numbers)) << table;
    }
    EXPECT_THAT(refusal([] { parseGridText("0,5 0,25\n", "g.txt"); }),
                testing::HasSubstr("line 1: \"0,5\" could be one number or two"));
    EXPECT_THAT(refusal([] { parseGridText("1 2\n\n1 2 3 4\n", "g.txt"); }),
                testing::HasSubstr("g.txt, line 3"));
}

TEST(Tables, WhatWouldShiftOrDropNumbersIsRefused) {
    for (const char* table : {"0,1,2,3\n.5,.5,1,1", "NA,NA,3,4\n5,6,7,8", ",,3,4\n,,7,8", "1;;;4",
                              "(1.5),2", "[[[1 2]\n[3 4]]]"})
        EXPECT_THAT(refusal([&] { parseGridText(table, "g.csv"); }), testing::StartsWith("g.csv"))
            << table;
    for (const char* matrix : {"1 0\n0 1\n5 7", "matrix(1,0,0,1,5,7)", "1,,5\n0,1,7,3"})
        EXPECT_THAT(refusal([&] { parseMatrix(matrix); }), testing::StartsWith("matrix")) << matrix;
}

TEST(Tables, PandasColumnNumbersAndUtf16AreUnderstood) {
    const Affine expected{{1, 0, 5, 0, 1, 7}};
    EXPECT_EQ(parseMatrix("0,1,2\n1.0,0.0,5.0\n0.0,1.0,7.0\n"), expected);
    const std::u16string_view wide = u"\uFEFF1\t0\t5\r\n0\t1\t7";
    const Scratch folder;
    EXPECT_EQ(readMatrix(folder.write(
                  "m.txt", {reinterpret_cast<const char*>(wide.data()), 2 * wide.size()})),
              expected);
}

TEST(RoundTrips, ASessionKeepsHowItsFilesAreReadWhateverTheirNames) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        Dice dice(seed);
        Document document;
        document.source.path = Path("/data") / dice.oneOf({"plain.png", "图 \"a\"\n.png",
                                                           "caf\xE9.png", "<b>%1\\.png"});
        document.source.reading = {.key = randomBytes(dice, 4),
                                   .page = dice.between(0, 9),
                                   .ignoresOrientation = dice.flip(),
                                   .paletteIndices = dice.flip(),
                                   .pagesAreBands = seed % 3 == 0};
        if (dice.flip())
            document.source.reading.raw = RawFormat{storedTypes()[seed % 13],
                                                    {dice.between(1, 999), 7},
                                                    dice.between(0, 99),
                                                    dice.between(0, 99),
                                                    dice.flip()};
        document.pipeline = {{stage::Warp{Affine::translation(dice.real(-1e6, 1e6), 0)}}};
        std::string text = dice.flip() ? "\xEF\xBB\xBF\r\n" : "";
        for (const char letter : formatSession(document, "/data"))
            text += letter == '\n' && seed % 2 == 0 ? "\r\n\r\n" : std::string(1, letter);
        ASSERT_TRUE(parseSession(text, "/data", "session") == document) << text;
    }
}

TEST(RoundTrips, DamagedFilesAreReadOrCleanlyRefused) {
    Dice dice(1);
    for (const fuzz::Target& target : fuzz::targets()) {
        std::vector<std::string> seeds;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(WARPLENS_FIXTURES)) {
            if (std::count(target.seedExtensions.begin(), target.seedExtensions.end(),
                           entry.path().extension().string()) > 0)
                seeds.push_back(FileReader(entry.path()).readText(0, 1'000'000));
        }
        std::sort(seeds.begin(), seeds.end());
        ASSERT_FALSE(seeds.empty()) << target.name;
        // The image libraries are given whole files only: a changed size can cost them seconds.
        const int changes = target.name == "images" ? 0 : 2;
        int accepted = 0;
        for (int round = 0; round < 300; ++round) {
            std::string bytes = seeds[round % seeds.size()];
            for (Index change = dice.between(0, changes); change > 0; --change)
                bytes[dice.between(0, std::ssize(bytes) - 1)] =
                    static_cast<char>(dice.between(0, 255));
            accepted += target.run(bytes) ? 1 : 0;
        }
        EXPECT_GT(accepted, 0) << target.name;
        EXPECT_LT(accepted, 300) << target.name;
    }
}

} // namespace
} // namespace warplens::test
