#pragma once

#include "ui/stages/form.h"
#include "ui/stages/point_tool.h"

namespace warplens::ui {

class Model;

/// The fields, the sliders and the handles on the canvas are all views of the one matrix.
class WarpEditor : public Form {
public:
    explicit WarpEditor(Model& model);

private:
    /// A text field for one of the stage's own settings.
    void addSetting(const QString& label, std::string_view name);
    void addViews();
    void addCorners();
    void addConvention();
    void addMatrix();
    void addButtons();
    void addSliders();
    void addReadings();
    void zoomOutToCorners();
    void bringOutputIntoSight();
    void pasteNumbers(const QString& text);

    Model& m_model;
    PointTool& m_tool;
};

/// Puts pasted numbers into what is being edited: a warp's points, a grid's camera or theta, and
/// otherwise a warp's matrix.
void pasteMatrix(Workspace& workspace, const QString& text);

} // namespace warplens::ui
