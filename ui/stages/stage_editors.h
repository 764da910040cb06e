#pragma once

#include <QWidget>

class QAction;

namespace warplens::ui {

class Model;

/// The chosen stage's name and its editor.
class StageEditors : public QWidget {
public:
    StageEditors(Model& model, QAction* openGrid, QAction* exportGrid);
};

} // namespace warplens::ui
