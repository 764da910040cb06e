#include "app/document/moved_values.h"

#include "app/io/nodata.h"
#include "app/io/stored_values.h"
#include "gpu/backend/run_steps.h"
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

/// Whether a pixel of the step's result may be its fill.
bool mayShowFill(const Step& step, Size input) {
    if (const auto* move = step.as<Move>())
        return move->direction == Pixel{1, 1} && !move->transposes &&
               !(input.contains(move->origin) &&
                 input.contains({move->origin.x + step.shape.width - 1,
                                 move->origin.y + step.shape.height - 1}));
    if (const auto* tiles = step.as<TileBatch>())
        return tiles->plan.isPadded();
    if (const auto* sheet = step.as<TileSheet>())
        return sheet->plan.isPadded();
    return step.fill() || step.as<GridStep>();
}

/// The fills that the job's result may show.
std::vector<Fill> fillsOf(const Job& job) {
    std::vector<Fill> fills;
    for (std::size_t i = 0; i < job.steps().size(); ++i) {
        if (const Step& step = job.steps()[i]; mayShowFill(step, job.program().inputOf(i).size()))
            fills.push_back(step.fill() ? *step.fill() : Fill{0});
    }
    return fills;
}

/// A fill is a double within float32's range, and nodata need not be either.
long double exactFill(const Image& source, double fill) {
    return fill == nodataAsFill(source) ? exactNodata(source.facts).value_or(fill) : fill;
}

