#include "app/document/job.h"

#include "app/document/stored_numbers.h"
#include "app/io/yuv_guess.h"
#include "gpu/backend/run_steps.h"
#include "gpu/core/memory_budget.h"

#include <list>
#include <mutex>

namespace warplens {

Piece Piece::rows(const Region& band) const {
    const Region part{0, band.y - region.y, band.width, band.height};
    return {values.crop(part),
            band,
            {},
            grid.empty() ? Tensor() : grid.crop(part),
            stored.data ? stored.crop(part) : NumberView(),
            storedOwner};
}

/// The whole result of a job's first steps. It is made when it is first needed, and shared by the
/// jobs that begin alike, so that a drag on a later stage makes it once.
class Job::Checkpoint {
public:
    Checkpoint(SharedImage source, std::span<const Step> steps)
        : m_source(std::move(source)), m_steps(steps.begin(), steps.end()) {}

    static std::shared_ptr<Checkpoint> shared(const SharedImage& source,
                                              std::span<const Step> steps) {
        static std::mutex mutex;
        static std::list<std::weak_ptr<Checkpoint>> living;
        const std::scoped_lock lock(mutex);
        living.remove_if([](const auto& known) { return known.expired(); });
        for (const auto& known : living) {
            auto held = known.lock();
            if (held && held->m_source == source &&
                std::equal(steps.begin(), steps.end(), held->m_steps.begin(), held->m_steps.end()))
                return held;
        }
        auto made = std::make_shared<Checkpoint>(source, steps);
        living.push_back(made);
        return made;
    }

    /// Each backend computes its own, or a fault in those steps would show on neither side.
    Tensor result(Backend& backend, Index item) {
        Held& held = m_held[static_cast<int>(backend.kind())];
        const std::scoped_lock lock(held.mutex);
        if (held.pixels.empty() || held.item != item) {
            held.pixels = {};
            const Step& last = m_steps.back();
            Tensor pixels(last.type, Shape{1, last.shape.channels}.withSize(last.shape.size()),
                          packingAfter(m_source->pixels.view()));
            runSteps(backend, m_source->pixels, m_steps, item, Region::whole(pixels.size()),
                     pixels.mutableView());
            held.pixels = pixels;
            held.item = item;
        }
        return held.pixels;
    }

private:
    struct Held {
        std::mutex mutex;
        Tensor pixels;
        Index item = 0;
    };

