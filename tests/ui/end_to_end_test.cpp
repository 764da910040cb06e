#include "tests/ui/window_fixture.h"

#include "app/io/read.h"

namespace warplens::test {

class EndToEnd : public WindowFixture {
    Q_OBJECT

    void finishExport() {
        QTRY_VERIFY_WITH_TIMEOUT(!widget("export.progress").isVisible(), 60'000);
        settle();
    }

    /// The export is then held up by a slow GPU.
    void startSlowExport() {
        launchOn(countingImage({64, 64}), true);
        gpu->delayMs = 1500;
        answerFile(*folder / "out.png");
        QTest::keySequence(&view("first"), {Qt::CTRL | Qt::Key_E});
        QVERIFY(widget("export.progress").isVisible());
    }

private slots:
    void startsOnTheChartAndSaysWhyThereIsNoGpu() {
        launch();
        QCOMPARE(document().source.path, "sample:chart");
        QCOMPARE(text("first.title"), "SIMD");
        QCOMPARE(text("second.title"), "Reference");
        VERIFY_CONTAINS(text("verdict"), "✓");
        VERIFY_CONTAINS(text("figures"), "all 614,400 pixels");
        VERIFY_CONTAINS(text("status.timing"), "No GPU: no NVIDIA GPU was found");
        QVERIFY(!window->isWindowModified());
    }

    void opensEditsEachOperationAndExports() {
        launch();
        answerFile(save("row.png", tensorOf(PixelType::U8, {1, 1, 1, 4}, {10, 20, 30, 40})));
        press(QKeySequence::Open);
        pick("warp.presets", {"Identity"});
        QCOMPARE(colourAt("first", {3, 0}), QColor(40, 40, 40));

        type("warp.matrix2", "-0.5");
        type("warp.fill", "100");
        QCOMPARE(values("first"), Values({15, 25, 35, 70}));
        QCOMPARE(colourAt("first", {3, 0}), QColor(70, 70, 70));
        answerFile(*folder / "warped.png");
        press(Qt::CTRL | Qt::Key_E);
        finishExport();
        QCOMPARE(valuesOf(readImage(*folder / "warped.png").pixels.view()),
                 Values({15, 25, 35, 70}));

        press(Qt::CTRL | Qt::Key_2);
        answerFile(save("grid.npy", gridOf({3, 1}, {-1, 0, 0, 0, 1, 0})));
        pickInMenuBar({"File", "Open grid"});
        QCOMPARE(values("first"), Values({5, 25, 20}));
        click("grid.align_corners");
        QCOMPARE(values("first"), Values({10, 25, 40}));

        press(Qt::CTRL | Qt::Key_3);
        type("slice.tile width", "3");
        QCOMPARE(values("first"), Values({10, 20, 30, 20, 30, 40}));
        answerFile(*folder / "tiles");
        press(Qt::CTRL | Qt::Key_E);
        finishExport();
        QCOMPARE(valuesOf(readImage(*folder / "tiles/row_1_0_4_1.png").pixels.view()),
                 Values({20, 30, 40}));
        QVERIFY(folder->read("tiles/manifest.json").find("[1, 0, 4, 1]") != std::string::npos);
    }

    void showsAPlantedErrorInTheVerdictAndTheHeatmap() {
        gpu->wrongPixel = Pixel{1203, 707};
        launchOn(tensorOf(PixelType::U8, {1, 1, 1000, 1600}, Values(1'600'000, 100)), true);
        QCOMPARE(text("first.title"), "CUDA");
        QCOMPARE(text("verdict"), "✗ A and B differ in 1 of 1,600,000 pixels");
        VERIFY_CONTAINS(text("figures"), "max 40  ·  mean 2.5e-05  ·  worst at 1203, 707");
        VERIFY_CONTAINS(text("status.timing"), "upload 0.250  kernel 0.125  download 0.500 ms");

        // The samples on the screen miss it; only the pooled map can have put it there.
        QVERIFY(!view("first").picture()->sampleOf(*gpu->wrongPixel));
        const QImage shown = view("difference").grab().toImage();
        const QPoint at = view("difference").toWidget(*gpu->wrongPixel).toPoint();
        int bright = 0;
        for (int i = 0; i < 25; ++i)
            bright += shown.pixel(at + QPoint(i % 5 - 2, i / 5 - 2)) ==
                      heatColour(1, HeatmapMode::Absolute);
        QVERIFY(bright >= 1);

        answerFile(*folder / "heat.png");
        pickInMenuBar({"Export", "Export heatmap"});
        finishExport();
        const Tensor heat = readImage(*folder / "heat.png").pixels;
        const Values red = valuesOf(heat.view().channels(0, 1));
        QCOMPARE(std::count(red.begin(), red.end(), 0), 1'599'999);
        QVERIFY(valueAt(heat.view(), 0, 0, 707, 1203) > 200);
    }

    void keepsTheLastGoodPictureWhenAValueIsBad() {
        launchOn(rowOf({1, 2, 3}));
        const auto check = [&](const QString& field, const QString& bad, const QString& message,
                               const QString& cause) {
            const QString good = text(field);
            const Values before = values("first");
            type(field, bad);
            QVERIFY(widget(message).isVisible());
            VERIFY_CONTAINS(text(message), cause);
            QVERIFY(view("first").stale());
            QCOMPARE(values("first"), before);
            type(field, good);
            QVERIFY(!view("first").stale() && !widget(message).isVisible());
        };
        check("warp.matrix0", "0", "warp.matrix.problem", "singular");
        check("warp.matrix1", "abc", "warp.matrix.problem", "not a number");
        check("warp.size", "9000000x9000000", "warp.size.problem", "of memory");
        check("warp.fill", "1, 2", "warp.fill.problem", "2 values were given for 1 channel");
        press(Qt::CTRL | Qt::Key_3);
        check("slice.overlap x", "1", "slice.overlap x.problem", "less than 1");
    }

    void keepsThePictureWhenAFileIsBad() {
        launchOn(rowOf({1, 2, 3}));
        answerFile(folder->write("broken.png", "\x89PNG and no more"));
        press(QKeySequence::Open);
        VERIFY_CONTAINS(text("message"), "broken.png: the file is cut short");
        answerFile(*folder / "source.npy");
        pickInMenuBar({"File", "Open grid"});
        VERIFY_CONTAINS(text("message"), "source.npy: a grid has the shape");
        QCOMPARE(values("first"), Values({1, 2, 3}));

        launch({*folder / "broken.png"});
        QVERIFY(widget("message").isVisible());
        QCOMPARE(document().source.path, "sample:chart");
    }

    void carriesOnAfterADeviceFault() {
        launchOn(rowOf({1, 2, 3}), true);
        gpu->faults = true;
        type("warp.matrix2", "1");
        VERIFY_CONTAINS(text("message"), "planted fault. The work goes on on the CPU.");
        QCOMPARE(text("first.title"), "SIMD");
        QCOMPARE(values("first"), Values({0, 1, 2}));
    }

    void cancelsAnExport() {
        startSlowExport();
        QTest::mouseClick(&widget("export.cancel"), Qt::LeftButton);
        finishExport();
        QCOMPARE(folder->listing(), std::vector<std::string>{"source.npy"});
    }

    void closesWhileBusy() {
        startSlowExport();
        QTest::keyClick(&widget("warp.rotation.slider"), Qt::Key_Right);
        gpu->delayMs = 100;
        answer("Stop it and quit");
        answer("Discard");
        QVERIFY(window->close());
        window.reset();
        QCOMPARE(folder->listing(), std::vector<std::string>{"source.npy"});
    }
};

const RegisterGroup<EndToEnd> kEndToEnd("end_to_end");

} // namespace warplens::test

#include "end_to_end_test.moc"
