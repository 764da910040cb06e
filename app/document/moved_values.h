// Results that only move values, with every bit. Jobs compute in float32 and in a palette's
// colours, so for such a result the same operation is run again on what the file itself holds.
#pragma once

#include "app/document/job.h"
#include "app/io/palette.h"

namespace warplens {

/// Whether each output value is one of the source's or the fill: slices, nearest sampling, a resize
/// to the same size, and a warp from whole pixels to whole pixels.
bool onlyMovesValues(const Job& job);

/// One item's `window` of such a job's result, in the source's stored type and layout.
StoredArray movedValues(const Job& job, Backend& backend, const Window& window, Index item);

/// The source's mask of valid pixels for `window` of any job's result, in which the fill is not
/// valid. Null if the source has none.
std::shared_ptr<const StoredArray> movedMask(const Job& job, const Window& window);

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
    /// Evaluates `window` of an item into the rows of `into` from `top` on, in its item `intoItem`.
    Timing moveInto(Backend& backend, const Window& window, Index item, const StoredArray& into,
                    Index intoItem, Index top) const;
    /// Moved values as an image, with the source's facts.
    [[nodiscard]] Image toImage(const StoredArray& moved) const;

private:
    ValueMover(const Job& job, Index fillIndex);

    const Job* m_job;
    StoredArray m_values;
    /// One pixel, in the type of the values.
    StoredArray m_fill;
    std::optional<Index> m_fillIndex;
};

} // namespace warplens
