#include "app/io/read.h"
#include "gpu/pipeline/text.h"
#include "tests/ui/window_fixture.h"
#include "ui/model/qt_text.h"
#include "ui/stages/stage_row.h"
#include "ui/widgets/widgets.h"

#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>

#include <opencv2/imgproc.hpp>

namespace warplens::test {

class Pipelines : public WindowFixture {
    Q_OBJECT

    QString stagesText() { return ui::toQt(formatPipeline(document().pipeline)); }
    ui::StageRow& row() { return static_cast<ui::StageRow&>(widget<QListWidget>("stages")); }

    static void accept(QDialog& dialog) {
        QPushButton* ok = dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok);
        QTRY_VERIFY(ok->isEnabled());
        QTest::mouseClick(ok, Qt::LeftButton);
    }
    void typeStages(const QString& stages) {
        onDialog([stages](QDialog& dialog) {
            auto* field = dialog.findChild<QPlainTextEdit*>("pipeline.text");
            QTest::keySequence(field, QKeySequence::SelectAll);
            QTest::keyClicks(field, stages);
            accept(dialog);
        });
        press(Qt::Key_T);
    }
    void clickInRow(QPoint point) {
        QTest::mouseClick(row().viewport(), Qt::LeftButton, {}, point);
        settle();
    }
    QPoint chip(int place) { return row().visualItemRect(row().item(place)).center(); }
    void chooseStage(const ui::StageChoice& choice) {
        window->model().workspace().choose(choice);
        settle();
    }
    void editSecondSide(const std::function<void(Side&)>& change) {
        window->model().workspace().edit("", [&](Document& edited) { change(edited.sides[1]); });
        settle();
    }
    void giveSecondSide(const std::string& stages) {
        editSecondSide([&](Side& side) { side.pipeline = parsePipeline(stages); });
    }
    void openSource(const InputFile& file) {
        window->model().workspace().setSource(file);
        settle();
    }
    /// A white picture of 2x2.
    InputFile whiteFrame() {
        return InputFile::load(
            folder->write("f.nv12", "\xEB\xEB\xEB\xEB\x80\x80"),
            {.layout = Layout::HW, .raw = RawFormat{.dimensions = {3, 2}, .yuv = YuvFormat::Nv12}});
    }

private slots:
    void goesFromACameraFrameToTheTensorThatOpenCvGives() {
        // A smooth picture, as the dialog judges a reading by how alike its neighbours are.
        cv::Mat3b coarse(6, 8);
        cv::RNG(1).fill(coarse, cv::RNG::UNIFORM, 0, 256);
        cv::Mat picture;
        cv::Mat1b planar;
        cv::resize(coarse, picture, {320, 240}, 0, 0, cv::INTER_CUBIC);
        cv::cvtColor(picture, planar, cv::COLOR_RGB2YUV_I420);
        const cv::Mat1b frame = planar.clone();
        const cv::Mat pairs = planar.rowRange(240, 360).reshape(1, 2).t();
        pairs.reshape(1, 120).copyTo(frame.rowRange(240, 360));

        onDialog([](QDialog& dialog) {
            QTRY_VERIFY(dialog.findChild<QComboBox*>("reading.yuv")
                            ->currentText()
                            .contains("nv12", Qt::CaseInsensitive));
            accept(dialog);
        });
        launch({folder->write("camera.bin", std::string(frame.begin(), frame.end()))});
        QCOMPARE(stagesText(), "yuv nv12");
        QCOMPARE(view("source").picture()->values.shape().channels, 3);

        choose("yuv.like", "opencv");
        pick("stages.add", {"letterbox"});
        type("letterbox.size", "96x96");
        pick("stages.add", {"normalize"});
        type("normalize.divide", "255");
        pick("stages.add", {"to\t"});
        choose("to.type", "float16");
        choose("to.layout", "nchw");
        answerFile(*folder / "tensor.npy");
        press(Qt::CTRL | Qt::Key_E);

        cv::Mat expected;
        cv::cvtColor(frame, expected, cv::COLOR_YUV2RGB_NV12);
        cv::resize(expected, expected, {96, 72});
        cv::copyMakeBorder(expected, expected, 12, 12, 0, 0, cv::BORDER_CONSTANT,
                           cv::Scalar::all(114));
        cv::Mat1f floats;
        cv::Mat(expected.reshape(1, 96 * 96).t()).convertTo(floats, CV_32F);
        for (float& value : floats)
            value /= 255;
        cv::Mat halves;
        floats.convertTo(halves, CV_16F);
        const std::string file = folder->read("tensor.npy");
        VERIFY_CONTAINS(ui::toQt(file.substr(10, 70)), "'<f2'");
        VERIFY_CONTAINS(ui::toQt(file.substr(10, 70)), "(1, 3, 96, 96)");
        QVERIFY(file.ends_with(std::string(halves.datastart, halves.dataend)));
    }

