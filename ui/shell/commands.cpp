#include "ui/shell/commands.h"

#include "app/dataset/read_labels.h"
#include "app/document/pipeline_file.h"
#include "app/document/session.h"
#include "app/export/command_line.h"
#include "app/io/samples.h"
#include "gpu/pipeline/presets.h"
#include "ui/model/label_model.h"
#include "ui/services/preferences.h"
#include "ui/stages/warp_editor.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/file_list.h"
#include "ui/widgets/reading_dialog.h"
#include "ui/widgets/theme.h"

#include <QActionGroup>
#include <QClipboard>
#include <QGuiApplication>
#include <QMainWindow>
#include <QMenuBar>
#include <QMimeData>
#include <QRegularExpression>
#include <QStatusBar>

namespace warplens::ui {
namespace {

constexpr double kZoomPerKey = 1.5;
constexpr double kWipePerKey = 0.05;
constexpr int kNoteMs = 5000;

std::array<Stage, 3> operationKinds() {
    return {{{stage::Warp{}}, {stage::Sample{}}, {stage::Slice{}}}};
}

/// Printed matrices may start with a word too, such as "tensor".
bool startsWithAStage(const QString& text) {
    const std::string word =
        plainWord(text.section(QRegularExpression("[\\s|]"), 0, 0).toStdString());
    const auto isStage = [&](const Stage& stage) { return stage.name() == word; };
    const auto isPreset = [&](const Preset& preset) { return preset.name == word; };
    return std::any_of(everyStage().begin(), everyStage().end(), isStage) ||
           std::any_of(presets().begin(), presets().end(), isPreset);
}

} // namespace

Commands::Commands(const Targets& targets) : m_to(targets) {
    addFileMenu();
    addEditMenu();
    addViewMenu();
    addHelpMenu();
    connect(&m_to.model.workspace(), &Workspace::problemChanged, this, &Commands::refresh);
    connect(&m_to.model, &Model::viewChanged, this, &Commands::refresh);
    connect(&m_to.model.labels(), &LabelModel::setChanged, this, &Commands::refresh);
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
}

void Commands::openAny(const std::vector<Path>& paths) {
    if (const auto session = sessionAmong(paths))
        m_to.sessions.open(*session);
    else if (!paths.empty())
        m_to.opener.open(paths);
}

void Commands::take(const QMimeData& data) {
    std::vector<Path> files = localFilesIn(data);
    const QString text = data.text().trimmed();
    if (files.empty() && text.startsWith('/') && QFile::exists(text))
        files.push_back(toPath(text));

    const QStringList matrixFiles{".txt", ".csv", ".yml", ".yaml", ".xml"};
    // A spreadsheet offers its cells as a picture too.
    const bool isPicture = data.hasImage() && !text.contains('\t');
    if (files.size() == 1 && !dataset::looksLikeLabels(files[0]) && !looksLikePipeline(files[0]) &&
        matrixFiles.contains(pathText(files[0].extension()), Qt::CaseInsensitive))
        m_to.opener.openMatrix(files[0]);
    else if (!files.empty())
        openAny(files);
    else if (isPicture)
        m_to.opener.openPasted(qvariant_cast<QImage>(data.imageData()));
    else if (startsWithAStage(text))
        m_to.opener.openPipeline([typed = text.toStdString()] { return pipelineFrom(typed); });
    else if (!text.isEmpty())
        pasteMatrix(m_to.model.workspace(), text);
}

void Commands::addFileMenu() {
    QMenu* menu = m_to.window.menuBar()->addMenu("&File");
    QWidget* window = &m_to.window;
    const auto near = [this] { return m_to.model.document().source.path; };
    const auto hasSource = [this] { return m_to.model.workspace().hasSource(); };

    add(menu,
        {"open", "&Open…", QKeySequence::Open, "Open images, arrays, a raw dump or a session"},
        [=, this] {
            openAny(askFilesToOpen(
                window, "Open",
                imageFilter().replace("arrays (", "arrays, and sessions (*.warplens "), near()));
        });
    add(menu, {"open.folder", "Open &folder…", {}, "List a folder's images and open the first"},
        [=, this] {
            if (const auto folder = askFolder(window, "Open a folder", near()))
                m_to.opener.open({*folder});
        });
    add(menu,
        {"open.labels", "Open la&bels…", Qt::CTRL | Qt::Key_L,
         "Open a data set by its COCO JSON or its data.yaml"},
        [=, this] {
            if (const auto file = askFileToOpen(
                    window, "Open labels", "Labels (*.json *.yaml *.yml);;All files (*)", near()))
                m_to.opener.openLabels(*file);
        });
    add(menu,
        {"open.set",
         "Open folder as data se&t…",
         {},
         "Open a YOLO folder, or plan the slicing of any folder of images"},
        [=, this] {
            if (const auto folder = askFolder(window, "Open a data set", near()))
                m_to.opener.openLabels(*folder);
        });
    QMenu* samples = menu->addMenu("Open s&ample");
    for (const Sample sample : choicesOf<Sample>())
        samples->addAction(sentence(nameOf(sample)).replace('-', ' '), this,
                           [=, this] { m_to.opener.open({pathOf(sample)}); });
    QMenu* recent = menu->addMenu("Open &recent");
    connect(recent, &QMenu::aboutToShow, this, [=, this] {
        recent->clear();
        for (const QString& file : preferences::recentFiles())
            recent->addAction(QString(file).replace('&', "&&"), this,
                              [=, this] { openAny({toPath(file)}); });
        if (recent->isEmpty())
            recent->addAction("Nothing yet")->setEnabled(false);
    });
    add(
        menu,
        {"open.pipeline",
         "Open pipel&ine…",
         {},
         "Take the stages from pipeline text, a session or a preprocessor_config.json"},
        [=, this] {
            if (const auto file = askFileToOpen(
                    window, "Open a pipeline",
                    "Pipelines (*.pipeline *.txt *.json *.warplens);;All files (*)", near()))
                m_to.opener.openPipeline([path = *file] { return readPipeline(path); });
        },
        hasSource);
    add(
        menu,
        {"open.grid",
         "Open &grid…",
         {},
         "Open an array of shape [N ×] H × W × 2, a .flo file or a table as the grid"},
        [=, this] {
            if (const auto file = askFileToOpen(
                    window, "Open a grid",
                    "Grids (*.npy *.npz *.safetensors *.pb *.flo *.csv *.txt);;All files (*)",
                    near()))
                m_to.opener.openGrid(*file);
        },
        hasSource);
    add(
        menu,
        {"open.matrix",
         "Open &matrix…",
         {},
         "Read a matrix from text, OpenCV's YAML or XML, or an npy array"},
        [=, this] {
            if (const auto file = askFileToOpen(window, "Open a matrix", "All files (*)", near()))
                m_to.opener.openMatrix(*file);
        },
        hasSource);
    for (const int side : {0, 1}) {
        add(
            nullptr,
            {side == 0 ? "open.first" : "open.second",
             "My own file…",
             {},
             "Compare with an image or array that your own code made"},
            [=, this] {
                if (const auto file =
                        askFileToOpen(window, "Compare with a file", imageFilter(), near()))
                    m_to.opener.openSide(side, *file);
            },
            hasSource);
    }
    add(
        menu,
        {"open.code",
         "Open my c&ode…",
         {},
         "Build a .cu, .cpp or .py file of your own, and compare it with the stages"},
        [=, this] {
            openAny(askFilesToOpen(window, "Your code", "Code (*.cu *.cuh *.cpp *.cc *.cxx *.py)",
                                   near()));
        },
        hasSource);

    menu->addSeparator();
    add(menu, {"previous", "&Previous file", Qt::Key_PageUp, "Open the previous file of the list"},
        [this] { m_to.files.step(-1); });
    add(menu, {"next", "&Next file", Qt::Key_PageDown, "Open the next file of the list"},
        [this] { m_to.files.step(1); });
    add(
        menu, {"reload", "Re&load", Qt::Key_F5, "Read the files again, keeping the view"},
        [this] {
            m_to.opener.reload();
            m_to.model.labels().reload();
        },
        hasSource);
    add(
        menu,
        {"read.as", "R&ead as…", Qt::CTRL | Qt::SHIFT | Qt::Key_O,
         "Choose the source's array, page, orientation or palette, or describe a raw dump"},
        [=, this] {
            const InputFile source = m_to.model.document().source;
            if (const auto reading = askReading(window, source.path, source.reading))
                m_to.opener.readSourceAs(*reading);
        },
        [this] { return m_to.model.document().source.path.is_absolute(); });
    add(
        menu,
        {"layout",
         "S&wap the array's channel axis",
         {},
         "Read the array with its channels last instead of first, or the other way round"},
        [this] {
            const InputFile& source = m_to.model.document().source;
            ReadOptions reading = source.reading;
            reading.layout = withChannelsSwapped(source.image->layout);
            m_to.opener.readSourceAs(reading);
        },
        [this] {
            const InputFile& source = m_to.model.document().source;
            return source.image && source.image->layout != Layout::HW &&
                   source.image->facts.isArray && !source.reading.raw;
        });
    menu->addSeparator();
    add(
        menu,
        {"save", "&Save session", QKeySequence::Save, "Save the settings and the files' names"},
        [this] { m_to.sessions.save(); }, hasSource);
    add(
        menu,
        {"save.as", "Save session as…", Qt::CTRL | Qt::SHIFT | Qt::Key_S,
         "Save the session under another name"},
        [this] { m_to.sessions.saveAs(); }, hasSource);
    menu->addSeparator();
    addExportActions(menu);
    menu->addSeparator();
    add(menu, {"quit", "&Quit", Qt::CTRL | Qt::Key_Q, "Close the window"},
        [window] { window->close(); });
}

void Commands::addExportActions(QMenu* menu) {
    Exporter& exporter = m_to.exporter;
    const Model& model = m_to.model;
    const auto ready = [&] {
        return model.job() && !model.workspace().stale() && !exporter.worker().busy();
    };
    add(
        menu,
        {"export", "&Export output or tiles…", Qt::CTRL | Qt::Key_E,
         "Write the first side at full size; for slices, the tiles and a manifest"},
        [&] { exporter.exportResult(); }, ready)
        ->setIconText("Export");
    add(
        menu,
        {"export.batch", "Export tiles as one bat&ch…", {}, "Write all tiles as one npy array"},
        [&] { exporter.exportTileBatch(); },
        [=, &model] { return ready() && model.workspace().whole()->job().sheet(); });
    add(
        menu,
        {"export.set", "Export the whole set…", Qt::CTRL | Qt::SHIFT | Qt::Key_E,
         "Slice every image of the data set with its labels, or of the source's folder"},
        [&] { exporter.exportSet(); },
        [=, &model] {
            return ready() &&
                   (model.labels().set() ||
                    (model.job()->sheet() && model.document().source.path.is_absolute()));
        });
    add(
        menu, {"export.heatmap", "Export &heatmap…", {}, "Write the difference at full size"},
        [&] { exporter.exportHeatmap(); }, ready);
    add(
        menu, {"export.grid", "Export gri&d…", {}, "Write the normalised grid as an npy array"},
        [&] { exporter.exportGrid(); },
        [=, &model] {
            return ready() && model.workspace().handled() && model.workspace().handled()->grid();
        });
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
                take(*data);
        },
        [&] { return workspace.hasSource(); });
    add(
        menu,
        {"copy.command", "&Copy command", Qt::CTRL | Qt::SHIFT | Qt::Key_C,
         "Copy the warplens-cli command that gives this output"},
        [&] {
            QGuiApplication::clipboard()->setText(toQt(commandLine(workspace.document())));
            m_to.window.statusBar()->showMessage("Copied the command", kNoteMs);
        },
        [&] { return workspace.hasOutput() && !workspace.stale(); });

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

