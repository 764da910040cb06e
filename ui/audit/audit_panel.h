#pragma once

#include "ui/audit/code_view.h"
#include "ui/model/code_model.h"

class QLabel;
class QPushButton;
class QScrollArea;
class QTabWidget;
class QVBoxLayout;

namespace warplens::ui {

class ElidedLabel;

/// The user's code: what the audit found, the source with that on its lines, and the binding.
class AuditPanel : public QWidget {
public:
    /// `chooseFiles` and `editStages` are the window's own commands.
    AuditPanel(CodeModel& code, QAction* chooseFiles, QAction* editStages);

private:
    void refresh();
    void refreshStatus();
    /// Also gathers the marks for the source.
    void listFindings();
    void addPlace(QVBoxLayout& list, const QString& name, const QString& title,
                  const code::SourceLine& where, Tone tone);
    void showPlace(const code::SourceLine& where);

    CodeModel& m_code;
    ElidedLabel* m_title;
    QPushButton* m_run;
    QLabel* m_status;
    QScrollArea* m_findings;
    QTabWidget* m_tabs;
    CodeView* m_source;
    std::vector<CodeView::Mark> m_marks;
    /// What the list was made from, so that a drag does not make it again and again.
    std::shared_ptr<const audit::Report> m_listedReport;
    std::optional<std::string> m_listedText;
};

} // namespace warplens::ui