    void choosesSwitchesMovesAndRemovesStages() {
        launchOn(rowOf({10, 20, 30, 40}));
        typeStages("crop 0,0,3,1 | flip horizontal | normalize divide=10");
        QCOMPARE(values("first"), Values({3, 2, 1}));
        clickInRow(chip(0));
        QCOMPARE(values("first"), Values({10, 20, 30}));
        click("stages.later");
        QCOMPARE(values("first"), Values({40, 30, 20}));
        click("stages.end");
        QCOMPARE(values("first"), Values({4, 3, 2}));
        clickInRow(row().switchOf(0).center());
        QCOMPARE(values("first"), Values({1, 2, 3}));
        drag(*row().viewport(), chip(2), QPoint(4, chip(0).y()));
        QCOMPARE(stagesText(), "normalize divide=10 | off flip horizontal | crop 0,0,3,1");
        QTest::keyClick(&row(), Qt::Key_Delete);
        settle();
        QCOMPARE(values("first"), Values({10, 20, 30}));
        press(QKeySequence::Undo);
        press(QKeySequence::Undo);
        pick("stages.copy", {"Pipeline text"});
        QCOMPARE(QGuiApplication::clipboard()->text(),
                 "off flip horizontal | crop 0,0,3,1 | normalize divide=10");
    }

    void aStageThatCannotWorkIsNamedAndThePictureStays() {
        launchOn(rowOf({10, 20}));
        typeStages("flip horizontal | channels 0,0");
        type("channels.channels", "0,5");
        VERIFY_CONTAINS(ui::toQt(window->model().workspace().problem().value().what()),
                        "stage 2 (channels)");
        QCOMPARE(values("first"), Values({20, 10, 20, 10}));
    }

    void theProbeFollowsAPixelBackThroughEveryStage() {
        launchOn(countingImage({8, 6}));
        typeStages("crop 2,1,6,5 | turn 90 | normalize divide=2");
        clickPixel("first", {0, 1});
        const auto& hops = window->model().results().probe->hops;
        QCOMPARE(hops.size(), 3);
        // Turned clockwise, the first column is the crop's last row, which is the source's row 4.
        QCOMPARE(hops[0].values, Values{21.5});
        QCOMPARE(hops[1].from, (Point{1, 3}));
        QCOMPARE(hops[2].from, (Point{3, 4}));
        VERIFY_CONTAINS(text("probe.stages"), "turn");
    }

    void eachSideCanHaveItsOwnPipeline() {
        launchOn(rowOf({0, 10, 20, 50}));
        typeStages("resize 2x1 like=torch-area");
        pick("side.second", {"Stages of its own"});
        choose("resize.like", "torch-nearest");
        QCOMPARE(values("first"), Values({5, 35}));
        QCOMPARE(values("second"), Values({0, 20}));
        QVERIFY(widget("stages.second").isVisible());
    }

