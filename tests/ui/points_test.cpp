#include "tests/ui/window_fixture.h"

#include "app/document/recipe_grid.h"
#include "app/document/session.h"
#include "app/points/points_text.h"
#include "ui/stages/point_marks.h"
#include "ui/stages/warp_geometry.h"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QScrollArea>
#include <QTabBar>
#include <QTableView>

namespace warplens::test {
namespace {

using CvPoints = std::vector<cv::Point2f>;

const CvPoints kArcFace{{38.2946F, 51.6963F},
                        {73.5318F, 51.5014F},
                        {56.0252F, 71.7366F},
                        {41.5493F, 92.3655F},
                        {70.7299F, 92.2041F}};
const CvPoints kFaceInPhoto{{60, 40}, {97, 47}, {73, 66}, {56, 81}, {88, 86}};
const CvPoints kPageInPhoto{{30, 20}, {130, 10}, {150, 105}, {15, 95}};

/// Smooth, so that OpenCV's rounding of coordinates to 1/32 px changes a value by under 0.05.
cv::Mat smoothPhoto() {
    cv::Mat photo(120, 160, CV_32F);
    for (int y = 0; y < photo.rows; ++y) {
        for (int x = 0; x < photo.cols; ++x)
            photo.at<float>(y, x) =
                static_cast<float>(50 * std::sin(x * CV_PI / 159) * std::sin(y * CV_PI / 119) +
                                   0.3 * std::min({x, y, 159 - x, 119 - y}) * std::sin(x / 30.0));
    }
    return photo;
}

Values valuesOfMat(const cv::Mat& numbers) {
    cv::Mat doubles;
    numbers.convertTo(doubles, CV_64F);
    return {doubles.begin<double>(), doubles.end<double>()};
}

std::vector<Point> ourPoints(const CvPoints& points) {
    std::vector<Point> ours;
    for (const cv::Point2f point : points)
        ours.push_back({point.x, point.y});
    return ours;
}

/// OpenCV's estimators are least squares when no pair counts as an outlier.
cv::Mat openCvFit(FitKind kind, const CvPoints& from, const CvPoints& to) {
    if (kind == FitKind::Homography)
        return from.size() == 4 ? cv::getPerspectiveTransform(from, to)
                                : cv::findHomography(from, to);
    cv::Mat matrix = kind == FitKind::Affine
                         ? cv::estimateAffine2D(from, to, cv::noArray(), cv::RANSAC, 1e6)
                         : cv::estimateAffinePartial2D(from, to, cv::noArray(), cv::RANSAC, 1e6);
    matrix.push_back(cv::Mat(cv::Matx13d(0, 0, 1)));
    return matrix;
}

/// Whether both take each point to within a thousandth of a pixel of the same place.
bool mapAlike(const Homography& ours, const cv::Mat& theirs, const CvPoints& points) {
    CvPoints landed;
    cv::perspectiveTransform(points, landed, theirs);
    return near(residualsOf(ours, {ourPoints(points), ourPoints(landed)}).distances,
                Values(points.size()), 1e-3);
}

} // namespace

class GeometryFromPoints : public WindowFixture {
    Q_OBJECT

    void launchPhoto(int tab) {
        launchOn(tensorOf(PixelType::F32, {1, 1, 120, 160}, valuesOfMat(smoothPhoto())));
        showTab(tab);
    }

    void showTab(int tab) {
        auto& tabs = widget<QTabBar>("warp.view");
        QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(tab).center());
        settle();
    }

    void clickPoints(const CvPoints& points) {
        for (const Point point : ourPoints(points))
            dragInImage("source", point, point);
    }

    void paste(const QString& pasted) {
        QApplication::clipboard()->setText(pasted);
        press(QKeySequence::Paste);
    }

    Homography forward() { return ui::forwardMatrix(warp(), {160, 120}); }

