#include "tests/ui/window_fixture.h"

#include "ui/stages/matrix_handles.h"

#include <QApplication>
#include <QClipboard>
#include <QSlider>

namespace warplens::test {

class MatrixEditor : public WindowFixture {
    Q_OBJECT

    Values matrix() { return {warp().matrix.m.begin(), warp().matrix.m.end()}; }

private slots:
    void fieldsSlidersAndHandlesAreOneValue() {
        launchOn(countingImage({101, 101}));
        type("warp.rotation", "90");
        QVERIFY(near(matrix(), {0, 1, 0, -1, 0, 100}));
        QCOMPARE(text("warp.matrix5"), "100");
        QCOMPARE(widget<QSlider>("warp.rotation.slider").value(), 180);
        pick("warp.presets", {"Identity"});
        QTest::keyClick(&widget("warp.shear.slider"), Qt::Key_Right);
        QVERIFY(near(matrix(), {1, 0.01, -0.5, 0, 1, 0}));

        pick("warp.presets", {"Identity"});
        dragInImage("source", {50, 50}, {60, 45});
        QVERIFY(near(matrix(), {1, 0, -10, 0, 1, 5}));
        QCOMPARE(text("warp.shift x"), "-10");

        pick("warp.presets", {"Identity"});
        const Point turn = ui::MatrixHandles::anchorOf(ui::MatrixHandles::kTurn, {101, 101});
        dragInImage("source", turn, {50 + (50 - turn.y) / 2, 50 + (turn.x - 50) / 2});
        QCOMPARE(text("warp.rotation"), "90");
        QCOMPARE(text("warp.scale"), "2");

        pick("warp.presets", {"Identity"});
        const Point axis = ui::MatrixHandles::anchorOf(ui::MatrixHandles::kAxisX, {101, 101});
        dragInImage("source", axis, {50 + (axis.x - 50) / 2, 50});
        QVERIFY(near(matrix(), {2, 0, -50, 0, 1, 0}));
    }

    void readsInEveryConvention() {
        launchOn(countingImage({4, 2}));
        type("warp.size", "8x4");
        pick("warp.presets", {"Stretch"});
        QCOMPARE(text("warp.matrix2"), "0.5");
        QCOMPARE(text("warp.as.inverse.2"), "-0.25\n-0.25");
        QCOMPARE(text("warp.as.theta.0"), "1\n0");
        QCOMPARE(text("warp.as.theta-aligned.1"), "0\n1.5");
        const Values before = values("second");
        choose("warp.convention", "theta");
        QVERIFY(near(matrix(), {1, 0, 0, 0, 1, 0}));
        QCOMPARE(text("warp.as.forward.2"), "0.5\n0.5");
        QCOMPARE(values("second"), before);
    }

    void presetsFlipAndLetterbox() {
        launchOn(rowOf({1, 2}));
        pick("warp.presets", {"Flip left to right"});
        QCOMPARE(values("first"), Values({2, 1}));
        type("warp.size", "2x3");
        pick("warp.presets", {"Letterbox"});
        QCOMPARE(values("first"), Values({0, 0, 1, 2, 0, 0}));
    }

    void pastesAndCopies() {
        launchOn(rowOf({1, 2, 3}));
        QClipboard& clipboard = *QApplication::clipboard();
        clipboard.setText("tensor([[[1., 0., 1.],\n [0., 1., 0.]]], device='cuda:0')");
        press(QKeySequence::Paste);
        QCOMPARE(values("first"), Values({0, 1, 2}));

        clipboard.setText("1\t0\t-1,5\n0\t1\t0");
        widget("warp.matrix4").setFocus();
        QTest::keySequence(&widget("warp.matrix4"), QKeySequence::Paste);
        QCOMPARE(text("warp.matrix2"), "-1.5");

        pick("warp.copy", {"OpenCV, Python"});
        VERIFY_CONTAINS(clipboard.text(), "np.array([[1, 0, -1.5], [0, 1, 0]]");
        pick("warp.copy", {"PyTorch"});
        VERIFY_CONTAINS(clipboard.text(),
                        "F.affine_grid(theta, [*image.shape[:2], 1, 3], align_corners=False)");

        clipboard.setText("1 2 3 4");
        click("warp.paste");
        VERIFY_CONTAINS(text("warp.matrix.problem"), "there are 4");
    }
};

const RegisterGroup<MatrixEditor> kMatrixEditor("matrix");

} // namespace warplens::test

#include "matrix_test.moc"