    void eachSideStopsAfterItsOwnStage() {
        launchOn(rowOf({0, 10, 20, 50}));
        typeStages("resize 2x1 like=torch-area | normalize divide=5 | flip horizontal");
        giveSecondSide("flip vertical | resize 2x1 like=torch-nearest | normalize divide=5 | "
                       "flip horizontal");
        for (const ui::StageChoice& choice : {ui::StageChoice{1, 2}, {{}, 1}}) {
            chooseStage(choice);
            QCOMPARE(values("first"), Values({1, 7}));
            QCOMPARE(values("second"), Values({0, 4}));
            VERIFY_CONTAINS(text("verdict"), "✗ B has the filter nearest");
            VERIFY_CONTAINS(text("figures"), "in 2 of 2 pixels after normalize");
        }
        clickPixel("first", {0, 0});
        VERIFY_CONTAINS(text("probe.stages"), "A's stages");

        // The first side has nothing of this shape.
        chooseStage({1, 0});
        QCOMPARE(values("first"), Values({7, 1}));
        QCOMPARE(values("second"), Values({4, 0}));
        VERIFY_CONTAINS(text("figures"), "in 2 of 2 pixels, at their ends");
    }

    void agreementOnACutIsNoPass() {
        launchOn(rowOf({10, 20}));
        typeStages("flip horizontal | normalize divide=5");
        chooseStage({{}, 0});
        QCOMPARE(text("verdict"),
                 "A and B are identical after flip; later stages are not compared");
        giveSecondSide("flip horizontal | normalize divide=2");
        chooseStage({1, 0});
        QCOMPARE(text("verdict"), "A and B are identical after flip; their later stages differ");
    }

    void aFileIsComparedWithTheEndWhicheverStageIsChosen() {
        launchOn(rowOf({10, 20}));
        typeStages("flip horizontal | normalize divide=5");
        const InputFile theirs = InputFile::load(save("theirs.npy", rowOf({4, 3})));
        editSecondSide([&](Side& side) { side.setFile(theirs); });
        chooseStage({{}, 0});
        QCOMPARE(values("first"), Values({4, 2}));
        QCOMPARE(values("second"), Values({4, 3}));
        VERIFY_CONTAINS(text("verdict"), "✗ A and B differ in 1 of 2");
    }

    void aFramesDecodingOutlastsAnotherPipelineAndAPicture() {
        launchOn(rowOf({10, 20}));
        const InputFile picture = document().source;
        openSource(whiteFrame());
        typeStages("yuv nv12 matrix=bt709");
        giveSecondSide("yuv nv12 | normalize divide=5");
        chooseStage({});
        auto data = std::make_unique<QMimeData>();
        data->setText(ui::pathText(folder->write("mine.txt", "normalize divide=5\n")));
        QGuiApplication::clipboard()->setMimeData(data.release());
        press(QKeySequence::Paste);
        QCOMPARE(stagesText(), "yuv nv12 matrix=bt709 | normalize divide=5");

        openSource(picture);
        QCOMPARE(values("first"), Values({2, 4}));
        QCOMPARE(values("second"), Values({2, 4}));
        openSource(whiteFrame());
        QCOMPARE(stagesText(), "yuv nv12 matrix=bt709 | normalize divide=5");
        QCOMPARE(values("second"), Values(12, 51));
    }

    void longTextsGetTheRoomThatThereIs() {
        launchOn(rowOf({10, 20}));
        const QString stage = "letterbox 4x4 like=pillow-bilinear align=top-left";
        typeStages(stage);
        QVERIFY(row().visualItemRect(row().item(0)).width() >
                row().fontMetrics().horizontalAdvance(stage));

        window->model().workspace().edit("", [](Document& edited) {
            edited.pipeline = parsePipeline("channels 0,0,0,0 | channels rgb");
        });
        settle();
        const QStringList lines =
            static_cast<ui::ElidedLabel&>(widget<QLabel>("verdict")).shownLines();
        QCOMPARE(lines.size(), 2);
        QVERIFY(text("verdict").startsWith(lines[0] + lines[1].left(5)));
    }
};

const RegisterGroup<Pipelines> pipelineGroup("pipeline");

} // namespace warplens::test

#include "pipeline_test.moc"
