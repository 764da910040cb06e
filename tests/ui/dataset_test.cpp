#include "tests/ui/window_fixture.h"

#include "app/document/json_text.h"
#include "tests/support/tensors.h"
#include "ui/dataset/label_marks.h"
#include "ui/model/qt_text.h"
#include "ui/plots/plot.h"

#include <QComboBox>
#include <QDialog>
#include <QListView>
#include <QTabWidget>

namespace warplens::test {

class DataSet : public WindowFixture {
    Q_OBJECT

    /// Tiles of 512 at 0.2 start at x 0, 410 and 688, so only the second box is cut.
    std::string saveSet(bool withImages = true) {
        if (withImages) {
            save("a.png", countingImage({600, 300}));
            save("b.png", countingImage({1200, 300}));
        }
        return folder->write("set.json", R"({"categories": [{"id": 1, "name": "<b>bus"}],
            "images": [{"id": 1, "file_name": "a.png", "width": 600, "height": 300},
                       {"id": 2, "file_name": "b.png", "width": 1200, "height": 300}],
            "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [15, 180, 60, 60]},
                            {"id": 2, "image_id": 2, "category_id": 1, "bbox": [390, 200, 130, 60]},
                            {"id": 3, "image_id": 2, "category_id": 1, "bbox": [5, 5, 0, 0]}]})");
    }

    bool sourceShows(dataset::Fate fate) {
        // The legend at the bottom has every colour.
        const QImage shown = view("source").grab().toImage();
        for (int y = 0; y < shown.height() - 40; ++y) {
            for (int x = 0; x < shown.width(); ++x) {
                if (shown.pixelColor(x, y) == ui::LabelMarks::colourOf(fate))
                    return true;
            }
        }
        return false;
    }

    bool sourceHasNear(Point point, const QColor& colour) {
        const QPoint at = view("source").toWidget(point).toPoint();
        const QImage around = view("source").grab(QRect(at - QPoint(4, 4), QSize(9, 9))).toImage();
        for (int i = 0; i < 81; ++i) {
            if (around.pixelColor(i % 9, i / 9) == colour)
                return true;
        }
        return false;
    }

