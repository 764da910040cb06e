// A bilinear 8-bit warp at the pixels of a lattice, with the bits that byte_warp.cpp gives them.
//
// Most of a tile's box would go unread here, so the taps come straight from the source.

#include "gpu/cpu/byte_box.h"
#include "gpu/cpu/operations.h"

#include <cstring>
#include <hwy/cache_control.h>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/cpu/byte_lattice_warp.cpp"
#include <hwy/foreach_target.h>

#include "gpu/cpu/byte_blend-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {
#if HWY_TARGET == HWY_SCALAR

bool warpByteLattice(const TensorView&, const Warp&, const Lattice&, const MutableTensorView&) {
    return false;
}

#else

/// Writes strips of the lattice that are a tile's side wide, as that is what is blended at a time.
template <int Channels>
class StripWarper {
public:
    /// `source` is one item.
    StripWarper(const TensorView& source, const Warp& warp, const Lattice& lattice)
        : m_source(source), m_lattice(lattice),
          m_u(warp.outputToSource.m.data(), {source.shape.width, warp.padding}),
          m_v(warp.outputToSource.m.data() + 3, {source.shape.height, warp.padding}),
          m_padsWithFill(warp.padding == WarpPadding::Constant) {
        for (Index channel = 0; channel < source.shape.channels; ++channel)
            m_fill.push_back(static_cast<std::uint8_t>(fillFor(warp.fill, channel)));
    }

    /// `output` is the strip that starts at this column of the lattice.
    void write(Index firstColumn, const MutableTensorView& output) {
        startStrip(firstColumn, static_cast<int>(output.shape.width));
        // A row's taps are asked for a turn early, as nearly all of them miss the cache.
        locate(0, m_rows[0]);
        for (Index row = 0; row < output.shape.height; ++row) {
            if (row + 1 < output.shape.height)
                locate(row + 1, m_rows[(row + 1) % 2]);
            for (Index channel = 0; channel < output.shape.channels; channel += Channels)
                writeRow(m_rows[row % 2], channel,
                         output.values<std::uint8_t>() + output.offset(0, channel, row, 0));
        }
    }

private:
    /// What is loaded of each of a pixel's two rows.
    static constexpr int kHalfCell = kCellBytes<Channels> / 2;
    static constexpr Index kOnlyFill = -1;
    static constexpr Index kPadded = -2;

    struct LocatedRow {
        HWY_ALIGN std::int16_t across[kTileSide] = {};
        HWY_ALIGN std::int16_t down[kTileSide] = {};
        /// Of the first tap in its plane, or one of the two marks.
        Index offsets[kTileSide] = {};
        /// The first tap, where it is marked as padded.
        Pixel corners[kTileSide];
    };

    /// The strip's columns that lie in one column of tiles.
    struct TileColumn {
        Index x = 0;
        int end = 0;
        BoxAxis::Place u{};
        BoxAxis::Place v{};
    };

    void startStrip(Index firstColumn, int width) {
        m_width = width;
        m_tileY = -1;
        m_tiles.clear();
        for (int i = 0; i < width; ++i) {
            const Index x = m_lattice.pixelX(firstColumn + i);
            const auto inTile = static_cast<int>(x % kTileSide);
            m_alongU[i] = m_u.along(inTile);
            m_alongV[i] = m_v.along(inTile);
            if (m_tiles.empty() || m_tiles.back().x != x - inTile)
                m_tiles.push_back({x - inTile});
            m_tiles.back().end = i + 1;
        }
    }

    HWY_INLINE void locate(Index row, LocatedRow& located) {
        const Index y = m_lattice.pixelY(row);
        const Index inTile = y % kTileSide;
        const bool entersTiles = std::exchange(m_tileY, y - inTile) != y - inTile;
        const auto* plane = m_source.values<std::uint8_t>();
        const Index rowBytes = m_source.strides.row;
        const Size size = m_source.size();
        // Of the first tap, so that both loads stay within their rows.
        const auto columnsInside = static_cast<std::uint64_t>(
            std::max<Index>(size.width + 1 - ceilDiv(kHalfCell, Channels), 0));
        const auto rowsInside = static_cast<std::uint64_t>(size.height - 1);
        int i = 0;
        for (TileColumn& tile : m_tiles) {
            if (entersTiles) {
                tile.u = m_u.place({tile.x, m_tileY});
                tile.v = m_v.place({tile.x, m_tileY});
            }
            const Index startU = tile.u.start * kFractionOne + m_u.rowStart(tile.u, inTile);
            const Index startV = tile.v.start * kFractionOne + m_v.rowStart(tile.v, inTile);
            for (const int end = tile.end; i < end; ++i) {
                const Index u = startU + m_alongU[i];
                const Index v = startV + m_alongV[i];
                located.across[i] = fractionOf(u);
                located.down[i] = fractionOf(v);
                const Pixel tap{u >> kFractionBits, v >> kFractionBits};
                if (HWY_LIKELY(static_cast<std::uint64_t>(tap.x) < columnsInside &&
                               static_cast<std::uint64_t>(tap.y) < rowsInside)) {
                    const Index offset = tap.y * rowBytes + tap.x * Channels;
                    located.offsets[i] = offset;
                    // A load may lie across two cache lines.
                    for (const Index byte : {Index{0}, Index{kHalfCell - 1}}) {
                        hwy::Prefetch(plane + offset + byte);
                        hwy::Prefetch(plane + offset + rowBytes + byte);
                    }
                } else if (m_padsWithFill && (tap.x < -1 || tap.x >= size.width || tap.y < -1 ||
                                              tap.y >= size.height)) {
                    located.offsets[i] = kOnlyFill;
                } else {
                    located.offsets[i] = kPadded;
                    located.corners[i] = tap;
                }
            }
        }
    }

