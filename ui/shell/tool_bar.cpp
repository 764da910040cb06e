#include "ui/shell/tool_bar.h"

#include "ui/shell/commands.h"
#include "ui/shell/side_chooser.h"
#include "ui/widgets/widgets.h"

#include <QToolBar>
#include <QToolButton>

namespace warplens::ui {

QToolBar* makeToolBar(Model& model, Commands& commands) {
    auto* bar = new QToolBar("Tools");
    bar->setObjectName("tools");
    bar->setMovable(false);
    bar->setContentsMargins(4, 0, 4, 1);
    bar->toggleViewAction()->setVisible(false);
    const auto addGroup = [&](std::initializer_list<const char*> names,
                              Qt::ToolButtonStyle style = Qt::ToolButtonIconOnly) {
        for (const char* name : names) {
            bar->addAction(commands.action(name));
            auto* tool = static_cast<QToolButton*>(bar->widgetForAction(commands.action(name)));
            tool->setObjectName(QString("tool.") + name);
            tool->setToolButtonStyle(style);
        }
    };
    addGroup({"open", "export", "undo", "redo"});
    bar->addSeparator();
    addGroup({"warp", "grid", "slice"}, Qt::ToolButtonTextBesideIcon);
    bar->addSeparator();
    bar->addWidget(rowOf(
        {sideBadge(0), new SideChooser(model, 0, {commands.action("open.first")}), sideBadge(1),
         new SideChooser(model, 1,
                         {commands.action("open.second"), commands.action("open.code")})}));
    bar->addSeparator();
    addGroup({"four", "two", "one", "wipe", "flicker"});
    bar->addSeparator();
    addGroup({"fit", "actual"});
    bar->addSeparator();
    addGroup({"modes", "explain", "audit"}, Qt::ToolButtonTextBesideIcon);
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar->addWidget(gap);
    addGroup({"palette", "files", "plots", "inspector"});
    return bar;
}

} // namespace warplens::ui
