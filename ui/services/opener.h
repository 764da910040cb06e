#pragma once

#include "ui/model/model.h"
#include "ui/model/worker.h"
#include "ui/services/questions.h"

#include <QFileSystemWatcher>
#include <QTimer>

class QImage;
class QMimeData;

namespace warplens::ui {

/// Loads files off the UI thread, and loads them again when they change on disk. A file that cannot
/// be read is reported, and leaves the document as it was.
class Opener : public QObject {
    Q_OBJECT

public:
    Opener(Model& model, Questions& questions);

    /// Without dialogs, a question becomes a failure.
    void setAsksQuestions(bool asks) { m_asksQuestions = asks; }
    [[nodiscard]] bool asksQuestions() const { return m_asksQuestions; }

    /// Images, arrays and folders, which are listed together, or labels.
    void open(const std::vector<Path>& paths);
    /// One of the files that were listed.
    void openListed(const Path& file) { openSource({file}, false); }
    /// Puts it in place of the chosen stage's pipeline. `read` runs on a worker.
    void openPipeline(const std::function<Pipeline()>& read);
    void openGrid(const Path& path, const ReadOptions& reading = {});
    void openSide(int side, const Path& path, const ReadOptions& reading = {});
    void openMatrix(const Path& path);
    /// COCO JSON, a YOLO set or a plain folder, as a data set. `images` may be empty.
    void openLabels(const Path& labels, const Path& images = {});
    /// Makes the file of that side the source, and the source that side.
    void swapWithSource(int side);
    /// Keeps the picture as a file, so that a session can name it.
    void openPasted(const QImage& image);
    /// Loads the files that a session names, then calls `done` with it.
    void loadSession(const Document& document, const std::function<void(const Document&)>& done);
    void reload();
    void readSourceAs(const ReadOptions& reading);

    [[nodiscard]] bool busy() const;

signals:
    void loading(const QString& name);
    /// `byName` is false for stepping through the list and for reloading.
    void opened(const warplens::Path& source, bool byName);
    /// The files to step through, and the one among them that is open.
    void listed(const std::vector<warplens::Path>& files);
    void reached(const warplens::Path& file);
    /// Several files were opened together, or a folder.
    void openedSeveral();
    /// Something that was being opened no longer is.
    void rested();
    void failed(const QString& message);
    /// After a failure, or a question that the user cancelled.
    void gaveUp();

private:
    /// For a load that one more answer from the user would let through.
    struct Retry {
        Path file;
        std::function<void(const ReadOptions&)> with;
    };

    void openSource(const std::vector<Path>& paths, bool relist);
    /// `load` runs on a worker, and returns the edit that uses what it loaded.
    void editWith(const QString& title, const std::function<Workspace::Edit()>& load,
                  const Retry& retry = {});
    Worker::OnError reporter(const Retry& retry = {});

    void watchFiles();

    Model& m_model;
    Questions& m_questions;
    bool m_asksQuestions = true;
    /// The last answer to how a file is to be read, which the files of one folder share.
    std::optional<ReadOptions> m_answered;
    bool m_isAsking = false;
    QFileSystemWatcher m_watcher;
    QStringList m_watched;
    QTimer m_settle;
    Worker m_sourceLoader;
    Worker m_extraLoader;
    Worker m_reloader;
};

/// Of a drop or the clipboard.
std::vector<Path> localFilesIn(const QMimeData& data);

} // namespace warplens::ui
