#pragma once

#include "app/engine/comparison.h"
#include "ui/model/stage_choice.h"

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
    /// The same with all its stages, where `shown` stops after the chosen one.
    [[nodiscard]] const std::shared_ptr<const Comparison>& whole() const { return m_whole; }
    /// Where the sides of `shown` stop; nothing if it is whole.
    [[nodiscard]] const std::optional<SidesCut>& cut() const { return m_cut; }
    /// Whether a stage before the last is chosen, and the pictures are to follow it.
    [[nodiscard]] bool wantsCut() const;
    /// What the source pane shows.
    [[nodiscard]] const std::shared_ptr<const Job>& shownInput() const { return m_shownInput; }
    /// As far as the chosen stage, if that has handles on the source pane; otherwise null.
    [[nodiscard]] const Job* handled() const { return m_handled ? &*m_handled : nullptr; }
    /// False if the settings have never worked on this source; only the source is shown then.
    [[nodiscard]] bool hasOutput() const { return m_hasOutput; }
    [[nodiscard]] const std::optional<Error>& problem() const { return m_problem; }
    /// A file that does not fit the output is a problem too, but the output is shown without it.
    [[nodiscard]] bool stale() const { return m_problem && m_problem->field() != kCompareField; }

    [[nodiscard]] const StageChoice& choice() const { return m_choice; }
    void choose(const StageChoice& choice);
    /// For an edit to call: the stage that is chosen once it is made.
    void chooseAfterEdit(const StageChoice& choice) { m_nextChoice = choice; }
    /// Whether the pictures stay at the pipeline's end, whichever stage is chosen.
    [[nodiscard]] bool showsEnd() const { return m_showsEnd; }
    void setShowsEnd(bool showsEnd);

    /// For an edit to call: chooses a warp, a grid or a slice, adding one if there is none. If the
    /// pipeline is only another of those, this takes its place, and that one's settings come back
    /// with it.
    template <class Kind>
    Kind& useOperation(Document& document) {
        return std::get<Kind>(useOperation(document, Stage{Kind{}}).kind);
    }
    Stage& useOperation(Document& document, const Stage& kind);
    /// For an edit to call: makes it the chosen grid's theta, and otherwise a warp's matrix.
    void setMatrix(Document& document, const Affine& matrix);

    /// Before the first source is open: the backend that the user asked for, which is no edit.
    void presetBackend(BackendChoice backend);

    /// One undo step. If `change` throws, as on text that does not parse, that is the problem.
    void edit(const QString& title, const Edit& change);
    /// Puts Warplens's own guess in place of the stages. That is no undo step, and no unsaved work.
    void guessStages(const Pipeline& stages);
    /// For files that were opened together: undo does not take them apart again.
    void beginHere();
    /// All edits between these two are one undo step.
    void beginGesture();
    void endGesture() { m_gesture = 0; }
    [[nodiscard]] bool isInGesture() const { return m_gesture != 0; }

    /// Looking at another file is no undo step, and keeps the settings.
    void setSource(const InputFile& source);
    /// Gives every use of that file its new pixels.
    void refreshFile(const InputFile& file);

    /// The document as it was when its code last ran, with the output as that side's file. It is
    /// shown in place of the present one, so that both sides are always of the same stages.
    void setCodeOutput(const std::optional<Document>& compared);

    /// Whether the stages are still those that any source begins with.
    [[nodiscard]] bool hasStarterStages() const;

    /// Starts a new history. `path` may be empty; `saved` says whether that file holds this
    /// document.
    void openSession(const Document& document, const Path& path, bool saved);
    void markSaved(const Path& path);
    [[nodiscard]] const Path& sessionPath() const { return m_sessionPath; }
    [[nodiscard]] bool hasUnsavedWork() const;

    QUndoStack& history() { return m_history; }
    [[nodiscard]] const QUndoStack& history() const { return m_history; }

signals:
    /// Also when another stage is chosen.
    void documentChanged();
    /// By the user, and not by an edit.
    void stageChosen();
    void problemChanged();
    void savedStateChanged();
    /// Undo or redo brought back a file that was not being watched meanwhile.
    void fileRestored();
    void sessionOpening();
    /// `shown` has changed, although the document has not.
    void codeOutputChanged();

private:
    class Step;

    void apply(const Document& document);
    void compute();
    [[nodiscard]] Document comparedDocument() const;
    void show(const Document& document);

    Document m_document;
    std::optional<Document> m_saved = Document{};
    Path m_sessionPath;
    std::shared_ptr<const Comparison> m_shown;
    std::shared_ptr<const Comparison> m_whole;
    std::optional<SidesCut> m_cut;
    std::optional<Document> m_codeOutput;
    /// The last frame, while its yuv stage is off for a picture.
    std::optional<Path> m_lastFrame;
    std::shared_ptr<const Job> m_shownInput;
    std::optional<Job> m_handled;
    StageChoice m_choice;
    std::optional<StageChoice> m_nextChoice;
    bool m_showsEnd = false;
    /// Operations that have made way for another, by their kind.
    std::map<std::size_t, Stage> m_shelf;
    /// Detections belong to the picture that they were found in, and come back with it.
    std::map<Path, Path> m_detectionsOf;
    bool m_hasOutput = false;
    std::optional<Error> m_problem;
    int m_gesture = 0;
    int m_gestureCount = 0;
    QUndoStack m_history;
};

} // namespace warplens::ui
