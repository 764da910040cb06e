#include "tests/ui/window_fixture.h"

#include "app/io/read.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/file_list.h"

#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QTextBrowser>

namespace warplens::test {

class Layouts : public WindowFixture {
    Q_OBJECT

    QStringList panesInSight() {
        QStringList names{"source", "first", "second", "difference"};
        names.removeIf([this](const QString& name) { return !view(name).isVisible(); });
        return names;
    }

    double shareOfPictures() {
        double area = 0;
        for (const QString& name : panesInSight())
            area += view(name).width() * view(name).height();
        return area / (window->width() * window->height());
    }

private slots:
    void thePicturesHoldMostOfASmallWindow() {
        launch({save("photo.png", countingImage({60, 40}))});
        QCOMPARE(window->size(), QSize(1366, 768));
        const double usual = shareOfPictures();
        QVERIFY2(usual >= 0.55, qPrintable(QString::number(usual)));
        for (const Qt::Key key : {Qt::Key_P, Qt::Key_L, Qt::Key_1})
            press(key);
        QVERIFY(widget("plots").isVisible() && widget("files").isVisible());
        pickInMenuBar({"View", "Reset layout"});
        QCOMPARE(shareOfPictures(), usual);
        press(Qt::Key_I);
        QVERIFY(shareOfPictures() > 0.68);
    }

    void showsFourPanesTwoOrOne() {
        launchOn(countingImage({60, 40}));
        press(Qt::Key_2);
        QCOMPARE(panesInSight(), QStringList({"first", "second"}));
        press(Qt::Key_2);
        QCOMPARE(panesInSight(), QStringList({"source", "first"}));
        QTest::mouseDClick(&view("first"), Qt::LeftButton);
        settle();
        QCOMPARE(panesInSight(), QStringList({"first"}));
        pickInContextMenu(view("first"), "Show the other panes");
        QCOMPARE(panesInSight(), QStringList({"source", "first"}));
        press(Qt::Key_X);
        QCOMPARE(view("first").width(), view("first").parentWidget()->parentWidget()->width());
        press(Qt::Key_4);
        pickInContextMenu(view("difference"), "Enlarge");
        QCOMPARE(panesInSight(), QStringList({"difference"}));
        QVERIFY(view("difference").toWidget(Box{0, 0, 60, 40}).height() >
                0.9 * view("difference").height());
    }

    void slicingShowsNoDuplicateAndNoBlackDifference() {
        launchOn(countingImage({60, 40}));
        press(Qt::CTRL | Qt::Key_3);
        QCOMPARE(panesInSight(), QStringList({"source", "first"}));
    }

    void noButtonMovesWithAFilesName() {
        launchOn(rowOf({1, 2}));
        const QPoint before = widget("tool.explain").pos();
        drop({save(std::string(90, 'n') + ".npy", rowOf({1, 3}))}, "second");
        QVERIFY(document().sides[1].isFile());
        QCOMPARE(widget("tool.explain").pos(), before);
    }

    void aMontageHasACellForEachChannel() {
        Values planes;
        for (int channel = 0; channel < 6; ++channel)
            planes.insert(planes.end(), std::size_t{24} * 24, 40.0 * channel);
        launchOn(tensorOf(PixelType::U8, {2, 6, 12, 24}, planes));
        const Montage& montage = *view("first").picture()->montage;
        const QPoint corner(
            (view("first").width() - static_cast<int>(montage.sheet.region.width)) / 2,
            (view("first").height() - static_cast<int>(montage.sheet.region.height)) / 2);
        const Box cell = montage.cellOf(4);
        const QPoint middle = corner + QPoint(static_cast<int>(cell.x0 + cell.x1) / 2,
                                              static_cast<int>(cell.y0 + cell.y1) / 2);
        // Each run of values covers two of these planes.
        QCOMPARE(view("first").grab().toImage().pixelColor(middle), QColor(80, 80, 80));
        QTest::mouseClick(&view("first"), Qt::LeftButton, {}, middle);
        settle();
        QCOMPARE(window->model().view().channel, 4);
        QVERIFY(!view("first").picture()->montage);
    }

    void flowHasAHueForEachDirection() {
        launchOn(tensorOf(PixelType::F32, {2, 2, 1, 6}, {0, 4, -4, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                                         0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0, 0}));
        choose("channel", "Flow");
        QCOMPARE(colourAt("first", {0, 0}), QColor(Qt::white));
        QCOMPARE(colourAt("first", {1, 0}), QColor(Qt::red));
        QCOMPARE(colourAt("first", {2, 0}), QColor(Qt::cyan));
    }

    void filesAndStagesHaveThumbnails() {
        const Tensor grey = tensorOf(PixelType::U8, {1, 1, 4, 4}, Values(16, 70));
        save("a.png", grey);
        save("b.png", grey);
        launch({folder->path()});
        const QAbstractItemModel* files = widget<ui::FileList>("files").model();
        QTRY_COMPARE(files->index(1, 0).data(Qt::DecorationRole).value<QImage>().pixelColor(9, 9),
                     QColor(70, 70, 70));
        const QImage chip = widget("stages").grab().toImage();
        QCOMPARE(chip.pixelColor(42, chip.height() / 2), QColor(70, 70, 70));
    }

    void thePaletteRunsACommandByItsWords() {
        launchOn(rowOf({1, 2, 3}));
        onDialog([](QDialog& dialog) {
            QTest::keyClicks(dialog.findChild<QLineEdit*>(), "stage flip");
            QTest::keyClick(dialog.findChild<QLineEdit*>(), Qt::Key_Return);
        });
        press(Qt::CTRL | Qt::Key_K);
        QCOMPARE(values("first"), Values({3, 2, 1}));
    }

    void aNewSessionAsksAndGoesBackToTheFirstScreen() {
        launchOn(rowOf({1, 2, 3}));
        answer("Cancel");
        press(QKeySequence::New);
        QCOMPARE(values("first"), Values({1, 2, 3}));
        answer("Discard");
        press(QKeySequence::New);
        QVERIFY(widget("welcome").isVisible());
        QVERIFY(window->model().workspace().hasStarterStages() && !window->isWindowModified());
    }

    void theManualIsBuiltIn() {
        launch();
        press(Qt::Key_F1);
        VERIFY_CONTAINS(widget<QTextBrowser>("manual.page").toPlainText(), "Common tasks");
        widget<QListWidget>("manual.contents").setCurrentRow(1);
        VERIFY_CONTAINS(widget<QTextBrowser>("manual.page").toPlainText(), "Hold Shift");
    }

    void savesAPaneAsAPicture() {
        launchOn(tensorOf(PixelType::U8, {2, 3, 1, 1}, {10, 20, 30, 0, 0, 0}));
        answerFile(*folder / "pane.png");
        pickInContextMenu(view("second"), "Save as a picture");
        QTRY_VERIFY(std::filesystem::exists(*folder / "pane.png"));
        const Tensor saved = readImage(*folder / "pane.png").pixels;
        QCOMPARE(saved.size().width, view("second").width());
        QCOMPARE(
            valueAt(saved.view(), 0, 2, saved.size().height * 3 / 4, saved.size().width / 2 + 60),
            30);
    }
};

const RegisterGroup<Layouts> kLayouts("layout");

} // namespace warplens::test

#include "layout_test.moc"
