#include "ui/stages/tiles.h"

#include "ui/canvas/drawing.h"
#include "ui/widgets/theme.h"

#include <cmath>
#include <set>

namespace warplens::ui {
namespace {

/// Closer than this, lines would hide the picture.
constexpr double kMinLineSpacing = 5;

const SlicePlan* planOf(const Job* job) {
    return job && job->sheet() ? &job->sheet()->plan : nullptr;
}

std::optional<TileCell> probedCell(const Model& model, const SlicePlan& plan) {
    const auto pixel = model.view().probed();
    // With stages after it, a tile is an item of the output.
    if (model.job() && !model.job()->sheet())
        return plan.cell(model.view().item / model.workspace().handled()->outputShape().batch %
                         plan.count());
    if (!pixel || !plan.sheetSize().contains(*pixel))
        return std::nullopt;
    return TileCell{pixel->x / plan.x.tileLength, pixel->y / plan.y.tileLength};
}

/// The image's pixels that are in sight, with both ends included.
struct Sight {
    Pixel first;
    Pixel last;

    explicit Sight(const ImageView& view) {
        const Size size = view.viewport().imageSize();
        const auto nearest = [&](QPointF position) {
            const Point point = view.toImage(position);
            return Pixel{std::clamp<Index>(std::llround(point.x), 0, size.width - 1),
                         std::clamp<Index>(std::llround(point.y), 0, size.height - 1)};
        };
        first = nearest({0, 0});
        last = nearest(QRectF(view.rect()).bottomRight());
    }
};

QRectF inSight(const ImageView& view, const Box& box) {
    return view.toWidget(box) & QRectF(view.rect()).adjusted(-4, -4, 4, 4);
}

/// What a tile's number takes up.
QSize numberRoom(const QPainter& painter, const SlicePlan& plan) {
    const QFontMetrics metrics = painter.fontMetrics();
    return {metrics.horizontalAdvance(QString::number(plan.count() - 1)) + 11,
            metrics.height() + 4};
}

/// Returns the legend of what it drew.
std::vector<LegendEntry> shadeCoverage(QPainter& painter, const ImageView& view,
                                       const SlicePlan& plan, bool asCoverage) {
    const Size size = plan.imageSize();
    const QRect area = inSight(view, {0, 0, size.width, size.height}).toRect();
    if (area.isEmpty())
        return {};
    const auto coverageAt = [&](const AxisPlan& axis, double pixel) -> Index {
        // Too fine for the screen, the pattern would show as false bands, so it shows as its mean.
        if (axis.count > 2 &&
            static_cast<double>(axis.stride) * view.viewport().scale() < kMinLineSpacing)
            return std::llround(static_cast<double>(axis.count * axis.tileLength) /
                                static_cast<double>(axis.imageLength));

        return axis.coverage(std::clamp<Index>(std::llround(pixel), 0, axis.imageLength - 1));
    };
    std::vector<Index> across(area.width());
    for (int x = 0; x < area.width(); ++x)
        across[x] = coverageAt(plan.x, view.toImage({area.left() + x + 0.5, 0}).x);

    // A pixel's coverage is its column's times its row's, so rows of equal coverage look alike.
    std::set<Index> seen;
    std::map<Index, QImage> rows;
    for (int y = area.top(); y <= area.bottom(); ++y) {
        const Index down = coverageAt(plan.y, view.toImage({0, y + 0.5}).y);
        QImage& row = rows[down];
        if (row.isNull()) {
            row = QImage(area.width(), 1, QImage::Format_ARGB32_Premultiplied);
            for (int x = 0; x < area.width(); ++x) {
                row.setPixel(
                    x, 0, qPremultiply(TileOverlay::shadeOf(across[x] * down, asCoverage).rgba()));
                seen.insert(across[x] * down);
            }
        }
        painter.drawImage(area.left(), y, row);
    }
    std::vector<LegendEntry> legend;
    for (const Index tiles : seen) {
        if (legend.size() < 8 || tiles == *seen.rbegin())
            legend.push_back({TileOverlay::shadeOf(tiles, true).rgb(), QString("%1×").arg(tiles)});
    }
    return legend;
}

void outline(QPainter& painter, const QRectF& box) {
    painter.setRenderHint(QPainter::Antialiasing, false);
    if (!box.isEmpty())
        withHalo(painter, kProbeColour, 2, [&] { painter.drawRect(box); });
}

} // namespace

QColor TileOverlay::shadeOf(Index tiles, bool asCoverage) {
    const double doublings = std::log2(static_cast<double>(tiles));
    if (!asCoverage)
        return {255, 214, 64, static_cast<int>(std::min(doublings * 48, 130.0))};
    QColor colour = QColor::fromRgb(
        heatColour(0.01 + doublings / (doublings + 2.5) * 1.4, HeatmapMode::Absolute));
    colour.setAlpha(205);
    return colour;
}

std::vector<HandleOverlay::Handle> TileOverlay::handles() const {
    const SlicePlan* plan = planOf(model().workspace().handled());
    if (!plan)
        return {};
    const auto edge = [](Index pixel) { return static_cast<double>(pixel) - 0.5; };
    const Point corner{edge(plan->x.end(0)), edge(plan->y.end(0))};
    std::vector<Handle> all{{kSize, corner, "Drag to set the tile size"}};
    if (plan->x.count > 1)
        all.push_back({kOverlapX,
                       {edge(plan->x.stride), corner.y / 4},
                       "Drag to set the overlap in x",
                       true});
    if (plan->y.count > 1)
        all.push_back({kOverlapY,
                       {corner.x / 4, edge(plan->y.stride)},
                       "Drag to set the overlap in y",
                       true});
    return all;
}

void TileOverlay::move(Stage& stage, Size source, int id, Point, Point to) const {
    auto* slice = stage.as<stage::Slice>();
    if (!slice)
        return;
    TileParameters tiles = slice->parameters(source);
    const auto overlapFor = [](double start, Index tile) {
        return std::round(std::clamp(1 - (start + 0.5) / static_cast<double>(tile), 0.0, 0.95) *
                          100) /
               100;
    };
    if (id == kSize)
        tiles.tile = {std::clamp<Index>(std::llround(to.x + 0.5), 1, source.width),
                      std::clamp<Index>(std::llround(to.y + 0.5), 1, source.height)};
    else if (id == kOverlapX)
        tiles.overlapX = overlapFor(to.x, tiles.tile.width);
    else
        tiles.overlapY = overlapFor(to.y, tiles.tile.height);
    slice->setParameters(tiles);
}

void TileOverlay::paint(QPainter& painter, const ImageView& view) {
    const SlicePlan* plan = planOf(model().workspace().handled());
    if (!plan)
        return;
    const Sight sight(view);
    const auto spacing = [&](const AxisPlan& axis) {
        return static_cast<double>(axis.count > 1 ? axis.stride : axis.imageLength) *
               view.viewport().scale();
    };
    const TileCell first{plan->x.firstHolding(sight.first.x), plan->y.firstHolding(sight.first.y)};
    const TileCell last{plan->x.lastHolding(sight.last.x), plan->y.lastHolding(sight.last.y)};
    const auto legend = shadeCoverage(painter, view, *plan, model().view().showCoverage);

    std::vector<std::pair<Point, Point>> lines;
    const auto corner = [](Index x, Index y) {
        return Point{static_cast<double>(x) - 0.5, static_cast<double>(y) - 0.5};
    };
    for (Index i = first.column; spacing(plan->x) >= kMinLineSpacing && i <= last.column; ++i) {
        for (const Index x : {plan->x.start(i), plan->x.end(i)})
            lines.emplace_back(corner(x, 0), corner(x, plan->y.imageLength));
    }
    for (Index i = first.row; spacing(plan->y) >= kMinLineSpacing && i <= last.row; ++i) {
        for (const Index y : {plan->y.start(i), plan->y.end(i)})
            lines.emplace_back(corner(0, y), corner(plan->x.imageLength, y));
    }
    drawLines(painter, view, lines, 1);

    if (const QSize room = numberRoom(painter, *plan);
        spacing(plan->x) >= room.width() && spacing(plan->y) >= room.height()) {
        for (Index row = first.row; row <= last.row; ++row) {
            for (Index column = first.column; column <= last.column; ++column) {
                const Index tile = plan->tileAt({column, row});
                const auto middleOf = [&](TileCell cell) {
                    return view.toWidget(plan->box(plan->tileAt(cell))).center();
                };
                // The last tile may all but cover the one before it; its number steps aside.
                QPointF middle = middleOf({column, row});
                if (column > 0)
                    middle.setX(
                        std::max(middle.x(), middleOf({column - 1, row}).x() + room.width()));
                if (row > 0)
                    middle.setY(
                        std::max(middle.y(), middleOf({column, row - 1}).y() + room.height()));
                if (QRectF(view.rect()).contains(middle))
                    drawTag(painter, middle, QString::number(tile));
            }
        }
    }
    if (const auto cell = probedCell(model(), *plan))
        outline(painter, inSight(view, plan->box(plan->tileAt(*cell))));
    paintHandles(painter, view);
    if (model().view().showCoverage)
        drawLegendTag(painter, view.rect(), legend);
}

void TileFrames::paint(QPainter& painter, const ImageView& view) {
    const SlicePlan* plan = planOf(model().job());
    if (!plan || !view.picture())
        return;
    const Size tile = plan->tileSize();
    const Size sheet = plan->sheetSize();
    const auto boxOf = [&](TileCell cell) {
        return Box{cell.column * tile.width, cell.row * tile.height, (cell.column + 1) * tile.width,
                   (cell.row + 1) * tile.height};
    };
    const Sight sight(view);
    const TileCell first{sight.first.x / tile.width, sight.first.y / tile.height};
    const TileCell last{sight.last.x / tile.width, sight.last.y / tile.height};
    const QSizeF shown = view.toWidget(boxOf({0, 0})).size();
    const QRectF area = inSight(view, {0, 0, sheet.width, sheet.height});

    if (const double side = std::min(shown.width(), shown.height()); side >= kMinLineSpacing) {
        const double gap = side >= 40 ? 3 : 1;
        for (Index i = first.column + 1; i <= last.column; ++i)
            painter.fillRect(QRectF(view.toWidget(boxOf({i, 0})).left() - gap / 2, area.top(), gap,
                                    area.height()),
                             kCanvasColour);
        for (Index i = first.row + 1; i <= last.row; ++i)
            painter.fillRect(QRectF(area.left(), view.toWidget(boxOf({0, i})).top() - gap / 2,
                                    area.width(), gap),
                             kCanvasColour);
    }
    // With room to spare, so that the numbers do not hide small tiles.
    if (const QSize room = numberRoom(painter, *plan);
        shown.width() >= 1.4 * room.width() && shown.height() >= 1.8 * room.height()) {
        for (Index row = first.row; row <= last.row; ++row) {
            for (Index column = first.column; column <= last.column; ++column)
                drawTag(painter, inSight(view, boxOf({column, row})).topLeft() + QPointF(4, 4),
                        QString::number(plan->tileAt({column, row})), Qt::AlignLeft | Qt::AlignTop);
        }
    }
    if (const auto cell = probedCell(model(), *plan))
        outline(painter, inSight(view, boxOf(*cell)));
}

} // namespace warplens::ui
