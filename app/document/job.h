#pragma once

#include "app/document/document.h"
#include "app/document/grid_generator.h"
#include "gpu/core/numbers.h"
#include "gpu/reference/footprint.h"

namespace warplens {

/// The values of one window of one batch item.
struct Piece {
    Tensor values;
    Window window;
    Timing timing{};
    Tensor grid{}; ///< the window's points, for a grid sample
    /// The same values as they are stored, where float32 has rounded them, and what holds those.
    NumberView stored{};
    std::shared_ptr<const void> storedOwner{};

    [[nodiscard]] NumberView numbers() const { return stored.data ? stored : values.view(); }
    /// A band of it, given in the output's coordinates. Both must be at step 1.
    [[nodiscard]] Piece rows(const Window& band) const;
};

/// A document's operation, checked and ready to run. Making one touches no pixels. The window and
/// the command line both compute through it.
class Job {
public:
    /// Refuses a document that cannot be computed, naming the field.
    explicit Job(const Document& base, const Variant& variant = {});

    [[nodiscard]] const Image& source() const { return *m_source; }
    /// Slices count as one sheet of all the tiles.
    [[nodiscard]] const Shape& outputShape() const { return m_outputShape; }

    [[nodiscard]] PixelType outputType() const;
    /// What the result is written in. It may be one that `outputType` only stands in for.
    [[nodiscard]] StoredType storedOutputType() const;
    /// `Round` wherever the document's choice does not apply.
    [[nodiscard]] Rounding rounding() const { return m_rounding; }

    /// Each is null for the other operations.
    [[nodiscard]] const Warp* warp() const { return std::get_if<Warp>(&m_operation); }
    /// While this is set, `warp` only says where the resize samples.
    [[nodiscard]] const Resize* resize() const { return m_resize ? &*m_resize : nullptr; }
    [[nodiscard]] const TileSheet* sheet() const { return std::get_if<TileSheet>(&m_operation); }
    [[nodiscard]] const GridGenerator* grid() const { return m_grid.get(); }
    [[nodiscard]] const GridOptions& gridOptions() const {
        return std::get<GridSample>(m_operation).options;
    }

    [[nodiscard]] bool alignsCorners() const { return m_alignsCorners; }

    Piece evaluate(Backend& backend, const Window& window, Index item) const;
    /// The same into memory of the caller's; the piece's `values` stay empty.
    Piece evaluateInto(Backend& backend, const Window& window, Index item,
                       const MutableTensorView& output) const;

    [[nodiscard]] reference::Footprint footprint(Pixel output, Index item) const;
    /// What lies beyond the source's edge, tap by tap.
    [[nodiscard]] WarpPadding surroundPadding() const;
    [[nodiscard]] double fill(Index channel) const;

private:
    struct FloatCopy;

    /// One item, in the type that it is sampled in.
    [[nodiscard]] Tensor sampledPixels(Index item) const;
    Piece sample(Backend& backend, const Window& window, Index item,
                 const MutableTensorView& output) const;

    SharedImage m_source;
    std::shared_ptr<FloatCopy> m_floatCopy; ///< null unless an integer source is sampled in float32
    Rounding m_rounding = Rounding::Round;
    std::optional<Resize> m_resize;
    Operation m_operation; ///< a grid sample's grid is left empty, and made for each window
    std::shared_ptr<const GridGenerator> m_grid;
    Shape m_outputShape;
    bool m_alignsCorners = false;
};

} // namespace warplens
