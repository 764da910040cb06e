#include "tests/ui/window_fixture.h"

#include "app/explain/explain.h"
#include "app/io/write.h"
#include "gpu/pipeline/text.h"
#include "ui/model/qt_text.h"

#include <QApplication>
#include <QClipboard>

#include <opencv2/imgproc.hpp>

namespace warplens::test {

class Answers : public WindowFixture {
    Q_OBJECT

    static cv::Mat3b smoothPicture(cv::Size size) {
        cv::Mat3b coarse(size / 6);
        cv::RNG(1).fill(coarse, cv::RNG::UNIFORM, 40, 216);
        cv::Mat3b picture;
        cv::resize(coarse, picture, size, 0, 0, cv::INTER_CUBIC);
        return picture;
    }

    /// Planar. Bytes stay bytes unless they are divided.
    static Tensor tensorFrom(const cv::Mat& picture, double divide = 1) {
        cv::Mat1d planes;
        cv::Mat(picture.clone().reshape(1, picture.rows * picture.cols).t())
            .convertTo(planes, CV_64F, 1 / divide);
        return tensorOf(divide == 1 ? PixelType::U8 : PixelType::F32,
                        {1, picture.channels(), picture.rows, picture.cols},
                        Values(planes.begin(), planes.end()));
    }

