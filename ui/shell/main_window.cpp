#include "ui/shell/main_window.h"

#include "app/document/session.h"
#include "app/io/samples.h"
#include "ui/model/code_model.h"
#include "ui/model/diagnosis.h"
#include "ui/services/preferences.h"
#include "ui/shell/answer_banner.h"
#include "ui/shell/display_bar.h"
#include "ui/shell/status_line.h"
#include "ui/shell/tool_bar.h"
#include "ui/shell/welcome.h"
#include "ui/shell/workbench.h"
#include "ui/stages/stage_strip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/file_list.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/widgets.h"

#include <QApplication>
#include <QCloseEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QToolBar>
#include <QVBoxLayout>

namespace warplens::ui {
namespace {

constexpr QSize kInitialSize{1600, 900};

} // namespace

MainWindow::MainWindow(Backends& backends, const LaunchOptions& options)
    : m_interactive(options.interactive), m_model(backends), m_files(new FileList),
      m_opener(m_model, m_questions), m_sessions(m_model.workspace(), m_opener, m_questions),
      m_intake(m_model, m_boxes, m_opener, m_sessions, m_questions),
      m_exporter(m_model, m_questions), m_commands(targets()),
      m_messages(new MessageBar("message")), m_recoveryOffer(new MessageBar("recovery")) {
    m_opener.setAsksQuestions(m_interactive);
    if (options.backend)
        m_model.workspace().presetBackend(*options.backend);
    connect(m_files, &FileList::chosen, &m_opener, &Opener::openListed);
    connect(m_files, &FileList::comparisonAsked, this,
            [this](const Path& file) { m_opener.openSide(1, file); });
    connect(&m_opener, &Opener::listed, m_files, &FileList::setFiles);
    connect(&m_opener, &Opener::reached, m_files, &FileList::showCurrent);
    setAcceptDrops(true);
    addToolBar(makeToolBar(m_model, m_commands));
    buildPages();
    setStatusBar(new StatusLine(
        m_model, m_exporter.worker(),
        new DisplayBar(m_model, m_commands.action("normalise"), m_commands.action("reset"))));
    m_workbench->focusPictures();
    showWelcome(m_interactive && options.paths.empty());
    connectMessages();
    for (const auto& [name, direction] : {std::pair("part.next", 1), {"part.previous", -1}})
        connect(m_commands.action(name), &QAction::triggered, this, [this, direction = direction] {
            m_keyboard.moveFocus(Keyboard::Stride::Part, direction);
        });
    QApplication::instance()->installEventFilter(this);

    if (!m_interactive || !m_workbench->restoreLayout()) {
        const QSize room = screen()->availableSize();
        resize(m_interactive ? kInitialSize.boundedTo(room * 0.92) : kInitialSize);
        if (m_interactive && size() != kInitialSize)
            setWindowState(Qt::WindowMaximized);
    }
    if (m_interactive)
        m_recovery.emplace(m_model.workspace());
    // Once the window is up, so that a question has a window to appear over.
    QTimer::singleShot(0, this, [this, options] { launch(options); });
}

MainWindow::~MainWindow() {
    // The widgets refer to the members, which would otherwise go first.
    QApplication::instance()->removeEventFilter(this);
    QApplication::instance()->removeEventFilter(&m_keyboard);
    m_model.blockSignals(true);
    m_model.workspace().blockSignals(true);
    m_boxes.blockSignals(true);
    m_model.code().blockSignals(true);
    m_model.diagnosis().blockSignals(true);
    for (QWidget* child : findChildren<QWidget*>())
        child->blockSignals(true);
    while (QWidget* child = findChild<QWidget*>({}, Qt::FindDirectChildrenOnly))
        delete child;
}

void MainWindow::launch(const LaunchOptions& options) {
    if (const auto session = sessionAmong(options.paths))
        m_sessions.open(*session, options.backend);
    else
        m_intake.open(options.paths);
    showSampleIfEmpty();
    if (!m_interactive)
        return;
    offerRecovery();
    listenForScripts();
}

void MainWindow::listenForScripts() {
    connect(&m_channel.emplace(), &ShowChannel::requested, this,
            [this](const Document& document, bool explain) {
                setWindowState(windowState() & ~Qt::WindowMinimized);
                raise();
                // A dialog that is open may be about the present document.
                if (QApplication::activeModalWidget()) {
                    emit failed("A script's arrays were not shown, as a dialog was open.");
                    return;
                }
                m_sessions.show(document, [this, explain] {
                    showWelcome(false);
                    if (explain)
                        m_workbench->showExplain();
                });
            });
}

void MainWindow::showSampleIfEmpty() {
    if (!m_model.workspace().hasSource() && !m_opener.busy() && !m_intake.busy())
        m_opener.open({pathOf(Sample::Chart)});
}

void MainWindow::offerRecovery() {
    const std::optional<Path> leftover = Recovery::findLeftover();
    if (!leftover)
        return;
    m_recoveryOffer->showMessage(
        "Warplens did not close properly last time. Its unsaved settings were kept.",
        {{"Recover", "Open those settings", [this, leftover] { m_sessions.recover(*leftover); }},
         {"Discard", "Delete them", [leftover] { Recovery::discard(*leftover); }}});
}

bool MainWindow::settled() {
    if (m_intake.busy() || m_opener.busy() || !m_model.complete() || m_boxes.busy() ||
        m_strip->busy() || m_files->busy())
        return false;
    m_workbench->flush();
    return true;
}

Commands::Targets MainWindow::targets() {
    return {*this, m_model, m_boxes, m_opener, m_sessions, m_intake, m_exporter, *m_files};
}

QWidget* MainWindow::buildWork() {
    auto* banner = new AnswerBanner(m_model, m_commands);
    m_workbench = new Workbench(targets(), m_commands);
    m_strip = new StageStrip(m_model, m_opener);
    QWidget* work = columnOf({banner, m_workbench, m_strip}, m_workbench);
    connect(&m_model, &Model::sourceAloneChanged, banner, &QWidget::setHidden);
    connect(&m_model, &Model::sourceAloneChanged, m_strip, &QWidget::setHidden);
    connect(m_commands.action("stage.add"), &QAction::triggered, m_strip, &StageStrip::showAddMenu);
    connect(m_commands.action("stage.text"), &QAction::triggered, m_strip, &StageStrip::editAsText);
    connect(m_strip, &StageStrip::copied, &m_commands, &Commands::tell);
    connect(m_commands.action("export.view"), &QAction::triggered, this,
            [this, work] { m_exporter.exportPicture(work->grab().toImage(), "view"); });
    return work;
}

void MainWindow::buildPages() {
    auto* welcome = new Welcome(m_commands, m_intake);
    m_pages = new QStackedWidget;
    m_pages->addWidget(buildWork());
    m_pages->addWidget(welcome);
    setCentralWidget(columnOf({m_recoveryOffer, m_messages, m_pages}, m_pages));

    // The chart lies open behind the first screen, so whatever the user does there is the work's
    // start.
    const auto leaveWelcome = [this] { showWelcome(false); };
    connect(welcome, &Welcome::chartAsked, this, leaveWelcome);
    connect(&m_model.workspace(), &Workspace::documentChanged, this, [this] {
        if (m_model.document().source.path != pathOf(Sample::Chart) ||
            !m_model.workspace().hasStarterStages() || m_model.workspace().history().count() > 0 ||
            m_model.document().sides[1] != Document{}.sides[1])
            showWelcome(false);
    });
    connect(&m_opener, &Opener::opened, this, [this](const Path& source, bool byName) {
        if (byName && m_hasOpened && source == pathOf(Sample::Chart))
            showWelcome(false);
    });
    for (const char* name : {"warp", "four", "two", "one", "wipe", "flicker", "modes", "explain",
                             "audit", "files", "plots", "inspector", "stage.add"})
        connect(m_commands.action(name), &QAction::triggered, this, leaveWelcome);
    connect(m_commands.action("new"), &QAction::triggered, this, [this] {
        m_sessions.startAnew([this] {
            m_model.changeView([](ViewOptions& view) { view = {}; });
            m_model.outputViewport().fit();
            showWelcome(true);
        });
    });
    connect(&m_sessions, &Sessions::exampleOpened, &m_model.code(), &CodeModel::agree);
}

void MainWindow::showWelcome(bool shown) {
    if (m_pages->currentIndex() == (shown ? 1 : 0))
        return;
    m_pages->setCurrentIndex(shown ? 1 : 0);
    statusBar()->setHidden(shown);
    refreshTitle();
    if (!shown)
        m_workbench->focusPictures();
}

void MainWindow::connectMessages() {
    connect(&m_opener, &Opener::failed, this, &MainWindow::failed);
    connect(&m_boxes, &BoxesModel::failed, this, &MainWindow::failed);
    connect(&m_boxes, &BoxesModel::exported, &m_commands, &Commands::tell);
    connect(&m_sessions, &Sessions::failed, this, &MainWindow::failed);
    connect(&m_exporter, &Exporter::failed, this, &MainWindow::failed);

    connect(this, &MainWindow::failed, this, [this](const QString& message) {
        statusBar()->clearMessage();
        m_messages->showMessage(message);
        m_showingFailure = true;
    });
    connect(&m_opener, &Opener::gaveUp, statusBar(), &QStatusBar::clearMessage);
    connect(&m_opener, &Opener::gaveUp, this, &MainWindow::showSampleIfEmpty, Qt::QueuedConnection);
    connect(&m_model, &Model::notice, this, [this](const QString& text) {
        m_messages->showMessage(text);
        m_showingFailure = false;
    });
    connect(&m_exporter, &Exporter::finished, &m_commands, &Commands::tell);
    connect(&m_opener, &Opener::loading, this,
            [this](const QString& name) { statusBar()->showMessage("Opening " + name + "…"); });
    connect(&m_opener, &Opener::opened, this, [this](const Path& source, bool byName) {
        statusBar()->clearMessage();
        // The sample that stands in for a file that failed at launch must not hide why.
        if (std::exchange(m_hasOpened, true) && m_showingFailure)
            m_messages->hide();
        if (byName && m_interactive && source.is_absolute())
            preferences::addRecentFile(pathText(source));
    });
    connect(&m_model.workspace(), &Workspace::documentChanged, this,
            [this, shown = Path()]() mutable {
                const Path& compared = m_model.document().sides[1].file.path;
                if (std::exchange(shown, compared) != compared && m_showingFailure)
                    m_messages->hide();
            });
    connect(&m_model.workspace(), &Workspace::savedStateChanged, this, &MainWindow::refreshTitle);
    setWindowTitle("Warplens");
}

void MainWindow::refreshTitle() {
    const Workspace& workspace = m_model.workspace();
    QString title = pathText(workspace.document().source.path.filename());
    if (!workspace.sessionPath().empty())
        title = pathText(workspace.sessionPath().filename()) + " · " + title;
    setWindowTitle(m_pages->currentIndex() == 1
                       ? "Warplens[*]"
                       : title.replace("[*]", "[*][*]") + "[*] – Warplens");
    setWindowModified(workspace.hasUnsavedWork());
}

bool MainWindow::eventFilter(QObject*, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::KeyPress || type == QEvent::KeyRelease ||
        type == QEvent::WindowDeactivate) {
        // Shift with another key, or in a text field, is typing.
        const bool held =
            type == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Shift &&
            !static_cast<QKeyEvent*>(event)->modifiers().testFlag(Qt::ControlModifier) &&
            isActiveWindow() &&
            (!qobject_cast<QLineEdit*>(focusWidget()) || m_model.view().hovered);
        m_model.changeView([=](ViewOptions& view) { view.sidesSwapped = held; });
    }
    return false;
}

