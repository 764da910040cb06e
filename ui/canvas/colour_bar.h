#pragma once

#include "app/render/heatmap.h"

#include <QWidget>

namespace warplens::ui {

/// Says what the heatmap's colours mean.
class ColourBar : public QWidget {
public:
    ColourBar();

    void setScale(HeatmapMode mode, double scale, bool isCalm, bool hasNonFinite);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    HeatmapMode m_mode = HeatmapMode::Absolute;
    double m_scale = 0;
    bool m_isCalm = false;
    bool m_hasNonFinite = false;
};

} // namespace warplens::ui
