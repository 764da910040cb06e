#include "ui/canvas/image_view.h"

#include "ui/canvas/drawing.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

#include <QApplication>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

namespace warplens::ui {
namespace {

constexpr double kGridScale = 12;
constexpr double kNumberScale = 30;
constexpr double kZoomPerNotch = 1.25;
constexpr double kKeyboardPan = 40;
/// Kept free above and below a pixel's numbers, for the probe's weights.
constexpr double kWeightRoom = 14;
constexpr int kSmallestFont = 9;

/// Keeps a very long, thin image in sight.
QRectF atLeastOnePixel(const QRectF& area) {
    return {area.topLeft(), area.size().expandedTo({1, 1})};
}

Box coveredBy(const Region& region) {
    return {region.x, region.y, region.pixelX(region.width), region.pixelY(region.height)};
}

} // namespace

ImageView::ImageView(Viewport& viewport) : m_viewport(viewport) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&viewport, &Viewport::changed, this, &ImageView::redrawPicture);
}

void ImageView::lead(std::vector<Viewport*> viewports) {
    m_led = std::move(viewports);
    update();
}

void ImageView::sizeViewports() {
    // A copy, as a new size tells the whole window, which may choose another leader.
    for (Viewport* viewport : std::vector(m_led))
        viewport->setViewSize(size(), devicePixelRatioF());
}

void ImageView::setNote(const QString& note) {
    if (std::exchange(m_note, note) != note)
        update();
}

void ImageView::setPicture(SharedPicture picture) {
    if (picture == m_picture)
        return;
    m_picture = std::move(picture);
    redrawPicture();
}

void ImageView::redrawPicture() {
    m_pictureMoved = true;
    m_backdrop = {};
    update();
}

void ImageView::setStale(bool stale) {
    if (std::exchange(m_stale, stale) != stale)
        update();
}

void ImageView::setNumberedChannel(std::optional<Index> channel) {
    if (std::exchange(m_numberedChannel, channel) != channel)
        redrawPicture();
}

void ImageView::addOverlay(std::unique_ptr<Overlay> overlay) {
    m_overlays.push_back(std::move(overlay));
}

QPointF ImageView::middle() const {
    return QRectF(rect()).center();
}

QPointF ImageView::toWidget(Point point) const {
    return middle() + m_viewport.offsetOf(point);
}

QPointF ImageView::toWidget(Pixel pixel) const {
    return toWidget(Point{static_cast<double>(pixel.x), static_cast<double>(pixel.y)});
}

QRectF ImageView::toWidget(const Box& box) const {
    const QPointF halfPixel = QPointF(0.5, 0.5) * m_viewport.scale();
    return {toWidget(Pixel{box.x0, box.y0}) - halfPixel,
            toWidget(Pixel{box.x1, box.y1}) - halfPixel};
}

Point ImageView::toImage(QPointF position) const {
    return m_viewport.pointAt(position - middle());
}

const Montage* ImageView::montage() const {
    return m_picture ? m_picture->montage.get() : nullptr;
}

QRectF ImageView::montageArea() const {
    const Size sheet = montage()->sheet.region.size();
    QSizeF extent = QSizeF(static_cast<double>(sheet.width), static_cast<double>(sheet.height)) /
                    devicePixelRatioF();
    if (extent.width() > width() || extent.height() > height())
        extent.scale(size(), Qt::KeepAspectRatio);
    return {QPointF(std::floor((width() - extent.width()) / 2),
                    std::floor((height() - extent.height()) / 2)),
            extent};
}

std::optional<ValuePosition> ImageView::montageValueAt(QPointF position) const {
    const QRectF area = montageArea();
    const QPointF inSheet = (position - area.topLeft()) *
                            static_cast<double>(montage()->sheet.region.width) / area.width();
    std::optional<ValuePosition> value = montage()->valueAt(
        {std::llround(std::floor(inSheet.x())), std::llround(std::floor(inSheet.y()))});
    if (value)
        value->pixel = {m_picture->region.pixelX(value->pixel.x),
                        m_picture->region.pixelY(value->pixel.y)};
    return value;
}

