#include "ui/window/exporter.h"

#include "app/document/snippets.h"
#include "ui/common/qt_text.h"
#include "ui/window/dialogs.h"

namespace warplens::ui {
namespace {

constexpr const char* kArrayFilter = "NumPy array (*.npy)";

/// The first side; if that is the user's file, what the document itself computes.
void writeResult(const Comparison& comparison, Backends& backends, const Destination& destination,
                 const Progress& progress) {
    const Side& side = comparison.document().sides[0];
    warplens::exportResult(comparison.document(), side.activeVariant(),
                           backends.nearest(backendOf(comparison.document(), 0)), destination,
                           progress);
}

} // namespace

void Exporter::exportResult() {
    const std::string name = suggestedOutputName(m_model.document());
    if (m_model.job()->sheet())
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
        });
}

void Exporter::exportGrid() {
    ask("Export the grid", {kArrayFilter}, m_model.document().source.stem() + "_grid.npy",
        [](const Comparison& comparison, Backends&, const Destination& destination,
           const Progress& progress) {
            warplens::exportGrid(comparison.job(), destination, progress);
        });
}

void Exporter::ask(const QString& title, const QStringList& filters, const std::string& suggestion,
                   const Write& write) {
    const auto snapshot = m_model.workspace().shown();
    const Path folder =
        folderNear(m_lastExport.empty() ? m_model.document().source.path : m_lastExport);
    const auto path = askFileToSave(m_dialogParent, title, filters, folder / suggestion);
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
    const auto choice = askChoice(m_dialogParent, "Scale to 8 bits?",
                                  problem + ".\n\nOr round to 8 bits, with black and white at:",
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
            backends.withFallback([&] { write(*snapshot, backends, destination, progress); });
            return [this, destination] { emit finished("Exported " + pathText(destination.path)); };
        },
        [=, this](const Error& error) {
            if (error.kind() == ErrorKind::Cancelled)
                emit finished("The export was cancelled");
            else if (error.field() == "8 bits")
                askForScaling(snapshot, destination, write, toQt(error.what()));
            else if (error.field() != "overwrite")
                emit failed(toQt(error.what()));
            else if (askChoice(m_dialogParent, "Replace earlier files?", toQt(error.what()) + '.',
                               {"Replace"}))
                start(snapshot, {destination.path, Overwrite::Allow, destination.scaling}, write);
        });
}

} // namespace warplens::ui
