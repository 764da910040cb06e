#include "ui/plots/plot_contents.h"

#include "ui/model/qt_text.h"
#include "ui/widgets/theme.h"

#include <cmath>

namespace warplens::ui {
namespace {

constexpr int kFewestBins = 6;
constexpr int kMostTicks = 8;

QString binLabel(int bin, bool wholeNumbers) {
    const double edge = ErrorHistogram::lowerEdge(bin);
    if (!wholeNumbers)
        return numberText(edge, edge >= 1 ? 4 : 2);
    return edge == 1 ? "1" : numberText(edge) + "–" + numberText(2 * edge - 1);
}

} // namespace

PlotContent histogramOf(const DiffStatistics& statistics, bool sampled, bool wholeNumbers) {
    const auto& counts = statistics.histogram.counts;
    const auto isUsed = [](Index count) { return count > 0; };
    int first =
        static_cast<int>(std::find_if(counts.begin(), counts.end(), isUsed) - counts.begin());
    int last =
        static_cast<int>(counts.rend() - std::find_if(counts.rbegin(), counts.rend(), isUsed));
    if (wholeNumbers || last == 0)
        first = ErrorHistogram::binOf(wholeNumbers ? 1 : 1e-7);
    last = std::min(std::max(last, first + kFewestBins), ErrorHistogram::kBins);

    PlotContent content{.xLabel = wholeNumbers ? "error, in levels"
                                               : "error; each bar reaches to twice its label",
                        .yLabel = sampled ? "samples" : "pixels",
                        .logY = true};
    const int spacing = (last - first + kMostTicks - 1) / kMostTicks;
    Series equal{{}, QColor(140, 146, 156), Series::Style::Bars};
    Series unequal{{}, kSideColours[1], Series::Style::Bars};
    const auto add = [](Series& series, int place, Index count) {
        series.x << place;
        // An empty bin is as tall as the axis's floor, which keeps its place on the axis.
        series.y << std::max(static_cast<double>(count), 0.5);
    };
    add(equal, first - spacing, statistics.count(DiffClass::Equal));
    content.xTicks[first - spacing] = "0";
    for (int bin = first; bin < last; ++bin) {
        add(unequal, bin, counts[bin]);
        if ((bin - first) % spacing == 0)
            content.xTicks[bin] = binLabel(bin, wholeNumbers);
    }
    content.series = {equal, unequal};
    return content;
}

PlotContent profileOf(const LineProfile& profile, std::optional<Pixel> probed) {
    const Region& line = profile.line;
    PlotContent content{.xLabel = profile.vertical ? QString("y, in column %1").arg(line.x)
                                                   : QString("x, in row %1").arg(line.y),
                        .yLabel = QString("channel %1").arg(profile.channel)};
    if (line.step > 1)
        content.xLabel += QString(", one pixel in %1").arg(line.step);
    for (const int side : {0, 1}) {
        Series series{toQt(profile.labels[side]).left(32), kSideColours[side],
                      side == 0 ? Series::Style::Line : Series::Style::Dashed};
        for (const double value : profile.values[side]) {
            const Index i = series.x.size();
            series.x << static_cast<double>(profile.vertical ? line.pixelY(i) : line.pixelX(i));
            series.y << (std::isfinite(value) ? value : qQNaN());
        }
        content.series << series;
    }
    if (probed)
        content.markedX = static_cast<double>(profile.vertical ? probed->y : probed->x);
    return content;
}

PlotContent timingsOf(const TimingSurvey& survey) {
    PlotContent content{
        .xLabel = "side of a square image, in pixels", .yLabel = "ms", .logX = true, .logY = true};
    QList<Series> all{{"CPU", kSideColours[1]},
                      {"GPU, in all", kSideColours[0]},
                      {"upload", QColor(160, 110, 220), Series::Style::Dashed},
                      {"kernel", QColor(40, 170, 100), Series::Style::Dashed},
                      {"download", QColor(215, 80, 130), Series::Style::Dashed},
                      {"kernels, stages apart", QColor(130, 140, 60), Series::Style::Dashed},
                      {"CPU, stages apart", kSideColours[1], Series::Style::Dashed}};
    for (const TimingPoint& point : survey.points) {
        const auto side = static_cast<double>(point.side);
        content.xTicks[side] = QString::number(point.side);
        const auto add = [&](int series, std::optional<double> time) {
            if (time) {
                all[series].x << side;
                all[series].y << *time;
            }
        };
        add(0, point.cpuMs);
        if (const auto& gpu = point.gpu) {
            add(1, gpu->totalMs());
            add(2, gpu->uploadMs());
            add(3, gpu->kernelMs);
            add(4, gpu->downloadMs);
        }
        add(5, point.apartMs);
        add(6, point.cpuApartMs);
    }
    if (!all[6].x.isEmpty()) {
        all[0].name = "CPU, fused";
        all[3].name = "kernel, fused";
    }
    all.removeIf([](const Series& series) { return series.x.isEmpty(); });
    content.series = all;
    if (const auto side = survey.breakEvenSide())
        content.markedX = static_cast<double>(*side);
    return content;
}

} // namespace warplens::ui