void ImageView::paintMontage(QPainter& painter) const {
    const Montage& cells = *montage();
    const QRectF area = montageArea();
    painter.fillRect(rect(), kCanvasColour);
    painter.drawImage(area, imageOf(cells.sheet));
    const double scale = area.width() / static_cast<double>(cells.sheet.region.width);
    if (static_cast<double>(std::min(cells.cell.width, cells.cell.height)) * scale <
        3 * kSmallestFont)
        return;
    QFont font = painter.font();
    font.setPixelSize(kSmallestFont);
    painter.setFont(font);
    for (Index channel = 0; channel < cells.shape.channels; ++channel) {
        const Box cell = cells.cellOf(channel);
        drawTag(painter,
                area.topLeft() +
                    QPointF(static_cast<double>(cell.x0), static_cast<double>(cell.y0)) * scale,
                QString::number(channel), Qt::AlignLeft | Qt::AlignTop);
    }
}

std::optional<Pixel> ImageView::pixelAt(QPointF position) const {
    if (montage()) {
        const std::optional<ValuePosition> value = montageValueAt(position);
        return value ? std::optional(value->pixel) : std::nullopt;
    }
    const Point point = toImage(position);
    const Pixel pixel{std::llround(std::floor(point.x + 0.5)),
                      std::llround(std::floor(point.y + 0.5))};
    return m_viewport.imageSize().contains(pixel) ? std::optional(pixel) : std::nullopt;
}

void ImageView::paintPicture(QPainter& painter, const Picture& picture, bool withNumbers) const {
    const Region& region = picture.region;
    if (region.empty())
        return;
    // Only the samples in sight: scaled up, the rest would overflow the painter's coordinates.
    const auto sampleAt = [&](double pixel, Index origin, Index count) {
        const double sample =
            (pixel + 0.5 - static_cast<double>(origin)) / static_cast<double>(region.step);
        return static_cast<int>(std::clamp(sample, 0.0, static_cast<double>(count - 1)));
    };
    const Point first = toImage({0, 0});
    const Point last = toImage(QRectF(rect()).bottomRight());
    const QRect samples(QPoint(sampleAt(first.x, region.x, region.width),
                               sampleAt(first.y, region.y, region.height)),
                        QPoint(sampleAt(last.x, region.x, region.width),
                               sampleAt(last.y, region.y, region.height)));
    const Region inSight{region.pixelX(samples.x()), region.pixelY(samples.y()), samples.width(),
                         samples.height(), region.step};
    const QRectF target = atLeastOnePixel(toWidget(coveredBy(inSight)));
    if (!target.intersects(rect()))
        return;

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    // Enlarged pixels stay square; only a reduction is smoothed.
    painter.setRenderHint(QPainter::SmoothPixmapTransform,
                          m_viewport.zoom() * static_cast<double>(region.step) < 0.999);
    if (region.step > 1) {
        const Size size = m_viewport.imageSize();
        painter.setClipRect(atLeastOnePixel(toWidget(Box{0, 0, size.width, size.height})) & rect(),
                            Qt::IntersectClip);
    }
    painter.drawImage(target, imageOf(picture), samples);
    if (region.step == 1 && withNumbers && m_viewport.scale() >= kGridScale) {
        paintPixelGrid(painter, inSight);
        if (m_viewport.scale() >= kNumberScale && !picture.values.empty())
            paintNumbers(painter, picture, inSight);
    }
    painter.restore();
}

void ImageView::paintPixelGrid(QPainter& painter, const Region& region) const {
    const QRectF area = toWidget(coveredBy(region));
    const double scale = m_viewport.scale();
    painter.setPen(QPen(QColor(128, 128, 128, 110), 0));
    for (int column = 0; column <= region.width; ++column)
        painter.drawLine(QLineF(area.topLeft(), area.bottomLeft()).translated(column * scale, 0));
    for (int row = 0; row <= region.height; ++row)
        painter.drawLine(QLineF(area.topLeft(), area.topRight()).translated(0, row * scale));
}