    bool showsWarpBy(const cv::Mat& matrix, cv::Size size) {
        cv::Mat expected;
        cv::warpPerspective(smoothPhoto(), expected, matrix, size);
        return near(values("first"), valuesOfMat(expected), 0.05);
    }

    /// Whether an editor, and the text in each of its fields, is whole in a dock 300 px wide.
    bool fitsNarrowDock(const QString& editor) {
        QWidget& form = widget(editor);
        auto* area = qobject_cast<QScrollArea*>(form.parentWidget()->parentWidget());
        area->setFixedWidth(300);
        settle();
        const QList<QLineEdit*> fields = form.findChildren<QLineEdit*>();
        return form.width() <= area->viewport()->width() &&
               std::none_of(fields.begin(), fields.end(), [](const QLineEdit* field) {
                   return field->isVisible() && field->fontMetrics().horizontalAdvance(
                                                    field->text()) > field->width() - 6;
               });
    }

private slots:
    void fitsAgreeWithOpenCv() {
        Dice dice(19);
        for (int trial = 0; trial < 60; ++trial) {
            const FitKind kind = choicesOf<FitKind>()[trial % 3];
            const double bend = kind == FitKind::Homography ? 2e-4 : 0;
            const Homography truth =
                Homography::of(Affine::translation(dice.real(-90, 90), 30) *
                                   Affine::rotation(dice.real(-180, 180)) *
                                   Affine::scaling(dice.real(0.5, 2), dice.real(0.5, 2)),
                               {dice.real(-bend, bend), dice.real(-bend, bend), 1});
            CvPoints from;
            CvPoints to;
            for (Index i = 0, count = Index(fewestPairsFor(kind)) + trial / 6; i < count; ++i) {
                const double angle = 1.4 * static_cast<double>(i);
                const Point point{400 + dice.real(250, 300) * std::cos(angle),
                                  400 + dice.real(250, 300) * std::sin(angle)};
                from.emplace_back(point.x, point.y);
                to.emplace_back(truth(point).x + dice.real(-2, 2),
                                truth(point).y + dice.real(-2, 2));
            }
            QVERIFY(mapAlike(fitPoints(kind, {ourPoints(from), ourPoints(to)}),
                             openCvFit(kind, from, to), from));
        }
    }

    void refusesPairsThatDecideNothing() {
        const auto problem = [](FitKind kind, const std::vector<Point>& from) {
            std::vector<Point> to{{0, 0}, {9, 0}, {9, 9}, {0, 9}};
            to.resize(from.size());
            return QString::fromStdString(refusal([&] { fitPoints(kind, {from, to}); }));
        };
        using enum FitKind;
        VERIFY_CONTAINS(problem(Affine, {{0, 0}, {1, 1}}), "needs 3 pairs, and there are 2");
        VERIFY_CONTAINS(problem(Similarity, {{1, 1}, {1, 1}}), "repeated");
        VERIFY_CONTAINS(problem(Affine, {{0, 0}, {0.1, 0.3}, {0.7, 2.1}}), "on one line");
        VERIFY_CONTAINS(problem(Homography, {{0, 0}, {1, 1}, {2, 2}, {0, 5}}), "all but one");
        VERIFY_CONTAINS(problem(Homography, {{0, 0}, {9, 0}, {0, 8}, {9, 9}}), "crosses itself");
        VERIFY_CONTAINS(problem(Similarity, {{0, 0}, {0, 9}, {9, 9}, {9, 0}}), "flattens");
    }

