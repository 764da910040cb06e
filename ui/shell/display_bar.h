#pragma once

#include "app/render/picture.h"

#include <QWidget>

#include <array>

class QAction;
class QComboBox;
class QSpinBox;

namespace warplens::ui {

class Model;
class TextField;

/// Which item and channel are shown, and how values and errors become colours.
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
    QComboBox* m_heatmap;
    /// The entries of `m_channel` that come before the single channels.
    std::vector<ChannelStyle> m_styles;
};

} // namespace warplens::ui
