#include "ui/boxes/box_places.h"

#include "ui/model/model.h"

namespace warplens::ui {

BoxPlaces::BoxPlaces(const Model& model, const Program& whole)
    : m_item(model.view().item), m_shownItems(model.job()->outputShape().batch),
      m_toSourcePane(model.workspace().shownInput()->program()),
      m_fromEnd(whole, std::min(model.job()->steps().size(), whole.steps.size())) {
    if (const TileSheet* sheet = model.job()->sheet())
        m_sheet = sheet->plan;
    try {
        std::ignore = m_toSourcePane.toOutput(Point{}, 0);
    } catch (const Error&) {
        m_reachSourcePane = false;
    }
}

std::optional<EdgeBox> BoxPlaces::onSource(const boxes::SourceBox& box) const {
    if (!m_reachSourcePane || box.sourceItem != m_item % m_toSourcePane.source().batch)
        return std::nullopt;
    const EdgeBox placed = m_toSourcePane.toOutput(box.box, m_item % m_toSourcePane.output().batch);
    return placed.isFinite() ? std::optional(placed) : std::nullopt;
}

std::optional<EdgeBox> BoxPlaces::onOutput(const boxes::Detection& detection) const {
    const Index item = detection.item.value_or(0);
    if (item % m_shownItems != m_item)
        return std::nullopt;
    const EdgeBox placed = m_fromEnd.toSource(detection.box, item);
    if (!placed.isFinite())
        return std::nullopt;
    if (!m_sheet)
        return placed;
    // On the sheet, a box that reached past its tile would seem to be its neighbour's.
    const EdgeBox tile = EdgeBox::whole(m_sheet->tileSize());
    const EdgeBox inTile = placed.clippedTo(tile);
    const TileCell cell = m_sheet->cell(item / m_shownItems % m_sheet->count());
    const double left = static_cast<double>(cell.column) * tile.width();
    const double top = static_cast<double>(cell.row) * tile.height();
    return EdgeBox{inTile.x0 + left, inTile.y0 + top, inTile.x1 + left, inTile.y1 + top};
}

} // namespace warplens::ui
