#pragma once

#include "ui/services/exporter.h"
#include "ui/shell/intake.h"

#include <QAction>

class QMainWindow;
class QMenu;

namespace warplens::ui {

class FileList;

/// Every action of the window, with its menu, its key and its tooltip. One that belongs to a panel
/// does nothing here, and that panel connects to it.
class Commands : public QObject {
public:
    struct Targets {
        QMainWindow& window;
        Model& model;
        BoxesModel& boxes;
        Opener& opener;
        Sessions& sessions;
        Intake& intake;
        Exporter& exporter;
        FileList& files;
    };

    explicit Commands(const Targets& targets);

    /// By its object name, such as "fit".
    [[nodiscard]] QAction* action(const QString& name) const;
    [[nodiscard]] QMenu* panelsMenu() const { return m_panels; }

    /// Says it in the status bar, for a moment.
    void tell(const QString& news) const;

private:
    struct Description {
        const char* name;
        const char* text;
        QKeySequence key;
        const char* toolTip;
    };
    using Condition = std::function<bool()>;

    QAction* add(QMenu* menu, const Description& description, const std::function<void()>& act,
                 const Condition& enabled = {});
    void addFileMenu();
    void addExportMenu();
    void addEditMenu();
    void addViewMenu();
    void addLayoutActions(QMenu* menu);
    void addPanelActions(QMenu* menu);
    void addProbeActions(QMenu* menu);
    void addDisplayActions(QMenu* menu);
    void addHelpMenu();
    void refresh();

    Targets m_to;
    QMenu* m_panels = nullptr;
    std::array<QAction*, 3> m_operations{};
    std::array<QAction*, 5> m_layouts{};
    QAction* m_modes = nullptr;
    std::vector<std::pair<QAction*, Condition>> m_conditions;
};

} // namespace warplens::ui
