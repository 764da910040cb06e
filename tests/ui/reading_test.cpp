#include "tests/ui/window_fixture.h"

#include "app/io/read.h"
#include "tests/support/file_fixtures.h"
#include "ui/model/qt_text.h"
#include "ui/services/opener.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QPushButton>

namespace warplens::test {

class Reading : public WindowFixture {
    Q_OBJECT

    static QPushButton* okOf(QDialog& dialog) {
        return dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok);
    }

    static bool previews(QDialog& dialog, const QString& description) {
        return QTest::qWaitFor([&] {
            return dialog.findChild<QLabel*>("reading.status")->text().contains(description);
        });
    }

    static void retype(QDialog& dialog, const QString& name, const QString& text) {
        auto* field = dialog.findChild<QLineEdit*>(name);
        field->selectAll();
        QTest::keyClicks(field, text);
    }

private slots:
    void describesARawDumpWithAPreview() {
        const std::string pixels = bytesOf("rgb.ppm");
        onDialog([](QDialog& dialog) {
            QVERIFY(QTest::qWaitFor([&] { return okOf(dialog)->isEnabled(); }));
            QVERIFY(
                dialog.findChild<QListWidget*>()->findItems("5x7x3 hwc", Qt::MatchExactly).size() ==
                1);
            retype(dialog, "reading.shape", "50x70");
            QTest::keyClick(dialog.findChild<QComboBox*>("reading.layout"), Qt::Key_Home);
            QVERIFY(previews(dialog, "needs 3500 bytes, and it has 105"));
            QVERIFY(!okOf(dialog)->isEnabled());
            retype(dialog, "reading.shape", "5x7x3");
            QVERIFY(previews(dialog, "7x5, 3 channels"));
            QVERIFY(!dialog.findChild<QLabel*>("reading.preview")->pixmap().isNull());
            okOf(dialog)->click();
        });
        launch({folder->write("dump.bin", pixels.substr(pixels.size() - 105))});
        QCOMPARE(values("source"), ramp(3, 1));
        press(Qt::Key_F5);
        QCOMPARE(values("source"), ramp(3, 1));
    }

    void keepsTheBytesOfANameThatIsNotUtf8() {
        for (const Path path :
             {"/图/caf\xE9 \xFF.png", "/\xF0\x9F\x92\x80/caf\xC3\xA9.png", "\x80"})
            QVERIFY(ui::toPath(ui::pathText(path)) == path);
        QCOMPARE(ui::pathText("/图/caf\xC3\xA9.png"), QString("/图/café.png"));
        QMimeData dropped;
        dropped.setData("text/uri-list", "file:///data/caf%E9%20%2541.png");
        QVERIFY(ui::localFilesIn(dropped).at(0) == "/data/caf\xE9 %41.png");
    }

    void showsAndPadsBySourcesMeaning() {
        launch({fixtureFile("sparse.tif")});
        QVERIFY(window->model().display().range == (ValueRange{0, 26}));
        window->model().workspace().edit(
            "Slice", [](Document& document) { document.pipeline = {{stage::Slice{}}}; });
        QCOMPARE(window->model().job()->sheet()->fill, Fill{-9999});
        launch({fixtureFile("white-is-zero.tif")});
        QCOMPARE(colourAt("source", {0, 0}), QColor(Qt::white));
    }

    void asksWhichArrayOfAnArchive() {
        onDialog([](QDialog& dialog) {
            QVERIFY(previews(dialog, "array \"a\""));
            QTest::keyClick(dialog.findChild<QComboBox*>("reading.key"), Qt::Key_Down);
            QVERIFY(previews(dialog, "array \"b\""));
            okOf(dialog)->click();
        });
        launch({fixtureFile("two.npz")});
        QCOMPARE(values("source"), ramp(3, 1));
    }

    void readsTheSourceAgainAsIndices() {
        launch({fixtureFile("palette.png")});
        onDialog([](QDialog& dialog) {
            QVERIFY(previews(dialog, "palette colours"));
            dialog.findChild<QAbstractButton*>("reading.indices")->click();
            QVERIFY(previews(dialog, "palette indices"));
            okOf(dialog)->click();
        });
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_O);
        QCOMPARE(values("source"), ramp(1, 1));
    }

    void probesTheValueThatFloat32Rounded() {
        launch({fixtureFile("large-plus-1.npy")});
        window->model().workspace().edit(
            "Reset", [](Document& document) { document.pipeline = {{stage::Warp{}}}; });
        settle();
        clickPixel("first", {0, 0});
        VERIFY_CONTAINS(text("probe.taps"), "in the file: 16777217");
    }

    void offersAScalingForFloatsToPng() {
        launchOn(rowOf({0, 0.5, 2}));
        answerFile(*folder / "out.png");
        answer("0 and 1");
        press(Qt::CTRL | Qt::Key_E);
        QTRY_VERIFY(std::filesystem::exists(*folder / "out.png"));
        QCOMPARE(valuesOf(readImage(*folder / "out.png").pixels.view()), (Values{0, 128, 255}));
    }

    void showsAFileNameThatLooksLikeMarkupAsItIs() {
        launch({folder->write("<b>bold&amp;.png", "not a picture")});
        int showing = 0;
        for (const QLabel* label : window->findChildren<QLabel*>()) {
            if (label->text().contains("<b>bold&amp;")) {
                QCOMPARE(label->textFormat(), Qt::PlainText);
                ++showing;
            }
        }
        QVERIFY(showing > 0);
    }
};

const RegisterGroup<Reading> kReading("reading");

} // namespace warplens::test

#include "reading_test.moc"
