#include "ui/canvas/colour_bar.h"

#include "ui/canvas/drawing.h"
#include "ui/model/qt_text.h"

namespace warplens::ui {
namespace {

constexpr int kRampWidth = 110;

std::vector<LegendEntry> classLegend(std::initializer_list<DiffClass> classes) {
    std::vector<LegendEntry> entries;
    for (const DiffClass diffClass : classes)
        entries.push_back(
            {QColor::fromRgb(colourOf(diffClass)),
             diffClass == DiffClass::NonFiniteMismatch ? "NaN" : toQt(nameOf(diffClass))});
    return entries;
}

std::vector<LegendEntry> allClasses() {
    using enum DiffClass;
    return classLegend({Equal, Rounding, Tie, Mismatch, NonFiniteMismatch});
}

} // namespace

ColourBar::ColourBar() {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.9);
    setFont(small);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setToolTip("Black is equal, and a comparison that passes is dim. The error is A minus B, in a "
               "pixel's worst  "
               "channel. Zoomed out, each point shows the worst pixel under it.");
}

void ColourBar::setScale(HeatmapMode mode, double scale, bool isCalm, bool hasNonFinite) {
    const auto given = std::tie(mode, scale, isCalm, hasNonFinite);
    auto shown = std::tie(m_mode, m_scale, m_isCalm, m_hasNonFinite);
    if (given == shown)
        return;
    shown = given;
    update();
}

void ColourBar::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const QFontMetricsF metrics(font());
    const double middle = height() / 2.0;
    double right = width();
    const auto legend = [&](const std::vector<LegendEntry>& entries) {
        right -= legendWidth(metrics, entries);
        drawLegend(painter, {std::max(right, 0.0), middle}, entries);
    };
    const auto label = [&](const QString& text) {
        right -= metrics.horizontalAdvance(text) + 8;
        painter.drawText(QPointF(right + 4, middle + metrics.capHeight() / 2), text);
    };
    if (m_mode == HeatmapMode::Classes) {
        // In a narrow pane, the names are cut short before any colour is.
        std::vector<LegendEntry> entries = allClasses();
        for (int letters = 7; letters >= 0 && legendWidth(metrics, entries) > width(); --letters) {
            for (LegendEntry& entry : entries)
                entry.text.truncate(letters);
        }
        legend(entries);
        return;
    }
    if (m_hasNonFinite)
        legend(classLegend({DiffClass::NonFiniteMismatch}));
    if (m_scale == 0) {
        legend(classLegend({DiffClass::Equal}));
        return;
    }

    const bool isSigned = m_mode == HeatmapMode::Signed;
    const QString scale = numberText(m_scale, 3);
    label(isSigned ? "+" + scale : scale);
    const int ramp = std::min(kRampWidth, static_cast<int>(right * 0.6)) / 2 * 2;
    right -= ramp;
    for (int x = 0; x < ramp; ++x) {
        const double share = static_cast<double>(x) / ramp;
        painter.fillRect(
            QRectF(right + x, middle - 5, 1, 10),
            QColor::fromRgb(heatColour(isSigned ? 2 * share - 1 : share, m_mode, m_isCalm)));
    }
    painter.save();
    painter.setPen(palette().mid().color());
    painter.drawRect(QRectF(right - 1, middle - 6, ramp + 1, 11));
    painter.restore();
    label(isSigned ? "−" + scale : "0");
}

} // namespace warplens::ui
