#include "tests/ui/window_fixture.h"

#include "app/document/session.h"
#include "ui/model/qt_text.h"
#include "ui/services/file_places.h"

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QSlider>
#include <QStandardPaths>

namespace warplens::test {

class Sessions : public WindowFixture {
    Q_OBJECT

    void saveShiftedRow(const std::string& name) {
        launchOn(rowOf({1, 2, 3}));
        type("warp.matrix2", "1");
        answerFile(*folder / name);
        press(QKeySequence::Save);
    }

private slots:
    void undoesOneStepForEachGesture() {
        launchOn(countingImage({101, 101}));
        dragInImage("source", {50, 50}, {60, 45});
        const Affine dragged = warp().matrix;
        auto& slider = widget<QSlider>("warp.rotation.slider");
        drag(slider, QRectF(slider.rect()).center(),
             QRectF(slider.rect()).center() + QPointF(30, 0));
        QVERIFY(warp().matrix != dragged);

        press(QKeySequence::Undo);
        QVERIFY(warp().matrix == dragged);
        press(QKeySequence::Undo);
        QVERIFY(warp().matrix == Affine{});
        QCOMPARE(values("first"), values("source"));
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
        QCOMPARE(text("warp.matrix2"), "-10");
    }

    void savesAndReopensFromTheRecentFiles() {
        saveShiftedRow("work");
        QVERIFY(!window->isWindowModified());
        QVERIFY(folder->read("work.warplens").find("\"path\": \"source.npy\"") !=
                std::string::npos);
        launch();
        pickInMenuBar({"File", "Open recent", "work.warplens"});
        QCOMPARE(values("first"), Values({0, 1, 2}));
    }

    void asksBeforeUnsavedWorkIsLost() {
        saveShiftedRow("work.warplens");
        type("warp.fill", "9");
        QVERIFY(window->isWindowModified());
        answer("Cancel");
        QVERIFY(!window->close());
        answer("Save");
        QVERIFY(window->close());
        QCOMPARE(readSession(*folder / "work.warplens").pipeline.at(0).as<stage::Warp>()->fill,
                 Fill{9});
    }

    void savesWhatIsStillBeingTyped() {
        saveShiftedRow("work.warplens");
        widget("warp.fill").setFocus();
        QTest::keySequence(&widget("warp.fill"), QKeySequence::SelectAll);
        QTest::keyClicks(&widget("warp.fill"), "70");
        QTest::keySequence(&widget("warp.fill"), QKeySequence::Save);
        QCOMPARE(readSession(*folder / "work.warplens").pipeline.at(0).as<stage::Warp>()->fill,
                 Fill{70});
    }

    void undoAfterChangingFilesLeavesTheMatrixAlone() {
        save("b.npy", countingImage({40, 10}));
        launch({save("a.npy", countingImage({10, 10}))});
        type("warp.fill", "9");
        press(Qt::Key_PageDown);
        const Affine matrix = warp().matrix;
        press(QKeySequence::Undo);
        QVERIFY(warp().matrix == matrix);
        QCOMPARE(warp().fill, Fill{0});
    }

    void relocatesAMovedSource() {
        saveShiftedRow("work.warplens");
        window.reset();
        std::filesystem::rename(*folder / "source.npy", *folder / "moved.npy");
        answer("Locate…");
        answerFile(*folder / "moved.npy");
        launch({*folder / "work.warplens"});
        QCOMPARE(values("first"), Values({0, 1, 2}));
        QVERIFY(window->isWindowModified());
    }

    void recoversAfterACrash() {
        const QDir copies(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) +
                          "/recovery");
        const auto kept = [&] { return copies.entryInfoList({"*.warplens"}); };
        launchOn(rowOf({1, 2, 3}));
        type("warp.matrix2", "1");
        QTRY_VERIFY(kept().size() == 1 && readSession(ui::toPath(kept()[0].filePath()))
                                                  .pipeline.at(0)
                                                  .as<stage::Warp>()
                                                  ->matrix.m[2] == 1);
        QVERIFY2(!ui::Recovery::findLeftover(), "a running window's copy is not a leftover");

        // What a crash leaves is a copy whose owner is gone.
        QVERIFY(QFile::copy(kept()[0].filePath(), copies.filePath("crashed.warplens")));
        launch();
        QCOMPARE(kept().size(), 1);
        click("recovery.Recover");
        QCOMPARE(values("first"), Values({0, 1, 2}));
        QVERIFY(window->isWindowModified());
        QVERIFY(!copies.exists("crashed.warplens"));
    }

    void aRecoveredSessionKeepsItsName() {
        launchOn(rowOf({1, 2, 3}));
        answerFile(*folder / "named.warplens");
        press(QKeySequence::Save);
        type("warp.matrix2", "1");
        const Path copies = ui::dataFolder() / "recovery";
        const auto links = [&] { return QDir(ui::pathText(copies)).entryList({"*.origin"}); };
        QTRY_COMPARE(links().size(), 1);
        const Path link = copies / ui::toPath(links().front());
        std::filesystem::copy_symlink(link, copies / "crashed.warplens.origin");
        std::filesystem::copy(copies / link.stem(), copies / "crashed.warplens");
        launchOnWelcome();
        click("recovery.Recover");
        QVERIFY(window->windowTitle().startsWith("named.warplens"));
        QVERIFY(window->isWindowModified());
        QCOMPARE(values("first"), Values({0, 1, 2}));
    }

    void copiesTheCommand() {
        launchOn(rowOf({1, 2, 3}));
        type("warp.matrix2", "1");
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_C);
        QCOMPARE(QApplication::clipboard()->text(),
                 ui::toQt("warplens-cli apply " + *folder / "source.npy" +
                          " --pipeline 'warp 1,0,1,0,1,0' -o source_warped.npy"));
    }
};

const RegisterGroup<Sessions> kSessions("sessions");

} // namespace warplens::test

#include "sessions_test.moc"
