#include "ui/canvas/output_marks.h"

#include "gpu/core/contains.h"
#include "ui/canvas/drawing.h"
#include "ui/canvas/image_view.h"
#include "ui/model/model.h"
#include "ui/widgets/theme.h"

namespace warplens::ui {

void ProbeMarker::paint(QPainter& painter, const ImageView& view) {
    const auto pixel = model().view().probed();
    if (!pixel || !QRectF(view.rect()).contains(view.toWidget(*pixel)))
        return;
    const double side = std::max(view.viewport().scale(), 7.0);
    QRectF box(0, 0, side, side);
    box.moveCenter(view.toWidget(*pixel));
    withHalo(painter, kProbeColour, model().view().pinned ? 2 : 1, [&] { painter.drawRect(box); });
}

void WorstPixelMarker::paint(QPainter& painter, const ImageView& view) {
    const auto& diff = model().results().diff;
    if (!diff || diff->verdict.statistics.mismatches() == 0)
        return;
    ValuePosition worst = diff->verdict.statistics.worst;
    if (const Index item = model().view().item; worst.item != item) {
        const auto& sweep = model().results().sweep;
        if (!sweep || item >= std::ssize(sweep->parts.byItem) ||
            !sweep->parts.byItem[item].mismatches)
            return;
        worst = sweep->parts.byItem[item].where;
    }
    const QPointF at = view.toWidget(worst.pixel);
    if (!QRectF(view.rect()).contains(at))
        return;
    const double radius = std::max(view.viewport().scale() * 0.8, 9.0);
    painter.setRenderHint(QPainter::Antialiasing);
    withHalo(painter, Qt::white, 1.5, [&] { painter.drawEllipse(at, radius, radius); });
}

void GridFindings::paint(QPainter& painter, const ImageView& view) {
    const auto& diff = model().results().diff;
    if (!diff || !diff->gridFindings || !model().view().markGridFindings)
        return;
    const Picture& findings = *diff->gridFindings;
    view.paintPicture(painter, findings, false);
    std::vector<LegendEntry> legend;
    for (const auto& [finding, text] : {std::pair(GridFinding::TouchesPadding, "touches padding"),
                                        {GridFinding::FoldsOver, "folds over"},
                                        {GridFinding::NotFinite, "not finite"}}) {
        const Colour colour = warplens::colourOf(finding);
        if (contains(findings.colours, colour))
            legend.push_back({QColor::fromRgb(colour), text});
    }
    drawLegendTag(painter, view.rect(), legend);
}

} // namespace warplens::ui
