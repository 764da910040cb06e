#pragma once

#include "gpu/core/geometry.h"

#include <QWidget>

namespace warplens::ui {

/// The pixels of one source axis, with where −1 and +1 fall on them under each align_corners.
class AxisDiagram : public QWidget {
public:
    AxisDiagram();

    void setAxis(Index length, bool alignCorners);
    /// The pixel coordinates of −1 and +1.
    [[nodiscard]] std::pair<double, double> ends(bool alignCorners) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Index m_length = 1;
    bool m_alignCorners = false;
};

} // namespace warplens::ui
