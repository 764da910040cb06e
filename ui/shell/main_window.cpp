#include "ui/shell/main_window.h"

#include "app/document/session.h"
#include "app/io/samples.h"
#include "ui/audit/audit_panel.h"
#include "ui/canvas/modes_view.h"
#include "ui/dataset/dataset_panel.h"
#include "ui/explain/explain_panel.h"
#include "ui/model/label_model.h"
#include "ui/plots/plot_panel.h"
#include "ui/services/preferences.h"
#include "ui/shell/display_bar.h"
#include "ui/shell/inspect_view.h"
#include "ui/shell/probe_panel.h"
#include "ui/shell/side_chooser.h"
#include "ui/shell/status_line.h"
#include "ui/shell/verdict_bar.h"
#include "ui/stages/stage_editors.h"
#include "ui/stages/stage_strip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/file_list.h"
#include "ui/widgets/message_bar.h"

#include <QApplication>
#include <QCloseEvent>
#include <QDockWidget>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QToolBar>
#include <QVBoxLayout>

namespace warplens::ui {
namespace {

constexpr int kStatusMs = 6000;
constexpr int kPlotsHeight = 140;
constexpr int kPlannerHeight = 280;
constexpr int kCodeWidth = 560;
constexpr QSize kInitialSize{1600, 900};

} // namespace

MainWindow::MainWindow(Backends& backends, const LaunchOptions& options)
    : m_interactive(options.interactive), m_model(backends), m_files(new FileList),
      m_opener(m_model, m_questions), m_sessions(m_model.workspace(), m_opener, m_questions),
      m_exporter(m_model, m_questions),
      m_commands({*this, m_model, m_opener, m_sessions, m_exporter, *m_files}),
      m_messages(new MessageBar("message")), m_recoveryOffer(new MessageBar("recovery")) {
    m_opener.setAsksQuestions(m_interactive);
    if (options.backend)
        m_model.workspace().presetBackend(*options.backend);
    connect(m_files, &FileList::chosen, &m_opener, &Opener::openListed);
    connect(&m_opener, &Opener::listed, m_files, &FileList::setFiles);
    connect(&m_opener, &Opener::reached, m_files, &FileList::showCurrent);
    setAcceptDrops(true);
    buildToolBar();
    buildCentre();
    buildDocks();
    setStatusBar(new StatusLine(m_model, m_exporter.worker()));
    connectMessages();
    QApplication::instance()->installEventFilter(this);

    if (!m_interactive || !preferences::restoreLayout(*this)) {
        const QSize room = screen()->availableSize();
        resize(m_interactive ? kInitialSize.boundedTo(room * 0.92) : kInitialSize);
        if (m_interactive && size() != kInitialSize)
            setWindowState(Qt::WindowMaximized);
    } else {
        // The planner comes with a data set, whatever the last layout had.
        m_dataset->parentWidget()->hide();
        setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    }
    if (m_interactive)
        m_recovery.emplace(m_model.workspace());
    // Once the window is up, so that a question has a window to appear over.
    QTimer::singleShot(0, this, [this, options] { launch(options); });
}

MainWindow::~MainWindow() {
    // The widgets refer to the members, which would otherwise go first.
    QApplication::instance()->removeEventFilter(this);
    m_model.blockSignals(true);
    m_model.workspace().blockSignals(true);
    m_model.code().blockSignals(true);
    for (QWidget* child : findChildren<QWidget*>())
        child->blockSignals(true);
    while (QWidget* child = findChild<QWidget*>({}, Qt::FindDirectChildrenOnly))
        delete child;
}

void MainWindow::launch(const LaunchOptions& options) {
    if (const auto session = sessionAmong(options.paths))
        m_sessions.open(*session, options.backend);
    else if (!options.paths.empty())
        m_opener.open(options.paths);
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
                    m_explain->forgetOutput();
                    if (explain)
                        m_commands.action("explain")->trigger();
                });
            });
}

void MainWindow::showSampleIfEmpty() {
    if (!m_model.workspace().hasSource() && !m_opener.busy())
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
    if (m_opener.busy() || m_explain->busy() || !m_model.complete())
        return false;
    m_plots->flush();
    m_dataset->flush();
    return true;
}

