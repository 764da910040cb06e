#include "tests/ui/window_fixture.h"

#include "app/io/write.h"
#include "ui/model/qt_text.h"

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QLabel>

namespace warplens::test {

class Viewing : public WindowFixture {
    Q_OBJECT

private slots:
    void zoomsAtThePointerAndPansAllViewsTogether() {
        launchOn(countingImage({200, 100}));
        const double fitted = view("first").viewport().zoom();
        const QPointF pointer = view("first").toWidget(Pixel{150, 20});
        QWheelEvent wheel(pointer, pointer, {}, {0, 240}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&view("first"), &wheel);
        QCOMPARE(view("source").viewport().zoom(), fitted * 1.25 * 1.25);
        QVERIFY(QLineF(view("first").toWidget(Pixel{150, 20}), pointer).length() < 1e-6);

        drag(view("difference"), {100, 100}, {130, 90});
        for (const char* name : {"source", "first", "second"})
            QVERIFY(
                QLineF(view(name).toWidget(Pixel{150, 20}), pointer + QPointF(30, -10)).length() <
                1);
        press(Qt::CTRL | Qt::Key_0);
        QCOMPARE(text("status.zoom"), "Zoom 100%");
        press(Qt::Key_F);
        QCOMPARE(view("source").viewport().zoom(), fitted);
    }

    void goesToAPixelAndWritesItsNumber() {
        launchOn(countingImage({200, 100}));
        onDialog([](QDialog& dialog) {
            QTest::keyClicks(dialog.findChild<QWidget*>("goto.x"), "3");
            QWidget* y = dialog.findChild<QWidget*>("goto.y");
            QTest::keySequence(y, QKeySequence::SelectAll);
            QTest::keyClicks(y, "2");
            QTest::keyClick(&dialog, Qt::Key_Return);
        });
        press(Qt::CTRL | Qt::Key_G);
        QCOMPARE(text("status.pixel"), "x 3  y 2  (23)");
        const QImage cell =
            view("first")
                .grab(view("first").toWidget(Box{4, 2, 5, 3}).toRect().adjusted(6, 6, -6, -6))
                .toImage();
        int ink = 0;
        for (int i = 0; i < cell.width() * cell.height(); ++i)
            ink += qGray(cell.pixel(i % cell.width(), i / cell.width())) > 150;
        QCOMPARE(cell.pixelColor(0, 0), QColor(24, 24, 24));
        QVERIFY(ink > 10);
    }

    void selectsItemsAndChannels() {
        launchOn(tensorOf(PixelType::U8, {2, 3, 1, 1}, {10, 20, 30, 40, 50, 60}));
        QCOMPARE(colourAt("first", {0, 0}), QColor(10, 20, 30));
        type("item", "1");
        QCOMPARE(colourAt("first", {0, 0}), QColor(40, 50, 60));
        choose("channel", "1");
        QCOMPARE(colourAt("second", {0, 0}), QColor(50, 50, 50));
        press(Qt::Key_C);
        QCOMPARE(colourAt("second", {0, 0}), QColor(60, 60, 60));
    }

    void mapsTheRangeAndMarksWhatIsNotFinite() {
        launchOn(rowOf({0.2, 0.4, NAN, HUGE_VAL, -HUGE_VAL}));
        choose("warp.mode", "nearest");
        QCOMPARE(colourAt("first", {1, 0}).red(), 102);
        QCOMPARE(colourAt("first", {2, 0}).rgb(), kNanColour);
        QCOMPARE(colourAt("first", {3, 0}).rgb(), kPositiveInfinityColour);
        QCOMPARE(colourAt("first", {4, 0}).rgb(), kNegativeInfinityColour);
        press(Qt::Key_N);
        QCOMPARE(colourAt("first", {1, 0}).red(), 255);
        type("range.highest", "1,2");
        QCOMPARE(colourAt("first", {1, 0}).red(), 51);
        press(Qt::Key_R);
        QCOMPARE(colourAt("first", {1, 0}).red(), 102);
    }

