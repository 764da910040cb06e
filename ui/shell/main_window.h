#pragma once

#include "ui/services/recovery.h"
#include "ui/services/show_channel.h"
#include "ui/shell/commands.h"
#include "ui/shell/dialog_questions.h"
#include "ui/shell/keyboard.h"

#include <QMainWindow>

class QStackedWidget;

namespace warplens::ui {

class MessageBar;
class StageStrip;
class Workbench;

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
    BoxesModel& boxes() { return m_boxes; }
    /// Whether nothing is loading, and every picture and figure is final and drawn.
    bool settled();

signals:
    /// A file could not be read or written.
    void failed(const QString& message);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void keyPressEvent(QKeyEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    [[nodiscard]] Commands::Targets targets();
    QWidget* buildWork();
    void buildPages();
    void showWelcome(bool shown);
    [[nodiscard]] std::optional<int> dropSideAt(QPointF position) const;
    void connectMessages();
    void refreshTitle();
    void launch(const LaunchOptions& options);
    void showSampleIfEmpty();
    void offerRecovery();
    void listenForScripts();

    bool m_interactive;
    Model m_model;
    BoxesModel m_boxes{m_model};
    FileList* m_files;
    DialogQuestions m_questions{this};
    Opener m_opener;
    Sessions m_sessions;
    Intake m_intake;
    Exporter m_exporter;
    Commands m_commands;
    Keyboard m_keyboard{*this};
    std::optional<Recovery> m_recovery;
    std::optional<ShowChannel> m_channel;
    MessageBar* m_messages;
    MessageBar* m_recoveryOffer;
    QStackedWidget* m_pages = nullptr;
    Workbench* m_workbench = nullptr;
    StageStrip* m_strip = nullptr;
    bool m_hasOpened = false;
    bool m_showingFailure = false;
};

} // namespace warplens::ui
