#pragma once

#include "ui/stages/form.h"

class QAction;

namespace warplens::ui {

class Model;

class GridEditor : public Form {
public:
    GridEditor(Model& model, QAction* openGrid, QAction* exportGrid);

private:
    void addBaseSettings(QAction* openGrid);
    // The undistortion's rows are in grid_editor_camera.cpp.
    void addCamera();
    void addCameraMatrix(bool isNew, const std::function<void(const QString&)>& paste);
    void addDistortion(const std::function<void(const QString&)>& paste);
    void addFindings();
    void addControlPoint();
    void addEdits(QAction* exportGrid);

    Model& m_model;
    int m_controlPoint = kMeshSide * kMeshSide / 2;
};

/// For an edit to call: makes a grid undistort with this camera, and chooses it.
void undistortWith(Workspace& workspace, Document& document, const Camera& camera);
/// Puts a calibration, a camera matrix or coefficients into the chosen grid.
void pasteCalibration(Workspace& workspace, const QString& text);

} // namespace warplens::ui
