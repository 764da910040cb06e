#include "ui/services/recovery.h"

#include "app/document/session.h"
#include "ui/model/qt_text.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

namespace warplens::ui {
namespace {

constexpr int kSaveDelayMs = 1000;

QString recoveryFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/recovery";
}

} // namespace

Recovery::Recovery(const Workspace& workspace)
    : m_workspace(workspace),
      m_file(recoveryFolder() + '/' + QUuid::createUuid().toString(QUuid::Id128) +
             toQt(kSessionExtension)),
      m_lock(m_file + ".lock") {
    m_delay.setSingleShot(true);
    m_delay.setInterval(kSaveDelayMs);
    connect(&m_delay, &QTimer::timeout, this, &Recovery::save);
    // Not restarted by each edit, so that a long drag is saved as it goes.
    connect(&workspace, &Workspace::savedStateChanged, this, [this] {
        if (!m_delay.isActive())
            m_delay.start();
    });
}

Recovery::~Recovery() {
    m_writer.reset();
    QFile::remove(m_file);
}

void Recovery::save() {
    const bool needed = m_workspace.hasUnsavedWork();
    m_writer->start(
        [this, needed, document = m_workspace.document()](const Progress&) {
            if (!needed)
                QFile::remove(m_file);
            else if (m_lock.isLocked() || (QDir().mkpath(recoveryFolder()) && m_lock.tryLock()))
                saveSession(toPath(m_file), document, Overwrite::Allow);
            return Worker::Action();
        },
        [](const Error& error) { qWarning("No copy is kept for recovery: %s", error.what()); });
}

std::optional<Path> Recovery::findLeftover() {
    for (const QFileInfo& copy :
         QDir(recoveryFolder())
             .entryInfoList({'*' + toQt(kSessionExtension)}, QDir::Files, QDir::Time)) {
        QLockFile lock(copy.filePath() + ".lock");
        // Only its owner's death frees a lock, not its age.
        lock.setStaleLockTime(0);
        if (lock.tryLock())
            return toPath(copy.filePath());
    }
    return std::nullopt;
}

void Recovery::discard(const Path& leftover) {
    QFile::remove(pathText(leftover));
}

} // namespace warplens::ui
