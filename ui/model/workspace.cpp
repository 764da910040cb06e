#include "ui/model/workspace.h"

#include "app/document/recipe_grid.h"
#include "app/document/session.h"
#include "app/document/starter.h"
#include "app/document/stored_numbers.h"

namespace warplens::ui {
namespace {

constexpr int kUndoLimit = 500;

/// History holds no source, so that closed images are freed.
Document withoutSource(Document document) {
    document.source = {};
    return document;
}

bool isStarter(const Stage& stage, const InputFile& source) {
    return source.image && isOperation(stage) &&
           stage == starterStage(stage, factsOf(*source.image).format);
}

std::optional<YuvFormat> yuvFormatOf(const InputFile& file) {
    return file.reading.raw ? file.reading.raw->yuv : std::nullopt;
}

bool canDecode(const stage::Yuv& decoding, const InputFile& file) {
    try {
        lower({{decoding}}, factsOf(*file.image));
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// A YUV dump gets the stage that decodes it. That is switched off for another kind of file, and on
/// again for the next frame. `lastFrame` is the file that it was last on for.
void followYuv(Pipeline& pipeline, const InputFile& from, const InputFile& to,
               const std::optional<Path>& lastFrame) {
    const std::optional<YuvFormat> format = yuvFormatOf(to);
    if (format && pipeline.size() == 1 && isStarter(pipeline.front(), to))
        pipeline.clear();
    if (pipeline.empty() || !pipeline.front().as<stage::Yuv>()) {
        if (format)
            pipeline.insert(pipeline.begin(), {stage::Yuv{*format}});
        return;
    }
    Stage& decoding = pipeline.front();
    if (format && format != yuvFormatOf(from)) {
        decoding.settings().front().set(nameOf(*format));
        decoding.isOn = true;
    } else if (!format && (yuvFormatOf(from) || !canDecode(*decoding.as<stage::Yuv>(), to))) {
        decoding.isOn = false;
    } else if (lastFrame && lastFrame->extension() == to.path.extension()) {
        decoding.isOn = true;
    }
}

bool haveSameStages(const Pipeline& a, const Pipeline& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const Stage& one, const Stage& other) {
                          return one.kind.index() == other.kind.index();
                      });
}

} // namespace

class Workspace::Step : public QUndoCommand {
public:
    Step(Workspace& workspace, const QString& title, const Document& after)
        : QUndoCommand(title), m_workspace(workspace), m_gesture(workspace.m_gesture),
          m_sourceSize(workspace.sourceSize()), m_before(withoutSource(workspace.m_document)),
          m_after(withoutSource(after)) {}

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
            document = refitStarters(document, m_sourceSize, m_workspace.sourceSize());
        document.source = m_workspace.m_document.source;
        // The files may have changed on the disk since this step was made.
        const std::vector<InputFile> present = m_workspace.m_document.files();
        bool bringsFileBack = false;
        document.editFiles([&](InputFile& file, FileRole) {
            const auto current =
                std::find_if(present.begin(), present.end(), [&](const InputFile& one) {
                    return one.path == file.path && one.reading == file.reading;
                });
            if (current != present.end() && m_made)
                file.image = current->image;
            else if (file.image)
                bringsFileBack = m_made;
        });
        m_made = true;
        m_workspace.apply(document);
        if (bringsFileBack)
            emit m_workspace.fileRestored();
    }

    Workspace& m_workspace;
    int m_gesture;
    Size m_sourceSize;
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
        m_nextChoice.reset();
        emit problemChanged();
        return;
    }
    const auto computed = [](const Document& document) {
        const auto ownOf = [&](int side) {
            return std::pair(document.sides[side].overrides, document.sides[side].pipeline);
        };
        return std::tuple(document.pipeline, ownOf(0), ownOf(1));
    };
    // Stages that the user has touched are the user's.
    if (edited.stagesAreGuessed && (computed(edited) != computed(m_document) ||
                                    std::ranges::none_of(edited.sides, &Side::isFile)))
        edited.stagesAreGuessed = false;
    if (m_history.count() == 0)
        m_history.setUndoLimit(kUndoLimit);
    if (edited != m_document)
        m_history.push(new Step(*this, title, edited));
    else if (m_problem || m_nextChoice)
        apply(edited);
}

void Workspace::guessStages(const Pipeline& stages) {
    Document document = m_document;
    document.pipeline = stages;
    document.stagesAreGuessed = true;
    if (!hasUnsavedWork())
        m_saved = document;
    m_nextChoice = StageChoice{}.endIn(document);
    apply(document);
}

void Workspace::beginHere() {
    m_history.clear();
    markSaved({});
}

void Workspace::choose(const StageChoice& choice) {
    m_nextChoice = choice;
    apply(m_document);
    emit stageChosen();
}

