#pragma once

#include <QWidget>

#include <array>

class QAction;
class QComboBox;
class QSpinBox;

namespace warplens::ui {

class Model;
class TextField;

/// Which item and channel are shown, how values become brightness, and how the sides are laid out.
class DisplayBar : public QWidget {
public:
    DisplayBar(Model& model, QAction* normalise, QAction* resetRange);

private:
    TextField* makeRangeEnd(bool upper);
    void refresh();

    Model& m_model;
    QSpinBox* m_item;
    QWidget* m_itemGroup;
    QComboBox* m_channel;
    std::array<TextField*, 2> m_range;
    QComboBox* m_style;
};

} // namespace warplens::ui
