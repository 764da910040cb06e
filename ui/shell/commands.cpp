#include "ui/shell/commands.h"

#include "app/export/command_line.h"
#include "ui/model/code_model.h"
#include "ui/model/diagnosis.h"
#include "ui/model/label_model.h"
#include "ui/model/qt_text.h"
#include "ui/shell/answer.h"
#include "ui/widgets/command_palette.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/manual.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMainWindow>
#include <QMenuBar>
#include <QStatusBar>

namespace warplens::ui {
namespace {

constexpr int kNoteMs = 5000;

std::array<Stage, 3> operationKinds() {
    return {{{stage::Warp{}}, {stage::Sample{}}, {stage::Slice{}}}};
}

} // namespace

Commands::Commands(const Targets& targets) : m_to(targets) {
    addFileMenu();
    addEditMenu();
    addViewMenu();
    addExportMenu();
    addHelpMenu();
    connect(&m_to.model.workspace(), &Workspace::problemChanged, this, &Commands::refresh);
    connect(&m_to.model, &Model::viewChanged, this, &Commands::refresh);
    connect(&m_to.model, &Model::sourceAloneChanged, this, &Commands::refresh);
    connect(&m_to.model.labels(), &LabelModel::setChanged, this, &Commands::refresh);
    connect(&m_to.boxes, &BoxesModel::boxesChanged, this, &Commands::refresh);
    connect(&m_to.model.diagnosis(), &Diagnosis::changed, this, &Commands::refresh);
    connect(&m_to.model.code(), &CodeModel::changed, this, &Commands::refresh);
    connect(&m_to.exporter.worker(), &Worker::busyChanged, this, &Commands::refresh);
    refresh();
}

QAction* Commands::action(const QString& name) const {
    return m_to.window.findChild<QAction*>(name, Qt::FindDirectChildrenOnly);
}

QAction* Commands::add(QMenu* menu, const Description& description,
                       const std::function<void()>& act, const Condition& enabled) {
    auto* made = new QAction(description.text, &m_to.window);
    made->setObjectName(description.name);
    made->setShortcut(description.key);
    made->setIcon(iconNamed(description.name));
    made->setIconVisibleInMenu(false);
    made->setToolTip(description.toolTip +
                     (description.key.isEmpty() ? "" : " (" + description.key.toString() + ')'));
    connect(made, &QAction::triggered, this, [this, made, act] {
        commitTyping(m_to.window);
        if (made->isEnabled())
            act();
    });
    if (menu) {
        menu->addAction(made);
        menu->setToolTipsVisible(true);
    }
    m_to.window.addAction(made);
    if (enabled)
        m_conditions.emplace_back(made, enabled);
    return made;
}

void Commands::refresh() {
    for (const auto& [action, enabled] : m_conditions)
        action->setEnabled(enabled());
    const Stage* chosen = m_to.model.workspace().choice().stageIn(m_to.model.document());
    for (std::size_t i = 0; i < m_operations.size(); ++i)
        m_operations[i]->setChecked(chosen && chosen->isOn &&
                                    chosen->kind.index() == operationKinds()[i].kind.index());
    m_modes->setChecked(m_to.model.view().modesOpen);
    for (std::size_t i = 0; i < m_layouts.size(); ++i)
        m_layouts[i]->setChecked(!m_modes->isChecked() &&
                                 m_to.model.layout() == static_cast<PaneLayout>(i));
}

void Commands::tell(const QString& news) const {
    m_to.window.statusBar()->showMessage(news, kNoteMs);
}

void Commands::addEditMenu() {
    QMenu* menu = m_to.window.menuBar()->addMenu("&Edit");
    Workspace& workspace = m_to.model.workspace();
    QUndoStack& history = workspace.history();
    QAction* undo = add(menu, {"undo", "&Undo", QKeySequence::Undo, "Take back the last change"},
                        [&] { history.undo(); });
    QAction* redo = add(menu, {"redo", "&Redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z, "Make it again"},
                        [&] { history.redo(); });
    redo->setShortcuts({redo->shortcut(), Qt::CTRL | Qt::Key_Y});
    undo->setEnabled(false);
    redo->setEnabled(false);
    connect(&history, &QUndoStack::canUndoChanged, undo, &QAction::setEnabled);
    connect(&history, &QUndoStack::canRedoChanged, redo, &QAction::setEnabled);

    menu->addSeparator();
    add(
        menu,
        {"paste", "&Paste", QKeySequence::Paste,
         "Open a copied file or picture, or take a copied matrix or pipeline"},
        [this] {
            if (const QMimeData* data = QGuiApplication::clipboard()->mimeData())
                m_to.intake.take(*data);
        },
        [&] { return workspace.hasSource(); });
    add(
        menu,
        {"copy.command", "&Copy command", Qt::CTRL | Qt::SHIFT | Qt::Key_C,
         "Copy the warplens-cli command that gives this output"},
        [&] {
            QGuiApplication::clipboard()->setText(toQt(commandLine(workspace.document())));
            tell("Copied the command");
        },
        [&] { return workspace.hasOutput() && !workspace.stale(); });
    add(menu,
        {"copy.fix", "Copy the &fix", Qt::CTRL | Qt::SHIFT | Qt::Key_F,
         "Copy the code or the stages that mend what was found"},
        [this] {
            const QString fix = answerOf(m_to.model).fix;
            if (!fix.isEmpty())
                QGuiApplication::clipboard()->setText(fix);
            tell(fix.isEmpty() ? "No fix is known" : "Copied the fix");
        })
        ->setIcon(iconNamed("copy"));

    menu->addSeparator();
    const std::array<Description, 3> operations{
        {{"warp", "Warp", Qt::CTRL | Qt::Key_1, "Apply an affine matrix, as cv::warpAffine does"},
         {"grid", "Grid", Qt::CTRL | Qt::Key_2, "Sample at a grid's points, as grid_sample does"},
         {"slice", "Slice", Qt::CTRL | Qt::Key_3, "Cut overlapping tiles, as SAHI does"}}};
    const auto hasSource = [&] { return workspace.hasSource(); };
    for (std::size_t i = 0; i < operations.size(); ++i) {
        m_operations[i] = add(
            menu, operations[i],
            [this, &workspace, i] {
                workspace.edit("Change the operation", [&](Document& document) {
                    workspace.useOperation(document, operationKinds()[i]);
                });
                refresh();
            },
            hasSource);
        m_operations[i]->setCheckable(true);
    }
    menu->addSeparator();
    add(
        menu, {"stage.add", "&Add a stage…", Qt::Key_A, "Add a stage after the chosen one"}, [] {},
        hasSource);
    add(
        menu, {"stage.text", "Stages as &text…", Qt::Key_T, "Edit the stages as text"}, [] {},
        hasSource);
}

void Commands::addHelpMenu() {
    QMenu* menu = m_to.window.menuBar()->addMenu("&Help");
    add(menu, {"manual", "&Manual", Qt::Key_F1, "Open the manual"},
        [this] { showManual(&m_to.window); });
    add(menu,
        {"palette", "Find a &command…", Qt::CTRL | Qt::Key_K,
         "Find any command by typing its name"},
        [this] {
            QList<QMenu*> menus;
            for (const QAction* title : m_to.window.menuBar()->actions())
                menus << title->menu();
            for (QMenu* other : m_to.window.findChildren<QMenu*>()) {
                if (other->property(kPalettePrefix).isValid())
                    menus << other;
            }
            showCommandPalette(&m_to.window, menus);
        });
    add(menu, {"keys", "&Keys", Qt::Key_Question, "List the keys"},
        [this] { showKeys(&m_to.window, m_to.window.actions()); });
    add(menu, {"about", "&About Warplens", {}, "The version, and the libraries in use"},
        [this] { showAbout(&m_to.window); });
}

} // namespace warplens::ui