void Workspace::setShowsEnd(bool showsEnd) {
    m_showsEnd = showsEnd;
    apply(m_document);
}

Stage& Workspace::useOperation(Document& document, const Stage& kind) {
    StageChoice choice = &m_choice.fileIn(document) == &document.source ? m_choice : StageChoice{};
    Pipeline& pipeline = choice.pipelineIn(document);
    const auto isOfKind = [&](const Stage& stage) {
        return stage.kind.index() == kind.kind.index();
    };
    const auto isInUse = [&](const Stage& stage) { return isOfKind(stage) && stage.isOn; };
    const auto chosenAt = [&](Pipeline::iterator stage) -> Stage& {
        chooseAfterEdit({choice.side, static_cast<std::size_t>(stage - pipeline.begin())});
        stage->isOn = true;
        return *stage;
    };
    if (const Stage* chosen = choice.stageIn(document); chosen && isInUse(*chosen))
        return chosenAt(pipeline.begin() + static_cast<std::ptrdiff_t>(choice.place));
    if (const auto found = std::find_if(pipeline.begin(), pipeline.end(), isInUse);
        found != pipeline.end())
        return chosenAt(found);

    const auto isOn = [](const Stage& stage) { return stage.isOn; };
    if (const auto only = std::find_if(pipeline.begin(), pipeline.end(), isOn);
        std::count_if(only, pipeline.end(), isOn) == 1 && isOperation(*only)) {
        m_shelf.erase(only->kind.index());
        if (!isStarter(*only, document.source))
            m_shelf.emplace(only->kind.index(), *only);
        pipeline.erase(only);
        // They were chosen for that operation, and would quietly change this one.
        for (Side& side : document.sides)
            side.overrides = {};
    }
    if (const auto off = std::find_if(pipeline.begin(), pipeline.end(), isOfKind);
        off != pipeline.end())
        return chosenAt(off);
    // Geometry comes before the stages that make a tensor of it.
    const auto where = std::find_if(pipeline.begin(), pipeline.end(), [](const Stage& stage) {
        return stage.as<stage::Normalize>() || stage.as<stage::Cast>();
    });
    choice.place = where - pipeline.begin();
    const auto shelved = m_shelf.find(kind.kind.index());
    return chosenAt(pipeline.insert(where, shelved != m_shelf.end()
                                               ? shelved->second
                                               : starterStage(kind, choice.inputIn(document))));
}

void Workspace::setMatrix(Document& document, const Affine& matrix) {
    if (Stage* chosen = m_choice.stageIn(document); chosen && chosen->as<stage::Sample>())
        return editRecipe(*chosen->as<stage::Sample>(), [&](GridRecipe& recipe) {
            recipe.base = GridBase::Affine;
            recipe.theta = matrix;
        });
    useOperation<stage::Warp>(document).setNumbers(matrix.m);
}

void Workspace::beginGesture() {
    m_gesture = ++m_gestureCount;
}

void Workspace::setSource(const InputFile& source) {
    Document document = m_document;
    const auto refit = [&](Document old) {
        if (!hasSource() && old.pipeline.empty())
            old.pipeline = {starterStage({stage::Warp{}}, factsOf(*source.image).format)};
        else if (m_sessionPath.empty())
            old = refitStarters(old, sourceSize(), source.image->pixels.size());
        followYuv(old.pipeline, m_document.source, source, m_lastFrame);
        for (Side& side : old.sides) {
            if (side.pipeline && !side.isFile())
                followYuv(*side.pipeline, m_document.source, source, m_lastFrame);
        }
        return old;
    };
    document = refit(document);
    if (m_saved && m_sessionPath.empty())
        m_saved = refit(*m_saved);
    if (firstOn<stage::Yuv>(document.pipeline))
        m_lastFrame.reset();
    else if (firstOn<stage::Yuv>(m_document.pipeline))
        m_lastFrame = m_document.source.path;
    if (hasSource()) {
        m_detectionsOf[m_document.source.path] = document.detections.file;
        document.detections.file = m_detectionsOf[source.path];
    }
    document.source = source;
    apply(document);
}

void Workspace::refreshFile(const InputFile& file) {
    Document document = m_document;
    document.editFiles([&](InputFile& use, FileRole) {
        if (use.path == file.path && use.reading == file.reading)
            use.image = file.image;
    });
    apply(document);
}

void Workspace::setCodeOutput(const std::optional<Document>& compared) {
    if (std::exchange(m_codeOutput, compared) == compared || !m_document.codeSide())
        return;
    compute();
    emit codeOutputChanged();
    emit problemChanged();
}

Document Workspace::comparedDocument() const {
    const std::optional<int> side = m_document.codeSide();
    if (!side || !m_codeOutput || m_codeOutput->source != m_document.source ||
        m_codeOutput->codeSide() != side)
        return m_document;
    const Job refusesStagesThatCannotWork(m_document, 1 - *side);
    Document compared = *m_codeOutput;
    compared.tolerance = m_document.tolerance;
    compared.sides[1 - *side].backend = m_document.sides[1 - *side].backend;
    return compared;
}

