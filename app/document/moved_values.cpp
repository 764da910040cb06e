#include "app/document/moved_values.h"

#include "app/io/nodata.h"
#include "app/io/stored_values.h"
#include "app/resize/resize.h"
#include "gpu/core/parallel.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>

namespace warplens {
namespace {

bool hasOnlyFiniteValues(const Image& image) {
    return !image.storedType.isFloat() || image.isKnownFinite;
}

/// Every other tap then has a weight of 0, which hides it unless it is NaN or infinite.
bool landsOnWholePixels(const Warp& warp, const Image& source) {
    const auto& m = warp.outputToSource.m;
    return std::all_of(m.begin(), m.end(),
                       [](double value) { return value == std::floor(value); }) &&
           std::all_of(warp.fill.begin(), warp.fill.end(),
                       [](double value) { return std::isfinite(value); }) &&
           hasOnlyFiniteValues(source);
}

/// A fill is a double within float32's range, and nodata need not be either.
long double exactFill(const Job& job, Index channel) {
    const double fill = job.fill(channel);
    return fill == nodataAsFill(job.source()) ? exactNodata(job.source().facts).value_or(fill)
                                              : fill;
}

/// Whether float32 holds the fill as well as the stored type does.
bool fillSurvivesFloat32(const Job& job) {
    const Image& source = job.source();
    for (Index channel = 0; channel < source.pixels.shape().channels; ++channel) {
        const long double fill = exactFill(job, channel);
        if (source.storedType.bytes >= 4 && !source.storedType.isComputedAsStored() &&
            std::isfinite(fill) && static_cast<float>(fill) != fill)
            return false;
    }
    return true;
}

/// A kernel may move a float through arithmetic, which can lose the sign of 0 or a NaN's payload.
bool hasFragileFloats(const Image& image) {
    if (!image.storedType.isFloat())
        return false;
    const TensorView pixels = image.pixels.view();
    std::atomic<bool> found{false};
    parallelRows(pixels.shape, [&](Index item, Index y) {
        for (Index channel = 0; channel < pixels.shape.channels; ++channel) {
            const float* row = pixels.values<float>() + pixels.offset(item, channel, y, 0);
            for (Index x = 0; x < pixels.shape.width; ++x) {
                const float value = row[x * pixels.strides.column];
                const auto bits = std::bit_cast<std::uint32_t>(value);
                if (value == 0 ? bits != 0
                               : std::isnan(value) && bits != std::bit_cast<std::uint32_t>(NAN))
                    found = true;
            }
        }
    });
    return found;
}

PaletteEntry fillColour(const Job& job) {
    const Index channels = job.source().facts.palette->channels;
    const auto level = [&](Index channel) {
        return static_cast<std::uint8_t>(std::lround(job.fill(std::min(channel, channels - 1))));
    };
    return PaletteEntry::of(level(0), level(1), level(2), channels == 4 ? level(3) : 255);
}

/// An exclusive or: it exchanges 0 and `index`, and a second call undoes it.
void toggleIndices(const MutableTensorView& indices, Index index) {
    const Shape& shape = indices.shape;
    for (Index row = 0; row < shape.batch * shape.height; ++row) {
        for (Index x = 0; x < shape.width; ++x) {
            std::byte* value = indices.address(row / shape.height, 0, row % shape.height, x);
            for (Index byte = 0; byte < bytesPerValue(indices.type); ++byte)
                value[byte] ^= static_cast<std::byte>(index >> 8 * byte);
        }
    }
}

bool holdsIndex(const StoredArray& indices, Index index) {
    const TensorView view = indices.words().view();
    return withPixelType(view.type, [&]<class T>(T) {
        for (Index i = 0; i < view.shape.values(); i += view.shape.channels) {
            if (static_cast<Index>(view.values<T>()[i]) == index)
                return true;
        }
        return false;
    });
}

StoredArray pixelLike(const StoredArray& values) {
    return {values.type(), values.layout(), {1, values.shape().channels, 1, 1}, "fill"};
}

/// The job's operation on other values, each output taken from the nearest of them.
Timing moveWords(const Job& job, Backend& backend, const Tensor& words, const Fill& fill,
                 const Window& window, const Tensor& grid, const MutableTensorView& output) {
    if (job.grid()) {
        GridSample sample{grid.view(), job.gridOptions()};
        sample.options.mode = Interpolation::Nearest;
        return backend.run(words, sample, Window::whole(window.size()), output);
    }
    if (job.sheet())
        return backend.run(words, TileSheet{job.sheet()->plan, fill}, window, output);
    if (!job.resize()) {
        Warp warp = *job.warp();
        warp.mode = Interpolation::Nearest;
        warp.fill = fill;
        return backend.run(words, warp, window, output);
    }
    Resize resize = *job.resize();
    resize.fill = fill;
    if (traitsOf(resize.behaviour).filter != Filter::Nearest)
        resize.behaviour = Behaviour::TorchNearestExact;
    const auto start = std::chrono::steady_clock::now();
    runResize(words.view(), resize, window, output);
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    return {.kernelMs = taken.count()};
}

} // namespace

bool onlyMovesValues(const Job& job) {
    if (job.storedOutputType() != job.source().storedType)
        return false;
    if (const Resize* resize = job.resize())
        return traitsOf(resize->behaviour).filter == Filter::Nearest ||
               resize->from.size() == resize->to.size();
    if (const Warp* warp = job.warp())
        return warp->mode == Interpolation::Nearest || landsOnWholePixels(*warp, job.source());
    return job.sheet() || job.gridOptions().mode == Interpolation::Nearest;
}

StoredArray movedValues(const Job& job, Backend& backend, const Window& window, Index item) {
    const ValueMover mover(job);
    StoredArray values = mover.allocate(1, window.size());
    mover.moveInto(backend, window, item, values, 0, 0);
    return values;
}

std::shared_ptr<const StoredArray> movedMask(const Job& job, const Window& window) {
    const std::shared_ptr<const StoredArray>& mask = job.source().facts.mask;
    if (!mask)
        return nullptr;
    const StoredArray moved(mask->type(), Shape{1, 1}.withSize(window.size()), "size");
    moveWords(job, *makeBackend(BackendKind::Cpu), mask->words(), {0}, window,
              job.grid() ? job.grid()->generate(window, 0) : Tensor(), moved.words().mutableView());
    return std::make_shared<const StoredArray>(moved);
}

std::optional<ValueMover> ValueMover::ifNeeded(const Job& job) {
    const Image& source = job.source();
    if (!onlyMovesValues(job))
        return std::nullopt;
    if (source.indices) {
        const bool fills = !job.sheet() || job.sheet()->plan.isPadded();
        const std::optional<Index> index = fills ? indexForColour(source, fillColour(job)) : 0;
        return index ? std::optional(ValueMover(job, *index)) : std::nullopt;
    }
    return source.original || !fillSurvivesFloat32(job) || hasFragileFloats(source)
               ? std::optional(ValueMover(job))
               : std::nullopt;
}

ValueMover::ValueMover(const Job& job)
    : m_job(&job), m_values(storedValuesOf(job.source())), m_fill(pixelLike(m_values)) {
    for (Index channel = 0; channel < m_fill.shape().channels; ++channel)
        encodeExactly(m_fill.type(), exactFill(job, channel), m_fill.address(0, channel, 0, 0));
}

ValueMover::ValueMover(const Job& job, Index fillIndex)
    : m_job(&job), m_values(*job.source().indices), m_fill(pixelLike(m_values)),
      m_fillIndex(fillIndex) {
    const Palette& palette = *job.source().facts.palette;
    encodeExactly(m_fill.type(), fillIndex, m_fill.address(0, 0, 0, 0));
    const double toStored = (std::ldexp(1, palette.bits) - 1) / 255;
    for (Index extra = 1; extra < m_fill.shape().channels; ++extra)
        encodeExactly(m_fill.type(), job.fill(palette.channels - 1 + extra) * toStored,
                      m_fill.address(0, extra, 0, 0));
    // A grid sample can only pad with 0, so the fill's index is 0 while it is sampled.
    if (job.grid() && fillIndex != 0) {
        m_values = m_values.cropped(Box::whole(m_values.shape().size()));
        toggleIndices(m_values.words().mutableView(), fillIndex);
    }
}

StoredArray ValueMover::allocate(Index items, Size size) const {
    return {m_values.type(), m_values.layout(),
            Shape{items, m_values.shape().channels}.withSize(size), "size"};
}

Timing ValueMover::moveInto(Backend& backend, const Window& window, Index item,
                            const StoredArray& into, Index intoItem, Index top) const {
    const Tensor source = m_values.words();
    const Tensor fills = m_fill.words();
    const Tensor grid = m_job->grid() ? m_job->grid()->generate(window, item) : Tensor();
    const Index planes = fills.shape().batch;
    Timing timing;
    for (Index plane = 0; plane < planes; ++plane) {
        Fill fill(fills.shape().channels);
        for (Index word = 0; word < std::ssize(fill); ++word)
            fill[word] = valueAt(fills.view(), plane, word, 0, 0);
        const MutableTensorView output = into.words()
                                             .mutableView()
                                             .items(intoItem * planes + plane, 1)
                                             .crop({0, top, window.width, window.height});
        timing.add(moveWords(*m_job, backend, source.item(item * planes + plane), fill, window,
                             grid, output));
        if (!grid.empty() && m_fillIndex.value_or(0) != 0)
            toggleIndices(output, m_fillIndex.value_or(0));
    }
    return timing;
}

Image ValueMover::toImage(const StoredArray& moved) const {
    const Image& source = m_job->source();
    if (!m_fillIndex) {
        Image image = moved.toImage("size");
        image.facts = source.facts;
        return image;
    }
    FileFacts facts = factsOfIndices(source.facts);
    const bool fills = !m_job->sheet() || m_job->sheet()->plan.isPadded();
    if (const PaletteEntry colour = fillColour(*m_job);
        fills && facts.palette->at(*m_fillIndex).bytes() != colour.bytes() &&
        holdsIndex(moved, *m_fillIndex)) {
        Palette palette = *facts.palette;
        palette.growToHold(*m_fillIndex);
        palette.entries[*m_fillIndex] = colour;
        facts.palette = std::make_shared<const Palette>(std::move(palette));
    }
    return paletteColours(moved, facts, "size");
}

} // namespace warplens