void MainWindow::buildToolBar() {
    QToolBar* bar = addToolBar("Tools");
    bar->setObjectName("tools");
    bar->setMovable(false);
    bar->toggleViewAction()->setVisible(false);
    bar->setToolButtonStyle(Qt::ToolButtonTextOnly);
    const auto addGroup = [&](std::initializer_list<const char*> names) {
        for (const char* name : names)
            bar->addAction(m_commands.action(name));
        bar->addSeparator();
    };
    m_commands.action("open")->setIconText("Open");
    addGroup({"open", "export"});
    addGroup({"warp", "grid", "slice"});
    bar->addWidget(rowOf(
        {plainLabel(" Compare"), new SideChooser(m_model, 0, {m_commands.action("open.first")}),
         plainLabel("with"),
         new SideChooser(m_model, 1,
                         {m_commands.action("open.second"), m_commands.action("open.code")})}));
    bar->addSeparator();
    addGroup({"fit", "actual"});
    bar->addAction(m_commands.action("modes"));
    bar->addAction(m_commands.action("explain"));
    bar->addAction(m_commands.action("audit"));
}

void MainWindow::buildCentre() {
    auto* views = new QStackedWidget;
    views->addWidget(new InspectView(m_model));
    views->addWidget(new ModesView(m_model));
    connect(&m_model, &Model::viewChanged, views,
            [this, views] { views->setCurrentIndex(m_model.view().modesOpen ? 1 : 0); });

    auto* centre = new QWidget;
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(m_recoveryOffer);
    layout->addWidget(m_messages);
    layout->addWidget(
        new DisplayBar(m_model, m_commands.action("normalise"), m_commands.action("reset")));
    layout->addWidget(views, 1);
    auto* verdict = new VerdictBar(m_model);
    connect(&m_model, &Model::sourceAloneChanged, verdict, &QWidget::setHidden);
    layout->addWidget(verdict);
    auto* strip = new StageStrip(m_model, m_opener);
    connect(&m_model, &Model::sourceAloneChanged, strip, &QWidget::setHidden);
    connect(m_commands.action("stage.add"), &QAction::triggered, strip, &StageStrip::showAddMenu);
    connect(m_commands.action("stage.text"), &QAction::triggered, strip, &StageStrip::editAsText);
    connect(strip, &StageStrip::copied, this,
            [this](const QString& text) { statusBar()->showMessage(text, kStatusMs); });
    layout->addWidget(strip);
    setCentralWidget(centre);
    findChild<ImageView*>("first")->setFocus();
}

QDockWidget* MainWindow::addDock(const QString& title, QWidget* content, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName("dock." + title);
    dock->setWidget(content);
    dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
    addDockWidget(area, dock);
    m_commands.panelsMenu()->addAction(dock->toggleViewAction());
    return dock;
}

void MainWindow::buildDocks() {
    auto* editors =
        new StageEditors(m_model, m_commands.action("open.grid"), m_commands.action("export.grid"));

    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    m_plots = new PlotPanel(m_model);
    QDockWidget* files = addDock("Files", m_files, Qt::LeftDockWidgetArea);
    QDockWidget* parameters = addDock("Parameters", editors, Qt::RightDockWidgetArea);
    QDockWidget* probe =
        addDock("Probe", scrolling(new ProbePanel(m_model)), Qt::RightDockWidgetArea);
    QDockWidget* plots = addDock("Plots", m_plots, Qt::BottomDockWidgetArea);
    // Its tabs are title enough, and the pictures get the line.
    plots->setTitleBarWidget(new QWidget);
    // The Modes view has up to eleven pictures, and borrows the plots' room.
    connect(&m_model, &Model::viewChanged, plots,
            [this, plots, open = false, borrowed = false]() mutable {
                if (std::exchange(open, m_model.view().modesOpen) == m_model.view().modesOpen)
                    return;
                borrowed = open ? plots->isVisible() : borrowed;
                if (borrowed)
                    plots->setVisible(!open);
            });
    m_explain = new ExplainPanel(m_model, m_opener, *m_files);
    QDockWidget* explain = addDock("Explain", m_explain, Qt::LeftDockWidgetArea);
    tabifyDockWidget(files, explain);
    explain->hide();
    connect(m_commands.action("explain"), &QAction::triggered, this, [this, explain] {
        explain->show();
        explain->raise();
        m_explain->explainIfReady();
    });
    addAuditDock(files);
    // With code, the probe has its thread and its taps to show too.
    connect(&m_model.code(), &CodeModel::arrived, this, [=, this] {
        resizeDocks({parameters, probe}, {420, 400}, Qt::Vertical);
    });
    addDatasetDock(plots);
    // Last: Qt forgets these sizes when a dock is added or hidden before the window is shown.
    resizeDocks({files, parameters}, {150, 340}, Qt::Horizontal);
    resizeDocks({parameters, probe}, {560, 260}, Qt::Vertical);
    resizeDocks({plots}, {kPlotsHeight}, Qt::Vertical);
}

