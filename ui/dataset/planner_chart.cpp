#include "ui/dataset/planner_chart.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "ui/model/label_model.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/plots/plot.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QVBoxLayout>

#include <cmath>

namespace warplens::ui {
namespace {

enum Cost { kTiles, kMegapixels, kEmptyTiles };

/// Okabe and Ito's, which most colour-blind readers tell apart, with grey for their yellow.
constexpr std::array kSizeColours{QColor{213, 94, 0},   QColor{230, 159, 0},  QColor{140, 140, 140},
                                  QColor{0, 158, 115},  QColor{86, 180, 233}, QColor{0, 114, 178},
                                  QColor{204, 121, 167}};

/// Both axes span decades and must show 0.
double placeOf(double count) {
    return std::log10(1 + count);
}

QMap<double, QString> ticksOver(double lowest, double highest, double mostDecadesForThirds) {
    QMap<double, QString> ticks{{0, "0"}};
    for (int exponent = 0; exponent < 12; ++exponent) {
        for (const double factor : {1, 3}) {
            const double count = factor * std::pow(10, exponent);
            if (factor == 1 || highest - lowest <= mostDecadesForThirds)
                ticks[placeOf(count)] = count >= 1e6   ? numberText(count / 1e6) + 'M'
                                        : count >= 1e3 ? numberText(count / 1e3) + 'k'
                                                       : numberText(count);
        }
    }
    return ticks;
}

QString hintOf(const dataset::SweepPoint& point) {
    const dataset::PlanCounts& counts = point.counts;
    return toQt(fmt::format("{} × {} at overlap {}\n{}, {} of them empty\n{} megapixels\n{} never "
                            "whole\nA click or Enter applies it",
                            point.tile, point.tile, point.overlap, countOf(counts.tiles, "tile"),
                            formatCount(counts.emptyTiles),
                            formatNumber(static_cast<double>(counts.pixels) / 1e6, 4),
                            countOf(counts.neverWhole, "object")));
}

} // namespace

PlannerChart::PlannerChart(Model& model)
    : m_model(model), m_cost(described(new WheelSafe<QComboBox>, "dataset.cost",
                                       "What the chart's horizontal axis counts")),
      m_plot(new Plot("dataset.chart")) {
    m_cost->addItems({"Tiles", "Megapixels processed", "Empty tiles"});
    auto* hint = new ElidedLabel;
    hint->setFullText("Click a point, or use the arrows and Enter, to apply it");
    hint->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    setTone(hint, Tone::Quiet);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(3);
    layout->addWidget(rowOf({plainLabel("Cost"), m_cost, hint}));
    layout->addWidget(m_plot, 1);
    m_plot->setClickHandler([this](int size, int overlap) { apply(size, overlap); });
    connect(m_cost, &QComboBox::currentIndexChanged, this, &PlannerChart::refresh);
    connect(&model.labels(), &LabelModel::planChanged, this, &PlannerChart::refresh);
}

void PlannerChart::flush() {
    if (isVisible())
        m_plot->flush();
}

void PlannerChart::refresh() {
    const LabelModel& labels = m_model.labels();
    QRectF extent;
    const auto add = [&](Series& series, const dataset::PlanCounts& counts) {
        const int cost = m_cost->currentIndex();
        series.x << placeOf(
            cost == kMegapixels
                ? static_cast<double>(counts.pixels) / 1e6
                : static_cast<double>(cost == kTiles ? counts.tiles : counts.emptyTiles));
        series.y << placeOf(static_cast<double>(counts.neverWhole));
        extent |= QRectF(series.x.back(), series.y.back(), 1e-9, 1e-9);
    };
    PlotContent content{m_cost->currentText(), "Objects never whole"};
    Series best{"Best overlaps", Tone::Plain, Series::Style::Rings};
    Index size = 0;
    for (const dataset::SweepPoint& point : labels.sweep()) {
        if (std::exchange(size, point.tile) != point.tile)
            content.series.append({QString("%1 px").arg(size),
                                   kSizeColours[content.series.size() % kSizeColours.size()]});
        add(content.series.back(), point.counts);
        content.series.back().hints << hintOf(point);
        if (point.isBest)
            add(best, point.counts);
    }
    Series present{"Your setting", Tone::Bad, Series::Style::Cross};
    if (labels.plan())
        add(present, labels.plan()->counts);
    content.series << best << present;
    // Some room even if all points have one value, as in a set with no labels.
    extent |= QRectF(extent.left(), 0, 0.5, placeOf(3));
    content.extent = extent;
    content.xTicks = ticksOver(extent.left(), extent.right(), 4);
    content.yTicks = ticksOver(extent.top(), extent.bottom(), 2.5);
    m_plot->setContent(content);
}

void PlannerChart::apply(int size, int overlap) {
    qsizetype position = overlap;
    for (int earlier = 0; earlier < size; ++earlier)
        position += m_plot->content().series[earlier].x.size();
    const dataset::SweepPoint point = m_model.labels().sweep().at(position);
    m_model.workspace().edit("Apply a planned setting", [&](Document& document) {
        m_model.workspace().useOperation<stage::Slice>(document).setParameters(
            {{point.tile, point.tile}, point.overlap, point.overlap});
    });
}

} // namespace warplens::ui
