#include "ui/audit/audit_panel.h"

#include "ui/audit/binding_editor.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/widgets.h"

#include <QAction>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>
#include <QVBoxLayout>

namespace warplens::ui {
namespace {

using Activity = CodeModel::Activity;

constexpr const char* kAuditInvitation =
    "Drop a .cu, .cpp or .py file on the window. Warplens builds it, works out its parameters, and "
    "holds it against the stages, "
    "with or without a GPU.";

/// All that a session would have run, so that the user knows what they agree to.
QString consentText(const CodeSettings& settings) {
    QStringList lines{
        "This session names code. It would run with your rights, so agree only if you trust it.",
        ""};
    for (const Path& file : settings.files)
        lines << pathText(file);
    if (!settings.command.empty())
        lines << "Command: " + toQt(settings.command);
    if (!settings.entry.empty())
        lines << "Entry: " + toQt(settings.entry);
    for (const Path& folder : settings.includeFolders)
        lines << "Include folder: " + pathText(folder);
    for (const std::string& define : settings.defines)
        lines << "Macro: " + toQt(define);
    for (const auto& [name, value] : settings.binds)
        lines << toQt(name) + " = " + toQt(value);
    return lines.join('\n');
}

QString firstSentence(const std::string& text) {
    return toQt(text.substr(0, std::min(text.find(". "), text.size() - 1) + 1));
}

} // namespace

AuditPanel::AuditPanel(CodeModel& code, QAction* chooseFiles, QAction* editStages)
    : m_code(code), m_title(new ElidedLabel("code.title")),
      m_run(button({}, "code.run", {},
                   [&code] {
                       const bool isBusy = code.activity() != Activity::None &&
                                           code.activity() != Activity::Tracing;
                       isBusy ? code.stop() : code.runAgain();
                   })),
      m_status(paragraph("code.status")), m_findings(new QScrollArea),
      m_tabs(described(new QTabWidget, "code.tabs", {})), m_source(new CodeView) {
    setBold(m_title);
    setBold(m_status);
    m_title->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_title->setMinimumWidth(fontMetrics().averageCharWidth() * 12);
    m_run->setMinimumWidth(fontMetrics().horizontalAdvance("Agree and run") + 16);
    m_findings->setWidgetResizable(true);
    m_findings->setFrameShape(QFrame::NoFrame);
    m_findings->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_tabs->setDocumentMode(true);
    m_tabs->addTab(m_source, "Source");
    m_tabs->addTab(new BindingEditor(code), "Binding");
    auto* report = new QWidget;
    auto* halves = new QSplitter;
    halves->addWidget(report);
    halves->addWidget(m_tabs);
    halves->setChildrenCollapsible(false);
    halves->setSizes({4400, 5600});
    auto* whole = new QVBoxLayout(this);
    whole->setContentsMargins(0, 0, 0, 0);
    whole->addWidget(halves);

    auto* layout = new QVBoxLayout(report);
    layout->setContentsMargins(8, 4, 2, 0);
    layout->setSpacing(3);
    layout->addWidget(rowOf(
        {m_title,
         button("Choose…", "code.choose", chooseFiles->toolTip(), [=] { chooseFiles->trigger(); }),
         button("Stages…", "code.stages", "Type the pipeline that the code is meant to be",
                [=] { editStages->trigger(); }),
         m_run}));
    layout->addWidget(m_status);
    layout->addWidget(m_findings, 1);
    connect(&code, &CodeModel::changed, this, &AuditPanel::refresh);
    refresh();
}

void AuditPanel::refresh() {
    const CodeSettings* settings = m_code.settings();
    m_title->setFullText(settings ? toQt(settings->title()) : "No code");
    m_run->setEnabled(settings != nullptr);
    m_tabs->setVisible(settings != nullptr);
    refreshStatus();

    const std::string text = !settings               ? ""
                             : m_code.needsConsent() ? consentText(*settings).toStdString()
                             : m_code.failure()      ? m_code.failure()->what()
                                                     : settings->title();
    const bool isNew =
        std::exchange(m_listedReport, m_code.report()) != m_code.report() || m_listedText != text;
    m_listedText = text;
    if (isNew)
        listFindings();
    if (!settings || (!isNew && m_code.activity() != Activity::Building))
        return;
    const Path own = settings->files.empty() ? Path() : settings->files.front();
    std::error_code ignored;
    showPlace(isNew && !m_marks.empty()
                  ? m_marks.front().where
                  : code::SourceLine{std::filesystem::weakly_canonical(own, ignored)});
}

void AuditPanel::refreshStatus() {
    const Activity activity = m_code.activity();
    const bool isBusy = activity != Activity::None && activity != Activity::Tracing;
    m_run->setText(m_code.needsConsent() ? "Agree and run" : isBusy ? "Stop" : "Run again");
    m_run->setToolTip(isBusy ? "End the build or the run"
                             : "Build the code and run it. It also runs whenever you save it.");
    const auto& report = m_code.report();
    const auto [text, tone] = [&]() -> std::pair<QString, Tone> {
        if (!m_code.settings())
            return {};
        if (m_code.needsConsent())
            return {"Nothing has been built or run.", Tone::Warning};
        if (m_code.isStopped() && !report)
            return {"Stopped.", Tone::Quiet};
        if (activity == Activity::Building)
            return {"Building…", Tone::Quiet};
        if (m_code.failure())
            return {toQt(m_code.failure()->summary()), Tone::Bad};
        if (!report)
            return {m_code.description() ? "Auditing…" : "Running…", Tone::Quiet};
        return {toQt((report->passed()           ? "✓ "
                      : report->findings.empty() ? ""
                                                 : "✗ ") +
                     report->summary()),
                !m_code.isReportCurrent()  ? Tone::Quiet
                : report->passed()         ? Tone::Good
                : report->findings.empty() ? Tone::Warning
                                           : Tone::Bad};
    }();
    m_status->setText(text);
    m_status->setVisible(!text.isEmpty());
    setTone(m_status, tone);
}

void AuditPanel::addPlace(QVBoxLayout& list, const QString& name, const QString& title,
                          const code::SourceLine& where, Tone tone) {
    QLabel* heading = plainLabel(title, name + ".title");
    setBold(heading);
    setTone(heading, tone);
    auto* link = described(new QToolButton, name + ".line", "Show this line of the code");
    link->setText(
        QString("%1:%2").arg(pathText(where.file.filename()).replace('&', "&&")).arg(where.line));
    link->setAutoRaise(true);
    connect(link, &QToolButton::clicked, this, [this, where] {
        m_tabs->setCurrentWidget(m_source);
        showPlace(where);
    });
    list.addWidget(rowOf({heading, nullptr, link}));
    link->setHidden(where.file.empty());
}

void AuditPanel::listFindings() {
    auto* content = new QWidget;
    auto* list = new QVBoxLayout(content);
    list->setContentsMargins(0, 0, 4, 4);
    list->setSpacing(3);
    m_marks.clear();
    const auto mark = [&](const code::SourceLine& where, const QString& text) {
        if (!where.file.empty())
            m_marks.push_back({where, text});
    };
    if (!m_code.settings()) {
        list->addWidget(toned(kAuditInvitation, "code.note", Tone::Quiet));
    } else if (m_code.needsConsent()) {
        list->addWidget(toned(consentText(*m_code.settings()), "code.consent", Tone::Plain));
    } else if (const auto& failure = m_code.failure()) {
        if (!failure->errors().empty())
            m_tabs->setCurrentWidget(m_source);
        for (const code::Diagnostic& error : failure->errors()) {
            const QString name = QString("code.error%1").arg(&error - failure->errors().data());
            addPlace(*list, name, "Error", error.where, Tone::Bad);
            list->addWidget(toned(toQt(error.text), name, Tone::Plain));
            mark(error.where, toQt(error.text));
        }
    } else if (const auto& report = m_code.report()) {
        for (const audit::Finding& finding : report->findings) {
            const QString name = QString("code.finding%1").arg(&finding - report->findings.data());
            addPlace(*list, name, toQt(finding.cause), finding.where, Tone::Bad);
            list->addWidget(toned(toQt(finding.text), name, Tone::Plain));
            list->addWidget(
                toned(QString("Smallest case: %1 to %2")
                          .arg(sizeText(finding.sourceSize), sizeText(finding.outputSize)),
                      name + ".size", Tone::Quiet));
            list->addWidget(codeBox(toQt(finding.code), name + ".fix"));
            list->addSpacing(6);
            mark(finding.where, firstSentence(finding.text));
        }
        for (const std::string& question : report->questions)
            list->addWidget(toned(toQt(question), "code.question", Tone::Warning));
        if (!report->questions.empty())
            m_tabs->setCurrentIndex(1);
        for (const auto* notes : {&report->code.notes, &report->notes}) {
            for (const std::string& note : *notes)
                list->addWidget(toned(toQt(note), "code.note", Tone::Quiet));
        }
        if (report->times)
            list->addWidget(
                toned(toQt(audit::timesText(*report->times)), "code.times", Tone::Plain));
    }
    list->addStretch();
    m_findings->setWidget(content);
}

void AuditPanel::showPlace(const code::SourceLine& where) {
    m_source->showFile(where.file, m_marks);
    m_tabs->setTabText(0, where.file.empty() ? "Source"
                                             : pathText(where.file.filename()).replace('&', "&&"));
    m_source->goToLine(where.line);
}

} // namespace warplens::ui
