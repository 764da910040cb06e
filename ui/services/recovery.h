#pragma once

#include "ui/model/worker.h"
#include "ui/model/workspace.h"

#include <QLockFile>
#include <QTimer>

namespace warplens::ui {

/// Keeps a copy of unsaved work on the disk, and removes it when the window closes in order. A copy
/// whose lock no running program holds is therefore what a crash left behind.
class Recovery : public QObject {
public:
    explicit Recovery(const Workspace& workspace);
    ~Recovery() override;

    /// The newest copy left by a crash.
    static std::optional<Path> findLeftover();
    /// The session that it is a copy of; empty if that had never been saved.
    static Path sessionOf(const Path& leftover);
    static void discard(const Path& leftover);

private:
    void save();

    const Workspace& m_workspace;
    QString m_file;
    QLockFile m_lock;
    QTimer m_delay;
    std::unique_ptr<Worker> m_writer = std::make_unique<Worker>();
};

} // namespace warplens::ui