    void stepsThroughAFolderInNaturalOrder() {
        save("frame10.npy", rowOf({10}));
        save("frame2.npy", rowOf({2}));
        save("frame1.npy", rowOf({1}));
        folder->write("notes.txt", "not an image");
        launch({folder->path()});
        QCOMPARE(values("source"), Values({1}));
        press(Qt::Key_PageDown);
        QCOMPARE(values("source"), Values({2}));
        press(Qt::Key_PageUp);
        press(Qt::Key_PageUp);
        QCOMPARE(values("source"), Values({10}));
    }

    void reloadsAChangedFileAndKeepsTheView() {
        launchOn(rowOf({1, 2, 3}));
        press(Qt::Key_Minus);
        const double zoom = view("first").viewport().zoom();
        for (const double value : {7, 8}) {
            save("source.npy", rowOf({value, 2, 3}));
            QTRY_COMPARE(values("first"), Values({value, 2, 3}));
        }
        const SharedImage before = document().source.image;
        press(Qt::Key_F5);
        QVERIFY(document().source.image != before);
        QCOMPARE(view("first").viewport().zoom(), zoom);
    }

    void reloadsTheSourceThoughAnotherFileHasGone() {
        launchOn(rowOf({1, 2, 3}));
        answerFile(save("grid.npy", gridOf({1, 1}, {0, 0})));
        pickInMenuBar({"File", "Open grid"});
        std::filesystem::remove(*folder / "grid.npy");
        save("source.npy", rowOf({1, 9, 3}));
        QTRY_COMPARE(values("first"), Values({9}));
        VERIFY_CONTAINS(text("message"), "grid.npy: it cannot be read");
    }

    void opensWhatIsDroppedOrPasted() {
        launch();
        drop({save("dropped.npy", rowOf({4, 5}))});
        QCOMPARE(values("source"), Values({4, 5}));

        QImage picture(1, 1, QImage::Format_RGB32);
        picture.fill(QColor(1, 2, 3));
        QApplication::clipboard()->setImage(picture);
        press(QKeySequence::Paste);
        QCOMPARE(values("source"), Values({1, 2, 3}));
    }

    void asksWhereTheShapeDoesNotDecideTheLayout() {
        answer("Channels first");
        launch(
            {save("cube.npy", Dice(1).noise(PixelType::U8, {1, 7, 5, 6}, Packing::Interleaved))});
        QCOMPARE(text("source.detail"), "7x6, 5 channels, uint8, chw");
        pickInMenuBar({"File", "channel axis"});
        QCOMPARE(text("source.detail"), "6x5, 7 channels, uint8, hwc");
    }

    void listsTheKeys() {
        launch();
        QStringList listed;
        onDialog([&](QDialog& dialog) {
            for (const QLabel* label : dialog.findChildren<QLabel*>())
                listed << label->text();
            dialog.reject();
        });
        press(Qt::Key_Question);
        QCOMPARE(listed.value(listed.indexOf("W") + 1), "Go to the worst pixel");
    }

    void everyControlHasATooltipAndCanBeReachedByKeyboard() {
        launch();
        for (const QWidget* control : window->findChildren<QWidget*>()) {
            const auto is = [&](const QWidget* object, std::initializer_list<const char*> types) {
                return std::any_of(types.begin(), types.end(),
                                   [&](const char* type) { return object->inherits(type); });
            };
            // Leaving out the parts that Qt's own widgets are made of.
            if (!is(control, {"QAbstractButton", "QComboBox", "QLineEdit", "QSlider", "QSpinBox",
                              "QListView", "QTableView"}) ||
                control->objectName().startsWith("qt_") || control->window() != window.get() ||
                is(control->parentWidget(), {"QTabBar", "QTableView"}))
                continue;
            const QByteArray name =
                (control->objectName() + ' ' + control->metaObject()->className()).toUtf8();
            QVERIFY2(!control->toolTip().isEmpty(), name);
            const bool hasKey =
                !control->actions().isEmpty() && !control->actions().front()->shortcut().isEmpty();
            QVERIFY2(hasKey || (control->focusPolicy() & Qt::TabFocus) != 0, name);
        }
    }
};

const RegisterGroup<Viewing> kViewing("viewing");

} // namespace warplens::test

#include "viewing_test.moc"
