#include "ui/dataset/label_marks.h"

#include "gpu/core/number_text.h"
#include "ui/canvas/drawing.h"
#include "ui/canvas/image_view.h"
#include "ui/model/label_model.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"

#include <QPainterPath>

namespace warplens::ui {
namespace {

using dataset::Fate;

/// In the order of drawing, so that the troubled ones lie on top.
constexpr std::array kFates{Fate::Whole, Fate::Cut, Fate::Dropped};
/// In widget units. A smaller shape is drawn as its box.
constexpr double kSmallestShape = 6;
constexpr int kMaskAlpha = 110;

/// From the labels' coordinates, which start at a pixel's corner, to the widget's.
QTransform labelsToWidget(const ImageView& view) {
    const QPointF origin = view.toWidget(Point{-0.5, -0.5});
    const double scale = view.viewport().scale();
    return {scale, 0, 0, scale, origin.x(), origin.y()};
}

QRectF rectOf(const dataset::Bounds& bounds) {
    return {QPointF(bounds.x0, bounds.y0), QPointF(bounds.x1, bounds.y1)};
}

QPainterPath outlineOf(const std::vector<dataset::Polygon>& polygons) {
    QPainterPath path;
    for (const dataset::Polygon& polygon : polygons) {
        for (const dataset::Ring& ring : polygon) {
            QPolygonF points;
            for (const Point point : ring)
                points << QPointF(point.x, point.y);
            path.addPolygon(points);
            path.closeSubpath();
        }
    }
    return path;
}

void paintLabel(QPainter& painter, const QTransform& toWidget, const QRectF& sight,
                const dataset::Label& label, Fate fate) {
    const QRectF box = toWidget.mapRect(rectOf(label.bounds));
    const QColor colour = LabelMarks::colourOf(fate);
    QColor tint = colour;
    tint.setAlpha(fate == Fate::Whole ? 70 : 100);
    const bool detailed = std::max(box.width(), box.height()) >= kSmallestShape;
    painter.setPen(QPen(colour, fate == Fate::Whole ? 1 : 2));
    painter.setBrush(fate == Fate::Whole || label.mask ? QBrush() : tint);
    if (detailed && !label.polygons.empty())
        painter.drawPath(toWidget.map(outlineOf(label.polygons)));
    else
        painter.drawRect(box & sight);
    if (!detailed)
        return;
    if (label.mask) {
        for (const dataset::Mask::Span& span : label.mask->spans)
            painter.fillRect(toWidget.mapRect(rectOf(
                                 dataset::Bounds::of({span.x, span.y0, span.x + 1, span.y1}))) &
                                 sight,
                             tint);
    }
    for (std::size_t i = 0; i < label.keypoints.size(); i += 3) {
        painter.setBrush(label.keypoints[i + 2] > 1 ? colour : QBrush());
        if (label.keypoints[i + 2] > 0)
            painter.drawEllipse(toWidget.map(QPointF(label.keypoints[i], label.keypoints[i + 1])),
                                2.5, 2.5);
    }
}

QColor colourOfClass(Index number) {
    // Steps of the golden angle keep the hues of neighbouring classes far apart.
    return QColor::fromHsv(static_cast<int>((45 + number % 360 * 137) % 360), 230, 255);
}

LegendEntry entryOfClass(Index number, const Json& categories) {
    return {colourOfClass(number), number < std::ssize(categories)
                                       ? toQt(printable(dataset::categoryName(categories, number)))
                                       : QString("class %1").arg(number)};
}

void paintMask(QPainter& painter, const ImageView& view, const dataset::ClassMap& mask) {
    const QTransform toWidget = labelsToWidget(view);
    const auto width = static_cast<int>(mask.size.width);
    const QRect seen = toWidget.inverted().mapRect(QRectF(view.rect())).toAlignedRect() &
                       QRect(0, 0, width, static_cast<int>(mask.size.height));
    if (seen.isEmpty())
        return;
    // Only as many pixels as the view can show, however large the mask is.
    const QRectF target = toWidget.mapRect(QRectF(seen));
    QImage picture(seen.size().boundedTo(target.toAlignedRect().size() * view.devicePixelRatioF()),
                   QImage::Format_Indexed8);
    for (Index y = 0; y < picture.height(); ++y) {
        const Index row = seen.y() + y * seen.height() / picture.height();
        uchar* line = picture.scanLine(static_cast<int>(y));
        for (Index x = 0; x < picture.width(); ++x)
            line[x] = mask.pixels[row * width + seen.x() + x * seen.width() / picture.width()];
    }
    QList<QRgb> table{qRgba(0, 0, 0, 0)};
    for (const Index number : mask.classes) {
        QColor tint = colourOfClass(number);
        tint.setAlpha(kMaskAlpha);
        table << tint.rgba();
    }
    picture.setColorTable(table);
    painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
    painter.drawImage(target, picture);
}

/// As many of the mask's classes as fit the view.
std::vector<LegendEntry> legendOf(const dataset::ClassMap& mask, const Json& categories,
                                  const QPainter& painter, int width) {
    std::vector<LegendEntry> legend;
    for (const Index number : mask.classes) {
        legend.push_back(entryOfClass(number, categories));
        if (legendWidth(painter.fontMetrics(), legend) > width - 24) {
            legend.pop_back();
            break;
        }
    }
    return legend;
}

} // namespace

QColor LabelMarks::colourOf(Fate fate) {
    return fate == Fate::Whole ? QColor(86, 200, 255)
           : fate == Fate::Cut ? QColor(255, 70, 200)
                               : QColor(255, 255, 255);
}

QString LabelMarks::textOf(Fate fate) {
    return fate == Fate::Whole ? "whole in a tile" : fate == Fate::Cut ? "always cut" : "dropped";
}

void LabelMarks::paint(QPainter& painter, const ImageView& view) {
    const LabelModel& model = m_model.labels();
    const std::optional<Index> shown = model.shownImage();
    const Job* job = m_model.workspace().handled();
    // Labels lie on the source, and not on what earlier stages make of it.
    if (!shown || !m_model.workspace().shownInput()->steps().empty() || !job || !job->sheet())
        return;
    const std::vector<dataset::Label>& labels = model.set()->set.images[*shown].labels;
    std::vector<Fate> fates;
    fates.reserve(labels.size());
    for (const dataset::Label& label : labels)
        fates.push_back(
            dataset::fateOf(label, job->sheet()->plan, m_model.document().dataset.minAreaRatio));
    if (m_layer == Layer::Text)
        return paintText(painter, view, *shown, fates);

    if (model.mask())
        paintMask(painter, view, *model.mask());
    const QTransform toWidget = labelsToWidget(view);
    const QRectF sight = QRectF(view.rect()).adjusted(-4, -4, 4, 4);
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (const Fate fate : kFates) {
        for (std::size_t i = 0; i < labels.size(); ++i) {
            if (fates[i] == fate && toWidget.mapRect(rectOf(labels[i].bounds)).intersects(sight))
                paintLabel(painter, toWidget, sight, labels[i], fate);
        }
    }
}

void LabelMarks::paintText(QPainter& painter, const ImageView& view, Index image,
                           const std::vector<Fate>& fates) const {
    const dataset::LabelSet& set = m_model.labels().set()->set;
    const std::vector<dataset::Label>& labels = set.images[image].labels;
    const auto nameAt = [&](std::size_t i) {
        const QRectF box = labelsToWidget(view).mapRect(rectOf(labels[i].bounds));
        if (box.intersects(view.rect()))
            drawTag(painter, {std::max(box.left(), 0.0), std::max(box.top() - 3, 20.0)},
                    toQt(dataset::categoryName(set.categories, labels[i].category)) + ", " +
                        textOf(fates[i]),
                    Qt::AlignLeft | Qt::AlignBottom, colourOf(fates[i]));
    };
    if (const auto& selected = m_model.labels().selected(); selected && selected->image == image)
        nameAt(selected->label);
    const auto& mask = m_model.labels().mask();
    if (const auto pixel = m_model.view().hoveredInSource) {
        std::optional<std::size_t> smallest;
        const auto under = dataset::Bounds::of({pixel->x, pixel->y, pixel->x + 1, pixel->y + 1});
        for (std::size_t i = 0; i < labels.size(); ++i) {
            if (labels[i].bounds.cutTo(under).area() > 0 &&
                (!smallest || labels[i].area < labels[*smallest].area))
                smallest = i;
        }
        const int marked = mask && mask->size.contains(*pixel)
                               ? mask->pixels[pixel->y * mask->size.width + pixel->x]
                               : 0;
        if (smallest) {
            nameAt(*smallest);
        } else if (marked > 0) {
            const LegendEntry entry = entryOfClass(mask->classes[marked - 1], set.categories);
            drawTag(painter, labelsToWidget(view).map(QPointF(under.x0, under.y0)) - QPointF(0, 8),
                    entry.text, Qt::AlignLeft | Qt::AlignBottom, entry.colour);
        }
    }
    std::vector<LegendEntry> legend;
    legend.reserve(kFates.size());
    for (const Fate fate : kFates)
        legend.push_back(
            {colourOf(fate),
             QString("%1 %2").arg(std::count(fates.begin(), fates.end(), fate)).arg(textOf(fate))});
    if (mask && labels.empty())
        legend = legendOf(*mask, set.categories, painter, view.width());
    // Above the coverage map's legend, if that is shown.
    const int lift = m_model.view().showCoverage ? painter.fontMetrics().height() + 8 : 0;
    if (!legend.empty())
        drawLegendTag(painter, view.rect().adjusted(0, 0, 0, -lift), legend);
}

} // namespace warplens::ui
