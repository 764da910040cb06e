#include "ui/model/code_model.h"

#include "app/audit/live_code.h"
#include "app/code/toolchain.h"
#include "gpu/core/contains.h"
#include "ui/model/qt_text.h"

namespace warplens::ui {
namespace {

/// An editor may write a file in several steps.
constexpr int kSavedMs = 60;
constexpr int kPauseMs = 300;

std::filesystem::file_time_type stampOf(const Path& file) {
    std::error_code missing;
    return std::filesystem::last_write_time(file, missing);
}

bool isSamePlace(const ValuePosition& a, const ValuePosition& b) {
    return a.item == b.item && a.channel == b.channel && a.pixel == b.pixel;
}

} // namespace

struct CodeModel::Built {
    std::optional<audit::LiveCode> code;
};

CodeModel::CodeModel(Workspace& workspace, Backends& backends)
    : m_workspace(workspace), m_backends(backends) {
    for (const auto& [timer, interval] : {std::pair(&m_saved, kSavedMs), {&m_pause, kPauseMs}}) {
        timer->setSingleShot(true);
        timer->setInterval(interval);
    }
    connect(&m_saved, &QTimer::timeout, this, &CodeModel::checkFiles);
    connect(&m_pause, &QTimer::timeout, this, &CodeModel::advance);
    // An editor that saves by renaming takes the file out of the watch, and its folder tells of
    // that.
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_saved, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_saved,
            qOverload<>(&QTimer::start));
    connect(&workspace, &Workspace::sessionOpening, this, [this] {
        m_agreed.clear();
        m_settings.reset();
        m_built.reset();
        m_worker.cancel();
        forgetResults();
        // Once the new document is in place.
        QMetaObject::invokeMethod(this, &CodeModel::changed, Qt::QueuedConnection);
    });
    // Queued, as it hands results back to the workspace, which is still telling of its change.
    connect(&workspace, &Workspace::documentChanged, this, &CodeModel::followDocument,
            Qt::QueuedConnection);
}

CodeModel::~CodeModel() = default;

const CodeSettings* CodeModel::settings() const {
    const std::optional<int> side = m_workspace.document().codeSide();
    return side ? &m_workspace.document().sides[*side].code.value() : nullptr;
}

bool CodeModel::needsConsent() const {
    return settings() && !contains(m_agreed, *settings());
}

bool CodeModel::idle() const {
    const bool hasFollowed = settings() ? m_settings == *settings() : !m_settings;
    const bool isDue = m_settings && !needsConsent() && !m_isStopped && wantedWork() &&
                       (m_needsBuild || (m_built && wantedWork() != m_drawn));
    return hasFollowed && !isDue && !m_worker.busy() && !m_saved.isActive() && !m_pause.isActive();
}

void CodeModel::open(const std::vector<Path>& files) {
    CodeSettings chosen;
    for (const Path& file : files)
        chosen.files.push_back(std::filesystem::absolute(file));
    const bool isOpen = settings() && settings()->files == chosen.files && !needsConsent();
    m_agreed.push_back(chosen);
    m_workspace.edit("Compare with code", [&](Document& document) {
        if (isOpen)
            return;
        if (document.sides[0].isFile() || document.sides[0].code)
            document.sides[0] = {};
        document.sides[1].setCode(chosen);
    });
    m_settings.reset();
    followDocument();
}

void CodeModel::edit(const QString& title, const std::function<void(CodeSettings&)>& change) {
    if (!settings())
        return;
    CodeSettings edited = *settings();
    change(edited);
    if (!needsConsent())
        m_agreed.push_back(edited);
    m_workspace.edit(title, [&](Document& document) {
        document.sides[document.codeSide().value()].code = edited;
    });
}

void CodeModel::agree() {
    if (settings())
        m_agreed.push_back(*settings());
}

void CodeModel::runAgain() {
    if (!settings())
        return;
    m_agreed.push_back(*settings());
    m_settings = *settings();
    m_built.reset();
    m_needsBuild = true;
    m_isStopped = false;
    advance();
}

