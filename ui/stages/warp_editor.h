#pragma once

#include "ui/stages/form.h"

namespace warplens::ui {

/// The fields, the sliders and the handles on the canvas are all views of the one matrix.
class WarpEditor : public Form {
public:
    explicit WarpEditor(Workspace& workspace);

private:
    /// A text field for one of the stage's own settings.
    void addSetting(const QString& label, std::string_view name);
    void addPerspective();
    void addConvention();
    void addButtons();
    void addSliders();
    void addReadings();
};

/// Puts matrix text into the warp, or into the grid's theta while a grid is being edited.
void pasteMatrix(Workspace& workspace, const QString& text);

} // namespace warplens::ui
