#include "gpu/cpu/row_source.h"

#include "gpu/cpu/passes.h"

namespace warplens::cpu {

RowSource::RowSource(const FusedPass& pass, const Frame& frame, Pixel tile) {
    const PixelMap load = PixelMap{tile} * pass.load;
    if (!pass.yuv) {
        m_picture = load.viewOf(frame.pixels, pass.loadedSize);
        return;
    }
    m_picture = {nullptr, pass.loadedType, Shape{1, 3}.withSize(pass.loadedSize), {}};
    m_yuv = &*pass.yuv;
    m_planes = frame.planesFor(*m_yuv);
    m_region = {load.origin.x, load.origin.y, pass.loadedSize.width, 0, load.perColumn.x};
}

MutableTensorView RowSource::room(Index rows) {
    auto view = MutableTensorView::packed(nullptr, type(), shape().withSize({shape().width, rows}),
                                          Packing::Interleaved);
    m_room.resize(ceilDiv(view.spanBytes(), sizeof(float)));
    view.data = reinterpret_cast<std::byte*>(m_room.data());
    return view;
}

TensorView RowSource::rows(Index first, Index count) {
    if (!m_yuv)
        return m_picture.crop({0, first, shape().width, count});
    const MutableTensorView decoded = room(count);
    decodeYuv(m_planes, *m_yuv,
              {m_region.x, m_region.pixelY(first), m_region.width, count, m_region.step}, decoded);
    return decoded;
}

TensorView RowSource::interleavedRow(Index y) {
    const TensorView row = rows(y, 1);
    if (row.hasInterleavedRows())
        return row;
    const MutableTensorView gathered = room(1);
    copyValues(row, gathered);
    return gathered;
}

} // namespace warplens::cpu
