#pragma once

#include "app/intake/examples.h"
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
    /// Opens what is no file of the user's, such as what a script has handed over.
    void show(const Document& document, const std::function<void()>& done = {});
    void openExample(Example example);
    /// Goes back to the test chart and its first stage.
    void startAnew(const std::function<void()>& done);

    /// Whether an example is open, and is as it came.
    [[nodiscard]] bool showsExample() const { return m_example == m_workspace.document(); }

    /// These return false if the user cancelled or the write failed.
    bool save();
    bool saveAs();
    /// Asks, if there is unsaved work. True if it may now be dropped.
    bool settleUnsavedWork();

signals:
    void failed(const QString& message);
    /// Its code is the product's own, and needs no consent.
    void exampleOpened();

private:
    std::optional<Document> read(const Path& path);
    bool relocateMissingFiles(Document& document);
    bool saveTo(const Path& path);

    Workspace& m_workspace;
    Opener& m_opener;
    Questions& m_questions;
    std::optional<Document> m_example;
};

} // namespace warplens::ui
