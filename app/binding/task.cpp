#include "app/binding/task.h"

namespace warplens::binding {

Task::Task(SharedImage source, Pipeline meant, bool padsRows)
    : m_source(std::move(source)), m_job(m_source, std::move(meant), TileView::Batch),
      m_outline(m_job), m_padsRows(padsRows) {
    if (!grid())
        return;
    const Size size = grid()->points->size();
    const Index items = m_source->pixels.shape().batch;
    m_gridPoints = Tensor(PixelType::F32, Shape{items, 2}.withSize(size), Packing::Interleaved);
    for (Index item = 0; item < items; ++item)
        copyValues(grid()->points->generate(Region::whole(size), item).view(),
                   m_gridPoints.mutableView().items(item, 1));
}

Size Task::pictureSize() const {
    const YuvDecode* decode = firstStep<YuvDecode>();
    return decode ? decode->size : m_source->pixels.size();
}

Point Task::sampledBy(Index item, Pixel pixel) const {
    if (grid() && m_gridPoints.size() == outputShape().size()) {
        const auto along = [&](Index axis) {
            return valueAt(m_gridPoints.view(), item % m_gridPoints.shape().batch, axis, pixel.y,
                           pixel.x);
        };
        return normalizedToPixels(pictureSize(),
                                  grid()->options.alignCorners)({along(0), along(1)});
    }
    const Point inTile = m_outline.mapping.value_or(Homography{})(
        {static_cast<double>(pixel.x), static_cast<double>(pixel.y)});
    const Box tile = tiles() ? tiles()->plan.box(item / m_source->pixels.shape().batch) : Box{};
    return {inTile.x + static_cast<double>(tile.x0), inTile.y + static_cast<double>(tile.y0)};
}

} // namespace warplens::binding
