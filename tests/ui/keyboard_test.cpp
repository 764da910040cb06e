#include "tests/ui/window_fixture.h"

#include "ui/shell/tab_stops.h"

#include <QApplication>
#include <QFileDialog>
#include <QFocusFrame>
#include <QLineEdit>
#include <QTableView>

namespace warplens::test {

class Keys : public WindowFixture {
    Q_OBJECT

    /// To whatever has the focus, as a real key goes.
    void hit(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(QApplication::focusWidget(), key, modifiers);
        settle();
    }

    void tabTo(const QString& name) {
        for (int stop = 0; stop < 100 && !widget(name).hasFocus(); ++stop)
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
        QVERIFY2(widget(name).hasFocus(), qPrintable(name));
    }

    void command(const QString& words) {
        onDialog([words](QDialog& dialog) {
            auto* search = dialog.findChild<QLineEdit*>("palette.search");
            QTest::keyClicks(search, words);
            QTest::keyClick(search, Qt::Key_Return);
        });
        press(Qt::CTRL | Qt::Key_K);
    }

private slots:
    void tabStopsOnlyWhereItCanBeSeenAndRingsTheControl() {
        launchOn(countingImage({20, 20}));
        press(Qt::Key_E);
        QVERIFY(!ui::isInSight(widget("dock.Parameters")));
        QSet<const QWidget*> visited;
        do {
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
            const QWidget* control = QApplication::focusWidget();
            QVERIFY2(!control->visibleRegion().isEmpty(), qPrintable(control->objectName()));
            QCOMPARE(window->findChild<QFocusFrame*>()->widget(), control);
            QVERIFY(!visited.contains(control));
            visited << control;
        } while (!view("first").hasFocus());
        QVERIFY(visited.contains(&widget("stages")) && visited.contains(&widget("side.second")));

        QTest::mouseClick(&view("first"), Qt::LeftButton);
        QVERIFY(!window->findChild<QFocusFrame*>()->widget());
    }

    void f6GoesFromThePicturesToTheEditorToTheStrip() {
        launchOn(countingImage({20, 20}));
        press(Qt::Key_F6);
        QVERIFY(widget("dock.Parameters").isAncestorOf(QApplication::focusWidget()));
        hit(Qt::Key_F6);
        QVERIFY(widget("stages").hasFocus());
        hit(Qt::Key_Escape);
        QVERIFY(view("first").hasFocus());
        hit(Qt::Key_F6, Qt::ShiftModifier);
        QVERIFY(view("source").hasFocus());
    }

    void pointsArePlacedByKeysAndTypedOverWithEveryDigit() {
        launchOn(countingImage({21, 21}));
        command("face");
        tabTo("warp.add points");
        hit(Qt::Key_Return);
        QTRY_VERIFY(view("source").hasFocus());
        hit(Qt::Key_Right);
        hit(Qt::Key_Up, Qt::ShiftModifier);
        hit(Qt::Key_Return);
        QCOMPARE(document().pointPairs.size(), 1U);
        QCOMPARE(document().pointPairs[0].from, (Point{11, 0}));

        tabTo("warp.pairs");
        auto& table = widget<QTableView>("warp.pairs");
        table.setCurrentIndex(table.model()->index(0, 0));
        // The first two are also the keys for one pane and for two.
        for (const Qt::Key key : {Qt::Key_1, Qt::Key_2, Qt::Key_Period, Qt::Key_5, Qt::Key_Return})
            hit(key);
        QTRY_COMPARE(document().pointPairs[0].from.x, 12.5);
        QCOMPARE(window->model().layout(), ui::PaneLayout::Four);
    }

    void pageDownInATableKeepsTheFileAndComingBackToOneKeepsItsBoxes() {
        const Path first = save("a.png", countingImage({20, 20}));
        launch({first, save("b.png", countingImage({20, 20}))});
        const Path results = folder->write(
            "results.json",
            R"([{"image_id": 0, "category_id": 1, "bbox": [1, 1, 5, 5], "score": 0.9}])");
        drop({results});
        tabTo("boxes.table");
        hit(Qt::Key_PageDown);
        QCOMPARE(document().source.path, first);
        hit(Qt::Key_Escape);
        hit(Qt::Key_PageDown);
        QVERIFY(document().source.path != first && document().detections.file.empty());
        hit(Qt::Key_PageUp);
        QCOMPARE(document().detections.file, results);

        tabTo("boxes.close");
        hit(Qt::Key_Space);
        QVERIFY(document().detections.file.empty());
        QVERIFY(QApplication::focusWidget()->isVisible());
    }

    void deleteNeverTakesAStageOfTheOtherRow() {
        launchOn(countingImage({20, 20}));
        command("side b own stages of its");
        tabTo("stages");
        hit(Qt::Key_Delete);
        QCOMPARE(document().sides[1].pipeline.value().size(), 1U);
        QCOMPARE(document().pipeline.size(), 1U);
        hit(Qt::Key_Down);
        QVERIFY(widget("stages.second").hasFocus());
        hit(Qt::Key_Delete);
        QVERIFY(document().sides[1].pipeline.value().empty());
        QCOMPARE(document().pipeline.size(), 1U);
    }

    void theFocusStaysInPlaceWhenItsControlGoes() {
        launchOn(countingImage({20, 20}));
        press(Qt::Key_F6);
        tabTo("warp.fill");
        auto* passing = new QLineEdit(&widget("warp.fill"));
        passing->show();
        passing->setFocus();
        delete passing;
        QTRY_VERIFY(widget("dock.Parameters").isAncestorOf(QApplication::focusWidget()));
    }

    void aStageThatIsOffIsPairedWithNone() {
        launch({save("a.png", countingImage({20, 20})),
                folder->write("p.pipeline", "resize 8x8 | normalize divide=255 | to float32")});
        command("side b own stages of its");
        tabTo("stages.second");
        for (const Qt::Key key :
             {Qt::Key_Left, Qt::Key_Delete, Qt::Key_Up, Qt::Key_Left, Qt::Key_Space})
            hit(key);
        QCOMPARE(document().stagesInUse(0), document().stagesInUse(1));
        VERIFY_CONTAINS(text("verdict"), "after resize; later stages are not compared");

        // End reaches the last stage even while that is off.
        for (const Qt::Key key : {Qt::Key_End, Qt::Key_Space, Qt::Key_Home, Qt::Key_End})
            hit(key);
        QCOMPARE(window->model().workspace().choice().place, 2U);
    }

    void openShowsFramesAndDumpsFromTheStart() {
        launch();
        onDialog([](QDialog& dialog) {
            const QString filter = static_cast<QFileDialog&>(dialog).selectedNameFilter();
            dialog.reject();
            for (const char* pattern : {"*.nv12", "*.raw", "*.npy", "*.cu", "*.warplens"})
                VERIFY_CONTAINS(filter, pattern);
        });
        press(QKeySequence::Open);
    }
};

const RegisterGroup<Keys> kKeys("keyboard");

} // namespace warplens::test

#include "keyboard_test.moc"
