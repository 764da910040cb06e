#pragma once

#include "app/audit/audit.h"
#include "ui/model/worker.h"
#include "ui/model/workspace.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace warplens::ui {

/// Runs the document's code, once the user has agreed to that: again when a file of it is saved,
/// and for each edit of the stages. It hands the output to the workspace, and audits when edits
/// pause.
class CodeModel : public QObject {
    Q_OBJECT

public:
    enum class Activity { None, Building, Running, Tracing, Auditing };

    CodeModel(Workspace& workspace, Backends& backends);
    ~CodeModel() override;

    /// Null if neither side is code.
    [[nodiscard]] const CodeSettings* settings() const;
    /// Makes these files the second side. Choosing them is the user's consent.
    void open(const std::vector<Path>& files);
    /// An edit of code that was agreed to needs no new consent.
    void edit(const QString& title, const std::function<void(CodeSettings&)>& change);
    [[nodiscard]] bool needsConsent() const;
    /// For code that is not the user's, but the product's own.
    void agree();
    /// Agrees to it, and builds it anew.
    void runAgain();
    /// Nothing more runs until something changes.
    void stop();

    void setProbed(const std::optional<ValuePosition>& at);
    void setLimits(const code::Limits& limits) { m_limits = limits; }

    [[nodiscard]] Activity activity() const { return m_activity; }
    /// Whether nothing runs, and nothing is about to.
    [[nodiscard]] bool idle() const;
    [[nodiscard]] bool hasOutput() const { return m_hasOutput; }
    [[nodiscard]] bool isStopped() const { return m_isStopped; }
    /// Why it cannot be built or bound.
    [[nodiscard]] const std::optional<code::BuildError>& failure() const { return m_failure; }
    [[nodiscard]] const std::optional<audit::Description>& description() const {
        return m_description;
    }
    /// It may be of the stages as they were a moment ago. A run that breaks down is reported here
    /// too.
    [[nodiscard]] const std::shared_ptr<const audit::Report>& report() const { return m_report; }
    [[nodiscard]] bool isReportCurrent() const {
        return m_report && (!m_hasOutput || m_audited == wantedWork());
    }
    /// Whether the output that is shown is about to be replaced.
    [[nodiscard]] bool isOutputOld() const {
        return m_needsBuild || m_activity == Activity::Building || m_activity == Activity::Running;
    }
    /// What the thread did that wrote the probed pixel; null until that is known.
    [[nodiscard]] const audit::ThreadTrace* threadAt(Pixel pixel) const {
        return m_trace && m_trace->at.pixel == pixel && m_trace->thread ? &*m_trace->thread
                                                                        : nullptr;
    }

signals:
    void changed();
    void traceChanged();
    /// The user has chosen code, or a session has some.
    void arrived();

private:
    /// What the code is asked for: the source, and the other side's stages.
    struct Work {
        SharedImage source;
        Pipeline stages;
        bool operator==(const Work&) const = default;
    };
    struct Trace {
        ValuePosition at;
        std::optional<audit::ThreadTrace> thread;
    };
    struct Built;

    void followDocument();
    void forgetResults();
    void advance();
    void start(Activity activity, Worker::Work work);
    void build();
    void draw(const Work& work);
    void follow(const Work& work, const ValuePosition& at);
    void audit(const Work& work);
    void watch(const std::vector<Path>& files);
    void checkFiles();
    /// Nothing while the stages cannot work.
    [[nodiscard]] std::optional<Work> wantedWork() const;

    Workspace& m_workspace;
    Backends& m_backends;
    code::Limits m_limits;
    std::optional<CodeSettings> m_settings;
    std::vector<CodeSettings> m_agreed;
    /// Only the worker's thread looks inside it.
    std::shared_ptr<Built> m_built;
    bool m_needsBuild = false;
    bool m_isStopped = false;
    Activity m_activity = Activity::None;
    std::optional<Work> m_drawn;
    std::optional<Work> m_audited;
    bool m_hasOutput = false;
    std::optional<ValuePosition> m_probed;

    std::optional<code::BuildError> m_failure;
    std::optional<audit::Description> m_description;
    std::shared_ptr<const audit::Report> m_report;
    std::optional<Trace> m_trace;

    std::map<Path, std::filesystem::file_time_type> m_stamps;
    QFileSystemWatcher m_watcher;
    QTimer m_saved;
    QTimer m_pause;
    // Last, so that its thread stops before anything that it uses goes.
    Worker m_worker;
};

} // namespace warplens::ui
