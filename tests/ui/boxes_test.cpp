#include "tests/ui/window_fixture.h"

#include "gpu/pipeline/text.h"
#include "ui/boxes/box_marks.h"

#include <QSignalSpy>
#include <QTableView>

namespace warplens::test {

class Boxes : public WindowFixture {
    Q_OBJECT

    /// Tiles of 512 at 0.2 start at x 0, 410 and 688. A bus from x 450 to 560 is cut by the end of
    /// the first, and whole in the second, where a person stands in front of it.
    static constexpr const char* kResults = R"([
        {"image_id": 0, "category_id": 5, "category_name": "<b>bus", "bbox": [450, 100, 62, 60], "score": 0.9, "track": 7},
        {"image_id": 1, "category_id": 5, "category_name": "<b>bus", "bbox": [40, 98, 110, 60], "score": 0.8},
        {"image_id": 1, "category_id": 0, "bbox": [60, 110, 20, 40], "score": 0.7},
        {"image_id": 2, "category_id": 5, "bbox": [300, 400, 100, 50], "score": 0.2}])";

    void launchWithStages(const std::string& stages) {
        launch(
            {save("frame.png", countingImage({1200, 512})), folder->write("p.pipeline", stages)});
    }

    void openResults(const std::string& name, const std::string& results) {
        drop({folder->write(name, results)});
    }

    QStringList boxRows() {
        settle();
        const QAbstractItemModel& table = *widget<QTableView>("boxes.table").model();
        QStringList rows;
        for (int row = 0; row < table.rowCount(); ++row) {
            QStringList cells;
            for (int column = 0; column < table.columnCount(); ++column)
                cells << table.index(row, column).data().toString();
            rows << cells.join('|');
        }
        return rows;
    }

    /// `edge` counts from the picture's edge, as boxes do.
    bool hasOutlineAt(const QString& viewName, Point edge, const QColor& colour) {
        const QPoint at = view(viewName).toWidget(Point{edge.x - 0.5, edge.y - 0.5}).toPoint();
        const QImage around = view(viewName).grab(QRect(at - QPoint(3, 3), QSize(7, 7))).toImage();
        for (int i = 0; i < 49; ++i) {
            if (around.pixelColor(i % 7, i / 7) == colour)
                return true;
        }
        return false;
    }