    SharedImage m_source;
    std::vector<Step> m_steps;
    std::array<Held, 3> m_held;
};

Job::Job(SharedImage source, Pipeline pipeline, TileView tiles)
    : m_source(std::move(source)), m_pipeline(std::move(pipeline)) {
    if (!m_source)
        refuse("source", "no image is open");
    const auto decoding =
        std::find_if(m_pipeline.begin(), m_pipeline.end(), std::mem_fn(&Stage::isOn));
    try {
        if (decoding != m_pipeline.end() && decoding->as<stage::Yuv>())
            requireWholeFrames(*m_source, decoding->as<stage::Yuv>()->format);
    } catch (const Error& error) {
        throw inStage(error, decoding - m_pipeline.begin(), decoding->name());
    }
    m_program = lower(m_pipeline, factsOf(*m_source));
    const auto last = std::find_if(m_pipeline.rbegin(), m_pipeline.rend(),
                                   [](const Stage& stage) { return stage.isOn; });
    if (tiles == TileView::Sheet && last != m_pipeline.rend() && last->as<stage::Slice>()) {
        Step& step = m_program.steps.back();
        const TileBatch batch = std::get<TileBatch>(step.work);
        TensorFormat sheet = m_program.formats[step.stage];
        sheet.shape = step.shape = sheet.shape.withSize(batch.plan.sheetSize());
        step.work = TileSheet{batch.plan, batch.fill};
        m_program.formats.back() = sheet;
    }
    requireMemoryForSteps();
    if (const std::size_t first = firstStepOfRegions(); first > 0)
        m_checkpoint = Checkpoint::shared(m_source, std::span(steps()).first(first));
}

Job::Job(const Document& document, int side, TileView tiles)
    : Job(document.source.image, document.computedBy(side), tiles) {}

void Job::requireMemoryForSteps() const {
    for (const Step& step : steps()) {
        const bool isLast = &step == &steps().back();
        try {
            // Tiles are written a few at a time, and what lies between steps is held for one item.
            if (!step.as<TileSheet>())
                requireMemory(step.type,
                              isLast ? step.shape
                                     : Shape{1, step.shape.channels}.withSize(step.shape.size()),
                              "size");
        } catch (const Error& error) {
            throw inStage(error, step.stage, m_pipeline[step.stage].name());
        }
    }
}

Job Job::upToStep(std::size_t count) const {
    Job shorter = *this;
    if (count == steps().size())
        return shorter;
    shorter.m_program.steps.resize(count);
    if (count == 0)
        shorter.m_program.formats.back() = m_program.source();
    else
        shorter.m_program.formats.back() = {steps()[count - 1].shape,
                                            numberTypeOf(steps()[count - 1].type), Layout::NHWC};
    const std::size_t first = shorter.firstStepOfRegions();
    shorter.m_checkpoint =
        first == 0 ? nullptr : Checkpoint::shared(m_source, std::span(steps()).first(first));
    return shorter;
}

StoredType Job::storedOutputType() const {
    return storedTypeOf(m_program.output().type);
}

const TileSheet* Job::sheet() const {
    return steps().empty() ? nullptr : steps().back().as<TileSheet>();
}

std::optional<std::size_t> Job::lastMove() const {
    for (std::size_t step = steps().size(); step-- > 0;) {
        if (!steps()[step].as<ValueChange>())
            return step;
    }
    return std::nullopt;
}

const GridStep* Job::grid() const {
    const std::optional<std::size_t> step = lastMove();
    return step ? steps()[*step].as<GridStep>() : nullptr;
}

bool Job::changesValues() const {
    return std::any_of(steps().begin(), steps().end(), [](const Step& step) {
        const auto* change = step.as<ValueChange>();
        // Alpha is multiplied in only for the length of a resize.
        const bool isPassing =
            change && (change->isIncidental || change->mix == ChannelMix::MultiplyAlpha ||
                       change->mix == ChannelMix::DivideAlpha);
        return step.as<YuvDecode>() || (change && !isPassing);
    });
}

ValueRange Job::rangeAfter(ValueRange source) const {
    std::vector<ValueRange> ranges(m_program.source().shape.channels, source);
    for (const Step& step : steps()) {
        if (step.as<YuvDecode>()) {
            const double gain = step.type == m_source->pixels.type() ? 1 : 255.0 / 65535;
            ranges.assign(3, {ranges[0].lowest * gain, ranges[0].highest * gain});
        } else if (const auto* change = step.as<ValueChange>()) {
            std::vector<ValueRange> next;
            for (const ChannelRule& rule : change->channels) {
                const auto mapped = [&](double value) {
                    return (value / rule.divide - rule.mean) / rule.deviation + change->finish.zero;
                };
                next.push_back(
                    {mapped(ranges[rule.from].lowest), mapped(ranges[rule.from].highest)});
            }
            ranges = next;
        }
    }
    // One range serves all channels, and runs the way that the first one's does.
    const bool rises = ranges[0].lowest <= ranges[0].highest;
    ValueRange all{HUGE_VAL, -HUGE_VAL};
    for (const ValueRange& range : ranges)
        all = {std::min({all.lowest, range.lowest, range.highest}),
               std::max({all.highest, range.lowest, range.highest})};
    return rises ? all : ValueRange{all.highest, all.lowest};
}

Index Job::itemBefore(std::size_t step, Index item) const {
    // Item t·N + n of a slice is tile t of item n.
    return item % m_program.inputOf(step).batch;
}

std::size_t Job::firstStepOfRegions() const {
    for (std::size_t step = steps().size(); step-- > 0;) {
        if (steps()[step].needsWholeInput())
            return step;
    }
    return 0;
}

Job::Start Job::start(Backend& backend, Index item) const {
    if (!m_checkpoint)
        return {m_source->pixels, 0};
    const std::size_t first = firstStepOfRegions();
    return {m_checkpoint->result(backend, itemBefore(first, item))
                .repeated(m_program.inputOf(first).batch),
            first};
}

Piece Job::evaluate(Backend& backend, const Region& region, Index item) const {
    Tensor values(outputType(), Shape{1, outputShape().channels}.withSize(region.size()),
                  packingAfter(m_source->pixels.view()));
    Piece piece = evaluateInto(backend, region, item, values.mutableView());
    piece.values = values;
    return piece;
}

Piece Job::evaluateInto(Backend& backend, const Region& region, Index item,
                        const MutableTensorView& output) const {
    const auto [input, firstStep] = start(backend, item);
    const StepsRun run =
        runSteps(backend, input, std::span(steps()).subspan(firstStep), item, region, output);
    return {{}, region, run.timing, run.grid};
}

} // namespace warplens
