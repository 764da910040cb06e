#pragma once

#include "app/render/montage.h"
#include "ui/canvas/overlay.h"
#include "ui/model/viewport.h"

#include <QImage>
#include <QWidget>

namespace warplens::ui {

using SharedPicture = std::shared_ptr<const Picture>;

/// Paints a picture through a viewport, and turns the mouse and the keys into zooming and panning.
/// It never computes: until a fresh picture arrives, it shows the old one in the new place.
class ImageView : public QWidget {
    Q_OBJECT

public:
    explicit ImageView(Viewport& viewport);

    /// These take their size from this view. Each viewport has one such view at a time.
    void lead(std::vector<Viewport*> viewports);
    /// Words in the middle of the view, for when it has no picture.
    void setNote(const QString& note);

    void setPicture(SharedPicture picture);
    [[nodiscard]] const SharedPicture& picture() const { return m_picture; }
    void setStale(bool stale);
    [[nodiscard]] bool stale() const { return m_stale; }
    /// The one channel whose numbers are written in the pixels; by default the first few.
    void setNumberedChannel(std::optional<Index> channel);
    void addOverlay(std::unique_ptr<Overlay> overlay);

    [[nodiscard]] const Viewport& viewport() const { return m_viewport; }
    [[nodiscard]] QPointF toWidget(Point point) const;
    [[nodiscard]] QPointF toWidget(Pixel pixel) const;
    [[nodiscard]] QRectF toWidget(const Box& box) const;
    [[nodiscard]] Point toImage(QPointF position) const;
    [[nodiscard]] std::optional<Pixel> pixelAt(QPointF position) const;

    /// For overlays: a picture in its place, with its pixel grid and numbers when zoomed in.
    void paintPicture(QPainter& painter, const Picture& picture, bool withNumbers = true) const;

    [[nodiscard]] QSize minimumSizeHint() const override { return {60, 50}; }

signals:
    void hovered(std::optional<warplens::Pixel> pixel);
    void clicked(std::optional<warplens::Pixel> pixel);
    /// An arrow key without Ctrl, which pans.
    void stepped(int across, int down);
    void doubleClicked();
    /// A click on a montage's cell.
    void channelChosen(warplens::Index channel);
    void painted();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Drag { None, Undecided, Pan, Overlay };

    [[nodiscard]] QPointF middle() const;
    [[nodiscard]] Overlay* overlayAt(QPointF position) const;
    [[nodiscard]] const Montage* montage() const;
    [[nodiscard]] QRectF montageArea() const;
    [[nodiscard]] std::optional<ValuePosition> montageValueAt(QPointF position) const;
    void paintMontage(QPainter& painter) const;
    void moveAim(QPoint steps);
    void paintAim(QPainter& painter) const;
    void sizeViewports();
    void redrawPicture();
    void paintBackdrop(QPainter& painter);
    void paintPixelGrid(QPainter& painter, const Region& region) const;
    void paintNumbers(QPainter& painter, const Picture& picture, const Region& part) const;

    Viewport& m_viewport;
    std::vector<Viewport*> m_led;
    QString m_note;
    SharedPicture m_picture;
    /// The picture as last drawn, kept once it is repainted unchanged, as under a dragged overlay.
    QImage m_backdrop;
    bool m_pictureMoved = true;
    bool m_stale = false;
    std::optional<Index> m_numberedChannel;
    std::vector<std::unique_ptr<Overlay>> m_overlays;
    Drag m_drag = Drag::None;
    Overlay* m_dragged = nullptr;
    QPointF m_lastPosition;
    /// The cross that the arrow keys move in the pointer's place, once one has been pressed.
    std::optional<Point> m_aim;
};

} // namespace warplens::ui