void ImageView::paintNumbers(QPainter& painter, const Picture& picture, const Region& part) const {
    const TensorView values = picture.values.view();
    const Index first = std::min(m_numberedChannel.value_or(0), values.shape.channels - 1);
    const int lines =
        m_numberedChannel ? 1 : static_cast<int>(std::min<Index>(values.shape.channels, 4));
    const double scale = m_viewport.scale();
    const int fontSize =
        static_cast<int>(std::min({(scale - kWeightRoom) / (1.25 * lines), scale / 3.3, 14.0}));
    if (fontSize < kSmallestFont)
        return;
    QFont font = painter.font();
    font.setPixelSize(fontSize);
    painter.setFont(font);
    const QFontMetricsF metrics(font);

    for (Index y = part.y; y < part.y + part.height; ++y) {
        for (Index x = part.x; x < part.x + part.width; ++x) {
            const Pixel sample{x - picture.region.x, y - picture.region.y};
            painter.setPen(inkOn(picture.colours[sample.y * picture.region.width + sample.x]));
            for (int line = 0; line < lines; ++line) {
                const QString text = fittedNumber(
                    valueAt(values, 0, first + line, sample.y, sample.x), metrics, 0.8 * scale);
                const QPointF offset(-metrics.horizontalAdvance(text) / 2,
                                     (line - (lines - 1) / 2.0) * 1.25 * fontSize +
                                         metrics.capHeight() / 2);
                painter.drawText(toWidget(Pixel{x, y}) + offset, text);
            }
        }
    }
}

void ImageView::paintBackdrop(QPainter& painter) {
    const auto draw = [&](QPainter& target) {
        target.fillRect(rect(), kCanvasColour);
        if (m_picture)
            paintPicture(target, *m_picture);
    };
    if (std::exchange(m_pictureMoved, false)) {
        draw(painter);
        return;
    }
    if (const QSize pixels = size() * devicePixelRatioF(); m_backdrop.size() != pixels) {
        m_backdrop = QImage(pixels, QImage::Format_RGB32);
        m_backdrop.setDevicePixelRatio(devicePixelRatioF());
        QPainter offscreen(&m_backdrop);
        offscreen.setClipRect(rect());
        draw(offscreen);
    }
    painter.drawImage(0, 0, m_backdrop);
}

void ImageView::paintEvent(QPaintEvent*) {
    // Moving to another screen changes the pixel ratio without a resize.
    sizeViewports();
    QPainter painter(this);
    painter.setClipRect(rect());
    if (montage()) {
        paintMontage(painter);
    } else {
        paintBackdrop(painter);
        for (const auto& overlay : m_overlays) {
            painter.save();
            overlay->paint(painter, *this);
            painter.restore();
        }
        paintAim(painter);
    }
    if (!m_picture && !m_stale) {
        painter.setPen(QColor(180, 186, 196));
        painter.drawText(rect().adjusted(24, 8, -24, -8), Qt::AlignCenter | Qt::TextWordWrap,
                         m_note);
    }
    if (m_stale) {
        painter.fillRect(rect(), QColor(40, 40, 40, 110));
        drawTag(painter, {width() - 6.0, 6}, m_picture ? "Stale" : "No output",
                Qt::AlignRight | Qt::AlignTop, kOutlineColour);
    }
    emit painted();
}

void ImageView::resizeEvent(QResizeEvent*) {
    sizeViewports();
}

bool ImageView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    // Only over a handle: anywhere else a tooltip would cover the pixel that is being studied.
    const auto* help = static_cast<QHelpEvent*>(event);
    Overlay* overlay = overlayAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       overlay ? overlay->dragHint(help->pos(), *this) : QString(), this);
    return true;
}

Overlay* ImageView::overlayAt(QPointF position) const {
    for (const auto& overlay : m_overlays) {
        if (!montage() && !overlay->dragHint(position, *this).isEmpty())
            return overlay.get();
    }
    return nullptr;
}

void ImageView::wheelEvent(QWheelEvent* event) {
    m_viewport.zoomBy(std::pow(kZoomPerNotch, event->angleDelta().y() / 120.0),
                      event->position() - middle());
    emit hovered(pixelAt(event->position()));
}

