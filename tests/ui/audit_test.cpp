#include "tests/ui/window_fixture.h"

#include "app/document/session.h"
#include "app/explain/explain.h"
#include "gpu/pipeline/text.h"
#include "ui/model/code_model.h"
#include "ui/model/qt_text.h"

#include <QTableWidget>
#include <QTextEdit>

namespace warplens::test {

class Audit : public WindowFixture {
    Q_OBJECT

    static constexpr const char* kRight =
        "(x + 0.5f) * src_w / dst_w - 0.5f, sy = (y + 0.5f) * src_h / dst_h - 0.5f";
    static constexpr const char* kCorners =
        "x * (float)src_w / dst_w, sy = y * (float)src_h / dst_h";

    /// A bilinear resize of grey. The coordinates are on line 4, and `first` is on line 3.
    std::string writeKernel(const std::string& coordinates, const std::string& first = "",
                            const std::string& more = "") {
        return folder->write(
            "resize.cu",
            "__global__ void kernel(const unsigned char* src, int src_w, int src_h, unsigned char* "
            "dst, int dst_w, int dst_h) {\n"
            "    int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;\n"
            "    if (x >= dst_w || y >= dst_h) return; " +
                first +
                "\n"
                "    float sx = " +
                coordinates +
                ";\n"
                "    sx = min(max(sx, 0.f), src_w - 1.f), sy = min(max(sy, 0.f), src_h - 1.f);\n"
                "    int x0 = sx, y0 = sy, x1 = min(x0 + 1, src_w - 1), y1 = min(y0 + 1, src_h - "
                "1);\n"
                "    auto row = [&](int r) { return src[r * src_w + x0] * (1 - sx + x0) + src[r * "
                "src_w + x1] * (sx - x0); };\n"
                "    dst[y * dst_w + x] = row(y0) * (1 - sy + y0) + row(y1) * (sy - y0) + 0.5f;\n"
                "}\n"
                "void resize(const unsigned char* src, int src_w, int src_h, unsigned char* dst, "
                "int dst_w, int dst_h) {\n"
                "    kernel<<<dim3((dst_w + 7) / 8, (dst_h + 7) / 8), dim3(8, 8)>>>(src, src_w, "
                "src_h, dst, dst_w, dst_h);\n"
                "}\n" +
                more);
    }

    void launchWithStages() {
        launch({save("photo.png", explain::makeProbeImage({100, 70}, 1).pixels),
                folder->write("meant.pipeline", "resize 40x28")});
        window->model().code().setLimits({.seconds = 1});
    }

