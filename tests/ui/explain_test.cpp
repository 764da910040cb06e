#include "tests/ui/window_fixture.h"

#include "app/explain/explain.h"
#include "app/io/read.h"
#include "ui/model/qt_text.h"

namespace warplens::test {

class Explain : public WindowFixture {
    Q_OBJECT

    Tensor m_source = explain::makeProbeImage({120, 90}, 3).pixels;

    /// By the definitions: the mean of each 2 × 2 block, in BGR order, scaled to ±1.
    std::string saveHalved(double gamma = 1) {
        Tensor output(PixelType::F32, {1, 3, 45, 60}, Packing::Planar);
        for (Index i = 0; i < output.shape().values(); ++i) {
            const Index channel = i / 2700;
            const Pixel at{i % 60, i / 60 % 45};
            double mean = 0;
            for (const Index k : {0, 1, 2, 3})
                mean +=
                    valueAt(m_source.view(), 0, 2 - channel, 2 * at.y + k / 2, 2 * at.x + k % 2) /
                    4;
            setValue(output.mutableView(), 0, channel, at.y, at.x,
                     2 * std::pow(mean / 255, gamma) - 1);
        }
        return save("theirs.npy", output);
    }

private slots:
    void droppedFilesAreExplainedAndTheFitAgreesWithTheFile() {
        launchOnWelcome();
        drop({saveHalved(), save("photo.png", m_source)});
        VERIFY_CONTAINS(text("verdict"), "has red and blue swapped (BGR)");
        // The stages were taken from the file, so their agreeing with it is no pass.
        QVERIFY(!text("verdict").contains("✓"));
        QCOMPARE(text("second.title"), "theirs.npy");
        const Values ours = values("first");
        const Values theirs = values("second");
        // The file's values were rounded to float32 once, and the pipeline's at each of three
        // steps.
        QVERIFY(std::ranges::equal(ours, theirs,
                                   [](double a, double b) { return std::abs(a - b) <= 0x1p-22; }));

        // Once they are said to be what was meant, a change of the file is a fault.
        press(Qt::Key_E);
        click("explain.meant");
        VERIFY_CONTAINS(text("verdict"), "✓");
        saveHalved(1.3);
        QTRY_VERIFY(text("verdict").startsWith("✗"));
    }

    void aSavedSessionKeepsEvenItsFirstStages() {
        launch({save("photo.png", m_source)});
        answerFile(*folder / "mine.warplens");
        press(QKeySequence::Save);
        const Pipeline saved = document().pipeline;
        drop({saveHalved()});
        QVERIFY(document().pipeline == saved && !document().stagesAreGuessed);
        VERIFY_CONTAINS(text("verdict"), "✗");
    }

    void aLoneMatrixIsHeldAgainstTheOutput() {
        launch({save("photo.png", m_source)});
        choose("warp.convention", "inverse");
        const std::array numbers{"2", "0", "0", "0", "2", "0"};
        for (int i = 0; i < 6; ++i)
            type(QString("warp.matrix%1").arg(i), numbers[i]);
        drop({saveHalved()});
        VERIFY_CONTAINS(text("verdict"), "half-pixel");
        press(Qt::Key_E);
        VERIFY_CONTAINS(text("explain.finding0"), "0.5 px right and 0.5 px down");
    }

    void theFileIsHeldAgainstTheStagesWhichLoadingTheFitKeeps() {
        launch({save("photo.png", m_source), saveHalved(),
                folder->write("training.pipeline", "resize 60x45 like=torch-area rounding=none | "
                                                   "normalize divide=127.5 mean=1")});
        QCOMPARE(text("verdict"), "✗ B swaps red and blue");
        const Pipeline meant = document().pipeline;
        press(Qt::Key_E);
        VERIFY_CONTAINS(text("explain.finding0"), "Red and blue are swapped");
        click("explain.load");
        VERIFY_CONTAINS(text("verdict"), "✓");
        QVERIFY(document().pipeline == meant);
        QVERIFY(!text("explain.finding0").contains("swapped"));
    }

    void anUnexplainedOutputShowsItsResidual() {
        launch({save("photo.png", m_source), saveHalved(1.3)});
        press(Qt::Key_E);
        VERIFY_CONTAINS(text("explain.summary"), "Not explained");
        QVERIFY(widget("explain.residual").isVisible());
        QCOMPARE(text("explain.load"), "Load the nearest fit");
    }

    void aFlatSourceOffersAProbe() {
        launch({save("flat.png", tensorOf(PixelType::U8, {1, 3, 9, 12}, Values(324, 5))),
                saveHalved()});
        press(Qt::Key_E);
        answerFile(*folder / "probe.png");
        click("explain.probe");
        QTRY_VERIFY(std::filesystem::exists(*folder / "probe.png"));
        QCOMPARE(readImage(*folder / "probe.png").pixels.shape(), (Shape{1, 3, 9, 12}));
    }

    void eitherSideCanBeALibrarysResize() {
        launchOn(rowOf({0, 10, 20, 50}), true);
        type("warp.size", "2x1");
        pick("side.first", {"Like a library", "torch-area"});
        pick("side.second", {"Like a library", "torch-nearest"});
        QCOMPARE(text("first.title"), "CUDA · torch-area");
        QCOMPARE(values("first"), Values({5, 35}));
        QCOMPARE(values("second"), Values({0, 20}));
    }

    void theEditorHasOpenCv4sArithmetic() {
        launchOn(rowOf({0, 255}));
        type("warp.matrix2", "-0.3");
        choose("warp.arithmetic", "opencv4");
        QCOMPARE(values("first").front(), 79.6875);
    }
};

const RegisterGroup<Explain> explainGroup("explain");

} // namespace warplens::test

#include "explain_test.moc"