private slots:
    void marksAndCountsFollowTheParameters() {
        launch({saveSet()});
        VERIFY_CONTAINS(text("dataset.summary"), "2 images → 5 tiles");
        VERIFY_CONTAINS(text("dataset.summary"), "1 never whole");
        QCOMPARE(widget<QTabWidget>("dataset.lists").tabText(1), "Problems (1)");
        QVERIFY(sourceShows(dataset::Fate::Whole) && !sourceShows(dataset::Fate::Cut));
        QVERIFY(!window->isWindowModified());
        press(Qt::Key_PageDown);
        QVERIFY(sourceShows(dataset::Fate::Cut));
        type("slice.overlap x", "0.25");
        VERIFY_CONTAINS(text("dataset.summary"), "0 never whole");
        QVERIFY(sourceShows(dataset::Fate::Whole) && !sourceShows(dataset::Fate::Cut));
    }

    void theListLeadsToACutObjectEvenWithoutItsImage() {
        launch({saveSet(false)});
        QCOMPARE(text("dataset.warning"), "Not found: 2 images.");
        auto& list = widget<QListView>("dataset.cut");
        const QModelIndex row = list.model()->index(0, 0);
        QCOMPARE(row.data().toString(), "<b>bus, 130 × 60  ·  b.png");
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualRect(row).center());
        settle();
        QCOMPARE(document().source.path.filename(), "b.png");
        QCOMPARE(view("source").viewport().centre(), (Point{454.5, 229.5}));
    }

    void aClickOrTheKeysInTheChartApplyASetting() {
        launch({saveSet()});
        auto& plot = static_cast<ui::Plot&>(widget("dataset.chart"));
        QTest::mouseClick(plot.findChild<QWidget*>(), Qt::LeftButton, {},
                          plot.positionOf(0, 7).toPoint());
        settle();
        QCOMPARE(document().slicing().parameters({}), (TileParameters{{256, 256}, 0.5, 0.5}));
        press(QKeySequence::Undo);
        QCOMPARE(document().slicing().tile, (Size{512, 512}));

        // The first point has no overlap, and the eighth has the most.
        for (int point = 0; point < 8; ++point)
            QTest::keyClick(&plot, Qt::Key_Right);
        QTest::keyClick(&plot, Qt::Key_Return);
        settle();
        QCOMPARE(document().slicing().parameters({}), (TileParameters{{256, 256}, 0.5, 0.5}));
    }

    void theSetIsExportedAsTheDialogSays() {
        launch({saveSet()});
        onDialog([](QDialog& dialog) {
            dialog.findChild<QComboBox*>("set.format")->setCurrentText("YOLO");
            dialog.accept();
        });
        click("dataset.export");
        QTRY_VERIFY(QFile::exists(ui::toQt(*folder / "set_tiles/manifest.json")));
        QCOMPARE(Json::parse(folder->read("set_tiles/manifest.json"))["tiles"].size(), 5);
        QCOMPARE(folder->read("set_tiles/labels/train/b_1_688_0_1200_300.txt"), "");
    }

    void orientedBoxesAreDrawnTurnedAndExportedAsDota() {
        std::filesystem::create_directories(*folder / "set/images");
        std::filesystem::create_directory(*folder / "set/labelTxt");
        save("set/images/a.png", countingImage({400, 300}));
        folder->write("set/labelTxt/a.txt", "200 50 300 150 200 250 100 150 ship 1\n");
        launch({*folder / "set"});
        VERIFY_CONTAINS(text("dataset.summary"), "1 label as oriented boxes");
        const QColor outline = ui::LabelMarks::colourOf(dataset::Fate::Whole);
        QVERIFY(sourceHasNear({250, 100}, outline) && !sourceHasNear({300, 100}, outline));
        onDialog([](QDialog& dialog) {
            QCOMPARE(dialog.findChild<QComboBox*>("set.task")->currentText(), "Oriented boxes");
            dialog.accept();
        });
        click("dataset.export");
        QTRY_VERIFY(QFile::exists(ui::toQt(*folder / "set_tiles/manifest.json")));
        QCOMPARE(folder->read("set_tiles/labelTxt/a_0_0_0_400_300.txt"),
                 "200 50 300 150 200 250 100 150 ship 1\n");
    }

    void aSemanticMaskTintsItsClassesAndNotTheBackground() {
        std::filesystem::create_directories(*folder / "set/images");
        std::filesystem::create_directory(*folder / "set/masks");
        save("set/images/a.png", tensorOf(PixelType::U8, {1, 1, 2, 2}, {0, 0, 0, 0}));
        save("set/masks/a.png", tensorOf(PixelType::U8, {1, 1, 2, 2}, {0, 1, 0, 0}));
        launch({folder->write("set/data.yaml", "names: [background, road]")});
        VERIFY_CONTAINS(text("dataset.summary"), "1 mask");
        const QImage shown = view("source").grab().toImage();
        const auto saturationAt = [&](Point point) {
            return shown.pixelColor(view("source").toWidget(point).toPoint()).hsvSaturation();
        };
        QVERIFY(saturationAt({0.75, 0.25}) > saturationAt({0.25, 0.25}) + 50);
    }

    void aPlainFolderIsExportedAndTheStatusBarSaysWhere() {
        std::filesystem::create_directory(*folder / "photos");
        launch({save("photos/a.png", countingImage({60, 30}))});
        press(Qt::CTRL | Qt::Key_3);
        answer("Export");
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_E);
        QTRY_VERIFY(text("status.pixel").contains("photos_tiles: "));
        QTRY_VERIFY(widget("status.pixel").isVisible() && widget("status.pixel").width() > 300);
    }

    void aSessionBringsItsLabelsBack() {
        launch({saveSet(false)});
        type("slice.min area", "0.95");
        answerFile(*folder / "work.warplens");
        press(QKeySequence::Save);
        launch({*folder / "work.warplens"});
        VERIFY_CONTAINS(text("dataset.summary"), "1 of those dropped");
        click("dataset.close");
        QVERIFY(!widget("dataset.summary").isVisible() && view("first").isVisible());
    }
};

const RegisterGroup<DataSet> datasetGroup("dataset");

} // namespace warplens::test

#include "dataset_test.moc"
