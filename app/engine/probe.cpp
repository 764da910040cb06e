#include "app/engine/probe.h"

#include "app/engine/trace.h"
#include "app/io/stored_array.h"
#include "gpu/reference/reference.h"

#include <cmath>

namespace warplens {
namespace {

/// The first side's lane then gets to the steps that the two share. Were they begun here, on a lane
/// that gives way, a drag would wait for them.
constexpr std::array kSecondSideFirst{1, 0};

std::vector<double> valuesOf(const Piece& pixel) {
    std::vector<double> values;
    for (Index channel = 0; channel < pixel.values.shape().channels; ++channel)
        values.push_back(valueAt(pixel.values.view(), 0, channel, 0, 0));
    return values;
}

/// The step's input around its taps, under its padding.
Picture surroundOf(const Job& job, const TracedStep& traced, Backend& backend,
                   const Display& display) {
    constexpr Index kSide = PixelProbe::kSurroundSide;
    const auto origin = [](const reference::AxisTaps& axis) {
        return axis.taps[0].position - (kSide - axis.count) / 2;
    };
    const Region region{origin(traced.footprint.x), origin(traced.footprint.y), kSide, kSide};
    const Job input = job.upToStep(traced.step);
    const Shape& shape = input.outputShape();
    const Fill* fill = job.steps()[traced.step].fill();
    Tensor values(PixelType::F32, Shape{1, shape.channels}.withSize(region.size()),
                  Packing::Planar);
    const MutableTensorView& cells = values.mutableView();
    for (Index i = 0; i < kSide * kSide; ++i) {
        const Pixel at{reference::padIndex(region.x + i % kSide, shape.width, traced.padding),
                       reference::padIndex(region.y + i / kSide, shape.height, traced.padding)};
        const std::vector<double> read =
            shape.size().contains(at)
                ? valuesOf(input.evaluate(backend, {at.x, at.y, 1, 1},
                                          job.itemBefore(traced.step, traced.item)))
            : fill ? *fill
                   : Fill{0};
        for (Index channel = 0; channel < shape.channels; ++channel)
            cells.values<float>()[cells.offset(0, channel, i / kSide, i % kSide)] =
                static_cast<float>(fillFor(read, channel));
    }
    return render(values, region, displayAfter(input, display));
}

Point sampledPoint(const TracedStep& traced) {
    return {traced.footprint.x.padded, traced.footprint.y.padded};
}

bool keepsPositions(const Step& step) {
    return step.as<ValueChange>() || step.as<YuvDecode>();
}

/// The first step after the shown input that moves pixels, if the way gets that far.
const TracedStep* firstMoveAfter(const Job& shownInput, const Job& job,
                                 const std::vector<TracedStep>& way) {
    const std::size_t shown = shownInput.steps().size();
    if (shown > job.steps().size() ||
        job.program().inputOf(shown).size() != shownInput.outputShape().size())
        return nullptr; // the side has other stages
    for (std::size_t step = shown; step < job.steps().size(); ++step) {
        const std::size_t place = job.steps().size() - 1 - step;
        if (!keepsPositions(job.steps()[step]) || place == 0)
            return place < way.size() ? &way[place] : nullptr;
    }
    return nullptr;
}

std::vector<ProbeHop> hopsAlong(const Job& job, const std::vector<TracedStep>& way,
                                Backend& backend) {
    std::vector<ProbeHop> hops;
    std::optional<std::size_t> stage;
    for (const TracedStep& traced : way) {
        const Step& step = job.steps()[traced.step];
        if (std::exchange(stage, step.stage) != step.stage) {
            const Piece value =
                job.upToStep(traced.step + 1)
                    .evaluate(backend, {traced.pixel.x, traced.pixel.y, 1, 1}, traced.item);
            hops.push_back({std::string(job.pipeline()[step.stage].name()), traced.pixel,
                            valuesOf(value), sampledPoint(traced)});
        }
        if (!traced.nearest)
            hops.back().from.reset();
        else if (!keepsPositions(step))
            hops.back().from = sampledPoint(traced);
    }
    return hops;
}

const TracedStep* mainSamplerOf(const Job& job, const std::vector<TracedStep>& way) {
    const TracedStep* found = nullptr;
    for (const TracedStep& traced : way) {
        const Step& step = job.steps()[traced.step];
        found = keepsPositions(step) ? found : &traced;
        if (found == &traced && !step.picksValues())
            break;
    }
    return found;
}

void describeTaps(const Job& job, const TracedStep& traced, PixelProbe& probe) {
    const Step& step = job.steps()[traced.step];
    const Stage& stage = job.pipeline()[step.stage];
    probe.hasTaps = true;
    probe.sampler = stage.name();
    probe.sourceSize = job.program().inputOf(traced.step).size();
    probe.footprint = traced.footprint;
    probe.widestReach = traced.reach;
    if (const auto* grid = step.as<GridStep>()) {
        probe.alignCorners = grid->options.alignCorners;
        probe.normalized = generatorOf(*grid).pointsAt({&traced.pixel, 1}, traced.item).front();
    } else if (const auto* warp = stage.as<stage::Warp>()) {
        probe.alignCorners = warp->convention == Convention::ThetaAligned;
        probe.normalized = pixelsToNormalized(probe.sourceSize, probe.alignCorners)(
            {traced.footprint.x.coordinate, traced.footprint.y.coordinate});
    }
}

std::vector<long double> originalsAt(const SharedImage& image, Index item, Pixel pixel) {
    std::vector<long double> values;
    if (!image || !image->original || !image->pixels.size().contains(pixel))
        return values;
    const Shape& shape = image->pixels.shape();
    for (Index channel = 0; channel < shape.channels; ++channel)
        values.push_back(
            image->original->at(std::min(item, shape.batch - 1), channel, pixel.y, pixel.x));
    return values;
}

} // namespace

std::optional<Point> traceToInput(const Job& job, const Job& shownInput, Pixel pixel, Index item) {
    const std::vector<TracedStep> way = traceBack(job, pixel, item);
    const TracedStep* first = firstMoveAfter(shownInput, job, way);
    return first ? std::optional(sampledPoint(*first)) : std::nullopt;
}

PixelProbe probePixel(const Comparison& comparison, const Job& shownInput, Backends& backends,
                      Pixel pixel, Index item, const Display& display) {
    PixelProbe probe;
    probe.pixel = pixel;
    std::array<Piece, 2> pieces;
    for (const int side : kSecondSideFirst) {
        Backend* backend = comparison.backend(side, backends);
        pieces[side] = comparison.evaluate(side, backend, {pixel.x, pixel.y, 1, 1}, item);
        probe.labels[side] = comparison.label(side, backend);
        probe.values[side] = valuesOf(pieces[side]);
    }
    const PieceVerdict found = comparison.compare(pieces[0], pieces[1], item);
    probe.difference = found.map.cells.front();
    probe.bound = found.verdict.boundAtWorst;

    const Document& document = comparison.document();
    for (const int side : {0, 1}) {
        if (!document.sides[side].pipeline)
            probe.originals[side] = originalsAt(document.sides[side].file.image, item, pixel);
    }

    probe.side = document.sides[0].isFile() ? 1 : 0;
    const Job& job = comparison.job(probe.side);
    Backend& reference = backends.nearest(BackendKind::Reference);
    const std::vector<TracedStep> way = traceBack(job, pixel, item);
    probe.hops = hopsAlong(job, way, reference);
    const TracedStep* first = firstMoveAfter(shownInput, job, way);
    if (first)
        probe.inShownInput = sampledPoint(*first);
    const TracedStep* sampler = mainSamplerOf(job, way);
    if (!sampler)
        return probe;
    describeTaps(job, *sampler, probe);
    probe.tapsAreInShownInput = sampler == first;
    if (probe.footprint.isNotANumber())
        return probe;
    probe.surround = surroundOf(job, *sampler, reference, display);
    for (const auto& row : probe.footprint.y) {
        for (const auto& column : probe.footprint.x)
            probe.tapOriginals.push_back(originalsAt(
                reference::readsFill(column, row) || sampler->step > 0 ? nullptr
                                                                       : document.source.image,
                job.itemBefore(0, item), {column.source, row.source}));
    }
    return probe;
}

LineProfile profileLine(const Comparison& comparison, Backends& backends, const Region& line,
                        Index item, Index channel) {
    LineProfile profile{line, line.width == 1 && line.height > 1, channel, {}, {}};
    for (const int side : kSecondSideFirst) {
        Backend* backend = comparison.backend(side, backends);
        profile.labels[side] = comparison.label(side, backend);
        const Piece piece = comparison.evaluate(side, backend, line, item);
        for (Index i = 0; i < line.width * line.height; ++i)
            profile.values[side].push_back(
                valueAt(piece.values.view(), 0, channel, i / line.width, i % line.width));
    }
    return profile;
}

} // namespace warplens
