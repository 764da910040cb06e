#include "tests/ui/window_fixture.h"

#include "app/io/write.h"
#include "ui/model/qt_text.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QPushButton>
#include <QSettings>
#include <QToolButton>

namespace warplens::test {

void WindowFixture::init() {
    folder = std::make_unique<Scratch>();
    gpu = std::make_unique<FakeGpu>();
    QSettings().clear();
    m_dialogWatch = std::make_unique<QTimer>();
    connect(m_dialogWatch.get(), &QTimer::timeout, this, &WindowFixture::serveDialog);
    m_dialogWatch->start(10);
}

void WindowFixture::cleanup() {
    window.reset();
    backends.reset();
    m_dialogWatch.reset();
    const auto unused = std::exchange(m_scripts, {}).size();
    QVERIFY2(unused == 0, "a dialog that the test expected never opened");
}

void WindowFixture::serveDialog() {
    auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
    if (!dialog)
        return;
    if (m_scripts.empty()) {
        dialog->reject();
        QFAIL(qPrintable("an unexpected dialog opened: " + dialog->windowTitle()));
    }
    const DialogScript script = std::move(m_scripts.front());
    m_scripts.pop_front();
    script(*dialog);
}

void WindowFixture::answer(const QString& button) {
    onDialog([button](QDialog& dialog) {
        for (QPushButton* candidate : dialog.findChildren<QPushButton*>()) {
            if (candidate->text().remove('&') == button)
                return QTest::mouseClick(candidate, Qt::LeftButton);
        }
        dialog.reject();
        QFAIL(qPrintable("the dialog has no button " + button));
    });
}

void WindowFixture::answerFile(const std::string& path) {
    onDialog([path](QDialog& dialog) {
        auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
        QVERIFY2(name, qPrintable(dialog.windowTitle()));
        name->setText(ui::toQt(path));
        QTest::keyClick(name, Qt::Key_Return);
    });
}

void WindowFixture::launch(const std::vector<Path>& paths, bool withGpu) {
    start(paths, withGpu);
    if (paths.empty())
        click("welcome.chart");
}

void WindowFixture::launchOnWelcome() {
    start({}, false);
}

void WindowFixture::start(const std::vector<Path>& paths, bool withGpu) {
    window.reset();
    backends = std::make_unique<Backends>(withGpu ? gpu->factory() : withoutGpu);
    window = std::make_unique<ui::MainWindow>(*backends, ui::LaunchOptions{paths});
    // The off-screen platform's screen is small, so the window would start maximised.
    window->setWindowState(Qt::WindowNoState);
    window->resize(1366, 768);
    window->show();
    settle();
}

std::string WindowFixture::save(const std::string& name, const Tensor& pixels) {
    Image image = Image::of(pixels);
    image.layout = pixels.shape().batch > 1 ? Layout::NCHW : image.layout;
    writeImage(*folder / name, image, Overwrite::Allow);
    return *folder / name;
}

void WindowFixture::launchOn(const Tensor& pixels, bool withGpu) {
    launch({save("source.npy", pixels)}, withGpu);
    pick("warp.presets", {"Identity"});
}

void WindowFixture::settle() {
    int rounds = 0;
    const bool settled =
        QTest::qWaitFor([&] { return (rounds = window->settled() ? rounds + 1 : 0) == 2; }, 60'000);
    if (!settled)
        qFatal("the window never settled");
    // With no window manager, nothing else gives the focus back after a dialog or a menu.
    if (window->isVisible() && QApplication::focusWindow() != window->windowHandle()) {
        // A dialog that closes late takes the focus with it, so ask until it stays.
        const auto askForFocus = [&] {
            window->activateWindow();
            return QApplication::focusWindow();
        };
        QTRY_COMPARE(askForFocus(), window->windowHandle());
    }
}

void WindowFixture::press(const QKeySequence& keys) {
    QWidget& canvas = view(window->model().view().modesOpen ? "modes.0" : "first");
    canvas.setFocus();
    QTest::keySequence(&canvas, keys);
    settle();
}

void WindowFixture::type(const QString& field, const QString& text) {
    QWidget& target = widget(field);
    QVERIFY2(target.isVisible(), qPrintable(field));
    target.setFocus();
    QTest::keySequence(&target, QKeySequence::SelectAll);
    QTest::keyClick(&target, Qt::Key_Delete);
    QTest::keyClicks(&target, text);
    QTest::keyClick(&target, Qt::Key_Return);
    settle();
}

void WindowFixture::choose(const QString& comboBox, const QString& item) {
    auto& box = widget<QComboBox>(comboBox);
    const int wanted = box.findText(item);
    QVERIFY2(box.isVisible() && wanted >= 0, qPrintable(comboBox + ": " + item));
    box.setFocus();
    QTest::keyClick(&box, Qt::Key_Space);
    QTest::keyClick(box.view(), Qt::Key_Home);
    for (int row = 0; row < wanted; ++row)
        QTest::keyClick(box.view(), Qt::Key_Down);
    QTest::keyClick(box.view(), Qt::Key_Return);
    settle();
}

void WindowFixture::click(const QString& name) {
    auto& target = widget<QAbstractButton>(name);
    QVERIFY2(target.isVisible(), qPrintable(name));
    // Near the left, where a check box has its box.
    QTest::mouseClick(&target, Qt::LeftButton, {}, {8, target.height() / 2});
    settle();
}

void WindowFixture::clickPixel(const QString& viewName, Pixel pixel) {
    QTest::mouseClick(&view(viewName), Qt::LeftButton, {},
                      view(viewName).toWidget(pixel).toPoint());
    settle();
}

void WindowFixture::drag(QWidget& target, QPointF from, QPointF to) {
    const auto send = [&](QEvent::Type type, QPointF at, Qt::MouseButton button,
                          Qt::MouseButtons held) {
        QMouseEvent event(type, at, target.mapToGlobal(at), button, held, {});
        QApplication::sendEvent(&target, &event);
    };
    send(QEvent::MouseButtonPress, from, Qt::LeftButton, Qt::LeftButton);
    for (const double share : {0.25, 0.5, 0.75, 1.0})
        send(QEvent::MouseMove, from + (to - from) * share, Qt::NoButton, Qt::LeftButton);
    send(QEvent::MouseButtonRelease, to, Qt::LeftButton, Qt::NoButton);
    settle();
}

void WindowFixture::dragInImage(const QString& viewName, Point from, Point to) {
    ui::ImageView& target = view(viewName);
    drag(target, target.toWidget(from), target.toWidget(to));
}

void WindowFixture::sendDrop(const std::vector<std::string>& files, const QString& onto) {
    QList<QUrl> urls;
    for (const std::string& file : files)
        urls << QUrl::fromLocalFile(ui::toQt(file));
    QMimeData data;
    data.setUrls(urls);
    const QPoint at = onto.isEmpty()
                          ? QPoint(5, 5)
                          : widget(onto).mapTo(window.get(), widget(onto).rect().center());
    QDragEnterEvent enter(at, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent dropped(at, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(window.get(), &enter);
    QCoreApplication::sendEvent(window.get(), &dropped);
}

void WindowFixture::drop(const std::vector<std::string>& files, const QString& onto) {
    sendDrop(files, onto);
    settle();
}

void WindowFixture::pickInContextMenu(QWidget& target, const QString& item) {
    const QPoint middle = target.rect().center();
    QContextMenuEvent event(QContextMenuEvent::Keyboard, middle, target.mapToGlobal(middle));
    QCoreApplication::sendEvent(&target, &event);
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    QVERIFY(menu);
    followMenu(menu, {item});
}

void WindowFixture::followMenu(QMenu* menu, const QStringList& items) {
    for (const QString& item : items) {
        menu->popup({0, 0});
        const QList<QAction*> actions = menu->actions();
        const auto found = std::find_if(actions.begin(), actions.end(), [&](const QAction* action) {
            return action->text().remove('&').contains(item);
        });
        QVERIFY2(found != actions.end() && (*found)->isEnabled(), qPrintable(item));
        if (QMenu* submenu = (*found)->menu()) {
            std::exchange(menu, submenu)->hide();
            continue;
        }
        menu->setActiveAction(*found);
        QTest::keyClick(menu, Qt::Key_Return);
    }
    settle();
}

void WindowFixture::pick(const QString& button, const QStringList& items) {
    followMenu(widget(button).findChild<QMenu*>({}, Qt::FindDirectChildrenOnly), items);
}

void WindowFixture::pickInMenuBar(const QStringList& items) {
    for (const QAction* action : window->menuBar()->actions()) {
        if (action->text().remove('&') == items.front())
            followMenu(action->menu(), items.mid(1));
    }
}

Values WindowFixture::values(const QString& viewName) {
    return valuesOf(view(viewName).picture()->values.view());
}

QColor WindowFixture::colourAt(const QString& viewName, Pixel pixel) {
    ui::ImageView& target = view(viewName);
    const QPointF at = target.toWidget(pixel) + QPointF(0.35, 0.35) * target.viewport().scale();
    return target.grab().toImage().pixelColor(static_cast<int>(at.x()), static_cast<int>(at.y()));
}

Tensor rowOf(const Values& values) {
    return tensorOf(PixelType::F32, {1, 1, 1, std::ssize(values)}, values);
}

Tensor countingImage(Size size) {
    Values values;
    for (Index y = 0; y < size.height; ++y) {
        for (Index x = 0; x < size.width; ++x)
            values.push_back(static_cast<double>((10 * y + x) % 256));
    }
    return tensorOf(PixelType::U8, Shape{1, 1}.withSize(size), values);
}

bool near(const Values& actual, const Values& expected, double tolerance) {
    const bool close = std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(),
                                  [=](double a, double b) { return std::abs(a - b) <= tolerance; });
    if (!close)
        qWarning() << "got" << actual << "instead of" << expected;
    return close;
}

std::map<std::string, GroupFactory>& testGroups() {
    static std::map<std::string, GroupFactory> groups;
    return groups;
}

} // namespace warplens::test