bool MainWindow::focusNextPrevChild(bool next) {
    m_keyboard.moveFocus(Keyboard::Stride::Control, next ? 1 : -1);
    return true;
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && m_workbench->isVisible())
        m_workbench->focusPictures();
    else
        QMainWindow::keyPressEvent(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    commitTyping(*this);
    const bool mayClose = (!m_exporter.worker().busy() ||
                           askChoice(this, "An export is running",
                                     "Quitting now stops it, and leaves no half-written file.",
                                     {"Stop it and quit"})) &&
                          m_sessions.settleUnsavedWork();
    event->setAccepted(mayClose);
    if (!mayClose)
        return;
    m_exporter.worker().cancel();
    m_model.changeView([](ViewOptions& view) { view.modesOpen = false; });
    if (m_interactive)
        preferences::saveLayout(*this, *m_workbench);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QMimeData* data = event->mimeData();
    if (data->hasUrls() || data->hasImage() || data->hasText())
        event->acceptProposedAction();
}

std::optional<int> MainWindow::dropSideAt(QPointF position) const {
    for (const QWidget* under = childAt(position.toPoint()); under; under = under->parentWidget()) {
        if (const QVariant side = under->property(kDropSide); side.isValid())
            return side.toInt();
    }
    return std::nullopt;
}

void MainWindow::dragMoveEvent(QDragMoveEvent* event) {
    const std::optional<int> side = dropSideAt(event->position());
    m_commands.tell(side ? "A file that is dropped here becomes side " + sideName(*side)
                         : "Drop a source, your output, your code, a pipeline or a grid");
}

void MainWindow::dropEvent(QDropEvent* event) {
    statusBar()->clearMessage();
    m_intake.take(*event->mimeData(), dropSideAt(event->position()));
    event->acceptProposedAction();
}

} // namespace warplens::ui
