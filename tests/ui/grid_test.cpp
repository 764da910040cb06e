#include "tests/ui/window_fixture.h"

#include "app/io/read.h"

#include <QApplication>
#include <QTableView>

namespace warplens::test {

class GridEditor : public WindowFixture {
    Q_OBJECT

    void launchGrid(const Tensor& pixels, const QString& base) {
        launchOn(pixels);
        press(Qt::CTRL | Qt::Key_2);
        choose("grid.grid", base);
    }

    void typeCell(int row, int column, const QString& text) {
        auto& table = widget<QTableView>("grid.table");
        table.setFocus();
        table.setCurrentIndex(table.model()->index(row, column));
        QTest::keyClick(&table, Qt::Key_F2);
        QWidget* editor = QApplication::focusWidget();
        QTest::keyClicks(editor, text);
        QTest::keyClick(editor, Qt::Key_Return);
        settle();
    }

private slots:
    void dragsAControlPoint() {
        launchGrid(countingImage({9, 9}), "identity");
        dragInImage("source", {4, 4}, {5, 3});
        QCOMPARE(values("first")[4 * 9 + 4], 35);
        QCOMPARE(values("first")[4 * 9 + 6], 46);
        click("grid.reset");
        QCOMPARE(values("first")[4 * 9 + 4], 44);
    }

    void movesAControlPointFromTheKeyboard() {
        launchGrid(countingImage({9, 9}), "identity");
        click("grid.align_corners");
        choose("grid.control point", "row 1, column 2");
        type("grid.move y", "0.25");
        QCOMPARE(values("first")[2 * 9 + 4], 34);
        choose("grid.control point", "row 0, column 0");
        QCOMPARE(text("grid.move y"), "0");
    }

    void takesTypedPointsAndCountsTheOddOnes() {
        launchGrid(rowOf({10, 20, 30, 40}), "identity");
        typeCell(0, 0, "-1, 0");
        QVERIFY(near(values("first"), {5, 20, 30, 40}));
        QCOMPARE(text("grid.findings"), "Touching padding: 1 of 4\nFolded over: 0\nNot finite: 0");
        QCOMPARE(colourAt("second", {0, 0}), colourAt("first", {0, 0}));
        click("grid.mark");
        QCOMPARE(window->model().results().diff->gridFindings->colours[0],
                 colourOf(GridFinding::TouchesPadding));
        QVERIFY(colourAt("second", {0, 0}) != colourAt("first", {0, 0}));

        typeCell(0, 2, "nan, 0");
        QVERIFY(std::isnan(values("first")[2]));
        VERIFY_CONTAINS(text("grid.findings"), "Not finite: 1");
        QVERIFY(widget("grid.warning").isVisible());
    }

    void evaluatesFormulasAndFindsFolds() {
        launchGrid(countingImage({4, 2}), "formula");
        type("grid.x formula", "col == 3 ? -0.75 : x");
        QCOMPARE(values("first"), Values({0, 1, 2, 0, 10, 11, 12, 10}));
        VERIFY_CONTAINS(text("grid.findings"), "Folded over: 4");
        type("grid.y formula", "y +");
        QVERIFY(widget("grid.y formula.problem").isVisible() && view("first").stale());
    }

    void presetsTakeParametersAndExport() {
        launchGrid(countingImage({9, 9}), "ripple");
        type("grid.amplitude", "1");
        type("grid.wavelength", "4");
        QCOMPARE(values("first")[1 * 9 + 4], 15);
        answerFile(*folder / "ripple.npy");
        click("grid.export");
        QTRY_VERIFY(!widget("export.progress").isVisible());
        QVERIFY(near(valuesOf(readGrid(*folder / "ripple.npy").pixels.view().crop({4, 1, 1, 1})),
                     {2.0 / 9, -6.0 / 9}));
    }

    void loadsEachUnit() {
        launchOn(rowOf({10, 20, 30, 40}));
        answerFile(save("grid.npy", gridOf({2, 1}, {0, 0, 1, 0})));
        pickInMenuBar({"File", "Open grid"});
        QVERIFY(near(values("first"), {25, 20}));
        choose("grid.units", "pixels");
        QVERIFY(near(values("first"), {10, 20}));
        choose("grid.units", "flow");
        QVERIFY(near(values("first"), {10, 30}));
    }

    void aGridMadeForTheOtherAlignmentShifts() {
        launchGrid(rowOf({10, 20, 30, 40}), "identity");
        choose("grid.made for", "align_corners = True");
        QVERIFY(near(values("first"), {5, 55.0 / 3, 95.0 / 3, 20}));
    }
};

const RegisterGroup<GridEditor> kGridEditor("grid");

} // namespace warplens::test

#include "grid_test.moc"
