#include "ui/services/recovery.h"

#include "app/document/session.h"
#include "ui/model/qt_text.h"
#include "ui/services/file_places.h"

#include <QDir>

#include <QUuid>

namespace warplens::ui {
namespace {

constexpr int kSaveDelayMs = 1000;

QString recoveryFolder() {
    return pathText(dataFolder() / "recovery");
}

/// A link beside the copy, to the session that it is a copy of.
Path originLinkOf(const Path& copy) {
    return Path(copy) += ".origin";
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
    discard(toPath(m_file));
}

void Recovery::save() {
    const bool needed = m_workspace.hasUnsavedWork();
    m_writer->start(
        [this, needed, document = m_workspace.document(),
         origin = m_workspace.sessionPath()](const Progress&) {
            const Path copy = toPath(m_file);
            if (!needed) {
                discard(copy);
            } else if (m_lock.isLocked() || (QDir().mkpath(recoveryFolder()) && m_lock.tryLock())) {
                std::filesystem::remove(originLinkOf(copy));
                saveSession(copy, document, Overwrite::Allow);
                if (!origin.empty())
                    std::filesystem::create_symlink(std::filesystem::absolute(origin),
                                                    originLinkOf(copy));
            }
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

Path Recovery::sessionOf(const Path& leftover) {
    std::error_code hasNone;
    return std::filesystem::read_symlink(originLinkOf(leftover), hasNone);
}

void Recovery::discard(const Path& leftover) {
    std::error_code gone;
    for (const Path& file : {leftover, originLinkOf(leftover)})
        std::filesystem::remove(file, gone);
}

} // namespace warplens::ui