void Commands::addViewMenu() {
    QMenu* menu = m_to.window.menuBar()->addMenu("&View");
    Model& model = m_to.model;
    add(menu, {"fit", "&Fit", Qt::Key_F, "Fit the pictures to their panes"},
        [&] { model.visibleOutputViewport().fit(); });
    add(menu,
        {"actual", "&Actual size", Qt::CTRL | Qt::Key_0, "One image pixel for each screen pixel"},
        [&] { model.visibleOutputViewport().showActualSize(); })
        ->setIconText("1:1");
    add(menu, {"zoom.in", "Zoom &in", Qt::Key_Plus, "Zoom in"}, [&] {
        model.visibleOutputViewport().zoomBy(kZoomPerKey);
    })->setShortcuts({Qt::Key_Plus, Qt::Key_Equal});
    add(menu, {"zoom.out", "Zoom &out", Qt::Key_Minus, "Zoom out"},
        [&] { model.visibleOutputViewport().zoomBy(1 / kZoomPerKey); });
    menu->addSeparator();
    addProbeActions(menu);
    menu->addSeparator();
    addDisplayActions(menu);
    menu->addSeparator();
    m_modes = add(
        menu,
        {"modes", "&Modes", Qt::Key_M,
         "Every padding × align_corners side by side, for a warp or a grid"},
        [&] { model.changeView([](ViewOptions& view) { view.modesOpen = !view.modesOpen; }); },
        [&] { return model.job() && !model.modeVariants().empty(); });
    m_modes->setCheckable(true);
    add(
        menu,
        {"explain", "E&xplain a mismatch", Qt::Key_E,
         "Find how your own code's output was made from the source, and what went wrong"},
        [] {}, [&] { return model.workspace().hasSource(); })
        ->setIconText("Explain");
    add(
        menu,
        {"audit", "A&udit my code", Qt::Key_K,
         "Run your own kernel beside the stages, and see what is wrong with it"},
        [] {}, [&] { return model.workspace().hasSource(); })
        ->setIconText("Audit");

    m_panels = menu->addMenu("&Panels");
    QMenu* themes = menu->addMenu("&Theme");
    auto* group = new QActionGroup(this);
    for (const auto& [theme, text] :
         {std::pair(Theme::System, "System"), {Theme::Light, "Light"}, {Theme::Dark, "Dark"}}) {
        QAction* choice = group->addAction(themes->addAction(text, this, [theme = theme] {
            preferences::setTheme(theme);
            applyTheme(theme);
        }));
        choice->setCheckable(true);
        choice->setChecked(theme == preferences::theme());
    }
}

