#pragma once

#include "app/document/document.h"
#include "app/document/grid_generator.h"

namespace warplens {

/// The values of one region of one batch item.
struct Piece {
    Tensor values;
    Region region;
    Timing timing{};
    Tensor grid{}; ///< the region's points, if a grid is sampled last
    /// The same values as they are stored, where float32 has rounded them, and what holds those.
    NumberView stored{};
    std::shared_ptr<const void> storedOwner{};

    [[nodiscard]] NumberView numbers() const { return stored.data ? stored : values.view(); }
    /// A band of it, given in the output's coordinates. Both must be at step 1.
    [[nodiscard]] Piece rows(const Region& band) const;
};

/// What a pipeline that ends in `slice` gives.
enum class TileView {
    Sheet, ///< all the tiles side by side, as one image
    Batch
};

/// A pipeline on a source, checked and ready to run. Making one touches no pixels. The window and
/// the command line both compute through it.
class Job {
public:
    /// Refuses a pipeline that cannot be computed or held in memory, naming the stage and the
    /// field.
    Job(SharedImage source, Pipeline pipeline, TileView tiles = TileView::Sheet);
    /// What that side computes.
    explicit Job(const Document& document, int side = 0, TileView tiles = TileView::Sheet);

    /// The same as far as its first `count` steps.
    [[nodiscard]] Job upToStep(std::size_t count) const;

    [[nodiscard]] const Image& source() const { return *m_source; }
    [[nodiscard]] const Pipeline& pipeline() const { return m_pipeline; }
    [[nodiscard]] const Program& program() const { return m_program; }
    [[nodiscard]] const std::vector<Step>& steps() const { return m_program.steps; }

    [[nodiscard]] const Shape& outputShape() const { return m_program.output().shape; }
    [[nodiscard]] PixelType outputType() const { return sampledTypeOf(m_program.output().type); }
    /// What the result is written in. It may be one that `outputType` only stands in for.
    [[nodiscard]] StoredType storedOutputType() const;
    [[nodiscard]] Layout outputLayout() const { return m_program.output().layout; }

    /// Null unless the output is a sheet of tiles.
    [[nodiscard]] const TileSheet* sheet() const;
    /// The last step that decides where a value comes from, if there is one.
    [[nodiscard]] std::optional<std::size_t> lastMove() const;
    /// Null unless that step is a grid's.
    [[nodiscard]] const GridStep* grid() const;
    /// Whether a stage computes on values, other than by blending them.
    [[nodiscard]] bool changesValues() const;
    /// What the stages make of the source's black and white.
    [[nodiscard]] ValueRange rangeAfter(ValueRange source) const;
    /// Which item of that step's input an item of the output comes from.
    [[nodiscard]] Index itemBefore(std::size_t step, Index item) const;

    Piece evaluate(Backend& backend, const Region& region, Index item) const;
    /// The same into memory of the caller's; the piece's `values` stay empty.
    Piece evaluateInto(Backend& backend, const Region& region, Index item,
                       const MutableTensorView& output) const;

    /// The steps from `firstStep` on are computed for each region, from `input`.
    struct Start {
        Tensor input;
        std::size_t firstStep;
    };
    /// What comes before the last step that may read anywhere is computed whole, and kept.
    [[nodiscard]] Start start(Backend& backend, Index item) const;
    [[nodiscard]] std::size_t firstStepOfRegions() const;

private:
    class Checkpoint;

    void requireMemoryForSteps() const;

    SharedImage m_source;
    Pipeline m_pipeline;
    Program m_program;
    std::shared_ptr<Checkpoint> m_checkpoint; ///< null if the regions start from the source
};

} // namespace warplens
