#include "ui/model/diagnosis.h"

#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/pipeline/text.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"

namespace warplens::ui {
namespace {

const stage::Warp* onlyWarpOf(const Pipeline& stages) {
    return stages.size() == 1 ? stages.front().as<stage::Warp>() : nullptr;
}

bool isIdentityWarp(const Pipeline& stages) {
    const stage::Warp* warp = onlyWarpOf(stages);
    return warp && warp->matrix == Affine{} && !warp->isPerspective();
}

bool onlyDecodes(const Pipeline& stages) {
    return stages.size() == 1 && stages.front().as<stage::Yuv>();
}

} // namespace

Diagnosis::Diagnosis(Model& model) : m_model(model) {
    m_pause.setSingleShot(true);
    m_pause.setInterval(Engine::kSweepDelay);
    connect(&m_pause, &QTimer::timeout, this, &Diagnosis::advance);
    connect(&model, &Model::resultsChanged, this, &Diagnosis::advance);
    connect(&model.workspace(), &Workspace::documentChanged, this, &Diagnosis::followDocument);
    connect(&m_worker, &Worker::busyChanged, this, &Diagnosis::changed, Qt::QueuedConnection);
}

void Diagnosis::setWatched(bool watched) {
    m_isWatched = watched;
    advance();
}

void Diagnosis::startAgain() {
    m_case.reset();
    followDocument();
}

std::optional<int> Diagnosis::subject() const {
    return m_case ? std::optional(m_case->subject) : std::nullopt;
}

bool Diagnosis::isGuessing() const {
    return m_case && m_case->output && stagesSayNothing();
}

bool Diagnosis::busy() const {
    return m_worker.busy() || (m_case && m_pause.isActive());
}

bool Diagnosis::waitsToBeAsked() const {
    return m_case && m_case->output && !m_isWatched && !m_hasStarted &&
           !explain::isQuickToSearch(*m_case->source, *m_case->output);
}

bool Diagnosis::sidesDiffer() const {
    const auto& sweep = m_model.results().sweep;
    return m_model.unfitSide() || (sweep && !sweep->verdict.passed());
}

bool Diagnosis::stagesSayNothing() const {
    const Workspace& workspace = m_model.workspace();
    const Document& document = workspace.document();
    const Side& computed = document.sides[document.sides[0].isFile() ? 1 : 0];
    if (!computed.isPlain())
        return false;
    const Pipeline& stages = document.pipeline;
    // Whatever stages a session was saved with are the user's.
    if (document.stagesAreGuessed || !workspace.sessionPath().empty())
        return document.stagesAreGuessed;
    // A script that shows an output alone gives it the identity, at the output's size.
    if (workspace.hasStarterStages() ||
        (isIdentityWarp(stages) && onlyWarpOf(stages)->size && workspace.history().count() == 0))
        return true;
    return m_model.unfitSide() && (stages.empty() || onlyDecodes(stages));
}

std::optional<Diagnosis::Case> Diagnosis::presentCase() const {
    const Workspace& workspace = m_model.workspace();
    const Document& document = workspace.document();
    const auto& sides = document.sides;
    if (!workspace.hasOutput() || workspace.stale() || document.codeSide() ||
        (sides[0].isFile() && sides[1].isFile()))
        return std::nullopt;
    if (!sides[0].isFile() && !sides[1].isFile()) {
        // As far as they are compared, which may be a stage before their ends.
        const Document& shown = workspace.shown()->document();
        const Case both{1, document.source.image, nullptr, shown.stagesInUse(1),
                        shown.stagesInUse(0)};
        return both.found != both.meant ? std::optional(both) : std::nullopt;
    }
    const int subject = sides[0].isFile() ? 0 : 1;
    // With stages of its own, what is compared is no longer the file.
    if (!sides[subject].file.image || !sides[subject].pipeline.value_or(Pipeline{}).empty())
        return std::nullopt;
    Case file{subject, document.source.image, sides[subject].file.image};
    const Pipeline stages = document.stagesInUse(1 - subject);
    if (!stagesSayNothing() && !stages.empty() && !isIdentityWarp(stages))
        file.meant = stages;
    else if (firstOn<stage::Yuv>(stages))
        file.meant = Pipeline{{*firstOn<stage::Yuv>(stages)}};
    file.meansMatrix = file.meant && onlyWarpOf(*file.meant) && !onlyWarpOf(*file.meant)->size &&
                       m_model.unfitSide();
    return file;
}

void Diagnosis::followDocument() {
    if (std::optional<Case> present = presentCase(); present != m_case) {
        m_case = std::move(present);
        m_worker.cancel();
        m_answer.reset();
        m_failure.clear();
        m_hasStarted = false;
        m_pause.start();
    }
    emit changed();
}

void Diagnosis::advance() {
    const bool isJudged = m_model.unfitSide() || m_model.results().sweep;
    if (!m_case || m_hasStarted || m_pause.isActive() || !isJudged || waitsToBeAsked() ||
        !(sidesDiffer() || m_isWatched || m_model.document().stagesAreGuessed))
        return;
    m_hasStarted = true;
    const Case asked = *m_case;
    explain::Question question{
        .source = asked.source,
        .output = asked.output,
        // The window's bound is stricter than a level, and its verdict needs a cause.
        .isExact = sidesDiffer() && !m_model.document().tolerance && !isGuessing()};
    if (asked.meansMatrix)
        question.matrix = *onlyWarpOf(*asked.meant);
    else
        question.meant = asked.meant;
    m_worker.start(
        [this, asked, question, &backends = m_model.backends()](const Progress& progress) {
            Backend& cpu = backends.nearest(BackendKind::Cpu);
            explain::Explanation answer =
                asked.output
                    ? explain::explainOutput(question, cpu, progress)
                    : explain::explainDepartures(asked.source, asked.found, *asked.meant, cpu);
            // A frame's decoding alone says nothing of the size.
            if (asked.output && asked.meant && onlyDecodes(*asked.meant))
                std::erase_if(answer.findings,
                              [](const explain::Finding& one) { return one.cause == "size"; });
            return [this, asked,
                    shared = std::make_shared<const explain::Explanation>(std::move(answer))] {
                if (asked != m_case)
                    return;
                m_answer = shared;
                guessStages();
                emit changed();
            };
        },
        [this, asked](const Error& error) {
            if (asked == m_case)
                m_failure = error.kind() == ErrorKind::Cancelled ? "The search was cancelled"
                                                                 : sentence(error.what());
            emit changed();
        });
}

void Diagnosis::guessStages() {
    if (!isGuessing() || !(sidesDiffer() || m_model.document().stagesAreGuessed))
        return;
    const explain::Explanation& answer = *m_answer;
    const Shape& theirs = m_case->output->pixels.shape();
    Pipeline guess = m_case->meant.value_or(Pipeline{});
    if (answer.usual && !answer.usual->stages.empty())
        guess = answer.usual->stages;
    else if (answer.answer)
        guess = answer.answer->pipeline;
    else // so that the file can at least be seen
        guess.push_back(parsePipeline(fmt::format("resize {}", theirs.size())).front());
    m_model.workspace().guessStages(guess);
}

void Diagnosis::loadFit() {
    if (!m_case || !m_answer || !m_answer->answer)
        return;
    const int other = 1 - m_case->subject;
    Pipeline fit = m_answer->answer->pipeline;
    // Where the pixels leave the mode open, the user's own is as good as any.
    const stage::Warp* meant = m_case->meant ? firstOn<stage::Warp>(*m_case->meant) : nullptr;
    if (stage::Warp* warp = firstOn<stage::Warp>(fit);
        warp && meant && contains(m_answer->ties.mode, nameOf(meant->mode)))
        warp->mode = meant->mode;
    const bool keepsStages = m_case->meant && !isGuessing();
    Workspace& workspace = m_model.workspace();
    workspace.edit("Load the fit", [&](Document& document) {
        Side& side = document.sides[other] = {document.sides[other].backend};
        (keepsStages ? side.pipeline.emplace() : document.pipeline) = fit;
        document.tolerance.reset();
        document.stagesAreGuessed = false;
        workspace.chooseAfterEdit(
            StageChoice{keepsStages ? std::optional(other) : std::nullopt}.endIn(document));
    });
}

} // namespace warplens::ui