void Commands::addProbeActions(QMenu* menu) {
    Model& model = m_to.model;
    const auto hasOutput = [&] { return model.job() != nullptr; };
    add(
        menu,
        {"goto", "&Go to pixel…", Qt::CTRL | Qt::Key_G,
         "Zoom to an output pixel and pin the probe there"},
        [&] {
            if (const auto pixel = askPixel(&m_to.window, model.job()->outputShape().size(),
                                            model.view().pinned.value_or(Pixel{})))
                model.goTo(*pixel);
        },
        hasOutput);
    add(
        menu,
        {"worst", "Go to the &worst pixel", Qt::Key_W,
         "Zoom to the largest difference and pin the probe there"},
        [&] {
            const auto diff = model.results().diff;
            if (!diff || diff->revision != model.results().revision ||
                diff->verdict.statistics.worstCell.diffClass == DiffClass::Equal) {
                m_to.window.statusBar()->showMessage("No difference has been found", kNoteMs);
                return;
            }
            model.changeView(
                [&](ViewOptions& view) { view.item = diff->verdict.statistics.worst.item; });
            model.goTo(diff->verdict.statistics.worst.pixel);
        },
        hasOutput);
    add(
        menu,
        {"unpin", "&Unpin the probe", Qt::Key_Escape, "Let the probe follow the pointer again"},
        [&] { model.pin(std::nullopt); }, [&] { return model.view().pinned.has_value(); });
}