void CodeModel::stop() {
    m_isStopped = true;
    m_pause.stop();
    m_worker.cancel();
    if (m_needsBuild || wantedWork() != m_drawn || m_activity == Activity::Building ||
        m_activity == Activity::Running) {
        m_built.reset();
        forgetResults();
    }
    emit changed();
}

void CodeModel::setProbed(const std::optional<ValuePosition>& at) {
    m_probed = at;
    advance();
}

std::optional<CodeModel::Work> CodeModel::wantedWork() const {
    const Document& document = m_workspace.document();
    const std::optional<int> side = document.codeSide();
    if (!side || !m_workspace.hasSource() || m_workspace.stale())
        return std::nullopt;
    return Work{document.source.image, document.stagesInUse(1 - *side)};
}

void CodeModel::forgetResults() {
    m_drawn.reset();
    m_audited.reset();
    m_hasOutput = false;
    m_failure.reset();
    m_description.reset();
    m_report.reset();
    m_trace.reset();
    m_workspace.setCodeOutput(std::nullopt);
}

void CodeModel::followDocument() {
    if (const auto present = settings() ? std::optional(*settings()) : std::nullopt;
        present != m_settings) {
        const bool isNew = present && (!m_settings || m_settings->files != present->files);
        m_settings = present;
        m_built.reset();
        m_needsBuild = present.has_value();
        m_isStopped = false;
        m_worker.cancel();
        if (isNew || !present || needsConsent())
            forgetResults();
        watch(present ? present->files : std::vector<Path>{});
        if (isNew)
            emit arrived();
        emit changed();
    }
    advance();
}

void CodeModel::watch(const std::vector<Path>& files) {
    std::erase_if(m_stamps, [&](const auto& one) { return !contains(files, one.first); });
    if (const QStringList old = m_watcher.files() + m_watcher.directories(); !old.isEmpty())
        m_watcher.removePaths(old);
    for (const Path& file : files) {
        m_stamps.emplace(file, stampOf(file));
        for (const Path& path : {file, file.parent_path()}) {
            if (QFile::exists(pathText(path)))
                m_watcher.addPath(pathText(path));
        }
    }
}

void CodeModel::checkFiles() {
    std::vector<Path> files;
    bool hasChanged = false;
    for (auto& [file, stamp] : m_stamps) {
        files.push_back(file);
        hasChanged = std::exchange(stamp, stampOf(file)) != stamp || hasChanged;
    }
    watch(files);
    if (!hasChanged)
        return;
    m_needsBuild = true;
    m_isStopped = false;
    advance();
    emit changed();
}

void CodeModel::advance() {
    const std::optional<Work> work = wantedWork();
    if (!work || !m_settings || m_settings != *settings() || needsConsent() || m_isStopped)
        return;
    if (m_needsBuild)
        return build();
    // A picture that is on its way is left to finish, or a quick drag would show none.
    if (!m_built || (m_worker.busy() && (m_activity != Activity::Auditing || work == m_drawn)))
        return;
    if (work != m_drawn)
        draw(*work);
    else if (m_hasOutput && m_probed && !(m_trace && isSamePlace(m_trace->at, *m_probed)))
        follow(*work, *m_probed);
    else if (m_hasOutput && work != m_audited && !m_pause.isActive())
        audit(*work);
}

