#pragma once

#include "app/engine/comparison.h"

#include <QObject>
#include <QUndoStack>

namespace warplens::ui {

/// The document being edited, its history, and the last state of it that could be computed.
class Workspace : public QObject {
    Q_OBJECT

public:
    using Edit = std::function<void(Document&)>;

    [[nodiscard]] const Document& document() const { return m_document; }
    [[nodiscard]] bool hasSource() const { return m_document.source.image != nullptr; }
    [[nodiscard]] Size sourceSize() const;

    /// What to show. It is null until there is a source, and older than the document while there
    /// is a problem.
    [[nodiscard]] const std::shared_ptr<const Comparison>& shown() const { return m_shown; }
    /// False if the settings have never worked on this source; only the source is shown then.
    [[nodiscard]] bool hasOutput() const { return m_hasOutput; }
    [[nodiscard]] const std::optional<Error>& problem() const { return m_problem; }
    /// A file that does not fit the output is a problem too, but the output is shown without it.
    [[nodiscard]] bool stale() const { return m_problem && m_problem->field() != kCompareField; }

    /// Before the first source is open: the backend that the user asked for, which is no edit.
    void presetBackend(BackendChoice backend);

    /// One undo step. If `change` throws, as on text that does not parse, that is the problem.
    void edit(const QString& title, const Edit& change);
    /// All edits between these two are one undo step.
    void beginGesture();
    void endGesture() { m_gesture = 0; }

    /// Looking at another file is no undo step, and keeps the settings.
    void setSource(const InputFile& source);
    /// Gives every use of that file its new pixels.
    void refreshFile(const InputFile& file);

    /// Starts a new history. `path` may be empty; `saved` says whether that file holds this
    /// document.
    void openSession(const Document& document, const Path& path, bool saved);
    void markSaved(const Path& path);
    [[nodiscard]] const Path& sessionPath() const { return m_sessionPath; }
    [[nodiscard]] bool hasUnsavedWork() const;

    QUndoStack& history() { return m_history; }

signals:
    void documentChanged();
    void problemChanged();
    void savedStateChanged();
    /// Undo or redo brought back a file that was not being watched meanwhile.
    void fileRestored();

private:
    class Step;

    void apply(const Document& document);

    Document m_document;
    std::optional<Document> m_saved = Document{};
    Path m_sessionPath;
    std::shared_ptr<const Comparison> m_shown;
    bool m_hasOutput = false;
    std::optional<Error> m_problem;
    int m_gesture = 0;
    int m_gestureCount = 0;
    QUndoStack m_history;
};

} // namespace warplens::ui