    void readsPointsAsTheyArePrinted() {
        const std::vector<Point> points{{1.5, 2}, {3, -4}, {50, 6}};
        for (const char* printed :
             {"[[ 1.5  2. ]\n [ 3.  -4. ]\n [50.   6. ]]",
              "array([[[1.5,2.]],\n\n[[3,-4]],\n\n[[5.e+01,6]]], shape=(3,1,2), dtype=float32)",
              "tensor([[1.5, 2], [3, -4], [50, 6]], device='cuda:0', grad_fn=<AddBackward0>)",
              "pts = [(np.float32(1.5), 2), (3, -4), (50, 6)]  # 3 of them",
              "[1.5, 2;\n 3, -4;\n 50, 6]", "\uFEFFx,y\r\n1.5,2\r\n\r\n3,\u22124\r\n50,6\r\n",
              ",x,y\n0,1.5,2\n1,3,-4\n2,50,6", "y,x\n2,1.5\n-4,3\n6,50", "1,5;2\n3;-4\n50;6",
              "1,5\t2\n3\t-4\n50\t6", "\"1,5\",2\n3,-4\n50,6", "1.5 2 3 -4 50 6",
              R"([{"x": 1.5, "y": 2}, {"y": -4, "x": 3}, {"x": 50, "y": 6}])",
              R"({"x": [1.5, 3, 50], "y": [2, -4, 6]})",
              "{'left_eye': (1.5, 2), 'right_eye': (3, -4), 'nose': (50, 6)}"}) {
            const PointLists read = parsePoints(printed);
            QVERIFY2(read.from == points && read.to.empty(), printed);
        }
        for (const char* printed :
             {"1.5,2,0,1\n3,-4,2,3\n50,6,4,5",
              "[((1.5, 2), (0, 1)), ((3, -4), (2, 3)), ((50, 6), (4, 5))]",
              "src = np.float32([[1.5, 2], [3, -4], [50, 6]])\ndst = np.float32([[0, 1], [2, 3], "
              "[4, 5]])",
              R"({"dst": [[0, 1], [2, 3], [4, 5]], "src": [[1.5, 2], [3, -4], [50, 6]]})"}) {
            const PointLists read = parsePoints(printed);
            QVERIFY2(read.from == points && read.to == std::vector<Point>({{0, 1}, {2, 3}, {4, 5}}),
                     printed);
        }
        for (const auto& [printed, cause] : {std::pair("hello", "no x and y"),
                                             {"1 2\n3 4 5", "row 2 has 3"},
                                             {"1 2 3\n4 5 6", "have 3 numbers"},
                                             {"[[1, 2], ..., [3, 4]]", "leaves numbers out"},
                                             {"1 nan\n2 3", "not finite"},
                                             {"[[1, 2]", "not closed"}})
            VERIFY_CONTAINS(
                QString::fromStdString(refusal([text = printed] { parsePoints(text); })), cause);
    }

    void alignsAFaceInFiveClicks() {
        launchPhoto(2);
        click("warp.face");
        VERIFY_CONTAINS(text("warp.residuals"), "the eye on the left (1 of 5)");
        clickPoints(kFaceInPhoto);
        const cv::Mat expected = openCvFit(FitKind::Similarity, kFaceInPhoto, kArcFace);
        QVERIFY(mapAlike(forward(), expected, kFaceInPhoto));
        QVERIFY(showsWarpBy(expected, {112, 112}));

        CvPoints landed;
        cv::perspectiveTransform(kFaceInPhoto, landed, expected);
        const QAbstractItemModel& table = *widget<QTableView>("warp.pairs").model();
        Values distances;
        Values shown;
        for (int row = 0; row < 5; ++row) {
            distances.push_back(cv::norm(landed[row] - kArcFace[row]));
            shown.push_back(table.index(row, 4).data().toDouble());
        }
        QVERIFY(near(shown, distances, 0.006));
        const auto worst = static_cast<int>(std::max_element(distances.begin(), distances.end()) -
                                            distances.begin());
        QVERIFY(table.index(worst, 4).data(Qt::FontRole).value<QFont>().bold());
        VERIFY_CONTAINS(text("warp.residuals"),
                        QString("RMS error %1 px. Pair %2 is worst")
                            .arg(std::round(cv::norm(distances) / std::sqrt(5) * 100) / 100)
                            .arg(worst + 1));

        // Undoing the last click asks for it again.
        press(QKeySequence::Undo);
        QVERIFY(!warp().size);
        VERIFY_CONTAINS(text("warp.residuals"), "(5 of 5)");
        press(Qt::Key_Escape);
        clickPoints({{20, 20}});
        QCOMPARE(document().pointPairs.size(), 4);
    }

