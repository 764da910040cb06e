#include "tests/ui/window_fixture.h"

#include "ui/plots/plot.h"

#include <QTabBar>

namespace warplens::test {

class Comparing : public WindowFixture {
    Q_OBJECT

    const ui::PlotContent& plot(const QString& name) {
        return dynamic_cast<ui::Plot&>(widget(name)).content();
    }

    void openPlot(int tab) {
        press(Qt::Key_P);
        auto* tabs = widget("plots").findChild<QTabBar*>();
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(tab).center());
    }

    void launchAgainstAFile() {
        launchOn(tensorOf(PixelType::U8, {1, 1, 1, 4}, {10, 20, 30, 40}));
        answerFile(save("theirs.png", tensorOf(PixelType::U8, {1, 1, 1, 4}, {10, 21, 26, 48})));
        pick("side.second", {"My own file"});
    }

private slots:
    void eitherSideIsABackendOrAnotherSetting() {
        launchOn(rowOf({10, 20, 30, 40}), true);
        type("warp.matrix2", "-0.25");
        pick("side.first", {"SIMD"});
        pick("side.second", {"CUDA"});
        pick("side.second", {"Mode", "nearest"});
        QCOMPARE(text("first.title"), "SIMD");
        QCOMPARE(text("second.title"), "CUDA · nearest");
        QCOMPARE(values("difference"), Values({2.5, 2.5, 2.5, -10}));
    }

    void comparesWithTheUsersFileUnderATolerance() {
        launchAgainstAFile();
        QCOMPARE(text("second.title"), "theirs.png");
        // The identity blends nothing, so not even one level is rounding.
        QCOMPARE(text("verdict"), "✗ A and B differ in 3 of 4 pixels");
        type("tolerance", "8");
        QCOMPARE(text("verdict"), "✓ A and B agree within the tolerance");
        type("tolerance", "1");
        QCOMPARE(text("verdict"), "✗ A and B differ in 2 of 4 pixels");
        type("warp.size", "5x1");
        QCOMPARE(text("figures"),
                 "theirs.png is 4x1 with 1 channel, but the output is 5x1 with 1 channel");
        QCOMPARE(values("first"), Values({10, 20, 30, 40, 0}));
        // No backend stands in for the file.
        QCOMPARE(text("second.title"), "theirs.png");
        QVERIFY(!view("second").picture() && !view("difference").picture());
    }

    void aTruncatingKernelFailsAsBiasedAndTheBoundIsStated() {
        const Tensor source = Dice(3).noise(PixelType::U8, {1, 1, 64, 65}, Packing::Planar);
        launchOn(source);
        type("warp.size", "64x64");
        type("warp.matrix2", "-0.3");
        Values truncated;
        for (Index i = 0; i < Index{64} * 64; ++i)
            truncated.push_back(std::floor(0.7 * valueAt(source.view(), 0, 0, i / 64, i % 64) +
                                           0.3 * valueAt(source.view(), 0, 0, i / 64, i % 64 + 1) +
                                           1e-9));
        answerFile(save("theirs.png", tensorOf(PixelType::U8, {1, 1, 64, 64}, truncated)));
        pick("side.second", {"My own file"});
        QCOMPARE(text("verdict"), "✗ B truncates where it should round");
        VERIFY_CONTAINS(text("figures"), "Biased");
        QCOMPARE(text("bound"), "Bound: the level on either side of the exact value");
    }

    void undoNeverBringsBackAFilesOldPixels() {
        launchAgainstAFile();
        type("tolerance", "8");
        save("theirs.png", tensorOf(PixelType::U8, {1, 1, 1, 4}, {1, 1, 1, 1}));
        QTRY_COMPARE(values("second"), Values({1, 1, 1, 1}));
        press(QKeySequence::Undo);
        QCOMPARE(values("second"), Values({1, 1, 1, 1}));
        press(QKeySequence::Undo);
        save("theirs.png", tensorOf(PixelType::U8, {1, 1, 1, 4}, {2, 2, 2, 2}));
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
        QCOMPARE(values("second"), Values({2, 2, 2, 2}));
    }

