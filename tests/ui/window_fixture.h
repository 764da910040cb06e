// Drives the real window through mouse and key events.
#pragma once

#include "tests/support/fake_gpu.h"
#include "tests/support/scratch.h"
#include "ui/canvas/image_view.h"
#include "ui/shell/main_window.h"

#include <QtTest/QTest>

#include <deque>

class QDialog;

namespace warplens::test {

/// The base of each group of tests. Its `init` and `cleanup` give every test a fresh window.
class WindowFixture : public QObject {
    Q_OBJECT

private slots:
    void init();
    void cleanup();

protected:
    using DialogScript = std::function<void(QDialog&)>;

    /// Without `withGpu` it is a machine with no GPU; with it, `gpu` plays one.
    void launch(const std::vector<Path>& paths = {}, bool withGpu = false);
    /// With no files, and without leaving the first screen.
    void launchOnWelcome();
    /// Saves the pixels in the scratch folder, and returns the path.
    std::string save(const std::string& name, const Tensor& pixels);
    /// Launches on these pixels, with the identity as the warp.
    void launchOn(const Tensor& pixels, bool withGpu = false);
    /// Waits until every result is final and painted.
    void settle();

    template <class Widget = QWidget>
    Widget& widget(const QString& name) {
        auto* found = window->findChild<Widget*>(name);
        if (!found)
            qFatal("there is no widget named %s", qPrintable(name));
        return *found;
    }
    ui::ImageView& view(const QString& name) { return widget<ui::ImageView>(name); }
    QString text(const QString& name) { return widget(name).property("text").toString(); }
    const Document& document() { return window->model().document(); }
    const stage::Warp& warp() { return stageOf<stage::Warp>(document()); }

    // Each of these acts as a user would, then settles.
    void press(const QKeySequence& keys);
    void type(const QString& field, const QString& text);
    void choose(const QString& comboBox, const QString& item);
    void click(const QString& name);
    void clickPixel(const QString& viewName, Pixel pixel);
    void drag(QWidget& target, QPointF from, QPointF to);
    void dragInImage(const QString& viewName, Point from, Point to);
    /// On that widget, or else on the window's corner.
    void drop(const std::vector<std::string>& files, const QString& onto = {});
    /// Opens a widget's context menu and chooses that item.
    void pickInContextMenu(QWidget& target, const QString& item);
    /// Opens a button's menu and follows these items.
    void pick(const QString& button, const QStringList& items);
    /// The same in the menu bar.
    void pickInMenuBar(const QStringList& items);

    /// Each of these handles the next dialog that opens.
    void onDialog(DialogScript script) { m_scripts.push_back(std::move(script)); }
    void answer(const QString& button);
    void answerFile(const std::string& path);

    /// A drop that is not waited for.
    void sendDrop(const std::vector<std::string>& files, const QString& onto = {});

    /// The numbers behind what a view shows.
    Values values(const QString& viewName);
    /// The colour on the screen, near a pixel's corner so as to miss its number.
    QColor colourAt(const QString& viewName, Pixel pixel);

    std::unique_ptr<Scratch> folder;
    std::unique_ptr<FakeGpu> gpu;
    std::unique_ptr<Backends> backends;
    std::unique_ptr<ui::MainWindow> window;

private:
    void start(const std::vector<Path>& paths, bool withGpu);
    void followMenu(QMenu* menu, const QStringList& items);
    void serveDialog();

    std::deque<DialogScript> m_scripts;
    std::unique_ptr<QTimer> m_dialogWatch;
};

/// One row of float32.
Tensor rowOf(const Values& values);
/// 8-bit grey, holding 10y + x.
Tensor countingImage(Size size);
bool near(const Values& actual, const Values& expected, double tolerance = 1e-5);

using GroupFactory = std::unique_ptr<QObject> (*)();
std::map<std::string, GroupFactory>& testGroups();

template <class Group>
struct RegisterGroup {
    explicit RegisterGroup(const char* name) {
        testGroups()[name] = []() -> std::unique_ptr<QObject> { return std::make_unique<Group>(); };
    }
};

} // namespace warplens::test

/// Prints the whole text when it fails.
#define VERIFY_CONTAINS(text, part) QVERIFY2((text).contains(part), qPrintable(text))
