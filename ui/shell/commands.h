#pragma once

#include "ui/services/exporter.h"
#include "ui/services/sessions.h"

#include <QAction>

class QMainWindow;
class QMenu;
class QMimeData;

namespace warplens::ui {

class FileList;

/// Every action of the window, with its menu, its key and its tooltip.
class Commands : public QObject {
public:
    struct Targets {
        QMainWindow& window;
        Model& model;
        Opener& opener;
        Sessions& sessions;
        Exporter& exporter;
        FileList& files;
    };

    explicit Commands(const Targets& targets);

    /// By its object name, such as "fit".
    [[nodiscard]] QAction* action(const QString& name) const;
    [[nodiscard]] QMenu* panelsMenu() const { return m_panels; }

    /// Opens a session, or images, arrays and folders.
    void openAny(const std::vector<Path>& paths);
    /// Takes files, a picture or a matrix, from the clipboard or a drop.
    void take(const QMimeData& data);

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
    void addExportActions(QMenu* menu);
    void addEditMenu();
    void addViewMenu();
    void addProbeActions(QMenu* menu);
    void addDisplayActions(QMenu* menu);
    void addHelpMenu();
    void refresh();

    Targets m_to;
    QMenu* m_panels = nullptr;
    std::array<QAction*, 3> m_operations{};
    QAction* m_modes = nullptr;
    std::vector<std::pair<QAction*, Condition>> m_conditions;
};

} // namespace warplens::ui