void Workspace::openSession(const Document& document, const Path& path, bool saved) {
    emit sessionOpening();
    m_history.clear();
    m_shown.reset();
    m_shelf.clear();
    m_detectionsOf.clear();
    m_lastFrame.reset();
    m_nextChoice = StageChoice{}.endIn(document);
    m_sessionPath = path;
    m_saved = saved ? std::optional(document) : std::nullopt;
    apply(document);
}

void Workspace::markSaved(const Path& path) {
    m_sessionPath = path;
    m_saved = m_document;
    emit savedStateChanged();
}

bool Workspace::hasStarterStages() const {
    return m_document.pipeline.size() == 1 && m_document.pipeline.front().as<stage::Warp>() &&
           isStarter(m_document.pipeline.front(), m_document.source);
}

bool Workspace::hasUnsavedWork() const {
    if (!m_saved)
        return true;
    // Looking at another operation, or at another file, loses nothing.
    Document saved = *m_saved;
    saved.source = m_document.source;
    const auto onlyLooks = [&](const Pipeline& stages) {
        return stages.size() == 1 && isStarter(stages.front(), m_document.source);
    };
    if (onlyLooks(saved.pipeline) && onlyLooks(m_document.pipeline) && m_shelf.empty())
        saved.pipeline = m_document.pipeline;
    // As text, in which a reloaded file is the same file.
    return saved != m_document && formatSession(saved, {}) != formatSession(m_document, {});
}

void Workspace::apply(const Document& document) {
    const bool keepsChoice =
        haveSameStages(m_choice.pipelineIn(m_document), m_choice.pipelineIn(document)) &&
        m_choice.endIn(document).side == m_choice.side;
    m_choice = std::exchange(m_nextChoice, std::nullopt)
                   .value_or(keepsChoice ? m_choice : m_choice.endIn(document));
    m_document = document;
    if (m_saved)
        m_saved->source = document.source;
    compute();
    emit documentChanged();
    emit problemChanged();
    emit savedStateChanged();
}

void Workspace::compute() {
    m_problem.reset();
    try {
        return show(comparedDocument());
    } catch (const Error& error) {
        m_problem = error;
    }
    try {
        // Sides that do not fit each other are no reason to hide the one that is being edited.
        if (!stale()) {
            Document computed =
                cutAfter(m_document, {m_choice.side && !m_document.sides[*m_choice.side].isFile()
                                          ? m_choice.side
                                          : std::nullopt,
                                      kMostStages});
            return show(computed);
        }
    } catch (const Error& error) {
        m_problem = error;
    }
    if (hasSource() && (!m_shown || m_shown->document().source != m_document.source)) {
        m_shown = m_whole = std::make_shared<const Comparison>(
            Document{m_document.source, {{stage::Crop{{0, 0, 1, 1}}}}});
        m_shownInput = std::make_shared<const Job>(m_document.source.image, Pipeline{});
        m_handled.reset();
        m_cut.reset();
        m_hasOutput = false;
    }
}

bool Workspace::wantsCut() const {
    return m_choice.stageIn(m_document) && &m_choice.fileIn(m_document) == &m_document.source &&
           !m_showsEnd && m_choice.place < m_choice.endIn(m_document).place;
}

void Workspace::show(const Document& document) {
    // All is made before anything is kept, so that a refusal leaves the last good state whole.
    // A drag outruns the user's code, and its last output is then not compared all over again.
    const bool isUnchanged = document.codeSide() && m_whole && m_whole->document() == document;
    const auto whole = isUnchanged ? m_whole : std::make_shared<const Comparison>(document);
    const Stage* chosen = m_choice.stageIn(m_document);
    const bool isOnSource = &m_choice.fileIn(m_document) == &m_document.source;
    // While the sides do not fit each other, `document` holds the chosen pipeline alone.
    const StageChoice choice = m_problem ? StageChoice{{}, m_choice.place} : m_choice;
    const std::optional<SidesCut> cut = wantsCut() ? cutSides(document, choice) : std::nullopt;
    const auto shown = cut ? std::make_shared<const Comparison>(cut->document) : whole;
    const auto input = std::make_shared<const Job>(
        document.source.image, shownInputStages(m_document, m_choice), TileView::Batch);
    m_handled = chosen && isOnSource && chosen->isOn && isOperation(*chosen)
                    ? std::optional(Job(cutAfter(m_document, m_choice)))
                    : std::nullopt;
    m_whole = whole;
    m_shown = shown;
    m_shownInput = input;
    m_cut = cut;
    m_hasOutput = true;
}

} // namespace warplens::ui