    HWY_INLINE void writeRow(const LocatedRow& located, Index channel, std::uint8_t* out) {
        const auto* plane = m_source.values<std::uint8_t>() + m_source.offset(0, channel, 0, 0);
        const Index rowBytes = m_source.strides.row;
        const std::uint8_t* fill = &m_fill[channel];
        std::uint8_t onlyFill[kCellBytes<Channels>];
        for (int i = 0; i < kCellBytes<Channels>; ++i)
            onlyFill[i] = fill[i / 2 % Channels];
        const hn::FixedTag<std::uint8_t, kCellBytes<Channels>> whole;
        const hn::Half<decltype(whole)> half;
        for (int i = 0, width = m_width; i < width; ++i) {
            auto* cell = reinterpret_cast<std::uint8_t*>(m_cells + cellOf<Channels>(i));
            const Index offset = located.offsets[i];
            if (HWY_LIKELY(offset >= 0)) {
                const auto above = hn::ZeroExtendVector(whole, hn::LoadU(half, plane + offset));
                const auto below =
                    hn::ZeroExtendVector(whole, hn::LoadU(half, plane + offset + rowBytes));
                hn::StoreU(hn::InterleaveLower(whole, above, below), whole, cell);
            } else if (offset == kOnlyFill) {
                std::memcpy(cell, onlyFill, sizeof onlyFill);
            } else {
                copyPadded(plane, fill, located.corners[i], cell);
            }
        }
        std::uint8_t blended[kTileSide * Channels];
        blendCells<Channels>(m_cells, located.across, located.down,
                             m_width == kTileSide ? out : blended);
        if (m_width != kTileSide)
            std::memcpy(out, blended, Index{m_width} * Channels);
    }

    HWY_NOINLINE void copyPadded(const std::uint8_t* plane, const std::uint8_t* fill, Pixel corner,
                                 std::uint8_t* cell) const {
        const Index columns[2] = {m_u.pad(corner.x), m_u.pad(corner.x + 1)};
        for (int j = 0; j < 2; ++j) {
            const Index row = m_v.pad(corner.y + j);
            for (int i = 0; i < 2; ++i) {
                const std::uint8_t* tap =
                    row < 0 || columns[i] < 0
                        ? fill
                        : plane + row * m_source.strides.row + columns[i] * Channels;
                for (int c = 0; c < Channels; ++c)
                    cell[2 * (i * Channels + c) + j] = tap[c];
            }
        }
    }

    LocatedRow m_rows[2];
    HWY_ALIGN std::int16_t m_cells[kTileSide * kCellBytes<Channels> / 2] = {};
    TensorView m_source;
    Lattice m_lattice;
    BoxAxis m_u;
    BoxAxis m_v;
    std::vector<std::uint8_t> m_fill;
    std::vector<TileColumn> m_tiles;
    /// The top of the tiles whose places those hold.
    Index m_tileY = -1;
    /// The way from the start of its tile's row to each column of the strip.
    int m_alongU[kTileSide] = {};
    int m_alongV[kTileSide] = {};
    int m_width = 0;
    bool m_padsWithFill;
};

template <int Channels>
void warpStrips(const TensorView& source, const Warp& warp, const Lattice& lattice,
                const MutableTensorView& output) {
    StripWarper<Channels> warper(source, warp, lattice);
    const auto [width, height] = output.size();
    for (Index column = 0; column < width; column += kTileSide)
        warper.write(column,
                     output.crop({column, 0, std::min<Index>(kTileSide, width - column), height}));
}

bool warpByteLattice(const TensorView& source, const Warp& warp, const Lattice& lattice,
                     const MutableTensorView& output) {
    return withCellChannels(source, output, [&](auto channels) HWY_ATTR {
        warpStrips<decltype(channels)::value>(source, warp, lattice, output);
    });
}

#endif
} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warplens::cpu {

HWY_EXPORT(warpByteLattice);

bool tryByteWarp(const TensorView& source, const Warp& warp, const Lattice& lattice,
                 const MutableTensorView& output) {
    return suitsByteBoxes(source, warp, lattice.region) &&
           HWY_DYNAMIC_DISPATCH(warpByteLattice)(source, warp, lattice, output);
}

} // namespace warplens::cpu
#endif
