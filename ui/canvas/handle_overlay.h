#pragma once

#include "ui/canvas/image_view.h"
#include "ui/model/model.h"

namespace warplens::ui {

/// An overlay whose handles edit the document, one undo step for each drag.
class HandleOverlay : public Overlay {
public:
    explicit HandleOverlay(Model& model) : m_model(model) {}

    QString dragHint(QPointF position, const ImageView& view) final;
    void beginDrag(QPointF position, const ImageView& view) final;
    void drag(QPointF position, const ImageView& view) final;
    void endDrag() final;

protected:
    struct Handle {
        int id;
        Point at; ///< in source pixels
        QString hint;
        bool round = false;
    };

    /// None while the overlay's kind of stage is not the chosen one.
    [[nodiscard]] virtual std::vector<Handle> handles() const = 0;
    /// `stage` is as it was when the drag began, and `from` is where the handle was then.
    virtual void move(Stage& stage, Size input, int id, Point from, Point to) const = 0;
    [[nodiscard]] virtual QString undoTitle() const = 0;

    void paintHandles(QPainter& painter, const ImageView& view) const;
    /// The ends are in source pixels, and may be huge or not finite.
    static void drawLines(QPainter& painter, const ImageView& view,
                          const std::vector<std::pair<Point, Point>>& lines, double width);
    [[nodiscard]] const Model& model() const { return m_model; }

private:
    [[nodiscard]] std::optional<Handle> handleAt(QPointF position, const ImageView& view) const;

    Model& m_model;
    std::optional<Handle> m_held;
    QPointF m_grabOffset;
    Document m_before;
};

} // namespace warplens::ui
