#include "ui/model/qt_text.h"
#include "ui/services/preferences.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/theme.h"

#include <QApplication>

#include <QCommandLineParser>
#include <QIcon>

#include <clocale>
#include <csignal>
#include <iostream>

namespace {

using namespace warplens;
using namespace warplens::ui;

constexpr int kBadInput = 2;
constexpr int kDeviceOrWriteFailure = 3;

struct Arguments {
    LaunchOptions launch;
    std::optional<Path> screenshot;
};

/// Before Qt looks for a display, so that --help and usage errors work without one.
Arguments parseArguments(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "An inspector for affine warps, grid_sample and SAHI-style slicing.");
    parser.addPositionalArgument(
        "files",
        "Images, arrays, your output, your code, a pipeline, folders, labels, or a session.",
        "[FILE | FOLDER | SESSION]...");
    parser.addOptions(
        {{{"h", "help"}, "Show this help."},
         {"version", "Show the version."},
         {"backend", "Side A's backend: auto, cuda, cpu or reference.", "B"},
         {"screenshot", "Wait for the results, save the window as a PNG and exit.", "OUT.png"}});
    // Qt's own list loses the bytes of a name that is not UTF-8.
    QStringList words;
    for (const char* word : std::span(argv, argc))
        words << pathText(word);
    if (!parser.parse(words))
        throw Error(ErrorKind::Input, parser.errorText().toStdString());
    if (parser.isSet("help"))
        parser.showHelp();
    if (parser.isSet("version"))
        parser.showVersion();

    Arguments arguments;
    for (const QString& name : parser.positionalArguments())
        arguments.launch.paths.push_back(toPath(name));
    if (parser.isSet("backend"))
        arguments.launch.backend.emplace(parseBackendChoice(parser.value("backend").toStdString()));
    if (parser.isSet("screenshot"))
        arguments.screenshot = toPath(parser.value("screenshot"));
    arguments.launch.interactive = !arguments.screenshot;
    return arguments;
}

/// Leaves out what Qt says on every run without a desktop, which no user can act on.
void printQtMessage(QtMsgType, const QMessageLogContext&, const QString& message) {
    if (!message.startsWith("This plugin does not support") && !message.contains("XDG_RUNTIME_DIR"))
        std::cerr << message.toStdString() << '\n';
}

void takeScreenshot(MainWindow& window, const Path& path) {
    QString failure;
    QObject::connect(&window, &MainWindow::failed,
                     [&](const QString& message) { failure = message; });
    QTimer poll;
    poll.start(10);
    // Twice in a row, as the last results may still change the layout and so the pictures.
    for (int settledRounds = 0; settledRounds < 2 && failure.isEmpty();) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QApplication::processEvents();
        settledRounds = window.settled() ? settledRounds + 1 : 0;
    }
    if (!failure.isEmpty())
        throw Error(ErrorKind::Input, failure.toStdString());
    if (const auto& problem = window.model().workspace().problem())
        throw Error(*problem);

    writePng(window.grab().toImage(), path, Overwrite::Allow);
}

int run(int argc, char** argv) {
    QCoreApplication::setOrganizationName("warplens");
    QCoreApplication::setApplicationName("warplens");
    QCoreApplication::setApplicationVersion(WARPLENS_VERSION);
    qInstallMessageHandler(printQtMessage);
    const Arguments arguments = parseArguments(argc, argv);
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        if (!arguments.screenshot)
            throw Error(ErrorKind::Input,
                        "there is no display; --screenshot and warplens-cli need none");
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    Backends backends;
    if (arguments.launch.backend)
        backends.require(*arguments.launch.backend);

    const QApplication application(argc, argv);
    // Qt adopts the user's locale, in which C libraries would read 0.25 as 0.
    std::setlocale(LC_NUMERIC, "C");
    // A file size limit is then a write error like any other.
    std::signal(SIGXFSZ, SIG_IGN);
    QApplication::setWindowIcon(QIcon(":/warplens.png"));
    QApplication::setDesktopFileName("warplens");
    applyTheme(arguments.screenshot ? Theme::Light : preferences::theme());

    MainWindow window(backends, arguments.launch);
    window.show();
    if (!arguments.screenshot)
        return QApplication::exec();
    takeScreenshot(window, *arguments.screenshot);
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (...) {
        const Error error = currentError();
        std::cerr << "warplens: " << error.what() << '\n';
        return error.kind() == ErrorKind::Input ? kBadInput : kDeviceOrWriteFailure;
    }
}