    void aSidesOwnSettingsStayWithTheirOperation() {
        launchOn(rowOf({1, 2}));
        pick("side.first", {"align_corners", "True"});
        QCOMPARE(text("first.title"), "SIMD · aligned");
        press(Qt::CTRL | Qt::Key_2);
        QCOMPARE(text("first.title"), "SIMD");
    }

    void hasThreeHeatmaps() {
        launchAgainstAFile();
        QCOMPARE(colourAt("difference", {0, 0}), QColor(0, 0, 0));
        QCOMPARE(colourAt("difference", {2, 0}).rgb(), heatColour(0.5, HeatmapMode::Absolute));
        choose("heatmap", "Signed");
        QVERIFY(colourAt("difference", {2, 0}).red() > colourAt("difference", {2, 0}).blue());
        QVERIFY(colourAt("difference", {3, 0}).red() < colourAt("difference", {3, 0}).blue());
        choose("heatmap", "Classes");
        type("tolerance", "1");
        QCOMPARE(colourAt("difference", {1, 0}).rgb(), colourOf(DiffClass::Rounding));
        QCOMPARE(colourAt("difference", {2, 0}).rgb(), colourOf(DiffClass::Mismatch));
    }

    void aHeatmapThatPassesIsDim() {
        launchAgainstAFile();
        QVERIFY(colourAt("difference", {3, 0}).lightness() > 180);
        type("tolerance", "8");
        const int lightness = colourAt("difference", {3, 0}).lightness();
        QVERIFY(lightness > 0 && lightness < 50);
    }

    void wipesFlickersAndSwapsOnShift() {
        launchAgainstAFile();
        view("first").setFocus();
        QTest::keyPress(&view("first"), Qt::Key_Shift);
        QCOMPARE(colourAt("first", {3, 0}).red(), 48);
        QCOMPARE(text("first.title"), "theirs.png");
        QTest::keyRelease(&view("first"), Qt::Key_Shift);
        QCOMPARE(colourAt("first", {3, 0}).red(), 40);

        press(Qt::Key_X);
        QCOMPARE(colourAt("first", {1, 0}).red(), 20);
        QCOMPARE(colourAt("first", {2, 0}).red(), 26);
        dragInImage("first", {1.5, 0}, {2.6, 0});
        QCOMPARE(colourAt("first", {2, 0}).red(), 30);

        press(Qt::Key_B);
        QTRY_COMPARE(colourAt("first", {3, 0}).red(), 48);
        QTRY_COMPARE(colourAt("first", {3, 0}).red(), 40);
    }

    void plotsTheErrorsAndAProfile() {
        launchAgainstAFile();
        const ui::Series bars = plot("histogram").series[1];
        QCOMPARE(bars.y.mid(0, 4), QList<double>({1, 0.5, 1, 1}));
        QCOMPARE(plot("histogram").xTicks[bars.x[3]], "8–15");
        openPlot(1);
        QCOMPARE(plot("profile").series[0].y, QList<double>({10, 20, 30, 40}));
        QCOMPARE(plot("profile").series[1].y, QList<double>({10, 21, 26, 48}));
        choose("profile.direction", "Column");
        clickPixel("first", {3, 0});
        QCOMPARE(plot("profile").series[1].y, QList<double>({48}));
    }

    void plotsTimesAcrossSizes() {
        launchOn(countingImage({8, 8}), true);
        choose("warp.mode", "nearest");
        openPlot(2);
        QTRY_COMPARE_WITH_TIMEOUT(plot("timing").series.size(), 5, 60'000);
        QCOMPARE(plot("timing").series[0].x,
                 QList<double>({32, 64, 128, 256, 512, 1024, 2048, 4096}));
        QCOMPARE(plot("timing").series[1].y, QList<double>(8, 0.875));
        VERIFY_CONTAINS(text("timing.note"), "the GPU pays from");
    }
};

const RegisterGroup<Comparing> kComparing("comparing");

} // namespace warplens::test

#include "comparing_test.moc"
