#include "ui/shell/probe_panel.h"

#include "gpu/core/number_text.h"

#include "app/render/heatmap.h"
#include "ui/canvas/drawing.h"
#include "ui/canvas/probe_taps.h"
#include "ui/model/code_model.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QGridLayout>

#include <cmath>

namespace warplens::ui {
namespace {

constexpr int kLoupeSide = 104;

QString pairText(double x, double y) {
    const auto coordinate = [](double value) {
        return numberText(std::round(value * 1e5) / 1e5, 7);
    };
    return coordinate(x) + ", " + coordinate(y);
}

QString placeText(const PixelProbe& probe, bool pinned, const Job& job, bool isBesideCode) {
    const reference::Footprint& footprint = probe.footprint;
    QString text = QString("Output %1, %2%3")
                       .arg(probe.pixel.x)
                       .arg(probe.pixel.y)
                       .arg(pinned ? " (pinned)" : "");
    if (const TileSheet* sheet = job.sheet()) {
        const Size size = sheet->plan.tileSize();
        text =
            QString("Tile %1, at %2, %3%4")
                .arg(sheet->plan.tileAt({probe.pixel.x / size.width, probe.pixel.y / size.height}))
                .arg(probe.pixel.x % size.width)
                .arg(probe.pixel.y % size.height)
                .arg(pinned ? " (pinned)" : "");
    }
    if (!probe.hasTaps)
        return text;
    text += toQt(isBesideCode            ? "\nMeant to sample at"
                 : probe.hops.size() > 1 ? "\nRead by " + probe.sampler + " at"
                                         : "\nSource pixel") +
            "\n    " + pairText(footprint.x.coordinate, footprint.y.coordinate);
    if (!footprint.isNotANumber() && (footprint.x.padded != footprint.x.coordinate ||
                                      footprint.y.padded != footprint.y.coordinate))
        text += "\nPadded to\n    " + pairText(footprint.x.padded, footprint.y.padded);
    if (probe.normalized)
        text +=
            QString("\nNormalised, %1\n    ").arg(probe.alignCorners ? "aligned" : "not aligned") +
            pairText(probe.normalized->x, probe.normalized->y);
    return text;
}

/// Empty, or a line to go under the rounded values.
QString originalsText(std::span<const long double> values, std::optional<Index> channel) {
    constexpr Index kMostShown = 6;
    QStringList words;
    for (Index c = 0; c < std::ssize(values) && words.size() < kMostShown; ++c) {
        if (channel.value_or(c) == c)
            words << toQt(formatStored(values[c]));
    }
    return words.isEmpty() ? "" : "\n    in the file: " + words.join(", ");
}

QString valuesOf(const PixelProbe& probe, std::optional<Index> channel) {
    QString text;
    for (const int side : {0, 1}) {
        std::span<const double> values = probe.values[side];
        if (channel && *channel < std::ssize(values))
            values = values.subspan(*channel, 1);
        text += sideName(side) + " · " + toQt(probe.labels[side]) + ": " + valuesText(values) +
                originalsText(probe.originals[side], channel) + '\n';
    }
    if (const auto& [ours, theirs] = probe.values;
        !channel && ours.size() > 3 && probe.difference.diffClass != DiffClass::Equal) {
        const auto apart = [&values = probe.values](std::size_t c) {
            const double a = values[0][c];
            const double b = values[1][c];
            return a == b || (std::isnan(a) && std::isnan(b)) ? 0
                   : std::isfinite(a - b)                     ? std::abs(a - b)
                                                              : HUGE_VAL;
        };
        std::size_t worst = 0;
        for (std::size_t c = 1; c < ours.size(); ++c)
            worst = apart(c) > apart(worst) ? c : worst;
        text += QString("Worst in channel %1: %2 against %3\n")
                    .arg(worst)
                    .arg(numberText(ours[worst]), numberText(theirs[worst]));
    }
    text += "Class: " + toQt(nameOf(probe.difference.diffClass));
    return probe.difference.error == 0
               ? text
               : text + ", off by " + numberText(probe.difference.error, 4) +
                     "\nBound here: " + numberText(probe.bound, 3);
}

/// From the last stage back; nothing for a single stage, of which the rest says all.
QString hopsText(const PixelProbe& probe, std::optional<Index> channel, const Comparison& shown) {
    QStringList lines;
    for (const ProbeHop& hop : probe.hops) {
        std::span<const double> values = hop.values;
        if (channel && *channel < std::ssize(values))
            values = values.subspan(*channel, 1);
        QString line = QString("%1 at %2, %3: %4")
                           .arg(toQt(hop.stage))
                           .arg(hop.pixel.x)
                           .arg(hop.pixel.y)
                           .arg(valuesText(values));
        if (!hop.from)
            line += ", its fill";
        else if (*hop.from !=
                 Point{static_cast<double>(hop.pixel.x), static_cast<double>(hop.pixel.y)})
            line += "\n    from " + pairText(hop.from->x, hop.from->y);
        lines << line;
    }
    const QString heading = shown.job(0).pipeline() == shown.job(1).pipeline()
                                ? "Back through the stages, by the reference\n"
                                : "Back through " + sideName(probe.side) + "'s stages\n";
    return lines.size() > 1 ? heading + lines.join('\n') : "";
}

QString tapsText(const PixelProbe& probe, std::optional<Index> channel) {
    if (!probe.hasTaps)
        return {};
    if (probe.footprint.isNotANumber())
        return "The coordinate is not finite, so the result is NaN.";
    if (const std::optional<Box>& reach = probe.widestReach)
        return QString("It blends %1 pixels, from %2, %3 on.")
            .arg(sizeText(reach->size()))
            .arg(reach->x0)
            .arg(reach->y0);
    const Region& surround = probe.surround.region;
    const TensorView values = probe.surround.values.view();
    QStringList lines{probe.hops.size() > 1
                          ? toQt("Weight × value, from a pixel before " + probe.sampler)
                          : "Weight × value, from source pixel"};
    for (const auto& row : probe.footprint.y) {
        for (const auto& column : probe.footprint.x) {
            std::vector<double> read;
            for (Index c = 0; c < values.shape.channels; ++c) {
                if (channel.value_or(c) == c)
                    read.push_back(valueAt(values, 0, c, row.position - surround.y,
                                           column.position - surround.x));
            }
            const bool isFill = reference::readsFill(column, row);
            const bool moved = column.source != column.position || row.source != row.position;
            QString place = QString("%1, %2").arg(column.position).arg(row.position);
            if (isFill || moved)
                place +=
                    isFill ? " → fill" : QString(" → %1, %2").arg(column.source).arg(row.source);
            lines << QString("%1 × (%2) from %3")
                             .arg(QString::number(row.weight * column.weight + 0.0, 'f', 4),
                                  valuesText(read), place) +
                         originalsText(probe.tapOriginals.at(lines.size() - 1), channel);
        }
    }
    return lines.join('\n');
}

QString threadText(const audit::ThreadTrace& thread, const PixelProbe& probe) {
    const auto indexText = [](const std::array<unsigned, 3>& index) {
        return QString("(%1, %2%3)")
            .arg(index[0])
            .arg(index[1])
            .arg(index[2] > 0 ? QString(", %1").arg(index[2]) : "");
    };
    const auto listText = [](std::vector<Pixel> pixels) {
        constexpr std::size_t kMostListed = 16;
        std::sort(pixels.begin(), pixels.end(),
                  [](Pixel a, Pixel b) { return std::pair(a.y, a.x) < std::pair(b.y, b.x); });
        pixels.erase(std::unique(pixels.begin(), pixels.end()), pixels.end());
        QStringList words;
        for (const Pixel pixel : std::span(pixels).first(std::min(pixels.size(), kMostListed)))
            words << QString("(%1,\u00A0%2)").arg(pixel.x).arg(pixel.y);
        return words.isEmpty() ? "no pixel"
                               : words.join(' ') + (pixels.size() > kMostListed ? " …" : "");
    };
    std::vector<Pixel> taken;
    std::vector<Pixel> right;
    for (const audit::TakenTap& tap : thread.taps)
        taken.push_back(tap.pixel);
    for (const auto& row : probe.footprint.y) {
        for (const auto& column : probe.footprint.x) {
            if (!reference::readsFill(column, row))
                right.push_back({column.source, row.source});
        }
    }
    QString text =
        (thread.block ? QString("Your thread %1 of block %2")
                            .arg(indexText(thread.thread), indexText(*thread.block))
                      : "Your code") +
        QString(" wrote it at line %1.\nIt read %2").arg(thread.store.line).arg(listText(taken));
    if (!thread.taps.empty())
        text += QString(" at line %1").arg(thread.taps.front().where.line);
    return probe.widestReach || (probe.hasTaps && !probe.tapsAreInShownInput)
               ? text
               : text +
                     "\nThe right taps: " + listText(probe.hasTaps ? right : std::vector<Pixel>{});
}

} // namespace

/// The taps up close, however far the source view is zoomed out.
class ProbePanel::Loupe : public QWidget {
public:
    Loupe(const Model& model, const std::shared_ptr<const PixelProbe>& probe)
        : m_model(model), m_probe(probe) {
        setFixedSize(kLoupeSide, kLoupeSide);
        setToolTip(
            "The source around the taps, with their weights. The dot is the sampled point, and "
            "hatched pixels are padding. Pink marks what your own code read.");
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.fillRect(rect(), kCanvasColour);
        if (!m_probe || m_probe->surround.region.empty())
            return;
        const Region& region = m_probe->surround.region;
        const double scale = kLoupeSide / 4.0;
        // The surround has its taps in the middle; a single tap lies just before the middle.
        const double margin = m_probe->footprint.x.count == 1 ? 1.5 : 2;
        const QRectF firstCell(-margin * scale, -margin * scale, scale, scale);
        for (int y = 0; y < region.height; ++y) {
            for (int x = 0; x < region.width; ++x) {
                const QRectF cell = firstCell.translated(x * scale, y * scale);
                painter.fillRect(cell,
                                 QColor::fromRgb(m_probe->surround.colours[y * region.width + x]));
                if (!m_probe->sourceSize.contains({region.x + x, region.y + y}))
                    painter.fillRect(cell, QBrush(QColor(140, 140, 140, 170), Qt::BDiagPattern));
            }
        }
        drawTakenTaps(painter, m_model, firstCell);
        drawTaps(painter, *m_probe, firstCell, false);
    }

private:
    const Model& m_model;
    const std::shared_ptr<const PixelProbe>& m_probe;
};

ProbePanel::ProbePanel(Model& model)
    : m_model(model), m_loupe(new Loupe(model, m_probe)), m_place(paragraph("probe.place")),
      m_values(paragraph("probe.values")), m_thread(paragraph("probe.thread")),
      m_hops(paragraph("probe.stages")), m_taps(paragraph("probe.taps")) {
    m_place->setAlignment(Qt::AlignTop);
    setTone(m_taps, Tone::Quiet);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(8, 4, 8, 4);
    layout->addWidget(m_loupe, 0, 0, Qt::AlignTop);
    layout->addWidget(m_place, 0, 1);
    for (QLabel* label : {m_thread, m_values, m_hops, m_taps})
        layout->addWidget(label, layout->rowCount(), 0, 1, 2);
    layout->setRowStretch(layout->rowCount(), 1);
    connect(&model.code(), &CodeModel::traceChanged, this, [this] {
        m_loupe->update();
        refresh();
    });
    connect(&model, &Model::resultsChanged, this, &ProbePanel::refresh);
    connect(&model, &Model::viewChanged, this, &ProbePanel::refresh);
    refresh();
}

void ProbePanel::refresh() {
    const ViewOptions& view = m_model.view();
    if (m_probe != m_model.results().probe)
        m_loupe->update();
    m_probe = m_model.results().probe;
    const audit::ThreadTrace* thread = m_probe ? m_model.code().threadAt(m_probe->pixel) : nullptr;
    m_thread->setText(thread ? threadText(*thread, *m_probe) : "");
    m_thread->setVisible(thread != nullptr);
    if (!m_probe || !m_model.job()) {
        m_place->setText(
            "Point at an output pixel to see where it sampled.\n\nA click pins it, and W "
            "goes to the worst one.");
        m_values->clear();
        m_hops->hide();
        m_taps->clear();
        return;
    }
    m_place->setText(placeText(*m_probe, view.pinned.has_value(), *m_model.job(),
                               m_model.code().settings() != nullptr));
    m_values->setText(valuesOf(*m_probe, view.channel));
    m_hops->setText(hopsText(*m_probe, view.channel, *m_model.workspace().shown()));
    m_hops->setVisible(!m_hops->text().isEmpty());
    m_taps->setText(tapsText(*m_probe, view.channel));
}

} // namespace warplens::ui
