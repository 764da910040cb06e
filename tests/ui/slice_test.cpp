#include "tests/ui/window_fixture.h"

#include "ui/stages/tiles.h"
#include "ui/widgets/theme.h"

namespace warplens::test {

class SliceEditor : public WindowFixture {
    Q_OBJECT

    void launchSlices(const Tensor& pixels, const QString& tile, const QString& overlap) {
        launchOn(pixels);
        press(Qt::CTRL | Qt::Key_3);
        for (const char* field : {"slice.overlap x", "slice.overlap y"})
            type(field, overlap);
        for (const char* field : {"slice.tile width", "slice.tile"})
            type(field, tile);
    }

private slots:
    void dragsTheTileAndTheOverlap() {
        launchSlices(countingImage({200, 100}), "40", "0");
        dragInImage("source", {39.5, 39.5}, {79.5, 49.5});
        QCOMPARE(document().slicing().tile, (Size{80, 50}));
        dragInImage("source", {79.5, 49.5 / 4}, {59.5, 10});
        QCOMPARE(text("slice.overlap x"), "0.25");
        VERIFY_CONTAINS(text("slice.summary"), "6 tiles of 80 × 50: 3 across, 2 down");
    }

    void automaticSaysWhatItChose() {
        launchSlices(countingImage({1025, 512}), "100", "0");
        click("slice.automatic");
        VERIFY_CONTAINS(text("slice.summary"), "SAHI chooses 512 × 512 at overlap 0.8");
        VERIFY_CONTAINS(text("slice.summary"), "6 tiles");
        QCOMPARE(text("slice.tile width"), "512");
    }

    void shadesOverlapsAndMapsCoverage() {
        launchSlices(tensorOf(PixelType::U8, {1, 1, 100, 100}, Values(10'000, 0)), "60", "0.2");
        QCOMPARE(colourAt("source", {90, 90}), QColor(0, 0, 0));
        QVERIFY(colourAt("source", {50, 90}).red() > 0);
        QVERIFY(colourAt("source", {50, 50}).red() > colourAt("source", {50, 90}).red());
        click("slice.coverage");
        for (const auto& [pixel, tiles] :
             {std::pair(Pixel{90, 10}, 1), {{50, 5}, 2}, {{50, 50}, 4}}) {
            const QColor shade = ui::TileOverlay::shadeOf(tiles, true);
            QVERIFY(near({1.0 * colourAt("source", pixel).red()},
                         {shade.red() * shade.alpha() / 255.0}, 1.5));
        }
    }

    void linksTheGalleryWithTheOverlay() {
        launchSlices(countingImage({10, 10}), "6", "0.2");
        choose("slice.order", "columns");
        clickPixel("source", {8, 1});
        VERIFY_CONTAINS(text("probe.place"), "Tile 2, at 4, 1");
        VERIFY_CONTAINS(text("probe.values"), "SIMD: 18");
        clickPixel("first", {1, 10});
        VERIFY_CONTAINS(text("probe.place"), "Tile 1, at 1, 4 (pinned)\nSource pixel\n    1, 8");
        const QPointF edge = view("source").toWidget(Point{2.5, 3.5});
        QCOMPARE(view("source").grab().toImage().pixelColor(edge.toPoint()), ui::kProbeColour);
    }

    void tenThousandTilesCostOnlyWhatTheScreenHolds() {
        launchSlices(countingImage({3200, 3200}), "32", "0");
        VERIFY_CONTAINS(text("first.detail"), "10,000 tiles of 32 × 32");
        for (int step = 0; step < 8; ++step) {
            const Region& computed = view("first").picture()->region;
            QVERIFY(computed.width <= 2 * Index{view("first").width()} &&
                    computed.height <= 2 * Index{view("first").height()});
            press(Qt::Key_Plus);
        }
        clickPixel("first", {1610, 1610});
        VERIFY_CONTAINS(text("probe.place"), "Tile 5050");
    }
};

const RegisterGroup<SliceEditor> kSliceEditor("slice");

} // namespace warplens::test

#include "slice_test.moc"
