#pragma once

#include "ui/shell/commands.h"

#include <QMainWindow>

namespace warplens::ui {

class DatasetPanel;
class PlotPanel;

/// The pictures, and the panels that fold away around them.
class Workbench : public QMainWindow {
    Q_OBJECT

public:
    Workbench(const Commands::Targets& targets, Commands& commands);

    /// Returns whether there was a layout to restore.
    bool restoreLayout();
    void resetLayout();
    void showExplain();
    void focusPictures();
    /// Draws the plots that are waiting.
    void flush();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void buildPictures();
    void buildDocks();
    void followWork();
    QDockWidget* addPanel(const QString& title, QWidget* content, bool hasTitleBar);
    /// Makes the action show the dock, or fold it if it is in sight.
    void toggleWith(const char* action, QDockWidget* dock);
    void bringUp(QDockWidget* dock);
    void offerPictureOf(QWidget* view, const QString& name);
    void setUsualSizes();

    Commands::Targets m_to;
    Commands& m_commands;
    PlotPanel* m_plotPanel = nullptr;
    DatasetPanel* m_datasetPanel = nullptr;
    QDockWidget* m_files = nullptr;
    QDockWidget* m_parameters = nullptr;
    QDockWidget* m_explain = nullptr;
    QDockWidget* m_boxes = nullptr;
    QDockWidget* m_probe = nullptr;
    QDockWidget* m_plots = nullptr;
    QDockWidget* m_audit = nullptr;
    QDockWidget* m_dataset = nullptr;
    /// Qt forgets the sizes that docks are given before they are first shown.
    bool m_needsSizes = false;
};

} // namespace warplens::ui
