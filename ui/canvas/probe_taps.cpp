#include "ui/canvas/probe_taps.h"

#include "ui/canvas/drawing.h"
#include "ui/canvas/image_view.h"
#include "ui/model/code_model.h"
#include "ui/model/model.h"
#include "ui/widgets/theme.h"

namespace warplens::ui {
namespace {

/// Rare in photographs, and far from the probe's green.
constexpr QColor kTakenTapColour{255, 90, 230};
constexpr double kTapScale = 5;
constexpr double kWeightScale = 26;

void drawCross(QPainter& painter, QPointF at, double reach) {
    withHalo(painter, kProbeColour, 1.5, [&] {
        painter.drawLine(at - QPointF(reach, 0), at + QPointF(reach, 0));
        painter.drawLine(at - QPointF(0, reach), at + QPointF(0, reach));
    });
}

} // namespace

void drawTaps(QPainter& painter, const PixelProbe& probe, const QRectF& firstCell,
              bool overNumbers) {
    const Region& surround = probe.surround.region;
    const double scale = firstCell.width();
    const auto cellAt = [&](double x, double y) {
        return firstCell.translated((x - static_cast<double>(surround.x)) * scale,
                                    (y - static_cast<double>(surround.y)) * scale);
    };
    const auto cellOf = [&](const reference::Tap& column, const reference::Tap& row) {
        return cellAt(static_cast<double>(column.position), static_cast<double>(row.position));
    };
    QFont font = painter.font();
    font.setPixelSize(static_cast<int>(std::clamp(scale / 3.2, 9.0, 11.0)));
    painter.setFont(font);
    const QFontMetricsF metrics(font);

    const reference::Footprint& footprint = probe.footprint;
    for (const auto& row : footprint.y) {
        for (const auto& column : footprint.x)
            withHalo(painter, kProbeColour, 1, [&] { painter.drawRect(cellOf(column, row)); });
    }
    for (const auto& row : footprint.y) {
        for (const auto& column : footprint.x) {
            if (scale < kWeightScale || footprint.x.count == 1)
                break;
            const QRectF cell = cellOf(column, row);
            const double weight = row.weight * column.weight;
            const QString text =
                QString::number(weight + 0.0, 'f', scale >= 48 ? 3 : 2).replace("0.", ".");
            QRectF plate(0, 0, metrics.horizontalAdvance(text) + 3, metrics.height() - 1);
            plate.moveCenter({cell.center().x(), overNumbers ? cell.top() : cell.center().y()});
            painter.fillRect(plate, QColor(0, 0, 0, 200));
            painter.setPen(kProbeColour);
            painter.drawText(plate, Qt::AlignCenter, text);
        }
    }
    painter.setRenderHint(QPainter::Antialiasing);
    const QPointF sampled = cellAt(footprint.x.padded, footprint.y.padded).center();
    if (QLineF(sampled, firstCell.center()).length() < 2 * PixelProbe::kSurroundSide * scale) {
        painter.setPen(QPen(Qt::black, 1));
        painter.setBrush(Qt::white);
        painter.drawEllipse(sampled, 3, 3);
    }
}

void drawTakenTaps(QPainter& painter, const Model& model, const QRectF& firstCell) {
    const auto& probe = model.results().probe;
    const audit::ThreadTrace* thread = probe ? model.code().threadAt(probe->pixel) : nullptr;
    if (!thread || !probe->tapsAreInShownInput)
        return;
    const Region& surround = probe->surround.region;
    const double side = firstCell.width();
    const double inset = std::min(3.0, side / 6);
    painter.setBrush(Qt::NoBrush);
    for (const audit::TakenTap& tap : thread->taps) {
        const QRectF cell =
            firstCell.translated(static_cast<double>(tap.pixel.x - surround.x) * side,
                                 static_cast<double>(tap.pixel.y - surround.y) * side);
        withHalo(painter, kTakenTapColour, 2,
                 [&] { painter.drawRect(cell.adjusted(inset, inset, -inset, -inset)); });
    }
}

void ProbeTaps::paint(QPainter& painter, const ImageView& view) {
    const auto& probe = model().results().probe;
    if (!probe || !probe->inShownInput)
        return;
    if (!probe->tapsAreInShownInput || probe->surround.region.empty() || probe->widestReach) {
        if (probe->widestReach && probe->tapsAreInShownInput)
            withHalo(painter, kProbeColour, 1,
                     [&] { painter.drawRect(view.toWidget(*probe->widestReach)); });
        if (const QPointF at = view.toWidget(*probe->inShownInput);
            QRectF(view.rect()).contains(at))
            drawCross(painter, at, 7);
        return;
    }
    const QRectF nearView = QRectF(view.rect()).adjusted(-2000, -2000, 2000, 2000);
    const reference::Footprint& footprint = probe->footprint;
    const QPointF sampled = view.toWidget(Point{footprint.x.padded, footprint.y.padded});
    const QPointF asked = view.toWidget(Point{footprint.x.coordinate, footprint.y.coordinate});
    if (!nearView.contains(sampled) || std::isnan(sampled.x() + sampled.y()))
        return;

    // grid_sample pads the coordinate itself: show the way from the point that was asked for.
    if (asked != sampled && nearView.contains(asked) && !std::isnan(asked.x() + asked.y())) {
        painter.setPen(QPen(kProbeColour, 1, Qt::DashLine));
        painter.drawLine(asked, sampled);
        painter.drawEllipse(asked, 3, 3);
    }
    if (view.viewport().scale() < kTapScale) {
        drawCross(painter, sampled, 7);
        return;
    }
    const Region& surround = probe->surround.region;
    const Size size = view.viewport().imageSize();
    const QRectF image = view.toWidget(Box{0, 0, size.width, size.height}) & nearView;
    painter.save();
    painter.setClipRegion(QRegion(view.rect()) - image.toRect());
    view.paintPicture(painter, probe->surround);
    painter.restore();
    painter.setPen(QPen(Qt::white, 1, Qt::DashLine));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(image);
    const QRectF firstCell =
        view.toWidget(Box{surround.x, surround.y, surround.x + 1, surround.y + 1});
    drawTakenTaps(painter, model(), firstCell);
    painter.setBrush(Qt::NoBrush);
    drawTaps(painter, *probe, firstCell, true);
}

} // namespace warplens::ui