void MainWindow::addAuditDock(QDockWidget* files) {
    QDockWidget* dock = addDock("Audit",
                                new AuditPanel(m_model.code(), m_commands.action("open.code"),
                                               m_commands.action("stage.text")),
                                Qt::LeftDockWidgetArea);
    tabifyDockWidget(files, dock);
    dock->hide();
    const auto bringUp = [this, dock] {
        const int wanted = std::min(kCodeWidth, width() / 3);
        const bool isNarrow = dock->isHidden() || dock->width() < wanted;
        dock->show();
        dock->raise();
        if (isNarrow)
            resizeDocks({dock}, {wanted}, Qt::Horizontal);
    };
    connect(m_commands.action("audit"), &QAction::triggered, this, bringUp);
    connect(&m_model.code(), &CodeModel::arrived, this, bringUp);
}

void MainWindow::addDatasetDock(QDockWidget* plots) {
    m_dataset = new DatasetPanel(m_model, m_opener, *m_files, m_commands.action("export.set"));
    QDockWidget* dock = addDock("Data set", m_dataset, Qt::BottomDockWidgetArea);
    dock->setTitleBarWidget(new QWidget);
    tabifyDockWidget(plots, dock);
    dock->hide();
    connect(&m_model.labels(), &LabelModel::setChanged, dock, [=, this] {
        const bool wanted = !m_model.document().dataset.labels.empty();
        if (dock->isHidden() == wanted) {
            // The planner takes the width under the file list too.
            setCorner(Qt::BottomLeftCorner,
                      wanted ? Qt::BottomDockWidgetArea : Qt::LeftDockWidgetArea);
            dock->setVisible(wanted);
            resizeDocks({wanted ? dock : plots},
                        {wanted ? std::min(kPlannerHeight, height() / 3) : kPlotsHeight},
                        Qt::Vertical);
        }
        if (wanted)
            dock->raise();
    });
}

void MainWindow::connectMessages() {
    connect(&m_opener, &Opener::failed, this, &MainWindow::failed);
    connect(&m_sessions, &Sessions::failed, this, &MainWindow::failed);
    connect(&m_exporter, &Exporter::failed, this, &MainWindow::failed);
    connect(m_explain, &ExplainPanel::failed, this, &MainWindow::failed);
    connect(this, &MainWindow::failed, this, [this](const QString& message) {
        statusBar()->clearMessage();
        m_messages->showMessage(message);
        m_showingFailure = true;
    });
    connect(&m_opener, &Opener::gaveUp, statusBar(), &QStatusBar::clearMessage);
    connect(&m_opener, &Opener::gaveUp, this, &MainWindow::showSampleIfEmpty);
    connect(&m_model, &Model::notice, this, [this](const QString& text) {
        m_messages->showMessage(text);
        m_showingFailure = false;
    });
    connect(&m_exporter, &Exporter::finished, this,
            [this](const QString& text) { statusBar()->showMessage(text, kStatusMs); });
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
    connect(&m_model.workspace(), &Workspace::savedStateChanged, this, &MainWindow::refreshTitle);
    setWindowTitle("Warplens");
}

void MainWindow::refreshTitle() {
    const Workspace& workspace = m_model.workspace();
    QString title = pathText(workspace.document().source.path.filename());
    if (!workspace.sessionPath().empty())
        title = pathText(workspace.sessionPath().filename()) + " · " + title;
    setWindowTitle(title.replace("[*]", "[*][*]") + "[*] – Warplens");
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
        preferences::saveLayout(*this);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QMimeData* data = event->mimeData();
    if (data->hasUrls() || data->hasImage() || data->hasText())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    m_commands.take(*event->mimeData());
    event->acceptProposedAction();
}

} // namespace warplens::ui
