#pragma once

#include <QWidget>

namespace warplens::ui {

class ElidedLabel;
class Model;

/// Whether the two sides agree and by how much, with the controls that decide what counts.
class VerdictBar : public QWidget {
public:
    explicit VerdictBar(Model& model);

private:
    QWidget* makeTolerance();
    void refresh();

    Model& m_model;
    ElidedLabel* m_verdict;
    ElidedLabel* m_figures;
    ElidedLabel* m_bound;
};

} // namespace warplens::ui
