#include "ui/shell/workbench.h"

#include "ui/audit/audit_panel.h"
#include "ui/boxes/boxes_panel.h"
#include "ui/canvas/modes_view.h"
#include "ui/dataset/dataset_panel.h"
#include "ui/explain/explain_panel.h"
#include "ui/model/diagnosis.h"
#include "ui/model/label_model.h"
#include "ui/plots/plot_panel.h"
#include "ui/services/preferences.h"
#include "ui/shell/inspect_view.h"
#include "ui/shell/probe_panel.h"
#include "ui/shell/tab_stops.h"
#include "ui/stages/stage_editors.h"
#include "ui/widgets/file_list.h"

#include <QDockWidget>
#include <QMenu>
#include <QStackedWidget>

namespace warplens::ui {
namespace {

/// On a narrower window the pictures need the room more than the thumbnails do.
constexpr int kWidthWithFiles = 1700;
constexpr int kPlotsHeight = 160;
constexpr int kPlannerHeight = 280;

} // namespace

Workbench::Workbench(const Commands::Targets& targets, Commands& commands)
    : m_to(targets), m_commands(commands) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowTabbedDocks);
    setDocumentMode(true);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setContextMenuPolicy(Qt::NoContextMenu);
    buildPictures();
    buildDocks();
    followWork();
    resetLayout();
    connect(commands.action("layout.reset"), &QAction::triggered, this, [this] {
        m_to.model.changeView([](ViewOptions& view) {
            view.layout.reset();
            view.modesOpen = false;
        });
        resetLayout();
    });
}

void Workbench::buildPictures() {
    Model& model = m_to.model;
    auto* inspect = new InspectView(model, m_to.boxes, m_commands);
    auto* modes = new ModesView(model);
    auto* views = new QStackedWidget;
    views->addWidget(inspect);
    views->addWidget(modes);
    setCentralWidget(views);
    connect(&model, &Model::viewChanged, views, [this, views] {
        const int wanted = m_to.model.view().modesOpen ? 1 : 0;
        if (views->currentIndex() == wanted)
            return;
        views->setCurrentIndex(wanted);
        focusPictures();
    });
    connect(inspect, &InspectView::pictureAsked, this, [this](QWidget* pane, const QString& name) {
        m_to.exporter.exportPicture(pane->grab().toImage(), name);
    });
    offerPictureOf(modes, "modes");
}

QDockWidget* Workbench::addPanel(const QString& title, QWidget* content, bool hasTitleBar) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName("dock." + title);
    dock->setWidget(content);
    dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
    // Its own heading or its tab is title enough, and the pictures get the line.
    if (!hasTitleBar)
        dock->setTitleBarWidget(new QWidget);
    return dock;
}

void Workbench::buildDocks() {
    Model& model = m_to.model;
    const auto action = [this](const char* name) { return m_commands.action(name); };
    m_plotPanel = new PlotPanel(model);
    m_datasetPanel = new DatasetPanel(model, m_to.opener, m_to.files, action("export.set"));
    auto* explain = new ExplainPanel(model, m_to.opener, action("open.second"));
    explain->setProperty(kDropSide, 1);
    connect(explain, &ExplainPanel::failed, &m_to.opener, &Opener::failed);
    m_files = addPanel("Files", &m_to.files, true);
    m_parameters = addPanel(
        "Parameters", new StageEditors(model, action("open.grid"), action("export.grid")), false);
    m_parameters->setWindowTitle("Stage");
    m_explain = addPanel("Explain", explain, false);
    auto* boxes = new BoxesPanel(m_to.boxes);
    connect(action("open.boxes"), &QAction::triggered, boxes, &BoxesPanel::askToOpen);
    connect(action("export.boxes"), &QAction::triggered, boxes, &BoxesPanel::askToExport);
    m_boxes = addPanel("Boxes", boxes, false);
    m_probe = addPanel("Probe", scrolling(new ProbePanel(model)), true);
    m_plots = addPanel("Plots", m_plotPanel, false);
    m_audit = addPanel(
        "Audit", new AuditPanel(model.code(), action("open.code"), action("stage.text")), false);
    m_dataset = addPanel("Data set", m_datasetPanel, false);
    connect(m_explain, &QDockWidget::visibilityChanged, &model.diagnosis(), &Diagnosis::setWatched);
    offerPictureOf(m_plotPanel, "plot");
    offerPictureOf(m_datasetPanel, "planner");

    toggleWith("files", m_files);
    toggleWith("plots", m_plots);
    toggleWith("explain", m_explain);
    toggleWith("audit", m_audit);
    toggleWith("inspector", m_parameters);
    connect(action("inspector"), &QAction::triggered, this, [this] {
        m_probe->setVisible(!m_parameters->isHidden());
        m_explain->setVisible(!m_explain->isHidden() && !m_parameters->isHidden());
        m_boxes->setVisible(m_to.boxes.isOpen() && !m_parameters->isHidden());
    });
    for (QDockWidget* dock : {m_probe, m_boxes, m_dataset})
        m_commands.panelsMenu()->addAction(dock->toggleViewAction());
}

void Workbench::toggleWith(const char* name, QDockWidget* dock) {
    QAction* action = m_commands.action(name);
    connect(dock, &QDockWidget::visibilityChanged, action, &QAction::setChecked);
    connect(action, &QAction::triggered, this, [=, this] {
        const bool wasInSight = isVisible() && isInSight(*dock);
        if (wasInSight && dock->isAncestorOf(window()->focusWidget()))
            focusPictures();
        wasInSight ? dock->hide() : bringUp(dock);
        action->setChecked(!wasInSight);
    });
}

