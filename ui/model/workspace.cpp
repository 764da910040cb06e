#include "ui/model/workspace.h"

#include "app/document/session.h"
#include "app/document/starter.h"

namespace warplens::ui {
namespace {

constexpr int kUndoLimit = 500;

/// History holds no source, so that closed images are freed.
Document withoutSource(Document document) {
    document.source = {};
    return document;
}

} // namespace

class Workspace::Step : public QUndoCommand {
public:
    Step(Workspace& workspace, const QString& title, const Document& after)
        : QUndoCommand(title), m_workspace(workspace), m_gesture(workspace.m_gesture),
          m_sourceSize(workspace.sourceSize()),
          m_starterFill(starterTileFill(workspace.m_document)),
          m_before(withoutSource(workspace.m_document)), m_after(withoutSource(after)) {}

    void undo() override { restore(m_before); }
    void redo() override { restore(m_after); }
    [[nodiscard]] int id() const override { return m_gesture == 0 ? -1 : m_gesture; }

    bool mergeWith(const QUndoCommand* next) override {
        m_after = static_cast<const Step*>(next)->m_after;
        setObsolete(m_after == m_before);
        return true;
    }

private:
    void restore(Document document) {
        if (m_workspace.m_sessionPath.empty())
            document =
                refitTileFill(refitStarters(document, m_sourceSize, m_workspace.sourceSize()),
                              m_starterFill, starterTileFill(m_workspace.m_document));
        Document present = m_workspace.m_document;
        document.source = present.source;
        // The files may have changed on the disk since this step was made.
        bool bringsFileBack = false;
        for (std::size_t i = 0; i < document.files().size(); ++i) {
            InputFile& file = *document.files()[i];
            if (const InputFile& current = *present.files()[i]; file.path == current.path && m_made)
                file.image = current.image;
            else if (file.image)
                bringsFileBack = m_made;
        }
        m_made = true;
        m_workspace.apply(document);
        if (bringsFileBack)
            emit m_workspace.fileRestored();
    }

    Workspace& m_workspace;
    int m_gesture;
    Size m_sourceSize;
    Fill m_starterFill;
    bool m_made = false;
    Document m_before;
    Document m_after;
};

Size Workspace::sourceSize() const {
    return hasSource() ? m_document.source.image->pixels.size() : Size{1, 1};
}

void Workspace::presetBackend(BackendChoice backend) {
    m_document.sides[0].backend = backend;
    m_saved = m_document;
}

void Workspace::edit(const QString& title, const Edit& change) {
    Document edited = m_document;
    try {
        change(edited);
    } catch (const Error& error) {
        m_problem = error;
        emit problemChanged();
        return;
    }
    if (m_history.count() == 0)
        m_history.setUndoLimit(kUndoLimit);
    if (edited != m_document)
        m_history.push(new Step(*this, title, edited));
    else if (m_problem)
        apply(edited);
}

void Workspace::beginGesture() {
    m_gesture = ++m_gestureCount;
}

void Workspace::setSource(const InputFile& source) {
    Document document = m_document;
    if (m_sessionPath.empty()) {
        const auto from = hasSource() ? std::optional(sourceSize()) : std::nullopt;
        const auto refit = [&](const Document& old) {
            return refitTileFill(refitStarters(old, from, source.image->pixels.size()),
                                 starterTileFill(m_document), starterTileFill({source}));
        };
        document = refit(document);
        if (m_saved)
            m_saved = refit(*m_saved);
    }
    document.source = source;
    apply(document);
}

void Workspace::refreshFile(const InputFile& file) {
    Document document = m_document;
    for (InputFile* use : document.files()) {
        if (use->path == file.path && use->reading == file.reading)
            use->image = file.image;
    }
    apply(document);
}

void Workspace::openSession(const Document& document, const Path& path, bool saved) {
    m_history.clear();
    m_shown.reset();
    m_sessionPath = path;
    m_saved = saved ? std::optional(document) : std::nullopt;
    apply(document);
}

void Workspace::markSaved(const Path& path) {
    m_sessionPath = path;
    m_saved = m_document;
    emit savedStateChanged();
}

bool Workspace::hasUnsavedWork() const {
    if (!m_saved)
        return true;
    // Looking at another operation, or at another file, loses nothing.
    Document saved = *m_saved;
    saved.operation = m_document.operation;
    saved.source = m_document.source;
    // As text, in which NaN equals itself and a reloaded file is the same file.
    return saved != m_document && formatSession(saved, {}) != formatSession(m_document, {});
}

void Workspace::apply(const Document& document) {
    m_document = document;
    if (m_saved)
        m_saved->source = document.source;
    m_problem.reset();
    try {
        m_shown = std::make_shared<const Comparison>(document);
        m_hasOutput = true;
    } catch (const Error& error) {
        m_problem = error;
        if (!stale()) {
            Document computed = document;
            for (Side& side : computed.sides)
                side = {side.backend, side.activeVariant()};
            m_shown = std::make_shared<const Comparison>(computed);
            m_hasOutput = true;
        } else if (hasSource() && (!m_shown || m_shown->document().source != document.source)) {
            m_shown = std::make_shared<const Comparison>(
                Document{.source = document.source, .warp = {.size = Size{1, 1}}});
            m_hasOutput = false;
        }
    }
    emit documentChanged();
    emit problemChanged();
    emit savedStateChanged();
}

} // namespace warplens::ui
