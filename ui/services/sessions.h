#pragma once

#include "ui/services/opener.h"

namespace warplens::ui {

/// Saves and opens sessions, and sees to it that no unsaved work is dropped unasked.
class Sessions : public QObject {
    Q_OBJECT

public:
    Sessions(Workspace& workspace, Opener& opener, Questions& questions)
        : m_workspace(workspace), m_opener(opener), m_questions(questions) {}

    /// `backend` replaces the first side's, if it is given.
    void open(const Path& path, const std::optional<BackendChoice>& backend = std::nullopt);
    /// Opens a copy left by a crash, as unsaved work.
    void recover(const Path& leftover);
    /// Opens what a script has handed over, which is no file of the user's.
    void show(const Document& document, const std::function<void()>& done);

    /// These return false if the user cancelled or the write failed.
    bool save();
    bool saveAs();
    /// Asks, if there is unsaved work. True if it may now be dropped.
    bool settleUnsavedWork();

signals:
    void failed(const QString& message);

private:
    std::optional<Document> read(const Path& path);
    bool relocateMissingFiles(Document& document);
    bool saveTo(const Path& path);

    Workspace& m_workspace;
    Opener& m_opener;
    Questions& m_questions;
};

} // namespace warplens::ui