/// Whether float32 holds the fills as well as the stored type does.
bool fillsSurviveFloat32(const Job& job) {
    const Image& source = job.source();
    for (const Fill& fill : fillsOf(job)) {
        for (const double value : fill) {
            const long double exact = exactFill(source, value);
            if (source.storedType.bytes >= 4 && !source.storedType.isComputedAsStored() &&
                std::isfinite(exact) && static_cast<float>(exact) != exact)
                return false;
        }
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

PaletteEntry colourOfFill(const Fill& fill, const Palette& palette) {
    const auto level = [&](Index channel) {
        return static_cast<std::uint8_t>(
            std::lround(fillFor(fill, std::min<Index>(channel, palette.channels - 1))));
    };
    return PaletteEntry::of(level(0), level(1), level(2), palette.channels == 4 ? level(3) : 255);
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
    return withSampledType(view.type, [&]<class T>(T) {
        for (Index i = 0; i < view.shape.values(); i += view.shape.channels) {
            if (static_cast<Index>(view.values<T>()[i]) == index)
                return true;
        }
        return false;
    });
}

/// The step on other values. If it `picks`, each output is taken from the nearest of them.
Step onOtherValues(Step step, const Shape& input, const Tensor& words, const Fill& fill,
                   bool picks) {
    step.shape.channels = words.shape().channels;
    step.type = words.type();
    std::visit(
        [&](auto& work) {
            if constexpr (requires { work.fill; })
                work.fill = fill;
            if constexpr (requires { work.mode; })
                work.mode = picks ? Interpolation::Nearest : work.mode;
        },
        step.work);
    if (auto* grid = std::get_if<GridStep>(&step.work); grid && picks)
        grid->options.mode = Interpolation::Nearest;
    if (auto* resample = std::get_if<Resample>(&step.work); resample && !picks) {
        const auto factor =
            resample->x.factor
                ? std::optional(Point{*resample->x.factor, resample->y.factor.value_or(1)})
                : std::nullopt;
        *resample = Resample::of(*resample->named, resample->x.options, step.type, input,
                                 step.shape.size(), factor);
    }
    return step;
}

/// Moves one channel of the output. `wordsOf(channel)` gives a channel of the source's item, and
/// `fillOf(step, channel)` a step's fill.
template <class WordsOf, class FillOf>
Timing moveChannel(const Job& job, Backend& backend, Index channel, const WordsOf& wordsOf,
                   const FillOf& fillOf, const Region& region, Index item,
                   const MutableTensorView& output) {
    std::vector<std::pair<std::size_t, Index>> moves;
    for (std::size_t step = job.steps().size(); step-- > 0;) {
        if (const auto* change = job.steps()[step].as<ValueChange>())
            channel =
                change->channels[std::min<Index>(channel, std::ssize(change->channels) - 1)].from;
        else
            moves.emplace(moves.begin(), step, channel);
    }
    const Tensor words = wordsOf(channel);
    std::vector<Step> steps;
    steps.reserve(moves.size());
    for (const auto& [step, own] : moves)
        steps.push_back(onOtherValues(job.steps()[step], job.program().inputOf(step), words,
                                      fillOf(job.steps()[step], own), true));
    return runSteps(backend, words.repeated(job.program().source().shape.batch), steps, item,
                    region, output)
        .timing;
}

/// The words of one channel of one item.
Tensor wordsOfChannel(const StoredArray& values, Index item, Index channel) {
    const Tensor words = values.words();
    const Shape& shape = values.shape();
    if (words.shape().batch != shape.batch)
        return words.item(item * shape.channels + channel);
    const Index count = words.shape().channels / shape.channels;
    return words.item(item).channels(channel * count, count);
}

} // namespace

bool onlyMovesValues(const Job& job) {
    const auto moves = [&](const Step& step) {
        if (const auto* change = step.as<ValueChange>())
            return change->isIncidental || step.picksValues();
        return step.picksValues() ||
               (step.as<Warp>() && landsOnWholePixels(*step.as<Warp>(), job.source()));
    };
    const auto keepsType = [&](const TensorFormat& format) {
        return format.type == job.program().source().type;
    };
    return std::all_of(job.steps().begin(), job.steps().end(), moves) &&
           std::all_of(job.program().formats.begin(), job.program().formats.end(), keepsType);
}

StoredArray movedValues(const Job& job, Backend& backend, const Region& region, Index item) {
    const ValueMover mover(job);
    StoredArray values = mover.allocate(1, region.size());
    mover.moveInto(backend, region, item, values, 0, 0);
    return values;
}

std::shared_ptr<const StoredArray> validityMask(const Job& job, const Region& region) {
    const Image& source = job.source();
    const std::optional<double> nodata = source.indices ? std::nullopt : nodataAsFill(source);
    const auto isNodata = [&](double value) {
        return value == nodata || (nodata && std::isnan(*nodata) && std::isnan(value));
    };
    const std::vector<Fill> fills = fillsOf(job);
    const bool nodataSaysAll =
        onlyMovesValues(job) && std::all_of(fills.begin(), fills.end(), [&](const Fill& fill) {
            return std::all_of(fill.begin(), fill.end(), isNodata);
        });
    if ((!source.facts.mask && (!nodata || nodataSaysAll)) || source.pixels.shape().batch > 1 ||
        firstOn<stage::Yuv>(job.pipeline()))
        return nullptr;

    const StoredArray valid(StoredType::of(PixelType::U8), Shape{1, 1}.withSize(region.size()),
                            "size");
    const MutableTensorView flags = valid.words().mutableView();
    if (source.facts.mask && onlyMovesValues(job)) {
        moveChannel(
            job, *makeBackend(BackendKind::Cpu), 0,
            [&](Index) { return source.facts.mask->words(); },
            [](const Step&, Index) { return Fill{0}; }, region, 0, flags);
        return std::make_shared<const StoredArray>(valid);
    }
    // The same steps on 1 for valid and 0 for the rest give 1 only where all the weight is valid.
    const TensorView pixels = source.pixels.view();
    Tensor ones(PixelType::F32, Shape{1, 1}.withSize(pixels.size()), Packing::Planar);
    parallelRows(ones.shape(), [&](Index, Index y) {
        for (Index x = 0; x < pixels.shape.width; ++x) {
            bool isValid = !source.facts.mask || source.facts.mask->at(0, 0, y, x) != 0;
            for (Index channel = 0; channel < pixels.shape.channels; ++channel)
                isValid =
                    isValid &&
                    !(nodata && (isNodata(valueAt(pixels, 0, channel, y, x)) ||
                                 valueAt(pixels, 0, channel, y, x) == static_cast<float>(*nodata)));
            ones.mutableView().values<float>()[y * pixels.shape.width + x] = isValid ? 1 : 0;
        }
    });
    std::vector<Step> steps;
    for (std::size_t i = 0; i < job.steps().size(); ++i) {
        if (!job.steps()[i].as<ValueChange>())
            steps.push_back(
                onOtherValues(job.steps()[i], job.program().inputOf(i), ones, {0}, false));
    }
    Tensor shares(PixelType::F32, flags.shape, Packing::Planar);
    runSteps(*makeBackend(BackendKind::Reference), ones, steps, 0, region, shares.mutableView());
    for (Index i = 0; i < region.size().area(); ++i)
        flags.values<std::uint8_t>()[i] =
            std::abs(shares.view().values<float>()[i] - 1) < 1e-6F ? 1 : 0;
    return std::make_shared<const StoredArray>(valid);
}

std::optional<ValueMover> ValueMover::ifNeeded(const Job& job) {
    const Image& source = job.source();
    if (!onlyMovesValues(job))
        return std::nullopt;
    if (!source.indices)
        return source.original || !fillsSurviveFloat32(job) || hasFragileFloats(source)
                   ? std::optional(ValueMover(job))
                   : std::nullopt;

    // Indices can be kept only with all their colours' channels, and with one entry for the fill.
    const std::vector<Fill> fills = fillsOf(job);
    if (job.changesValues() ||
        std::adjacent_find(fills.begin(), fills.end(), std::not_equal_to()) != fills.end())
        return std::nullopt;
    const PaletteEntry colour = fills.empty() ? source.facts.palette->at(0)
                                              : colourOfFill(fills.front(), *source.facts.palette);
    const std::optional<Index> index = fills.empty() ? 0 : indexForColour(source, colour);
    return index ? std::optional(ValueMover(job, *index, colour)) : std::nullopt;
}

ValueMover::ValueMover(const Job& job) : m_job(&job), m_values(storedValuesOf(job.source())) {}

ValueMover::ValueMover(const Job& job, Index fillIndex, const PaletteEntry& colour)
    : m_job(&job), m_values(*job.source().indices), m_fillIndex(fillIndex), m_fillColour(colour) {
    if (togglesIndices()) {
        m_values = m_values.cropped(Box::whole(m_values.shape().size()));
        toggleIndices(m_values.words().mutableView(), fillIndex);
    }
}

bool ValueMover::togglesIndices() const {
    return m_fillIndex.value_or(0) != 0 && firstOn<stage::Sample>(m_job->pipeline());
}

StoredArray ValueMover::allocate(Index items, Size size) const {
    const Index channels = m_fillIndex ? m_values.shape().channels : m_job->outputShape().channels;
    const Layout layout =
        m_fillIndex ? (items > 1 ? Layout::NHWC : m_values.layout()) : m_job->outputLayout();
    return {m_values.type(), layout, Shape{items, channels}.withSize(size), "size"};
}

Fill ValueMover::fillWords(const Step& step, Index channel) const {
    const Image& source = m_job->source();
    const auto fillIn = [&](Index own) { return step.fill() ? fillFor(*step.fill(), own) : 0; };
    long double value = 0;
    if (!m_fillIndex) {
        value = exactFill(source, fillIn(channel));
    } else if (channel == 0) {
        value = togglesIndices() ? 0 : *m_fillIndex;
    } else {
        const Palette& palette = *source.facts.palette;
        value = fillIn(palette.channels - 1 + channel) * (std::ldexp(1, palette.bits) - 1) / 255;
    }
    const StoredArray pixel(m_values.type(), Shape{1, 1, 1, 1}, "fill");
    encodeExactly(pixel.type(), value, pixel.address(0, 0, 0, 0));
    const Tensor words = pixel.words();
    Fill fill(words.shape().channels);
    for (Index word = 0; word < std::ssize(fill); ++word)
        fill[word] = valueAt(words.view(), 0, word, 0, 0);
    return fill;
}

Timing ValueMover::moveInto(Backend& backend, const Region& region, Index item,
                            const StoredArray& into, Index intoItem, Index top) const {
    const auto wordsOf = [&](Index channel) {
        return wordsOfChannel(m_values, m_job->itemBefore(0, item), channel);
    };
    const auto fillOf = [&](const Step& step, Index channel) { return fillWords(step, channel); };
    Timing timing;
    for (Index channel = 0; channel < into.shape().channels; ++channel) {
        const MutableTensorView output = wordsOfChannel(into, intoItem, channel)
                                             .mutableView()
                                             .crop({0, top, region.width, region.height});
        timing.add(moveChannel(*m_job, backend, channel, wordsOf, fillOf, region, item, output));
        if (channel == 0 && togglesIndices())
            toggleIndices(output, m_fillIndex.value_or(0));
    }
    return timing;
}

Image ValueMover::toImage(const StoredArray& moved) const {
    const Image& source = m_job->source();
    if (!m_fillIndex) {
        Image image = moved.toImage("size");
        image.facts = source.facts;
        if (m_job->changesValues())
            image.facts = {.nodata = source.facts.nodata, .nodataText = source.facts.nodataText};
        return image;
    }
    FileFacts facts = factsOfIndices(source.facts);
    if (facts.palette->at(*m_fillIndex).bytes() != m_fillColour.bytes() &&
        holdsIndex(moved, *m_fillIndex)) {
        Palette palette = *facts.palette;
        palette.growToHold(*m_fillIndex);
        palette.entries[*m_fillIndex] = m_fillColour;
        facts.palette = std::make_shared<const Palette>(std::move(palette));
    }
    Image image = paletteColours(moved, facts, "size");
    image.layout = m_job->outputLayout();
    return image;
}

} // namespace warplens