    void alignsAPastedFaceAndKeepsItInASession() {
        launchPhoto(2);
        choose("warp.convention", "theta");
        paste("[[60. 40.]\n [97. 47.]\n [73. 66.]\n [56. 81.]\n [88. 86.]]");
        QVERIFY(showsWarpBy(openCvFit(FitKind::Similarity, kFaceInPhoto, kArcFace), {112, 112}));
        choose("warp.fit", "affine");
        const cv::Mat affine = openCvFit(FitKind::Affine, kFaceInPhoto, kArcFace);
        QVERIFY(mapAlike(forward(), affine, kFaceInPhoto));
        saveSession(*folder / "face.warplens", document(), Overwrite::Allow);
        press(QKeySequence::Undo);
        QCOMPARE(widget("warp.fit").property("currentText").toString(), "similarity");

        launch({*folder / "face.warplens"});
        QVERIFY(widget("warp.pairs").isVisible());
        QCOMPARE(widget("warp.fit").property("currentText").toString(), "affine");
        type("warp.size", "224");
        QVERIFY(mapAlike(forward(), cv::Mat(cv::Matx33d::diag({2, 2, 1})) * affine, kFaceInPhoto));
    }

    void rectifiesAPageClickedInAnyOrder() {
        launchPhoto(2);
        click("warp.page");
        clickPoints({kPageInPhoto[2], kPageInPhoto[0], kPageInPhoto[3], kPageInPhoto[1]});
        // The bottom is 135.4 px long, and the right side 97.1.
        const CvPoints upright{{0, 0}, {135, 0}, {135, 97}, {0, 97}};
        QVERIFY(showsWarpBy(cv::getPerspectiveTransform(kPageInPhoto, upright), {136, 98}));

        CvPoints page = kPageInPhoto;
        page[1] = {120, 25};
        dragInImage("source", {130, 10}, {120, 25});
        QVERIFY(mapAlike(forward(), cv::getPerspectiveTransform(page, upright), page));
        press(QKeySequence::Undo);
        QVERIFY(mapAlike(forward(), cv::getPerspectiveTransform(kPageInPhoto, upright), page));

        const Values before = values("first");
        type("warp.add", "5, 5, 900, 900");
        VERIFY_CONTAINS(text("warp.residuals"), "Not fitted");
        QCOMPARE(values("first"), before);
    }

