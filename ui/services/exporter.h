#pragma once

#include "app/export/export.h"
#include "ui/model/model.h"
#include "ui/model/worker.h"
#include "ui/services/questions.h"

class QImage;

namespace warplens::ui {

/// Asks where to export, and writes there off the UI thread. An export works on the settings as
/// they were when it began, so editing can go on.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(Model& model, Questions& questions) : m_model(model), m_questions(questions) {}

    /// The image, or for slices a folder of tiles with a manifest.
    void exportResult();
    void exportTileBatch();
    void exportHeatmap();
    void exportGrid();
    /// The verdict, its causes and the pictures, as one page.
    void exportReport();
    void exportPack();
    /// A view as it is on the screen. `name` goes into the suggested name.
    void exportPicture(const QImage& picture, const QString& name);
    /// The open data set, or else the folder of the source.
    void exportSet();

    Worker& worker() { return m_worker; }

signals:
    void finished(const QString& message);
    void failed(const QString& message);

private:
    /// Returns what the user should know about the file, if anything.
    using Write = std::function<std::string(const Comparison&, Backends&, const Destination&,
                                            const Progress&)>;

    void ask(const QString& title, const QStringList& filters, const std::string& suggestion,
             const Write& write);
    void askForScaling(const std::shared_ptr<const Comparison>& snapshot, Destination destination,
                       const Write& write, const QString& problem);
    void start(const std::shared_ptr<const Comparison>& snapshot, const Destination& destination,
               const Write& write);
    void startSet(const DatasetSettings& origin, const SetExport& request, Overwrite overwrite);

    Model& m_model;
    Questions& m_questions;
    Path m_lastExport;
    /// By the labels that it was of, so that starting it again resumes it.
    std::map<Path, SetExport> m_lastSetExports;
    Worker m_worker;
};

} // namespace warplens::ui