void CodeModel::start(Activity activity, Worker::Work work) {
    const auto finish = [this] {
        const bool wasTracing = std::exchange(m_activity, Activity::None) == Activity::Tracing;
        advance();
        wasTracing ? emit traceChanged() : emit changed();
    };
    const auto fail = [this, finish](const code::BuildError& error) {
        const std::optional<Work> drawn = m_drawn;
        const std::optional<audit::Description> described = m_description;
        forgetResults();
        // The last binding stays in sight, as one of its values may be what is wrong.
        m_description = described;
        m_failure = error;
        // A build waits for the file to be saved, and a binding for other stages too.
        m_drawn = drawn;
        if (m_activity == Activity::Building)
            m_drawn = wantedWork();
        std::vector<Path> files = m_settings.value_or(CodeSettings{}).files;
        for (const auto& [file, stamp] : m_stamps)
            files.push_back(file);
        for (const code::Diagnostic& one : error.errors()) {
            if (!one.where.file.empty())
                files.push_back(one.where.file);
        }
        watch(files);
        finish();
    };
    m_activity = activity;
    m_worker.start(
        [this, work = std::move(work), built = m_built, finish,
         fail](const Progress& progress) -> Worker::Action {
            // What comes back for code that has been replaced or stopped meanwhile is dropped.
            const auto ifCurrent = [this, built,
                                    finish](const Worker::Action& action) -> Worker::Action {
                return [=, this] { built == m_built ? action() : finish(); };
            };
            try {
                return ifCurrent([use = work(progress), finish] { use(), finish(); });
            } catch (const code::BuildError& error) {
                return ifCurrent([error, fail] { fail(error); });
            }
        },
        [this, built = m_built, finish, fail](const Error& error) {
            error.kind() == ErrorKind::Cancelled || built != m_built
                ? finish()
                : fail({sentence(error.what()).toStdString(), {}});
        });
    if (activity != Activity::Tracing)
        emit changed();
}

void CodeModel::build() {
    m_needsBuild = false;
    m_drawn.reset();
    m_audited.reset();
    m_built = m_built ? m_built : std::make_shared<Built>();
    start(Activity::Building, [this, built = m_built, settings = m_settings.value(),
                               limits = m_limits](const Progress& progress) {
        if (!built->code)
            built->code.emplace(settings, limits,
                                m_backends.whyUnavailable(BackendKind::Cuda).empty() &&
                                    code::findNvcc());
        built->code->load(progress);
        return [this] {
            m_failure.reset();
            m_report.reset();
        };
    });
}

void CodeModel::draw(const Work& work) {
    m_drawn = work;
    m_pause.stop();
    start(Activity::Running, [this, work, built = m_built,
                              document = m_workspace.document()](const Progress& progress) {
        audit::LiveCode& code = built->code.value();
        const audit::Task task(work.source, work.stages);
        const audit::Outcome outcome = code.run(task, {.tracesMemory = false}, progress);
        const audit::Description described = code.description();
        const auto compared = outcome.output ? std::optional(audit::withCodeOutput(
                                                   document, task, outcome.output, described.ranOn))
                                             : std::nullopt;
        const auto breakdown =
            outcome.output ? nullptr
                           : std::make_shared<const audit::Report>(code.reportOf(outcome, task));
        return [this, described, compared, breakdown] {
            if (!m_description || m_description->files != described.files)
                watch(described.files);
            m_failure.reset();
            m_description = described;
            m_trace.reset();
            if (breakdown || !std::exchange(m_hasOutput, true))
                m_report = breakdown;
            m_hasOutput = !breakdown;
            m_workspace.setCodeOutput(compared);
            if (m_hasOutput)
                m_pause.start();
        };
    });
}

void CodeModel::follow(const Work& work, const ValuePosition& at) {
    start(Activity::Tracing, [this, work, at, built = m_built](const Progress& progress) {
        audit::LiveCode& code = built->code.value();
        const audit::Task task(work.source, work.stages);
        const Shape& shape = task.outputShape();
        const bool canFollow = shape.size().contains(at.pixel) && at.item < shape.batch &&
                               at.channel < shape.channels && code.description().followsThreads;
        const Trace trace{at, canFollow ? code.run(task, {.watched = at}, progress).watched
                                        : std::nullopt};
        return [this, trace] { m_trace = trace; };
    });
}

void CodeModel::audit(const Work& work) {
    start(Activity::Auditing, [this, work, built = m_built](const Progress& progress) {
        const auto report = std::make_shared<const audit::Report>(
            built->code.value().audit({work.source, work.stages}, progress));
        return [this, work, report] {
            m_audited = work;
            m_report = report;
        };
    });
}

} // namespace warplens::ui
