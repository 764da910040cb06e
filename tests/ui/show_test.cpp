#include "tests/ui/window_fixture.h"

#include "app/document/json_text.h"
#include "app/explain/explain.h"
#include "ui/model/qt_text.h"

#include <QLocalSocket>

#include <unistd.h>

namespace warplens::test {

class Show : public WindowFixture {
    Q_OBJECT

    static QString socketFolder() {
        return qEnvironmentVariable("XDG_RUNTIME_DIR") + "/warplens-" + QString::number(geteuid());
    }

    QString ask(const std::string& request) {
        QLocalSocket socket;
        socket.connectToServer(socketFolder() + "/window");
        socket.write(QByteArray::fromStdString(request + '\n'));
        if (!QTest::qWaitFor([&] { return socket.canReadLine(); }))
            return "no reply";
        QTest::qWait(10);
        settle();
        return socket.readLine().trimmed();
    }

    /// As Python leaves it: an image, and the same again as the user's result.
    std::string request(bool explain) {
        const std::string shown = "warplens/warplens/shown/1/";
        std::filesystem::create_directories(*folder / shown);
        for (const char* name : {"image.npy", "theirs.npy"})
            save(shown + name, explain::makeProbeImage({60, 50}, 3).pixels);
        const Json session{{"format", "warplens-session"},
                           {"version", 1},
                           {"source", {{"path", "image.npy"}}},
                           {"sides", {Json::object(), {{"file", {{"path", "theirs.npy"}}}}}}};
        return Json{{"version", 1},
                    {"explain", explain},
                    {"session", folder->write(shown + "shown.warplens", session.dump())}}
            .dump();
    }

private slots:
    void arraysAreOpenedComparedAndExplained() {
        launch();
        QCOMPARE(ask(request(true)), R"({"error":null})");
        QCOMPARE(text("second.title"), "theirs.npy");
        QTRY_VERIFY(text("explain.summary").startsWith("Explained"));
        QCOMPARE(std::filesystem::status(ui::toPath(socketFolder())).permissions(),
                 std::filesystem::perms::owner_all);
    }

    void unsavedWorkIsAskedAboutAndASavedSessionKeepsItsArrays() {
        launch();
        type("warp.fill", "9");
        answer("Cancel");
        ask(request(false));
        QCOMPARE(warp().fill, Fill{9});
        answer("Discard");
        ask(request(false));
        answerFile(*folder / "mine.warplens");
        press(QKeySequence::Save);
        QVERIFY(std::filesystem::exists(*folder / "warplens/warplens/shown/1/keep"));
    }

    void aBadRequestGetsItsReason() {
        launch();
        VERIFY_CONTAINS(ask(R"({"version": 2})"), "another version");
        VERIFY_CONTAINS(ask("hello"), "not valid JSON");
    }
};

const RegisterGroup<Show> showGroup("show");

} // namespace warplens::test

#include "show_test.moc"