private slots:
    void slicesAFrameAndMergesItsDetections() {
        launchWithStages("slice 512x512 overlap=0.2");
        openResults("results.json", kResults);
        QCOMPARE(boxRows(), QStringList({"0.90|<b>bus|0, 1", "0.70|class 0|1", "0.20|class 5|2"}));
        QCOMPARE(
            text("boxes.summary"),
            "4 boxes in 3 tiles, merged into 3. Duplicates at the seams: 1 object in 2 boxes.");
        QVERIFY(hasOutlineAt("source", {560, 140}, ui::kSeamBoxColour));
        QVERIFY(hasOutlineAt("source", {688 + 400, 430}, ui::kSingleBoxColour));
        QVERIFY(hasOutlineAt("first", {2 * 512 + 400, 430}, ui::kSingleBoxColour));

        click("boxes.merge");
        QCOMPARE(boxRows().mid(0, 2),
                 QStringList({"0.90|<b>bus|0, duplicate", "0.80|<b>bus|1, duplicate"}));
        click("boxes.seams");
        QCOMPARE(boxRows().size(), 2);
        click("boxes.seams");
        press(QKeySequence::Undo);
        type("boxes.score", "0.5");
        QCOMPARE(boxRows().size(), 2);
        VERIFY_CONTAINS(text("boxes.summary"), "Left out: 1 with a lower score.");

        auto& table = widget<QTableView>("boxes.table");
        const double fitted = view("source").viewport().scale();
        table.setFocus();
        QTest::keyClick(&table, Qt::Key_Down);
        QTest::keyClick(&table, Qt::Key_Up);
        settle();
        QCOMPARE(text("boxes.details"), "110 × 62 at 450, 98, from 2 boxes");
        QCOMPARE(view("source").viewport().centre(), (Point{504.5, 128.5}));
        QVERIFY(view("source").viewport().scale() > fitted);
        QVERIFY(hasOutlineAt("source", {560, 140}, ui::kChosenBoxColour));
        clickPixel("source", {480, 130});
        QCOMPARE(table.currentIndex().row(), 1);

        answerFile(*folder / "merged.json");
        click("boxes.export");
        settle();
        const Json written = parseJson(folder->read("merged.json"), "merged");
        QCOMPARE(written.size(), 2U);
        QVERIFY(written[0]["bbox"] == Json({470, 110, 20, 40}));
        QVERIFY(written[1]["bbox"] == Json({450, 98, 110, 62}));
        QVERIFY(written[1]["score"] == 0.9 && written[1]["track"] == 7);
        QVERIFY(written[1]["image_id"] == 0 && written[1]["tiles"] == Json({0, 1}));
    }

    void boxesFollowThePipelineAndTheChosenStage() {
        // Halved, and cut into tiles of 256 at x 0, 205 and 344, which are doubled.
        launchWithStages("resize 600x256 | slice 256 | resize 512x512");
        openResults(
            "results.json",
            R"([{"image_id": 2, "category_id": 1, "bbox": [200, 100, 200, 300], "score": 1}])");
        QVERIFY(hasOutlineAt("source", {688 + 400, 250}, ui::kSingleBoxColour));
        QVERIFY(!hasOutlineAt("first", {400, 250}, ui::kSingleBoxColour));
        window->model().changeView([](ui::ViewOptions& options) { options.item = 2; });
        settle();
        QVERIFY(hasOutlineAt("first", {400, 250}, ui::kSingleBoxColour));

        window->model().workspace().choose({{}, 1});
        settle();
        QVERIFY(hasOutlineAt("source", {344 + 200, 150}, ui::kSingleBoxColour));
        QVERIFY(hasOutlineAt("first", {2 * 256 + 200, 150}, ui::kSingleBoxColour));

        window->model().workspace().edit("Letterbox", [](Document& edited) {
            edited.pipeline = parsePipeline("letterbox 600x600");
        });
        QVERIFY(boxRows().isEmpty());
        VERIFY_CONTAINS(text("boxes.warning"), "image_id 2, and the pipeline gives 1 item");
        // The detector runs again, and the file is read anew. The bars are 172 rows high.
        folder->write(
            "results.json",
            R"([{"image_id": 0, "category_id": 1, "bbox": [100, 222, 200, 100], "score": 1}])");
        QTRY_COMPARE(boxRows().size(), 1);
        QVERIFY(hasOutlineAt("source", {600, 200}, ui::kSingleBoxColour));
        QVERIFY(!widget("boxes.merge").isVisible() && !widget("boxes.warning").isVisible());
    }

    void anotherSourceDoesNotGetTheseBoxes() {
        launchWithStages("slice 512x512");
        openResults("results.json", kResults);
        drop({save("next.png", countingImage({1200, 512}))});
        QVERIFY(boxRows().isEmpty());
    }

    void aBadOrMissingFileLosesNothing() {
        launchWithStages("slice 512x512");
        openResults("results.json", kResults);
        QSignalSpy failures(window.get(), &ui::MainWindow::failed);
        openResults("bad.json", R"([{"image_id": 0, "category_id": 1, "bbox": [1, 2, 3]}])");
        QCOMPARE(failures.size(), 1);
        VERIFY_CONTAINS(failures[0][0].toString(), "bad.json: entry 1: bbox");
        window->boxes().exportTo(*folder / "results.json");
        QCOMPARE(failures.size(), 2);
        QCOMPARE(folder->read("results.json"), kResults);
        QCOMPARE(boxRows().size(), 3);

        click("boxes.close");
        QVERIFY(boxRows().isEmpty() && !widget("dock.Boxes").isVisible());
        press(QKeySequence::Undo);
        QCOMPARE(boxRows().size(), 3);

        click("boxes.close");
        std::filesystem::remove(*folder / "results.json");
        press(QKeySequence::Undo);
        QVERIFY(boxRows().isEmpty());
        QCOMPARE(failures.size(), 3);
        VERIFY_CONTAINS(text("boxes.warning"), "results.json");
        QCOMPARE(document().detections.file, Path(*folder / "results.json"));
    }

    void onlyAListOfObjectsLooksLikeDetections() {
        using namespace std::string_literals;
        QVERIFY(boxes::looksLikeDetections(folder->write("a.json", kResults)));
        QVERIFY(boxes::looksLikeDetections(folder->write("b.JSON", "\xff\xfe[\0 \0]\0"s)));
        QVERIFY(!boxes::looksLikeDetections(folder->write("c.json", R"({"annotations": [{}]})")));
        QVERIFY(!boxes::looksLikeDetections(folder->write("d.json", "[[1, 0, 5], [0, 1, 0]]")));
        QVERIFY(!boxes::looksLikeDetections(*folder / "missing.json"));
    }
};

const RegisterGroup<Boxes> boxesGroup("boxes");

} // namespace warplens::test

#include "boxes_test.moc"
