#pragma once

#include "app/boxes/unmap.h"
#include "ui/model/worker.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace warplens::ui {

class Model;

/// The detector's results that the document names, carried back through its pipeline. It reads,
/// maps and writes off the UI thread, and reads the file again when that changes.
class BoxesModel : public QObject {
    Q_OBJECT

public:
    struct Mapped {
        std::shared_ptr<const boxes::Detections> detections;
        /// The whole pipeline, with its tiles as a batch.
        Program program;
        boxes::Unmapped unmapped;
        bool hasTiles = false;
        std::string summary;
    };

    explicit BoxesModel(Model& model);

    [[nodiscard]] Model& model() const { return m_model; }

    /// Once the file has been read, it becomes the document's, as one undo step. A bad one gives
    /// `failed`, and changes nothing.
    void open(const Path& path);
    void close();
    void setMinScore(double score);
    void setMerges(bool merges);
    /// Writes the boxes as they are shown, as COCO results. It replaces a file that exists.
    void exportTo(const Path& path);

    /// Whether the document names a file.
    [[nodiscard]] bool isOpen() const { return !m_followed.empty(); }
    /// Null without a file or with a problem. During a drag it lags a little.
    [[nodiscard]] const std::shared_ptr<const Mapped>& mapped() const { return m_mapped; }
    /// Why the file's boxes cannot be shown; empty if they can.
    [[nodiscard]] const QString& problem() const { return m_problem; }
    [[nodiscard]] bool busy() const;

    /// Chooses the box that holds this entry of the file, so a choice outlasts a merge.
    void choose(std::optional<std::size_t> entry);
    /// One of `mapped()->unmapped.boxes()`, or null.
    [[nodiscard]] const boxes::SourceBox* chosen() const { return m_chosen; }
    /// Brings the chosen box into the source's view, and its best entry into the output's.
    void showChosen();

signals:
    /// Also for undo and for a session. It is the moment to show or to hide the panel.
    void fileChanged();
    /// For `mapped` and `problem`.
    void boxesChanged();
    void choiceChanged();
    void exported(const QString& message);
    void failed(const QString& message);

private:
    using SharedDetections = std::shared_ptr<const boxes::Detections>;

    struct Question {
        SharedDetections detections;
        Pipeline pipeline;
        TensorFormat source;
        boxes::UnmapOptions options;
        bool operator==(const Question&) const = default;
    };

    static std::shared_ptr<const Mapped> answerTo(const Question& question,
                                                  const Progress& progress);
    [[nodiscard]] std::optional<Question> question() const;
    void follow();
    void reload();
    void adopt(SharedDetections detections);
    void map();
    void show(std::shared_ptr<const Mapped> mapped, const QString& problem = {});
    void findChosen();
    void report(const Error& error);

    Model& m_model;
    Path m_followed;
    SharedDetections m_detections;
    /// Read by `open`, for the document that is about to name it.
    SharedDetections m_offered;
    std::optional<Question> m_asked;
    bool m_asksAgain = false;
    std::shared_ptr<const Mapped> m_mapped;
    QString m_problem;
    std::optional<std::size_t> m_chosenEntry;
    const boxes::SourceBox* m_chosen = nullptr;
    QFileSystemWatcher m_watcher;
    QTimer m_quietAfterChange;
    Worker m_opener;
    Worker m_reader;
    Worker m_mapper;
    Worker m_writer;
};

} // namespace warplens::ui
