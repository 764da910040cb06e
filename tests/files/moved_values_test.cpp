// What only moves values keeps every bit. The expected bits are picked by the same operation's
// result on an image of pixel numbers.

#include "app/document/moved_values.h"
#include "app/export/export.h"
#include "app/io/read.h"
#include "app/io/stored_values.h"
#include "app/io/tile.h"
#include "gpu/pipeline/text.h"
#include "tests/support/fake_gpu.h"
#include "tests/support/file_fixtures.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <cstring>
#include <numeric>

namespace warplens::test {
namespace {

constexpr Size kMovedSize{13, 9};

/// Any bits at all, with many NaNs, infinities and zeros of either sign among them.
StoredArray randomBits(Dice& dice, StoredType type, Layout layout, const Shape& shape) {
    StoredArray values(type, layout, shape, "test");
    for (std::byte& byte : values.bytes())
        byte = static_cast<std::byte>(
            type.kind == 'b'
                ? dice.between(0, 1)
                : dice.oneOf({Index{0}, Index{0x80}, Index{0xFF}, dice.between(0, 255)}));
    return values;
}

Document documentOf(const Image& image) {
    return {{"/in/a.npy", {}, std::make_shared<const Image>(image)}};
}

Pipeline someMove(Dice& dice) {
    switch (dice.between(0, 5)) {
    case 0:
        return {{stage::Warp{
            .matrix = turnAboutCentre(dice.real(0, 360), dice.real(0.5, 2), kMovedSize, kMovedSize),
            .mode = Interpolation::Nearest,
            .padding = dice.oneOf({WarpPadding::Constant, WarpPadding::Reflect, WarpPadding::Wrap}),
            .arithmetic = dice.oneOf({Arithmetic::Float, Arithmetic::OpenCv4})}}};
    case 1:
        return parsePipeline(
            concat("flip both | resize ", Size{dice.between(1, 30), dice.between(1, 30)}, " like=",
                   dice.oneOf({"opencv-nearest", "torch-nearest", "torch-nearest-exact",
                               "pillow-nearest", "onnx-nearest"})));
    case 2:
        return parsePipeline(
            concat("crop 2,1,9,6 | resize 7x5 like=",
                   dice.oneOf({"opencv-cubic", "torch-bilinear-aligned", "pillow-lanczos"}),
                   " | place 4,2 size=source"));
    case 3: return {{sampleOf({GridBase::Lens}, {Interpolation::Nearest})}};
    case 4: return parsePipeline("turn 90 | pad 1,2,3,0 | center-crop 9x9");
    default:
        return {{stage::Slice{.tile = Size{dice.between(3, 16), dice.between(3, 12)},
                              .fill = Fill{0}}}};
    }
}

/// For each output pixel, 1 + the number of the source pixel that it shows, or 0 for the fill.
Values origins(Document document, Backend& backend) {
    Values numbers(kMovedSize.area());
    std::iota(numbers.begin(), numbers.end(), 1);
    document.source =
        documentOf(Image::of(tensorOf(PixelType::U16, Shape{1, 1}.withSize(kMovedSize), numbers)))
            .source;
    const Job job(document);
    return valuesOf(
        job.evaluate(backend, Region::whole(job.outputShape().size()), 0).values.view());
}

/// How many values of `result` are not the source's at `from`, or zero bits where that is 0.
Index countChanged(const StoredArray& source, Index item, const Values& from,
                   const StoredArray& result, Index resultItem) {
    const Shape& shape = result.shape();
    const std::array<std::byte, 8> zero{};
    Index changed = 0;
    for (Index pixel = 0; pixel < shape.size().area(); ++pixel) {
        const auto origin = static_cast<Index>(from.at(pixel)) - 1;
        for (Index channel = 0; channel < shape.channels; ++channel) {
            const std::byte* expected =
                origin < 0 ? zero.data()
                           : source.address(item, channel, origin / kMovedSize.width,
                                            origin % kMovedSize.width);
            changed += std::memcmp(expected,
                                   result.address(resultItem, channel, pixel / shape.width,
                                                  pixel % shape.width),
                                   source.type().bytes) != 0
                           ? 1
                           : 0;
        }
    }
    return changed;
}

TEST(MovedValues, KeepEveryBitOfEveryTypeInAWindowAndInAnExport) {
    const Scratch folder;
    for (unsigned seed = 0; seed < 520; ++seed) {
        const StoredType type = storedTypes()[seed % storedTypes().size()];
        SCOPED_TRACE(concat("seed ", seed, ", ", type.name()));
        Dice dice(seed);
        const Layout layout = dice.oneOf({Layout::NCHW, Layout::NHWC});
        const StoredArray source =
            randomBits(dice, type, layout, Shape{2, dice.between(1, 5)}.withSize(kMovedSize));
        Document document = documentOf(source.toImage("test"));
        document.pipeline = someMove(dice);
        const auto backend = makeBackend(dice.oneOf({BackendKind::Cpu, BackendKind::Reference}));
        const Values from = origins(document, *backend);

        const Job job(document);
        ASSERT_TRUE(onlyMovesValues(job));
        const Region whole = Region::whole(job.outputShape().size());
        ASSERT_EQ(countChanged(source, 1, from, movedValues(job, *backend, whole, 1), 0), 0);
        // NumPy has no bfloat16, and a batch of tiles has an axis too many to be read back.
        if (type == StoredType::bfloat16() || job.sheet())
            continue;
        exportResult(document, *backend, {folder / "out.npy", Overwrite::Allow}, ignoreProgress);
        const StoredArray written = storedValuesOf(readImage(folder / "out.npy", {layout}));
        ASSERT_EQ(written.type(), type);
        ASSERT_EQ(countChanged(source, 1, from, written, 1), 0);
    }
}

TEST(MovedValues, AWarpBetweenWholePixelsMovesUnlessNanWouldSpread) {
    const auto moves = [](double value, double shift) {
        const StoredArray values({'f', 8}, {1, 1, 1, 1}, "test");
        encodeExactly(values.type(), value, values.bytes().data());
        Document document = documentOf(values.toImage("test"));
        document.pipeline = {{stage::Warp{{{0, -1, shift, 1, 0, 0}}}}};
        return onlyMovesValues(Job(document));
    };
    EXPECT_TRUE(moves(0.1, 3));
    EXPECT_FALSE(moves(0.1, 0.5));
    EXPECT_FALSE(moves(NAN, 3));
}

TEST(Tiles, KeepEveryBitThroughTheirFile) {
    const Scratch folder;
    Dice dice(1);
    const Box box{3, 2, 10, 7};
    for (const StoredType type : storedTypes()) {
        for (const Layout layout : {Layout::HWC, Layout::CHW}) {
            if (type == StoredType::bfloat16())
                continue;
            const StoredArray source =
                randomBits(dice, type, layout, Shape{1, 3}.withSize(kMovedSize));
            const Image tile = cutTile(source.toImage("test"), box);
            const std::string name = folder / ("tile" + losslessExtension(tile));
            writeImage(name, tile, Overwrite::Allow);
            Values from;
            for (Index i = 0; i < box.size().area(); ++i) {
                const Index number = (box.y0 + i / 7) * kMovedSize.width + box.x0 + i % 7;
                from.push_back(static_cast<double>(number + 1));
            }
            const StoredArray written = storedValuesOf(readImage(name, {layout}));
            ASSERT_EQ(written.type(), type) << name;
            EXPECT_EQ(countChanged(source, 0, from, written, 0), 0) << type.name();
        }
    }
}

TEST(Tiles, PagesThatAreBandsAreWrittenAsPages) {
    const Scratch folder;
    Image bands = readImage(fixtureFile("tiled-bands.tif"));
    bands.facts.bandsArePages = true;
    writeImage(folder / "pages.tif", bands, Overwrite::Refuse);
    const Image batch = readImage(folder / "pages.tif", {.page = ReadOptions::kAllPages});
    EXPECT_EQ(batch.pixels.shape(), (Shape{5, 1, 5, 7}));
    EXPECT_EQ(valuesOf(batch.pixels.view()), ramp(5, 1));

    const Image joined = readImage(folder / "pages.tif", {.pagesAreBands = true});
    EXPECT_EQ(joined.pixels.shape(), (Shape{1, 5, 5, 7}));
    EXPECT_EQ(valuesOf(joined.pixels.view()), ramp(5, 1));
    EXPECT_EQ(losslessExtension(cutTile(joined, {0, 0, 2, 2})), ".tif");
    // Pages in colour are pictures of their own.
    EXPECT_EQ(readImage(fixtureFile("pages.tif"), {.pagesAreBands = true}).facts.pages, 3);
}

} // namespace
} // namespace warplens::test