void ImageView::mousePressEvent(QMouseEvent* event) {
    if (m_drag != Drag::None || event->button() == Qt::RightButton)
        return;
    m_lastPosition = event->position();
    m_dragged = event->button() == Qt::LeftButton ? overlayAt(m_lastPosition) : nullptr;
    m_drag = m_dragged ? Drag::Overlay : Drag::Undecided;
    if (m_dragged)
        m_dragged->beginDrag(m_lastPosition, *this);
}

void ImageView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || overlayAt(event->position()))
        mousePressEvent(event);
    else
        emit doubleClicked();
}

void ImageView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF position = event->position();
    if (m_drag == Drag::Undecided &&
        (position - m_lastPosition).manhattanLength() >= QApplication::startDragDistance() / 2.0)
        m_drag = Drag::Pan;
    if (m_drag == Drag::Pan) {
        setCursor(Qt::ClosedHandCursor);
        m_viewport.panBy(position - std::exchange(m_lastPosition, position));
    } else if (m_drag == Drag::Overlay) {
        m_dragged->drag(position, *this);
        update();
    } else {
        Overlay* overlay = overlayAt(position);
        setCursor(overlay ? overlay->dragCursor() : Qt::CrossCursor);
        emit hovered(pixelAt(position));
    }
}

void ImageView::mouseReleaseEvent(QMouseEvent* event) {
    if (event->buttons() != Qt::NoButton)
        return;
    const Drag finished = std::exchange(m_drag, Drag::None);
    setCursor(Qt::CrossCursor);
    if (finished == Drag::Overlay)
        m_dragged->endDrag();
    if (finished != Drag::Undecided)
        return;
    const std::optional<ValuePosition> cell =
        montage() ? montageValueAt(event->position()) : std::nullopt;
    emit clicked(pixelAt(event->position()));
    if (cell)
        emit channelChosen(cell->channel);
}

void ImageView::leaveEvent(QEvent*) {
    emit hovered(std::nullopt);
}

void ImageView::keyPressEvent(QKeyEvent* event) {
    const int across = event->key() == Qt::Key_Right ? 1 : event->key() == Qt::Key_Left ? -1 : 0;
    const int down = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
    const bool isArrow = across != 0 || down != 0;
    const auto aimed = std::ranges::find_if(m_overlays, &Overlay::takesAim);
    if (isArrow && event->modifiers().testFlag(Qt::ControlModifier)) {
        m_viewport.panBy(QPointF(-across, -down) * kKeyboardPan);
    } else if (aimed != m_overlays.end() && isArrow) {
        moveAim(QPoint(across, down) * (event->modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1));
    } else if (aimed != m_overlays.end() && isEnter(*event)) {
        moveAim({});
        (*aimed)->placeAt(m_aim.value());
    } else if (isArrow) {
        emit stepped(across, down);
    } else {
        QWidget::keyPressEvent(event);
    }
}

void ImageView::moveAim(QPoint steps) {
    // Zoomed out, a step of one image pixel could not be seen.
    constexpr double kLeastStep = 3;
    const double step = std::max(1.0, std::round(kLeastStep / m_viewport.scale()));
    const Point from = m_aim && m_viewport.shows(*m_aim) ? *m_aim : m_viewport.centre();
    m_aim = {std::round(from.x) + steps.x() * step, std::round(from.y) + steps.y() * step};
    if (!m_viewport.shows(*m_aim))
        m_viewport.centreOn(*m_aim);
    update();
}

void ImageView::paintAim(QPainter& painter) const {
    if (!m_aim || !hasFocus() || !m_viewport.shows(*m_aim) ||
        std::ranges::none_of(m_overlays, &Overlay::takesAim))
        return;
    const QPointF at = toWidget(*m_aim);
    withHalo(painter, Qt::white, 1, [&] {
        for (const QPointF arm : {QPointF(1, 0), {-1, 0}, {0, 1}, {0, -1}})
            painter.drawLine(at + 4 * arm, at + 14 * arm);
    });
}

} // namespace warplens::ui
