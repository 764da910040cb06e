#pragma once

#include "ui/services/recovery.h"
#include "ui/services/show_channel.h"
#include "ui/shell/commands.h"
#include "ui/shell/dialog_questions.h"

#include <QMainWindow>

namespace warplens::ui {

class DatasetPanel;
class ExplainPanel;
class MessageBar;
class PlotPanel;

struct LaunchOptions {
    std::vector<Path> paths{};
    std::optional<BackendChoice> backend{};
    /// False for a screenshot: no dialog is shown, and no preference is read or written.
    bool interactive = true;
};

/// Lays the panels out and connects them; what they do lives in them.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Backends& backends, const LaunchOptions& options = {});
    ~MainWindow() override;

    Model& model() { return m_model; }
    /// Whether nothing is loading, and every picture and figure is final and drawn.
    bool settled();

signals:
    /// A file could not be read or written.
    void failed(const QString& message);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void buildCentre();
    void buildToolBar();
    void buildDocks();
    void addAuditDock(QDockWidget* files);
    void addDatasetDock(QDockWidget* plots);
    QDockWidget* addDock(const QString& title, QWidget* content, Qt::DockWidgetArea area);
    void connectMessages();
    void refreshTitle();
    void launch(const LaunchOptions& options);
    void showSampleIfEmpty();
    void offerRecovery();
    void listenForScripts();

    bool m_interactive;
    Model m_model;
    FileList* m_files;
    DialogQuestions m_questions{this};
    Opener m_opener;
    Sessions m_sessions;
    Exporter m_exporter;
    Commands m_commands;
    std::optional<Recovery> m_recovery;
    std::optional<ShowChannel> m_channel;
    MessageBar* m_messages;
    MessageBar* m_recoveryOffer;
    PlotPanel* m_plots = nullptr;
    ExplainPanel* m_explain = nullptr;
    DatasetPanel* m_dataset = nullptr;
    bool m_hasOpened = false;
    bool m_showingFailure = false;
};

} // namespace warplens::ui