    void editsPairsFromTheKeyboardAndOnTheOutput() {
        launchPhoto(2);
        type("warp.add", "10, 10, 40/2, 10");
        VERIFY_CONTAINS(text("warp.residuals"), "needs 2 pairs");
        type("warp.add", "50, 10, 100, 10");
        QVERIFY(near({warp().matrix.m.begin(), warp().matrix.m.end()}, {2, 0, 0, 0, 2, -10}));

        auto& table = widget<QTableView>("warp.pairs");
        table.setFocus();
        QTest::keyClick(&table, Qt::Key_F2);
        QTest::keyClicks(QApplication::focusWidget(), "80");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Up, Qt::ShiftModifier);
        QTest::keyClicks(QApplication::focusWidget(), "7");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Escape);
        settle();
        QCOMPARE(document().pointPairs[1].from.x, 90);
        QVERIFY(near({warp().matrix.m.begin(), warp().matrix.m.end()}, {1, 0, 10, 0, 1, 0}));

        dragInImage("first", {100, 10}, {20, 90});
        QVERIFY(near({warp().matrix.m.begin(), warp().matrix.m.end()}, {0, -1, 30, 1, 0, 0}));
        QTest::keyClick(&table, Qt::Key_Delete);
        QCOMPARE(document().pointPairs.size(), 1);
    }

    void dragsAndTypesCorners() {
        launchPhoto(1);
        const CvPoints whole{{0, 0}, {159, 0}, {159, 119}, {0, 119}};
        CvPoints quad{{30, 20}, {159, 0}, {159, 119}, {0, 109}};
        dragInImage("source", {0, 0}, {30, 20});
        QCOMPARE(text("warp.top left0"), "30");
        QTest::keyClick(&widget("warp.bottom left1"), Qt::Key_Down, Qt::ShiftModifier);
        settle();
        QVERIFY(showsWarpBy(cv::getPerspectiveTransform(quad, whole), {160, 120}));

        const Values before = values("first");
        type("warp.top left0", "200");
        VERIFY_CONTAINS(text("warp.corners.problem"), "crosses itself");
        QCOMPARE(values("first"), before);
        QTest::keyClick(&widget("warp.top left0"), Qt::Key_Escape);
        QVERIFY(!view("first").stale());

        // Half way, the corner has not yet crossed the diagonal between its neighbours.
        dragInImage("source", {30, 20}, {110, 80});
        quad[0] = {70, 50};
        QVERIFY(!view("first").stale());
        QVERIFY(mapAlike(forward(), cv::getPerspectiveTransform(quad, whole), quad));
    }

    void undistortsAsOpenCvDoes() {
        launchPhoto(0);
        press(Qt::CTRL | Qt::Key_2);
        choose("grid.grid", "undistort");
        const cv::Matx33d camera(140, 0, 82, 0, 145, 57, 0, 0, 1);
        cv::Mat lens(cv::Matx<double, 1, 5>(-0.3, 0.1, 0.002, -0.001, 0.01));
        const auto showsUndistortion = [&](const cv::Matx33d& wanted) {
            cv::Mat expected;
            cv::undistort(smoothPhoto(), expected, camera, lens, wanted);
            return near(values("first"), valuesOfMat(expected), 0.05);
        };
        cv::FileStorage file(*folder / "camera.yml", cv::FileStorage::WRITE);
        file << "image_width" << 160 << "image_height" << 120 << "camera_matrix" << cv::Mat(camera)
             << "distortion_coefficients" << lens;
        file.release();
        answerFile(*folder / "camera.yml");
        click("grid.open calibration");
        QVERIFY(showsUndistortion(camera));

        paste("array([[ 0.2, -0.1,  0.,  0.,  0.,\n  0.5,  0.,  0.]])");
        type("grid.p1, p20", "1/100");
        click("grid.new camera matrix");
        type("grid.new focal length0", "100");
        lens = cv::Mat(cv::Matx<double, 1, 8>(0.2, -0.1, 0.01, 0, 0, 0.5, 0, 0));
        QVERIFY(showsUndistortion({100, 0, 82, 0, 145, 57, 0, 0, 1}));
        Document reread = parseSession(formatSession(document(), {}), {}, "session");
        QVERIFY(recipeOf(stageOf<stage::Sample>(reread)) ==
                recipeOf(stageOf<stage::Sample>(document())));

        paste("1 2 3");
        VERIFY_CONTAINS(text("grid.calibration.problem"), "3 numbers are neither");
        type("grid.calibrated size", "640x480");
        VERIFY_CONTAINS(text("grid.calibrated size.problem"), "but the picture is 160x120");
    }

    void numberFieldsTakeExpressions() {
        launchPhoto(0);
        type("warp.matrix0", "cos(pi/6)");
        type("warp.matrix4", "640/1920");
        QVERIFY(near({warp().matrix.m[0], warp().matrix.m[4]}, {std::sqrt(3) / 2, 1.0 / 3}, 1e-15));
        type("warp.size", "160/2 x max(30, 40)");
        QVERIFY(warp().size == Size({80, 40}));
        type("warp.fill", "255/2");
        QCOMPARE(warp().fill, Fill{127.5});
        for (const char* bad : {"1/", "1/0", "1,5*2"}) {
            type("warp.matrix2", bad);
            QVERIFY2(widget("warp.matrix.problem").isVisible() && warp().matrix.m[2] == 0, bad);
        }
    }

    void numberFieldsNudgeInOneUndoStep() {
        launchPhoto(0);
        QWidget& shift = widget("warp.matrix2");
        const auto turnWheel = [&] {
            QWheelEvent notch({5, 5}, shift.mapToGlobal(QPointF(5, 5)), {}, {0, 120}, {}, {},
                              Qt::NoScrollPhase, false);
            QApplication::sendEvent(&shift, &notch);
        };
        turnWheel();
        QCOMPARE(warp().matrix.m[2], 0);
        shift.setFocus();
        turnWheel();
        QTest::keyClick(&shift, Qt::Key_Up, Qt::ShiftModifier);
        QTest::keyClick(&shift, Qt::Key_Down, Qt::ControlModifier);
        QTest::keyClick(&shift, Qt::Key_Down, Qt::AltModifier);
        QCOMPARE(warp().matrix.m[2], 10.8);

        auto& size = widget<QLineEdit>("warp.size");
        size.setFocus();
        QTest::keyClick(&size, Qt::Key_Up);
        QTest::keyClick(&size, Qt::Key_End);
        QTest::keyClick(&size, Qt::Key_Down, Qt::ControlModifier);
        QCOMPARE(size.text(), "161x119");
        for (int step = 0; step < 2; ++step)
            press(QKeySequence::Undo);
        QVERIFY(!warp().size && warp().matrix.m[2] == 10.8);
        press(QKeySequence::Undo);
        QCOMPARE(warp().matrix.m[2], 0);
    }

    void enterAndEscapeLeaveTheField() {
        launchPhoto(0);
        type("warp.matrix2", "5");
        QVERIFY(qobject_cast<ui::ImageView*>(QApplication::focusWidget()));
        widget("warp.matrix2").setFocus();
        QTest::keyClicks(&widget("warp.matrix2"), "77");
        QTest::keyClick(&widget("warp.matrix2"), Qt::Key_Escape);
        QVERIFY(qobject_cast<ui::ImageView*>(QApplication::focusWidget()));
        QCOMPARE(text("warp.matrix2"), "5");
        QCOMPARE(warp().matrix.m[2], 5);
    }

    void fittedNumbersAreShownTidyAndWhole() {
        launchPhoto(0);
        paste("[[2.9999998, 6.8e-09, -1234.56789], [-1.7e-07, 3, 0]]");
        QCOMPARE(text("warp.matrix0") + text("warp.matrix1") + text("warp.rotation"), "300");
        QCOMPARE(warp().matrix.m[1], 6.8e-09);

        paste("[[-1.23456789, 0.0123456789, 1234.56789], [0, 1, 0], [-1.23456789e-05, 0, 1]]");
        QCOMPARE(ui::writtenMatrix(warp()).m[6], -1.23456789e-05);
        QVERIFY(fitsNarrowDock("warp"));
        showTab(1);
        QVERIFY(fitsNarrowDock("warp"));
        showTab(2);
        paste("1000.5 2000.5 0 0\n-1300.5 2000.5 99 0\n-1300.5 20.5 99 -999\n1000.5 20.5 0 -999");
        QVERIFY(fitsNarrowDock("warp"));
        press(Qt::CTRL | Qt::Key_2);
        paste("[[-0.123456789, 1e-9, -0.000123456], [0, 1, 0]]");
        QVERIFY(fitsNarrowDock("grid"));
        choose("grid.grid", "undistort");
        paste("-0.123456789 0.1 -0.000123456 0 0 -0.123456789 -12.3456789 0");
        QVERIFY(fitsNarrowDock("grid"));
    }
};

const RegisterGroup<GeometryFromPoints> kGeometryFromPoints("points");

} // namespace warplens::test

#include "points_test.moc"
