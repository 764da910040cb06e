#pragma once

#include <QToolButton>

namespace warplens::ui {

class Model;

/// Chooses what one side of the comparison is: a backend, another setting, or a file.
class SideChooser : public QToolButton {
public:
    SideChooser(Model& model, int side, const QList<QAction*>& openers);

private:
    void fillMenu();
    void refresh();

    Model& m_model;
    int m_side;
    QList<QAction*> m_openers;
};

} // namespace warplens::ui