    /// 180×120 into 72×72, sampled at x × 2.5 and padded with 128.
    std::string saveFaultyLetterbox(const cv::Mat3b& picture) {
        cv::Mat made;
        cv::warpAffine(picture, made, cv::Matx23d(2.5, 0, 0, 0, 2.5, 0), {72, 48},
                       cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
        cv::copyMakeBorder(made, made, 12, 12, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(128));
        return saveTensor("tensor.npy", tensorFrom(made, 255));
    }

    std::string saveHalves(const std::string& name, const Shape& shape, const Values& values) {
        return saveTensor(name, tensorOf(PixelType::F32, shape, values), {'f', 2});
    }

    std::string saveTensor(const std::string& name, const Tensor& values,
                           StoredType type = {'f', 4}) {
        Image image = Image::of(values);
        image.layout = Layout::NCHW;
        image.storedType = type;
        writeImage(*folder / name, image, Overwrite::Allow);
        return *folder / name;
    }

private slots:
    void fromANewStartADropShowsTheCauseWithNoClick() {
        launchOnWelcome();
        const cv::Mat3b picture = smoothPicture({180, 120});
        drop({saveFaultyLetterbox(picture), save("photo.png", tensorFrom(picture))});
        QVERIFY(widget("verdict").isVisible());
        // A resize samples at (x + 0.5) × 2.5 − 0.5, which is 0.75 further on.
        VERIFY_CONTAINS(text("verdict"),
                        "half-pixel offset (it samples 0.75 px left and 0.75 px up)");
        VERIFY_CONTAINS(text("verdict"), "fills with 128, not 114");
        VERIFY_CONTAINS(text("figures"), "A is a guess: Ultralytics' letterbox");
        QVERIFY(near({values("difference").front()}, {(114.0 - 128) / 255}));
        click("banner.fix");
        VERIFY_CONTAINS(QApplication::clipboard()->text(), "cv2.resize");
    }

    void aGuessIsNeverAPassAndNeverMakesAFixLookWrong() {
        const cv::Mat3b picture = smoothPicture({180, 120});
        cv::Mat right;
        cv::Mat swapped;
        cv::resize(picture, right, {72, 48});
        cv::copyMakeBorder(right, right, 12, 12, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(114));
        cv::cvtColor(right, swapped, cv::COLOR_RGB2BGR);
        // The tensor comes first, and its source after it.
        launch({saveTensor("tensor.npy", tensorFrom(swapped, 255))});
        drop({save("photo.png", tensorFrom(picture))});
        const QString suspect =
            "B departs from Ultralytics' letterbox: it has red and blue swapped (BGR)";
        QCOMPARE(text("verdict"), suspect);
        press(QKeySequence::Undo);
        QCOMPARE(text("verdict"), suspect);

        answerFile(*folder / "report.html");
        press(Qt::CTRL | Qt::Key_R);
        QTRY_VERIFY(text("status.pixel").contains("report.html"));
        const QString page = ui::toQt(folder->read("report.html"));
        QVERIFY(page.contains("(BGR)") && page.contains("are a guess") &&
                !page.contains("A and B agree"));
        answerFile(*folder / "kept.warplens");
        press(QKeySequence::Save);
        launch({*folder / "kept.warplens"});
        QCOMPARE(text("verdict"), suspect);

        saveTensor("tensor.npy", tensorFrom(right, 255));
        QTRY_COMPARE(text("verdict"), "B is Ultralytics' letterbox");
        saveTensor("tensor.npy", tensorFrom(cv::Mat3b::zeros(50, 40), 255));
        QTRY_VERIFY(text("verdict").contains("the output is flat"));
        settle();
        QCOMPARE(values("second"), Values(std::size_t{50} * 40 * 3, 0));
    }

    void codeWithNothingMeantIsAskedAbout() {
        launch({save("photo.png", tensorFrom(smoothPicture({180, 120})))});
        const std::string kernel = folder->write("mine.cu", "not code");
        answer("Cancel");
        drop({kernel});
        QVERIFY(!document().codeSide());
        answer("A plain resize");
        drop({kernel});
        QCOMPARE(formatPipeline(document().pipeline), "resize 224x224");
        QVERIFY(widget("code.status").isVisible());
        answer("Discard");
        pickInMenuBar({"File", "Open example", "Padding"});
        QVERIFY(!widget("dock.Audit").isVisible());
        QCOMPARE(text("code.title"), "No code");
    }

    void eachFileFindsItsPlaceWhenTheyComeOneByOne() {
        const cv::Mat3b picture = smoothPicture({180, 120});
        launch({save("photo.png", tensorFrom(picture))});
        drop({folder->write(
            "preprocessor_config.json",
            R"({"image_processor_type": "ViTImageProcessor", "size": {"height": 72, "width": 72}})")});
        QCOMPARE(window->model().job()->outputShape(), (Shape{1, 3, 72, 72}));
        drop({saveFaultyLetterbox(picture)});
        QCOMPARE(document().source.path.filename(), "photo.png");
        QCOMPARE(text("second.title"), "tensor.npy");
        drop({save("other.png", tensorFrom(picture))});
        QCOMPARE(document().source.path.filename(), "other.png");
        drop({*folder / "photo.png"}, "second");
        QCOMPARE(document().sides[1].file.path.filename(), "photo.png");
    }

    void matchesAnNv12DeploymentToItsTraining() {
        cv::Mat1b planar;
        cv::cvtColor(smoothPicture({180, 120}), planar, cv::COLOR_RGB2YUV_I420);
        const cv::Mat1b frame = planar.clone();
        const cv::Mat pairs = planar.rowRange(120, 180).reshape(1, 2).t();
        pairs.reshape(1, 60).copyTo(frame.rowRange(120, 180));
        // The deployment decodes with OpenCV, which has BT.601's matrix.
        cv::Mat deployed;
        cv::cvtColor(frame, deployed, cv::COLOR_YUV2RGB_NV12);
        cv::resize(deployed, deployed, {72, 48});
        cv::copyMakeBorder(deployed, deployed, 12, 12, 0, 0, cv::BORDER_CONSTANT,
                           cv::Scalar::all(114));
        launchOnWelcome();
        drop({save("frame.npy", tensorFrom(frame)),
              saveTensor("deployed.npy", tensorFrom(deployed, 255)),
              folder->write("training.pipeline", "yuv nv12 matrix=bt709 | yolo 72x72")});
        QCOMPARE(text("verdict"), "✗ B decodes with the matrix bt601, not bt709");

        window->model().workspace().choose({});
        choose("yuv.matrix", "bt601");
        choose("yuv.like", "opencv");
        VERIFY_CONTAINS(text("verdict"), "✓");
        QVERIFY(near(values("first"), valuesOf(tensorFrom(deployed, 255).view()), 1e-7));
    }

    void findsTheWrongAlignCornersInAFloat16FeatureBatch() {
        const Shape features{2, 32, 24, 28};
        const Size sampled{20, 16};
        // Whole eighths, which float16 holds. Channel 17 of item 1 is the strongest.
        cv::Mat1i eighths(1, static_cast<int>(features.values()));
        cv::RNG(2).fill(eighths, cv::RNG::UNIFORM, -8, 9);
        Values input;
        for (Index i = 0; i < features.values(); ++i)
            input.push_back(eighths(static_cast<int>(i)) /
                            (i / features.size().area() == 32 + 17 ? 2.0 : 8.0));
        const auto pointOf = [](Index x, Index y) {
            return Point{static_cast<double>(x) / 12 - 0.75, static_cast<double>(y) / 10 - 0.75};
        };
        Values points;
        Values output;
        for (Index i = 0; i < features.batch * features.channels * sampled.area(); ++i) {
            const Index plane = i / sampled.area();
            const Point point = pointOf(i % sampled.width, i / sampled.width % sampled.height);
            if (plane == 0)
                points.insert(points.end(), {point.x, point.y});
            // As align_corners=True defines it.
            const double x = (point.x + 1) / 2 * 27;
            const double y = (point.y + 1) / 2 * 23;
            const auto at = [&](Index across, Index down) {
                return input[(plane * 24 + static_cast<Index>(y) + down) * 28 +
                             static_cast<Index>(x) + across];
            };
            const double right = x - std::floor(x);
            output.push_back(std::lerp(std::lerp(at(0, 0), at(1, 0), right),
                                       std::lerp(at(0, 1), at(1, 1), right), y - std::floor(y)));
        }
        launchOnWelcome();

        drop({saveHalves("a.npy", features.withSize(sampled), output),
              saveHalves("b.npy", features, input), save("c.npy", gridOf(sampled, points))});
        QCOMPARE(text("verdict"), "✗ B has align_corners=True, not False");
        QVERIFY(view("difference").picture()->montage);

        press(Qt::Key_P);
        QCOMPARE(text("errors.channel.worst"), "Worst: channel 17");
        QCOMPARE(text("errors.item.worst"), "Worst: item 1");
        click("errors.channel.worst");
        QCOMPARE(window->model().view().channel, 17);
        QCOMPARE(window->model().view().item, 1);

        press(Qt::Key_M);
        // The second row is aligned. No sample leaves the source, so its three paddings tie.
        for (int cell = 0; cell < 6; ++cell)
            QCOMPARE(text(QString("modes.%1.detail").arg(cell)).startsWith("★"), cell >= 3);
        click("modes.3.a");
        VERIFY_CONTAINS(text("verdict"), "✓");
    }

    void aFillOfNanHidesNeitherTheCauseNorTheRightMode() {
        const cv::Mat3b picture = smoothPicture({96, 72});
        cv::Mat shifted;
        cv::warpAffine(picture, shifted, cv::Matx23d(1, 0, 8, 0, 1, 0), picture.size(),
                       cv::INTER_LINEAR, cv::BORDER_REPLICATE);
        launch({saveTensor("source.npy", tensorFrom(picture, 255)),
                saveTensor("output.npy", tensorFrom(shifted, 255)),
                folder->write("meant.pipeline", "warp 1,0,8,0,1,0 convention=forward fill=nan")});
        VERIFY_CONTAINS(text("verdict"), "border");

        press(Qt::Key_M);
        // The first picture has the fill, and the second repeats the edge as the file does.
        VERIFY_CONTAINS(text("modes.0.detail"), "not finite");
        QVERIFY(!text("modes.0.detail").startsWith("★"));
        QCOMPARE(text("modes.1.detail"), "★ 0");
    }

    void aCastOfNormalisedValuesToIntegersIsNoRounding() {
        const cv::Mat3b picture = smoothPicture({96, 72});
        const Path source = save("photo.png", tensorFrom(picture));
        const cv::Mat3b rounded = picture / 255;
        for (const auto& [stages, output] :
             {std::pair("normalize divide=255 | to int8 nchw",
                        saveTensor("floats.npy", tensorFrom(picture, 255))),
              {"normalize divide=255", saveTensor("bytes.npy", tensorFrom(rounded), {'u', 1})}}) {
            launch({source, output, folder->write("meant.pipeline", stages)});
            QVERIFY2(!window->model().results().sweep->verdict.passed(), stages);
            VERIFY_CONTAINS(text("verdict"), "integers cannot hold normalised values");
            VERIFY_CONTAINS(text("figures"), "int8");
        }
    }

    void handsTheFindingsOver() {
        const cv::Mat3b picture = smoothPicture({180, 120});
        const std::vector<Path> files{save("<b>photo.png", tensorFrom(picture)),
                                      saveFaultyLetterbox(picture),
                                      folder->write("training.pipeline", "yolo 72x72")};
        launch(files);
        const QString verdict = text("verdict");
        answerFile(*folder / "report.html");
        click("banner.report");
        QTRY_VERIFY(text("status.pixel").contains("report.html"));
        const QString page = ui::toQt(folder->read("report.html"));
        QVERIFY(page.contains("fills with 128, not 114") && page.contains("warplens-cli check") &&
                page.contains("letterbox 72x72"));
        QVERIFY(page.contains("&lt;b&gt;photo.png") && !page.contains("<b>photo"));

        click("banner.show");
        press(Qt::Key_X);
        const ui::ViewOptions options = window->model().view();
        const Values shown = values("second");
        const double scale = view("first").viewport().scale();
        QVERIFY(options.pinned);
        answerFile(*folder / "case.warplenspack");
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_P);
        QTRY_VERIFY(text("status.pixel").contains("case.warplenspack"));
        window.reset();
        for (const Path& file : files)
            std::filesystem::remove(file);
        launch({*folder / "case.warplenspack"});
        QCOMPARE(text("verdict"), verdict);
        QVERIFY(window->model().view() == options);
        QCOMPARE(view("first").viewport().scale(), scale);
        QCOMPARE(values("second"), shown);
    }

