#include "tests/ui/window_fixture.h"

#include "ui/canvas/axis_diagram.h"
#include "ui/widgets/theme.h"

#include <QAbstractButton>
#include <QApplication>

namespace warplens::test {

class Probe : public WindowFixture {
    Q_OBJECT

private slots:
    void explainsAPixel() {
        launchOn(rowOf({10, 20, 30, 40}));
        type("warp.matrix2", "-0.25");
        type("warp.fill", "100");
        const QPointF at = view("first").toWidget(Pixel{1, 0});
        QMouseEvent move(QEvent::MouseMove, at, at, Qt::NoButton, {}, {});
        QApplication::sendEvent(&view("first"), &move);
        settle();
        VERIFY_CONTAINS(text("probe.values"), "SIMD: 22.5");

        clickPixel("first", {3, 0});
        QCOMPARE(text("probe.place"), "Output 3, 0 (pinned)\nSource pixel\n    3.25, "
                                      "0\nNormalised, not aligned\n    0.875, 0");
        QCOMPARE(text("probe.values"), "A · SIMD: 55\nB · Reference: 55\nClass: equal");
        VERIFY_CONTAINS(text("probe.taps"),
                        "0.7500 × (40) from 3, 0\n0.2500 × (100) from 4, 0 → fill");

        choose("warp.padding", "reflect101");
        VERIFY_CONTAINS(text("probe.taps"), "0.2500 × (30) from 4, 0 → 2, 0");
        press(Qt::Key_Left);
        VERIFY_CONTAINS(text("probe.place"), "Output 2, 0 (pinned)");
        press(Qt::Key_Escape);
        QVERIFY(!window->model().view().pinned);
    }

    void drawsThePaddingThatTheTapsLandedIn() {
        launchOn(countingImage({4, 4}));
        press(Qt::Key_Minus);
        press(Qt::Key_Minus);
        choose("warp.padding", "wrap");
        QCOMPARE(colourAt("source", {5, 1}), ui::kCanvasColour);
        clickPixel("first", {3, 1});
        QCOMPARE(colourAt("source", {5, 1}), QColor(11, 11, 11));
    }

    void jumpsToTheWorstPixel() {
        gpu->wrongPixel = Pixel{301, 2};
        launchOn(countingImage({900, 600}), true);
        press(Qt::Key_W);
        QCOMPARE(text("probe.values"),
                 "A · CUDA: 105\nB · Reference: 65\nClass: mismatch, off by 40\nBound here: 0");
        QCOMPARE(view("first").viewport().centre(), (Point{301, 2}));
        QCOMPARE(view("source").viewport().centre(), (Point{301, 2}));
        QCOMPARE(colourAt("difference", {301, 2}).rgb(), heatColour(1, HeatmapMode::Absolute));
    }

    void showsEveryPaddingAndAlignment() {
        launchOn(rowOf({10, 20, 30, 40}));
        answerFile(save("grid.npy", gridOf({2, 1}, {-1, 0, 1.5, 0})));
        pickInMenuBar({"File", "Open grid"});
        press(Qt::Key_M);
        const std::vector<Values> expected{{5, 0},   {10, 40}, {10, 35},
                                           {10, 10}, {10, 40}, {10, 32.5}};
        for (int cell = 0; cell < 6; ++cell)
            QVERIFY(near(values(QString("modes.%1").arg(cell)), expected[cell]));
        QVERIFY(!view("modes.6").isVisible());

        click("modes.1.a");
        click("modes.5.b");
        QVERIFY(near(values("modes.difference"), {0, 7.5}));
        QCOMPARE(text("second.title"), "Reference · reflection, aligned");
        drag(view("modes.4"), {40, 40}, {60, 40});
        QCOMPARE(view("modes.0").viewport().centre(), view("modes.4").viewport().centre());

        const auto& diagram = dynamic_cast<ui::AxisDiagram&>(widget("axis"));
        QCOMPARE(diagram.ends(false), std::pair(-0.5, 3.5));
        QCOMPARE(diagram.ends(true), std::pair(0.0, 3.0));
        choose("modes.axis", "y axis");
        QCOMPARE(diagram.ends(false), std::pair(-0.5, 0.5));
    }

    void showsAWarpsFivePaddingsOnASample() {
        launch();
        pickInMenuBar({"File", "Open sample", "Numbered"});
        pick("warp.presets", {"Identity"});
        type("warp.matrix2", "2");
        press(Qt::Key_M);
        const Values firstPixel{0, 1, 2, 3, 3};
        for (int cell = 0; cell < 5; ++cell)
            QCOMPARE(values(QString("modes.%1").arg(cell))[0], firstPixel[cell]);
        // Read as aligned, the same theta shifts by 1.5 pixels and not by 2.
        QVERIFY(near({values("modes.6")[3]}, {2.5}));
    }
};

const RegisterGroup<Probe> kProbe("probe");

} // namespace warplens::test

#include "probe_test.moc"