void Commands::addDisplayActions(QMenu* menu) {
    Model& model = m_to.model;
    const auto hasSource = [&] { return model.workspace().hasSource(); };
    add(
        menu,
        {"normalise", "&Normalise the range", Qt::Key_N,
         "Show the source's least value as black and its greatest as white"},
        [&] {
            model.changeView([&](ViewOptions& view) {
                view.range = normalisedRange(*model.document().source.image);
            });
        },
        hasSource)
        ->setIconText("Normalise");
    add(menu, {"reset", "&Reset the range", Qt::Key_R, "Go back to the range of the source's type"},
        [&] { model.changeView([](ViewOptions& view) { view.range.reset(); }); })
        ->setIconText("Reset");
    add(
        menu,
        {"channel.next", "Next &channel", Qt::Key_C,
         "Step through the channels, then back to colour"},
        [&] {
            model.changeView([&](ViewOptions& view) {
                const Index next = view.channel.value_or(-1) + 1;
                view.channel =
                    next < model.shownShape().channels ? std::optional(next) : std::nullopt;
            });
        },
        hasSource);
    for (const int direction : {-1, 1}) {
        add(menu,
            direction < 0 ? Description{"wipe.left", "Wipe left", Qt::Key_BracketLeft,
                                        "Move the wipe's divider"}
                          : Description{"wipe.right", "Wipe right", Qt::Key_BracketRight,
                                        "Move the wipe's divider"},
            [&model, direction] {
                model.changeView([=](ViewOptions& view) {
                    view.style = CompareStyle::Wipe;
                    view.setWipe(view.wipeShare + direction * kWipePerKey);
                });
            });
    }
}

void Commands::addHelpMenu() {
    QMenu* menu = m_to.window.menuBar()->addMenu("&Help");
    add(menu, {"keys", "&Keys", Qt::Key_Question, "List the keys"},
        [this] { showKeys(&m_to.window, m_to.window.actions()); });
    add(menu, {"about", "&About Warplens", {}, "The version, and the libraries in use"},
        [this] { showAbout(&m_to.window); });
}

} // namespace warplens::ui