    void aDroppedCalibrationUndistorts() {
        launch({save("photo.png", tensorFrom(smoothPicture({180, 120})))});
        drop({folder->write(
            "camera.json",
            R"({"camera_matrix": [[100, 0, 90], [0, 100, 60], [0, 0, 1]], "dist_coeffs": [0.1, 0, 0, 0]})")});
        clickPixel("first", {140, 60});
        // At x = 0.5, the lens scales by 1 + 0.1 × 0.25.
        QVERIFY(near({window->model().results().probe->footprint.x.coordinate}, {90 + 50 * 1.025},
                     1e-4));
    }

    void eachExampleNamesItsFault_data() {
        QTest::addColumn<QString>("words");
        QTest::newRow("half-pixel") << "half-pixel offset";
        QTest::newRow("align-corners") << "✗ B has align_corners=True, not False";
        QTest::newRow("padding") << "✗ B pads in another way";
        QTest::newRow("yuv-matrix") << "✗ B decodes with the matrix bt709, not bt601";
        QTest::newRow("tile-seams") << "✗ B has seams between its tiles of 128x128";
    }

    void eachExampleNamesItsFault() {
        QFETCH(QString, words);
        launchOnWelcome();
        click(QString("welcome.") + QTest::currentDataTag());
        VERIFY_CONTAINS(text("verdict"), words);
        QVERIFY(widget("verdict").isVisible() && !window->isWindowModified());
    }

    void anExampleLeavesNothingBehindForTheUsersOwnFiles() {
        launchOnWelcome();
        click("welcome.padding");
        drop({save("mine.npy", rowOf({1, 2, 3}))});
        QCOMPARE(values("source"), Values({1, 2, 3}));
        QVERIFY(document().sides == Document{}.sides);
    }
};

const RegisterGroup<Answers> kAnswers("answer");

} // namespace warplens::test

#include "answer_test.moc"