    void saveFix() {
        writeKernel(kRight);
        QTRY_VERIFY_WITH_TIMEOUT(text("code.status").startsWith("✓"), 60'000);
        settle();
        VERIFY_CONTAINS(text("verdict"), "✓");
    }

    QString listing() { return widget<QTextEdit>("code.text").toPlainText(); }

private slots:
    void aDroppedKernelShowsItsFaultAndTheVerdictTurnsWhenItIsMended() {
        launchWithStages();
        drop({writeKernel(kCorners)});
        QCOMPARE(text("second.title"), "resize.cu · emulated");
        QCOMPARE(text("verdict"), "✗ B has a half-pixel offset");
        QCOMPARE(text("code.finding0.title"), "half-pixel");
        QCOMPARE(text("code.finding0.line"), "resize.cu:4");
        VERIFY_CONTAINS(listing(), "/ dst_h;\n▲ A half-pixel offset");

        // Pixel (9, 10) should sample at 9.5 × 2.5 − 0.5 = 23.25 and 25.75. It samples at 22.5
        // and 25.
        clickPixel("second", {9, 10});
        const QString thread = text("probe.thread").replace(QChar::Nbsp, ' ');
        VERIFY_CONTAINS(thread, "thread (1, 2) of block (1, 1) wrote it at line 8");
        VERIFY_CONTAINS(thread, "It read (22, 25) (23, 25) (22, 26) (23, 26) at line 7");
        VERIFY_CONTAINS(thread, "The right taps: (23, 25) (24, 25) (23, 26) (24, 26)");

        saveFix();
        QVERIFY(near(values("second"), values("first"), 1));
        QVERIFY(!listing().contains("▲"));
    }

    void anEditOfTheStagesRunsItAgain() {
        launchWithStages();
        drop({writeKernel(kRight)});
        window->model().workspace().edit(
            "Edit", [](Document& edited) { edited.pipeline = parsePipeline("resize 33x21"); });
        settle();
        QCOMPARE(values("second").size(), 33U * 21);
        VERIFY_CONTAINS(text("verdict"), "✓");
    }

    void aPictureThatIsRightDoesNotHideAFaultAtOtherSizes() {
        launchWithStages();
        drop({writeKernel(kRight, "if (dst_w % 2 && x == 0) return;")});
        VERIFY_CONTAINS(text("verdict"),
                        "here, but the audit finds that B leaves values unwritten");
        QVERIFY(!text("verdict").contains("✓"));
    }

    void theWindowOutlivesCodeThatBreaksDown_data() {
        QTest::addColumn<QString>("statement");
        QTest::addColumn<QString>("title");
        QTest::addColumn<QString>("words");
        QTest::newRow("crash") << "*(volatile int*)8 = 1;"
                               << "code.finding0"
                               << "crashes";
        QTest::newRow("hang") << "for (volatile int i = 0; i >= 0; i = 1) {}"
                              << "code.finding0"
                              << "does not end within 1 s";
        QTest::newRow("error") << "undeclared();"
                               << "code.error0"
                               << "'undeclared' was not declared";
    }
    void theWindowOutlivesCodeThatBreaksDown() {
        QFETCH(QString, statement);
        QFETCH(QString, title);
        QFETCH(QString, words);
        launchWithStages();
        drop({writeKernel(kRight, statement.toStdString())});
        VERIFY_CONTAINS(text(title), words);
        QCOMPARE(text(title + ".line"), "resize.cu:3");
        VERIFY_CONTAINS(listing(), statement + "\n▲");
        VERIFY_CONTAINS(text("verdict"), "✗");
        QCOMPARE(values("first").size(), 40U * 28);
        QVERIFY(!view("second").picture());
        QVERIFY(!window->model().results().diff);
        saveFix();
    }

    void aRunThatNeverEndsCanBeStopped() {
        launchWithStages();
        window->model().code().setLimits({.seconds = 1000});
        sendDrop({writeKernel(kRight, "for (volatile int i = 0; i >= 0; i = 1) {}")});
        QTRY_COMPARE_WITH_TIMEOUT(window->model().code().activity(),
                                  ui::CodeModel::Activity::Running, 60'000);
        QCOMPARE(text("code.run"), "Stop");
        click("code.run");
        QCOMPARE(text("code.status"), "Stopped.");
        saveFix();
    }

    void aCorrectedBindingIsUsedAndSavedAndTheSessionWaitsForConsent() {
        launchWithStages();
        const std::string ran = *folder / "ran";
        drop({writeKernel(kRight, "", "static int mark = fclose(fopen(\"" + ran + "\", \"w\"));")});
        auto& table = widget<QTableWidget>("code.binding");
        QCOMPARE(table.item(2, 0)->text(), "src_h");
        QCOMPARE(table.item(2, 1)->text(), "source_height");
        table.item(2, 1)->setText("source_height - 10");
        settle();
        VERIFY_CONTAINS(text("verdict"), "✗");
        answerFile(*folder / "saved.warplens");
        press(QKeySequence::Save);
        QCOMPARE(readSession(*folder / "saved.warplens").sides[1].code.value().binds.at("src_h"),
                 "source_height - 10");

        QVERIFY(std::filesystem::remove(ran));
        drop({*folder / "saved.warplens"});
        writeKernel(kRight, "", "static int again = fclose(fopen(\"" + ran + "\", \"w\"));");
        QTest::qWait(300);
        settle();
        QCOMPARE(text("code.run"), "Agree and run");
        VERIFY_CONTAINS(text("code.consent"), "src_h = source_height - 10");
        QVERIFY(!std::filesystem::exists(ran));
        click("code.run");
        QVERIFY(std::filesystem::exists(ran));
        VERIFY_CONTAINS(text("verdict"), "✗");
    }
};

const RegisterGroup<Audit> auditGroup("audit");

} // namespace warplens::test

#include "audit_test.moc"
