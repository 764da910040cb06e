#include "ui/stages/stage_editors.h"

#include "ui/model/model.h"
#include "ui/stages/grid_editor.h"
#include "ui/stages/settings_editor.h"
#include "ui/stages/slice_editor.h"
#include "ui/stages/warp_editor.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QStackedWidget>
#include <QVBoxLayout>

namespace warplens::ui {

StageEditors::StageEditors(Model& model, QAction* openGrid, QAction* exportGrid) {
    Workspace& workspace = model.workspace();
    auto* editors = new QStackedWidget;
    for (const Stage& kind : everyStage()) {
        editors->addWidget(scrolling(std::visit(
            Overloaded{[&](const stage::Warp&) -> Form* { return new WarpEditor(model); },
                       [&](const stage::Sample&) -> Form* {
                           return new GridEditor(model, openGrid, exportGrid);
                       },
                       [&](const stage::Slice&) -> Form* { return new SliceEditor(model); },
                       [&](const auto&) -> Form* { return new SettingsEditor(workspace, kind); }},
            kind.kind)));
    }
    editors->addWidget(new QWidget);

    auto* name = plainLabel({}, "stage.name");
    setBold(name);
    auto* summary = new ElidedLabel("stage.summary");
    setTone(summary, Tone::Quiet);
    QWidget* heading = rowOf({name, summary, nullptr});
    heading->setContentsMargins(8, 2, 8, 0);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(heading);
    layout->addWidget(editors, 1);

    connect(&workspace, &Workspace::documentChanged, this, [=, &workspace] {
        const Stage* chosen = workspace.choice().stageIn(workspace.document());
        editors->setCurrentIndex(chosen ? static_cast<int>(chosen->kind.index())
                                        : editors->count() - 1);
        name->setText(chosen ? toQt(chosen->name()) : "No stage");
        summary->setFullText(!chosen        ? "Add one under the pictures"
                             : chosen->isOn ? toQt(chosen->summary())
                                            : "Switched off");
    });
}

} // namespace warplens::ui
