#pragma once

#include "gpu/fusion/fused_pass.h"

namespace warplens::cpu {

/// The picture that a sampler reads, a row at a time. YUV is decoded only where it is asked for.
/// One belongs to one thread.
class RowSource {
public:
    explicit RowSource(const TensorView& picture) : m_picture(picture) {}
    /// `tile` is the origin of the tile to read, in the one item of `frame`.
    RowSource(const FusedPass& pass, const Frame& frame, Pixel tile);

    [[nodiscard]] PixelType type() const { return m_picture.type; }
    [[nodiscard]] const Shape& shape() const { return m_picture.shape; }

    /// Each of these lasts until the next call.
    TensorView rows(Index first, Index count);
    TensorView interleavedRow(Index y);

private:
    MutableTensorView room(Index rows);

    /// For YUV it has no data.
    TensorView m_picture;
    const YuvDecode* m_yuv = nullptr;
    YuvPlanes m_planes{};
    Region m_region{};
    std::vector<float> m_room;
};

/// Writes bands of a resize's rows, which it is asked for from the top down. One belongs to one
/// thread.
class BandResizer {
public:
    BandResizer() = default;
    BandResizer(const BandResizer&) = delete;
    BandResizer& operator=(const BandResizer&) = delete;
    virtual ~BandResizer() = default;

    virtual void write(Index firstRow, const MutableTensorView& band) = 0;
};

} // namespace warplens::cpu
