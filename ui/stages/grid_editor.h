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
    void addFindings();
    void addControlPoint();
    void addEdits(QAction* exportGrid);

    Model& m_model;
    int m_controlPoint = kMeshSide * kMeshSide / 2;
};

} // namespace warplens::ui
