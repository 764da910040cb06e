#pragma once

#include "ui/shell/answer.h"

#include <QWidget>

class QPushButton;

namespace warplens::ui {

class Commands;
class ElidedLabel;

/// The answer above the pictures, with what can be done about it.
class AnswerBanner : public QWidget {
public:
    AnswerBanner(Model& model, Commands& commands);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makeTolerance();
    void refresh();

    Model& m_model;
    Answer m_answer;
    ElidedLabel* m_headline;
    ElidedLabel* m_figures;
    ElidedLabel* m_bound;
    QWidget* m_details;
    QPushButton* m_show;
    QPushButton* m_fix;
};

} // namespace warplens::ui
