// The File and Export menus.

#include "app/document/pipeline_file.h"
#include "app/io/samples.h"
#include "ui/model/code_model.h"
#include "ui/model/diagnosis.h"
#include "ui/model/label_model.h"
#include "ui/model/qt_text.h"
#include "ui/services/preferences.h"
#include "ui/shell/commands.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/file_list.h"
#include "ui/widgets/reading_dialog.h"

#include <QMainWindow>
#include <QMenuBar>

namespace warplens::ui {
namespace {

QString codePatterns() {
    QStringList patterns;
    for (const std::string_view extension : kCodeExtensions)
        patterns << '*' + toQt(extension);
    return patterns.join(' ');
}

} // namespace

void Commands::addFileMenu() {
    QMenu* menu = m_to.window.menuBar()->addMenu("&File");
    QWidget* window = &m_to.window;
    const auto near = [this] { return m_to.model.document().source.path; };
    const auto hasSource = [this] { return m_to.model.workspace().hasSource(); };

    add(menu,
        {"new", "&New session", QKeySequence::New,
         "Close what is open, and go back to the first screen"},
        [] {});
    add(menu,
        {"open", "&Open…", QKeySequence::Open,
         "Open an image, alone or with your output, your code or a pipeline; or a session"},
        [=, this] {
            m_to.intake.open(askFilesToOpen(
                window, "Open",
                imageFilter().replace(" and arrays (",
                                      ", arrays, code and sessions (*.warplens *.warplenspack "
                                      "*.pipeline *.json *.yml *.yaml *.xml " +
                                          codePatterns() + ' '),
                near()));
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
    QMenu* faults = menu->addMenu("Open e&xample");
    for (const ExampleText& example : examples())
        add(faults,
            {qPrintable("example." + toQt(example.name)),
             example.title.data(),
             {},
             example.summary.data()},
            [this, &example] { m_to.sessions.openExample(example.example); });
    QMenu* recent = menu->addMenu("Open &recent");
    connect(recent, &QMenu::aboutToShow, this, [=, this] {
        recent->clear();
        for (const QString& file : preferences::recentFiles())
            recent->addAction(QString(file).replace('&', "&&"), this,
                              [=, this] { m_to.intake.open({toPath(file)}); });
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
            side == 0 ? nullptr : menu,
            {side == 0 ? "open.first" : "open.second",
             side == 0 ? "My own file…" : "Open my o&utput…",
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
            m_to.intake.open(
                askFilesToOpen(window, "Your code", "Code (" + codePatterns() + ')', near()));
        },
        hasSource);

    add(
        menu,
        {"open.boxes", "Open &detections…", Qt::CTRL | Qt::Key_D,
         "Show a detector's COCO results on the source"},
        [] {}, hasSource);

    menu->addSeparator();
    add(menu, {"previous", "&Previous file", Qt::Key_PageUp, "Open the previous file of the list"},
        [this] { m_to.files.step(-1); });
    add(menu, {"next", "Next file", Qt::Key_PageDown, "Open the next file of the list"},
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
    add(menu, {"quit", "&Quit", Qt::CTRL | Qt::Key_Q, "Close the window"},
        [window] { window->close(); });
}

void Commands::addExportMenu() {
    QMenu* menu = m_to.window.menuBar()->addMenu("E&xport");
    Exporter& exporter = m_to.exporter;
    const Model& model = m_to.model;
    const auto ready = [&] {
        return model.job() && !model.workspace().stale() && !exporter.worker().busy();
    };
    add(
        menu,
        {"export", "&Export output or tiles…", Qt::CTRL | Qt::Key_E,
         "Write side A at full size; for slices, the tiles and a manifest"},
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
    add(
        menu,
        {"export.boxes",
         "Export the boxes…",
         {},
         "Write the detections in the source's coordinates"},
        [] {}, [this] { return m_to.boxes.mapped() != nullptr; });
    menu->addSeparator();
    // A report waits for the causes, and so does its button.
    add(
        menu,
        {"report", "Write a &report…", Qt::CTRL | Qt::Key_R,
         "Write the verdict, its causes and the pictures as one web page"},
        [&] { exporter.exportReport(); },
        [=, &model] {
            return ready() && !model.diagnosis().worker().busy() &&
                   (!model.code().settings() || model.code().isReportCurrent());
        });
    add(
        menu,
        {"pack", "Pac&k the session…", Qt::CTRL | Qt::SHIFT | Qt::Key_P,
         "Write the session, its files and this view as one file that opens on another machine"},
        [&] { exporter.exportPack(); }, ready);
    add(
        menu,
        {"export.view", "Save the &view as a picture…", Qt::CTRL | Qt::Key_P,
         "Write the banner and the pictures as they are on the screen"},
        [] {}, ready);
}

} // namespace warplens::ui
