#pragma once

#include "app/engine/part_errors.h"

#include <QWidget>

class QPushButton;

namespace warplens::ui {

class Model;

/// The largest error of each channel, or of each batch item. Choosing a bar shows that one.
class PartBars : public QWidget {
public:
    enum class Part { Channel, Item };

    PartBars(Model& model, Part part);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

private:
    [[nodiscard]] QString partName() const;
    [[nodiscard]] std::optional<Index> shownPart() const;
    [[nodiscard]] QRectF barArea() const;
    [[nodiscard]] std::optional<Index> partAt(double x) const;
    void choose(Index part);
    void refresh();

    Model& m_model;
    Part m_part;
    /// Kept while the next sweep runs, so that stepping through the items does not blank the bars.
    std::vector<PartError> m_errors;
    bool m_isCurrent = false;
    QPushButton* m_worst;
};

} // namespace warplens::ui
