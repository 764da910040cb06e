#include "ui/services/exporter.h"

#include "app/dataset/read_labels.h"
#include "app/io/meaning.h"
#include "app/report/pack.h"
#include "app/report/report.h"
#include "app/text/format.h"
#include "ui/model/code_model.h"
#include "ui/model/diagnosis.h"
#include "ui/model/label_model.h"
#include "ui/model/qt_text.h"
#include "ui/services/file_places.h"
#include "ui/services/stored_view.h"

#include <QImage>

namespace warplens::ui {
namespace {

constexpr const char* kArrayFilter = "NumPy array (*.npy)";

/// The first side; if that is the user's file, what the document itself computes.
std::string writeResult(const Comparison& comparison, Backends& backends,
                        const Destination& destination, const Progress& progress) {
    const Document& document = comparison.document();
    warplens::exportResult(document, backends.nearest(document.sides[0].backend), destination,
                           progress);
    const std::vector<std::string> lost = meaningLostInExport(Job(document), destination.path);
    return lost.empty() ? "" : describeLoss(destination.path, lost);
}

} // namespace

void Exporter::exportResult() {
    const std::string name = suggestedOutputName(m_model.document());
    if (Job(m_model.document()).sheet())
        ask("Export the tiles into a new folder", {"Folder for the tiles and their manifest (*)"},
            name, writeResult);
    else
        ask("Export the output",
            {"PNG (*.png)", "TIFF (*.tif *.tiff)", kArrayFilter, "JPEG, lossy (*.jpg *.jpeg)",
             "BMP (*.bmp)"},
            name, writeResult);
}

void Exporter::exportTileBatch() {
    ask("Export the tiles as one batch", {kArrayFilter},
        m_model.document().source.stem() + "_tiles.npy", writeResult);
}

void Exporter::exportHeatmap() {
    ask("Export the heatmap", {"PNG (*.png)", "TIFF (*.tif *.tiff)"},
        m_model.document().source.stem() + "_heatmap.png",
        [mode = m_model.view().heatmap](const Comparison& comparison, Backends& backends,
                                        const Destination& destination, const Progress& progress) {
            warplens::exportHeatmap(comparison, backends, mode, destination, progress);
            return std::string();
        });
}

void Exporter::exportGrid() {
    ask("Export the grid", {kArrayFilter}, m_model.document().source.stem() + "_grid.npy",
        [grid = *m_model.workspace().handled()->grid()](const Comparison&, Backends&,
                                                        const Destination& destination,
                                                        const Progress& progress) {
            warplens::exportGrid(generatorOf(grid), destination, progress);
            return std::string();
        });
}

void Exporter::exportPicture(const QImage& picture, const QString& name) {
    ask("Save the picture", {"PNG (*.png)"},
        m_model.document().source.stem() + '_' + name.toStdString() + ".png",
        [picture](const Comparison&, Backends&, const Destination& destination, const Progress&) {
            writePng(picture, destination.path, destination.overwrite);
            return std::string();
        });
}

void Exporter::exportReport() {
    const Workspace& workspace = m_model.workspace();
    const CodeModel& code = m_model.code();
    report::Request request{.document = code.hasOutput() ? workspace.whole()->document()
                                                         : workspace.document(),
                            .session = workspace.sessionPath()};
    // What was found before the last stage says nothing of the whole.
    if (const auto& answer = m_model.diagnosis().answer(); answer && !workspace.cut())
        request.explanation = *answer;
    if (code.isReportCurrent())
        request.audit = *code.report();
    ask("Write a report", {"Web page (*.html)"},
        workspace.document().source.stem() + "_report.html",
        [request](const Comparison&, Backends& backends, const Destination& destination,
                  const Progress& progress) {
            report::writeReport(destination.path, request, backends, destination.overwrite,
                                progress);
            return std::string();
        });
}

void Exporter::exportPack() {
    const Path& session = m_model.workspace().sessionPath();
    ask("Pack the session with its files",
        {"Packed session (*" + toQt(report::kPackExtension) + ')'},
        (session.empty() ? m_model.document().source.stem() : session.stem().string())
            .append(report::kPackExtension),
        [document = m_model.document(), view = storedView(m_model)](const Comparison&, Backends&,
                                                                    const Destination& destination,
                                                                    const Progress& progress) {
            const std::vector<std::string> leftOut = report::packSession(
                destination.path, document, view, destination.overwrite, progress);
            const std::string all =
                fmt::format("not all of it is inside. {}", fmt::join(leftOut, " "));
            return leftOut.empty() ? "" : all.substr(0, all.find_last_not_of('.') + 1);
        });
}

void Exporter::exportSet() {
    const Document& document = m_model.document();
    const LabelModel::SharedSet& located = m_model.labels().set();
    const DatasetSettings origin =
        located ? located->origin : DatasetSettings{document.source.path.parent_path()};
    const Path beside =
        origin.labels.filename() == "data.yaml" ? origin.labels.parent_path() : origin.labels;
    SetExport initial{{.format = located ? located->set.format : dataset::LabelFormat::Coco},
                      beside.parent_path() / (beside.stem().string() + "_tiles")};
    if (m_lastSetExports.contains(origin.labels))
        initial = m_lastSetExports[origin.labels];
    initial.settings.slice = document.slicing();
    initial.settings.minAreaRatio = document.dataset.minAreaRatio;
    const TileParameters tile = document.slicing().parameters({1, 1});
    const QString subject =
        QString("Cuts every image of %1 into %2. A smaller image stays as it is, unpadded.")
            .arg(pathText(origin.labels.filename()),
                 !document.slicing().tile
                     ? "the tiles that SAHI chooses for its size"
                     : QString("tiles of %1 at overlap %2")
                           .arg(sizeText(tile.tile), numberText(tile.overlapX) +
                                                         (tile.overlapX == tile.overlapY
                                                              ? ""
                                                              : ", " + numberText(tile.overlapY))));
    if (const auto request = m_questions.setExport(subject, initial)) {
        m_lastSetExports[origin.labels] = *request;
        startSet(origin, *request, Overwrite::Refuse);
    }
}

void Exporter::startSet(const DatasetSettings& origin, const SetExport& request,
                        Overwrite overwrite) {
    m_worker.start(
        [=, this](const Progress& progress) {
            // Read anew, as the command line would, in case the labels have changed.
            const dataset::LabelSet set =
                dataset::readLabels(origin.labels, origin.images, [&](double) { progress(0); });
            // It holds the folder's lock until the labels are written too.
            const auto cut =
                dataset::cutImages(set, request.settings, {}, request.folder, overwrite,
                                   [&](double share) { progress(0.99 * share); });
            const dataset::ExportSummary summary =
                dataset::mergeRecords(*cut.folder, [&](double) { progress(0.99); });
            const QString text =
                "Exported " + pathText(request.folder) + ": " + toQt(summary.text());
            return [this, text, hasIssues = !summary.issues.empty()] {
                emit(hasIssues ? m_model.notice(text) : finished(text));
            };
        },
        [=, this](const Error& error) {
            if (error.kind() == ErrorKind::Cancelled)
                emit finished("The export was stopped; start it again to go on");
            else if (error.field() != "overwrite")
                emit failed(toQt(error.what()));
            else if (m_questions.choice("Replace the earlier export?", toQt(error.what()) + '.',
                                        {"Replace"}))
                startSet(origin, request, Overwrite::Allow);
        });
}

void Exporter::ask(const QString& title, const QStringList& filters, const std::string& suggestion,
                   const Write& write) {
    const auto snapshot = m_model.workspace().whole();
    const Path folder =
        folderNear(m_lastExport.empty() ? m_model.document().source.path : m_lastExport);
    const auto path = m_questions.fileToSave(title, filters, folder / suggestion);
    if (!path)
        return;
    m_lastExport = *path;
    // The dialog has asked about a file, but not about the files inside a folder.
    std::error_code missing;
    start(snapshot,
          {*path,
           std::filesystem::is_regular_file(*path, missing) ? Overwrite::Allow : Overwrite::Refuse},
          write);
}

void Exporter::askForScaling(const std::shared_ptr<const Comparison>& snapshot,
                             Destination destination, const Write& write, const QString& problem) {
    const auto choice = m_questions.choice(
        "Scale to 8 bits?", problem + ".\n\nOr round to 8 bits, with black and white at:",
        {"Lowest and highest", "0 and 1", "−1 and 1", "0 and 255"});
    if (!choice)
        return;
    destination.scaling = choicesOf<Scaling>().at(*choice);
    start(snapshot, destination, write);
}

void Exporter::start(const std::shared_ptr<const Comparison>& snapshot,
                     const Destination& destination, const Write& write) {
    m_worker.start(
        [=, this, &backends = m_model.backends()](const Progress& progress) {
            const std::string remark = backends.withFallback(
                [&] { return write(*snapshot, backends, destination, progress); });
            return [this, remark, text = "Exported " + pathText(destination.path)] {
                emit(remark.empty() ? finished(text)
                                    : m_model.notice(text + ", but " + toQt(remark) + '.'));
            };
        },
        [=, this](const Error& error) {
            if (error.kind() == ErrorKind::Cancelled)
                emit finished("The export was cancelled");
            else if (error.field() == "8 bits")
                askForScaling(snapshot, destination, write, toQt(error.what()));
            else if (error.field() != "overwrite")
                emit failed(toQt(error.what()));
            else if (m_questions.choice("Replace earlier files?", toQt(error.what()) + '.',
                                        {"Replace"}))
                start(snapshot, {destination.path, Overwrite::Allow, destination.scaling}, write);
        });
}

} // namespace warplens::ui
