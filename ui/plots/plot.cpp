#include "ui/plots/plot.h"

#include "ui/model/qt_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

#include <QToolTip>
#include <qcustomplot.h>

namespace warplens::ui {
namespace {

constexpr int kRedrawMs = 120;
constexpr double kClickReach = 14;

/// Powers of ten, written as 0.01 or 10k whatever the locale.
class DecadeTicker : public QCPAxisTickerLog {
protected:
    QString getTickLabel(double tick, const QLocale&, QChar, int) override {
        return tick >= 1e6   ? numberText(tick / 1e6) + 'M'
               : tick >= 1e3 ? numberText(tick / 1e3) + 'k'
                             : numberText(tick);
    }
};

void setUpAxis(QCPAxis& axis, const QString& label, bool logarithmic,
               const QMap<double, QString>& ticks) {
    axis.setLabel(label);
    axis.setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setSubTicks(false);
    if (!ticks.isEmpty()) {
        auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        ticker->setTicks(ticks);
        axis.setTicker(ticker);
    } else if (logarithmic) {
        axis.setTicker(QSharedPointer<DecadeTicker>::create());
    } else {
        axis.setTicker(QSharedPointer<QCPAxisTicker>::create());
    }
    axis.ticker()->setTickCount(axis.orientation() == Qt::Vertical ? 3 : 8);
}

} // namespace

Plot::Plot(const QString& name) : m_plot(new QCustomPlot), m_redraw(new QTimer(this)) {
    setObjectName(name);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(m_plot);
    m_plot->setLocale(QLocale::c());
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->setMinimumHeight(70);
    m_plot->installEventFilter(this);
    m_plot->axisRect()->setMinimumMargins({4, 8, 4, 2});

    // Beside the data, not over it.
    auto* beside = new QCPLayoutGrid;
    m_plot->plotLayout()->addElement(0, 1, beside);
    beside->addElement(0, 0, m_plot->legend);
    beside->addElement(1, 0, new QCPLayoutElement(m_plot));
    beside->setRowSpacing(0);
    beside->setRowStretchFactor(0, 0.001);
    m_plot->plotLayout()->setColumnStretchFactor(1, 0.001);
    m_plot->legend->setVisible(true);
    m_plot->legend->setIconSize(16, 12);
    m_plot->legend->setBorderPen(Qt::NoPen);
    m_plot->legend->setBrush(Qt::NoBrush);

    m_redraw->setSingleShot(true);
    m_redraw->setInterval(kRedrawMs);
    connect(m_redraw, &QTimer::timeout, this, &Plot::flush);
}

void Plot::setContent(PlotContent content) {
    m_content = std::move(content);
    // A GPU's seven timings fit beside the plot only if their rows are closed up.
    m_plot->legend->setRowSpacing(m_content.series.size() > 5 ? -3 : 1);
    if (isVisible() && !m_redraw->isActive())
        m_redraw->start();
}

void Plot::addSeries(const Series& series) {
    const auto* tone = std::get_if<Tone>(&series.colour);
    const QColor colour = tone ? colourOf(*tone) : std::get<QColor>(series.colour);
    QCPAbstractPlottable* added = nullptr;
    if (series.style == Series::Style::Bars) {
        auto* bars = new QCPBars(m_plot->xAxis, m_plot->yAxis);
        bars->setBaseValue(m_content.logY ? 0.5 : 0);
        QList<double> heights = series.y;
        for (double& height : heights)
            height -= bars->baseValue();
        bars->setData(series.x, heights, true);
        bars->setBrush(colour);
        bars->setPen(Qt::NoPen);
        added = bars;
    } else if (series.style == Series::Style::Rings || series.style == Series::Style::Cross) {
        QCPGraph* graph = m_plot->addGraph();
        graph->setData(series.x, series.y);
        graph->setLineStyle(QCPGraph::lsNone);
        graph->setScatterStyle({series.style == Series::Style::Rings ? QCPScatterStyle::ssCircle
                                                                     : QCPScatterStyle::ssCross,
                                QPen(colour, series.style == Series::Style::Rings ? 1 : 2.5),
                                Qt::NoBrush, 10});
        added = graph;
    } else {
        QCPGraph* graph = m_plot->addGraph();
        graph->setData(series.x, series.y, std::is_sorted(series.x.begin(), series.x.end()));
        // Wider pens take Qt's slow path, which a profile of a thousand points would feel.
        const bool few = series.x.size() <= 64;
        graph->setPen(QPen(colour, few ? 1.6 : 1,
                           series.style == Series::Style::Dashed ? Qt::DashLine : Qt::SolidLine));
        if (few && series.style != Series::Style::Dashed)
            graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, 5));
        added = graph;
    }
    added->setName(series.name);
    if (series.name.isEmpty())
        added->removeFromLegend();
}