void Workbench::followWork() {
    Model& model = m_to.model;
    connect(&m_to.opener, &Opener::openedSeveral, m_files, &QWidget::show);
    connect(&model.code(), &CodeModel::arrived, this, [this] {
        bringUp(m_audit);
        // With code, the probe has its thread and its taps to show too.
        resizeDocks({m_parameters, m_probe}, {height() * 45 / 100, height() * 55 / 100},
                    Qt::Vertical);
    });
    connect(
        &model.workspace(), &Workspace::documentChanged, this, [this, hadCode = false]() mutable {
            if (std::exchange(hadCode, m_to.model.document().codeSide().has_value()) && !hadCode)
                m_audit->hide();
        });
    connect(&m_to.boxes, &BoxesModel::fileChanged, this,
            [this] { m_to.boxes.isOpen() ? bringUp(m_boxes) : m_boxes->hide(); });
    connect(&model.labels(), &LabelModel::setChanged, this, [this] {
        m_to.model.document().dataset.labels.empty() ? m_dataset->hide() : bringUp(m_dataset);
    });
    // Whoever picks a stage wants its editor, and whoever asks for Explain with two files means
    // them.
    connect(&model.workspace(), &Workspace::stageChosen, m_parameters, &QWidget::raise);
    connect(m_commands.action("explain"), &QAction::triggered, this, [this] {
        const Document& document = m_to.model.document();
        const std::vector<Path>& listed = m_to.files.files();
        if (!m_explain->isHidden() && listed.size() == 2 &&
            document.sides[1] == Document{}.sides[1] && !document.sides[0].isFile())
            m_to.opener.openSide(1, listed[listed[0] == document.source.path ? 1 : 0]);
    });
    connect(m_commands.action("plots"), &QAction::triggered, this, [this] {
        if (const Job* job = m_to.model.job();
            job && (job->outputShape().channels > 4 || job->outputShape().batch > 1))
            m_plotPanel->showParts();
    });
}

void Workbench::bringUp(QDockWidget* dock) {
    const bool wasFolded = dock->isHidden();
    dock->show();
    dock->raise();
    if (!wasFolded || dockWidgetArea(dock) != Qt::BottomDockWidgetArea)
        return;
    resizeDocks({dock},
                {dock == m_plots
                     ? kPlotsHeight
                     : std::min(dock == m_audit ? 400 : kPlannerHeight, window()->height() / 3)},
                Qt::Vertical);
}

void Workbench::offerPictureOf(QWidget* view, const QString& name) {
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(view, &QWidget::customContextMenuRequested, this, [=, this](QPoint at) {
        QMenu* menu = popupMenu(view);
        menu->addAction("Save as a picture…", this,
                        [=, this] { m_to.exporter.exportPicture(view->grab().toImage(), name); });
        menu->popup(view->mapToGlobal(at));
    });
}

void Workbench::resetLayout() {
    const Document& document = m_to.model.document();
    for (QDockWidget* dock : findChildren<QDockWidget*>(Qt::FindDirectChildrenOnly))
        removeDockWidget(dock);
    setCorner(Qt::BottomLeftCorner, Qt::BottomDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    addDockWidget(Qt::LeftDockWidgetArea, m_files);
    addDockWidget(Qt::RightDockWidgetArea, m_parameters);
    addDockWidget(Qt::RightDockWidgetArea, m_probe);
    tabifyDockWidget(m_parameters, m_explain);
    tabifyDockWidget(m_parameters, m_boxes);
    addDockWidget(Qt::BottomDockWidgetArea, m_plots);
    tabifyDockWidget(m_plots, m_audit);
    tabifyDockWidget(m_plots, m_dataset);
    m_parameters->show();
    m_probe->show();
    if (m_to.boxes.isOpen())
        bringUp(m_boxes);
    if (document.codeSide())
        bringUp(m_audit);
    if (!document.dataset.labels.empty())
        bringUp(m_dataset);
    m_needsSizes = !isVisible();
    if (isVisible())
        setUsualSizes();
}

void Workbench::setUsualSizes() {
    const int across = window()->width();
    m_files->setVisible(!m_files->isHidden() || across >= kWidthWithFiles);
    resizeDocks({m_parameters}, {std::clamp(across * 21 / 100, 290, 400)}, Qt::Horizontal);
    resizeDocks({m_parameters, m_probe}, {70, 30}, Qt::Vertical);
}

void Workbench::showEvent(QShowEvent*) {
    if (std::exchange(m_needsSizes, false))
        setUsualSizes();
}

bool Workbench::restoreLayout() {
    if (!preferences::restoreLayout(*window(), *this))
        return false;
    m_needsSizes = false;
    // These come with their work, whatever the last layout had.
    m_dataset->hide();
    m_audit->hide();
    m_boxes->hide();
    return true;
}

void Workbench::showExplain() {
    bringUp(m_explain);
}

void Workbench::focusPictures() {
    for (ImageView* view : centralWidget()->findChildren<ImageView*>()) {
        if (view->isVisibleTo(this) &&
            (view->objectName() != "source" || m_to.model.panes().size() == 1))
            return view->setFocus();
    }
}

void Workbench::flush() {
    m_plotPanel->flush();
    m_datasetPanel->flush();
}

} // namespace warplens::ui
