// Results that only move values, with every bit. Jobs compute in float32 and in a palette's
// colours, so for such a result the same steps are run again on what the file itself holds.
#pragma once

#include "app/document/job.h"
#include "app/io/palette.h"

namespace warplens {

/// Whether each output value is one of the source's or the fill: after crops, flips, slices, a
/// choice of channels, nearest sampling, and a warp from whole pixels to whole pixels.
bool onlyMovesValues(const Job& job);

/// One item's `region` of such a job's result, in the source's stored type and layout.
StoredArray movedValues(const Job& job, Backend& backend, const Region& region, Index item);

/// Which pixels of `region` of any job's result are valid: those that take nothing from a fill,
/// from nodata, or from what the source's own mask leaves out. Null where the result's nodata value
/// says all of that.
std::shared_ptr<const StoredArray> validityMask(const Job& job, const Region& region);

/// Moves a source's stored values, or its palette's indices, as a job moves its pixels. The job
/// must outlive it.
class ValueMover {
public:
    /// Nothing if the job blends values, or if its own pixels lose nothing.
    static std::optional<ValueMover> ifNeeded(const Job& job);
    /// Moves the stored values, whether or not the pixels would do.
    explicit ValueMover(const Job& job);

    /// Room for `items` results of this size.
    [[nodiscard]] StoredArray allocate(Index items, Size size) const;
    /// Evaluates `region` of an item into the rows of `into` from `top` on, in its item `intoItem`.
    Timing moveInto(Backend& backend, const Region& region, Index item, const StoredArray& into,
                    Index intoItem, Index top) const;
    /// Moved values as an image, with the source's facts.
    [[nodiscard]] Image toImage(const StoredArray& moved) const;

private:
    ValueMover(const Job& job, Index fillIndex, const PaletteEntry& colour);

    /// A grid can only pad with 0, so the fill's index changes places with 0 while it is sampled.
    [[nodiscard]] bool togglesIndices() const;
    /// The words of a step's fill, in one channel of that step.
    [[nodiscard]] Fill fillWords(const Step& step, Index channel) const;

    const Job* m_job;
    StoredArray m_values;
    /// For a palette's indices: the entry that stands for the fill.
    std::optional<Index> m_fillIndex;
    PaletteEntry m_fillColour{};
};

} // namespace warplens