void Plot::applyColours() {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.9);
    const QColor ink = colourOf(Tone::Plain);
    QColor faint = ink;
    faint.setAlpha(36);
    m_plot->setBackground(palette().base());
    m_plot->legend->setTextColor(ink);
    m_plot->legend->setFont(small);
    for (QCPAxis* axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setBasePen(colourOf(Tone::Quiet));
        axis->setTickPen(colourOf(Tone::Quiet));
        axis->setTickLabelColor(ink);
        axis->setLabelColor(ink);
        axis->setTickLabelFont(small);
        axis->setLabelFont(small);
        axis->setLabelPadding(2);
        axis->setPadding(2);
        axis->grid()->setPen(faint);
        axis->grid()->setZeroLinePen(faint);
    }
}

void Plot::flush() {
    m_redraw->stop();
    m_plot->clearPlottables();
    m_plot->clearItems();
    setUpAxis(*m_plot->xAxis, m_content.xLabel, m_content.logX, m_content.xTicks);
    setUpAxis(*m_plot->yAxis, m_content.yLabel, m_content.logY, m_content.yTicks);
    m_plot->xAxis->setRange(1, 10);
    m_plot->yAxis->setRange(1, 10);
    for (const Series& series : m_content.series)
        addSeries(series);
    if (const auto points = clickablePoints(); m_reached && *m_reached < points.size()) {
        const auto [series, point] = points[*m_reached];
        addSeries({{},
                   Tone::Plain,
                   Series::Style::Cross,
                   {m_content.series[series].x[point]},
                   {m_content.series[series].y[point]}});
    }
    m_plot->rescaleAxes();
    if (const auto& extent = m_content.extent) {
        m_plot->xAxis->setRange(extent->left(), extent->right());
        m_plot->yAxis->setRange(extent->top(), extent->bottom());
    }
    m_plot->xAxis->scaleRange(1.04);
    m_plot->yAxis->scaleRange(1.1);
    if (m_content.markedX) {
        auto* mark = new QCPItemStraightLine(m_plot);
        mark->point1->setCoords(*m_content.markedX, 1);
        mark->point2->setCoords(*m_content.markedX, 2);
        mark->setPen(colourOf(Tone::Good));
    }
    applyColours();
    m_plot->replot(QCustomPlot::rpQueuedRefresh);
}

QPointF Plot::positionOf(int series, int point) const {
    const Series& all = m_content.series[series];
    return {m_plot->xAxis->coordToPixel(all.x[point]), m_plot->yAxis->coordToPixel(all.y[point])};
}

std::optional<std::pair<int, int>> Plot::pointNear(QPointF position) const {
    std::optional<std::pair<int, int>> nearest;
    double least = kClickReach;
    for (const auto& [series, point] : clickablePoints()) {
        if (const double apart = QLineF(position, positionOf(series, point)).length();
            apart < least)
            std::tie(least, nearest) = std::pair(apart, std::pair(series, point));
    }
    return nearest;
}

QList<std::pair<int, int>> Plot::clickablePoints() const {
    QList<std::pair<int, int>> points;
    for (int series = 0; series < m_content.series.size(); ++series) {
        for (int point = 0; point < m_content.series[series].hints.size(); ++point)
            points.append({series, point});
    }
    return points;
}

void Plot::setClickHandler(std::function<void(int, int)> handler) {
    m_onClick = std::move(handler);
    setFocusPolicy(Qt::TabFocus);
}

void Plot::keyPressEvent(QKeyEvent* event) {
    const QList<std::pair<int, int>> points = clickablePoints();
    const int key = event->key();
    const int by = key == Qt::Key_Right || key == Qt::Key_Down ? 1
                   : key == Qt::Key_Left || key == Qt::Key_Up  ? -1
                                                               : 0;
    const bool clicks = m_reached && isEnter(*event);
    if (points.empty() || (by == 0 && !clicks))
        return event->ignore();
    m_reached = m_reached ? (*m_reached + by + points.size()) % points.size() : 0;
    const auto [series, point] = points[*m_reached];
    if (clicks)
        return m_onClick(series, point);
    flush();
    QToolTip::showText(m_plot->mapToGlobal(positionOf(series, point).toPoint()),
                       m_content.series[series].hints[point], m_plot);
}

void Plot::focusOutEvent(QFocusEvent*) {
    if (std::exchange(m_reached, std::nullopt))
        flush();
}

bool Plot::eventFilter(QObject*, QEvent* event) {
    if (!m_onClick ||
        (event->type() != QEvent::MouseMove && event->type() != QEvent::MouseButtonPress))
        return false;
    const auto& mouse = static_cast<QMouseEvent&>(*event);
    const auto point = pointNear(mouse.position());
    m_plot->setCursor(point ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QToolTip::showText(mouse.globalPosition().toPoint(),
                       point ? m_content.series[point->first].hints[point->second] : QString(),
                       m_plot);
    if (point && mouse.button() == Qt::LeftButton)
        m_onClick(point->first, point->second);
    return false;
}

void Plot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        m_redraw->start();
}

void Plot::showEvent(QShowEvent*) {
    flush();
}

} // namespace warplens::ui
