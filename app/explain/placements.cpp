#include "app/explain/placements.h"

#include "app/explain/matrices.h"
#include "app/explain/simple_numbers.h"

namespace warplens::explain {
namespace {

std::optional<FlipAxes> flipIn(const Affine& matrix) {
    if (matrix.m[0] < 0)
        return matrix.m[4] < 0 ? FlipAxes::Both : FlipAxes::Horizontal;
    return matrix.m[4] < 0 ? std::optional(FlipAxes::Vertical) : std::nullopt;
}

Box flipped(Box box, std::optional<FlipAxes> flip, Size frame) {
    if (flip && flip != FlipAxes::Vertical)
        box = {frame.width - box.x1, box.y0, frame.width - box.x0, box.y1};
    if (flip && flip != FlipAxes::Horizontal)
        box = {box.x0, frame.height - box.y1, box.x1, frame.height - box.y0};
    return box;
}

/// Takes the turn and the shear out of `matrix`, leaving the centre of `box` where it is.
Affine uprightAbout(const Box& box, const Affine& matrix) {
    const auto& m = matrix.m;
    const Point centre{static_cast<double>(box.x0 + box.x1 - 1) / 2,
                       static_cast<double>(box.y0 + box.y1 - 1) / 2};
    return {{m[0], 0, m[2] + m[1] * centre.y, 0, m[4], m[5] + m[3] * centre.x}};
}

struct Span {
    Index start;
    Index end;
};

/// A span of the source and the span of the output that it is resized to.
struct AxisPlacement {
    Span from;
    Span to;
    double factor = 0;
};

/// One axis of an estimated matrix.
struct AxisLine {
    double step;
    double start;
    Anchor anchor;
    /// The estimate is only good where there was a picture to fit it to, and not out in the bars.
    Span content;

    [[nodiscard]] double distanceTo(const AxisPlacement& axis) const {
        const Affine own =
            anchor.matrix({axis.from.end - axis.from.start, 1}, {axis.to.end - axis.to.start, 1},
                          axis.factor > 0 ? std::optional(Point{axis.factor, 1}) : std::nullopt);
        const auto apartAt = [&](Index x) {
            return std::abs(static_cast<double>(axis.from.start) +
                            own({static_cast<double>(x - axis.to.start), 0}).x -
                            (step * static_cast<double>(x) + start));
        };
        return std::max(apartAt(content.start), apartAt(content.end - 1));
    }

    /// The nearest, and the next one too unless it is clearly worse.
    [[nodiscard]] std::vector<AxisPlacement> bestOf(std::vector<AxisPlacement> all) const {
        std::erase_if(all, [&](const AxisPlacement& one) {
            return one.from.end <= one.from.start || one.to.end <= one.to.start ||
                   distanceTo(one) > std::max(0.75, step / 2);
        });
        std::sort(all.begin(), all.end(), [&](const AxisPlacement& a, const AxisPlacement& b) {
            return distanceTo(a) < distanceTo(b);
        });
        const bool keepsNext = all.size() > 1 && distanceTo(all[1]) < 3 * distanceTo(all[0]);
        all.resize(std::min<std::size_t>(all.size(), keepsNext ? 2 : 1));
        return all;
    }

    static std::vector<Span> spansNear(double first, double last) {
        std::vector<Span> spans;
        for (const Index before : {-1, 0, 1}) {
            for (const Index after : {-1, 0, 1})
                spans.push_back({std::llround(first) + before, std::llround(last) + after});
        }
        return spans;
    }

    /// Where an edge of the source lies in the output.
    [[nodiscard]] double placeOf(Index edge) const {
        return (static_cast<double>(edge) - 0.5 - start) / step + 0.5;
    }

    [[nodiscard]] std::vector<AxisPlacement> ofWholeSource(Index length) const {
        std::vector<AxisPlacement> all;
        for (const Span to : spansNear(placeOf(0), placeOf(length)))
            all.push_back({{0, length}, to});
        return bestOf(all);
    }

    [[nodiscard]] std::vector<AxisPlacement> ofCrop(Span to) const {
        const auto sampledBy = [&](Index x) { return step * static_cast<double>(x) + start; };
        const double half = anchor.anchoring == Anchoring::Centres ? step / 2 - 0.5 : 0;
        const double end = anchor.anchoring == Anchoring::Corners ? sampledBy(to.end - 1) + 1
                                                                  : sampledBy(to.end) - half;
        std::vector<AxisPlacement> all;
        for (const Span from : spansNear(sampledBy(to.start) - half, end))
            all.push_back({from, to});
        return bestOf(all);
    }

    [[nodiscard]] std::vector<AxisPlacement> ofScale(Index length, Index room,
                                                     double factor) const {
        const double exact = static_cast<double>(length) * factor;
        const auto floored = static_cast<Index>(exact);
        std::vector<AxisPlacement> all;
        for (const Index by : {-1, 0, 1}) {
            const Index first = std::llround(placeOf(0)) + by;
            const Index resized = first + floored == room ? floored : std::llround(exact);
            all.push_back({{0, length}, {first, first + resized}, factor});
        }
        return bestOf(all);
    }
};

/// The scales that code computes from the sizes, and those that people type.
std::vector<Point> scalesNear(const AxisLine& x, const AxisLine& y, Size source, Size output) {
    constexpr double kPlayInPixels = 0.1;
    const auto ratio = [](Index a, Index b) {
        return static_cast<double>(a) / static_cast<double>(b);
    };
    const auto typed = [](const AxisLine& line) {
        const auto pixels = static_cast<double>(line.content.end - line.content.start);
        return simplest(1 / line.step, kPlayInPixels / (pixels * line.step * line.step)).value;
    };
    std::vector<Point> scales;
    for (const double both :
         {ratio(output.width, source.width), ratio(output.height, source.height)})
        addOnce(scales, {both, both});
    addOnce(scales, {typed(x), typed(y)});
    std::erase_if(scales, [&](Point scale) {
        const auto isWhole = [](double length) {
            return std::abs(length - std::round(length)) < 1e-9;
        };
        const auto isOff = [](const AxisLine& line, double factor) {
            const auto pixels = static_cast<double>(line.content.end - line.content.start);
            return !(std::abs(1 / factor - line.step) * pixels < 5 * kPlayInPixels * line.step);
        };
        return isOff(x, scale.x) || isOff(y, scale.y) ||
               (isWhole(scale.x * static_cast<double>(source.width)) &&
                isWhole(scale.y * static_cast<double>(source.height)));
    });
    return scales;
}

bool isSensible(const Placement& placement, Size output) {
    const Size source = placement.turnedSource();
    const Box& from = placement.from;
    const Box seen{std::max<Index>(from.x0, 0), std::max<Index>(from.y0, 0),
                   std::min(from.x1, source.width), std::min(from.y1, source.height)};
    return !seen.empty() && from.size().area() < 16 * seen.size().area() &&
           placement.to.size().area() < 16 * output.area();
}

std::vector<ResizeMethod> onnxMethods(const ResizeSpec& spec) {
    std::vector<ResizeMethod> methods;
    const auto add = [&](const ResizeOptions& options) {
        methods.push_back({std::string(spec.name), options});
    };
    for (const OnnxCoordinates coordinates :
         {OnnxCoordinates::HalfPixel, OnnxCoordinates::Asymmetric, OnnxCoordinates::AlignCorners}) {
        if (spec.filter == Filter::Nearest) {
            for (const OnnxNearest nearest : choicesOf<OnnxNearest>())
                add({coordinates, nearest});
            continue;
        }
        for (const double a : {-0.75, -0.5}) {
            if (a != -0.75 && spec.filter != Filter::Bicubic)
                continue;
            add({.coordinates = coordinates, .cubicCoefficient = a});
            if (coordinates == OnnxCoordinates::HalfPixel)
                add({.cubicCoefficient = a, .antialiases = true});
        }
    }
    return methods;
}

} // namespace

std::vector<Placement> usualPlacements(const Evidence& evidence) {
    const Size source = evidence.source.size();
    const Size output = evidence.outputSize;
    std::vector<Placement> placements;
    for (const Box& to : {Box::whole(output), letterboxPlace(source, output),
                          letterboxPlace(source, output, BoxAlignment::TopLeft), evidence.content})
        addOnce(placements, {source, Box::whole(source), to});
    return placements;
}

std::vector<Placement> reorientedPlacements(const Evidence& evidence) {
    const auto first = [](FlipAxes axes) { return std::optional(Mirroring{axes, true}); };
    const std::pair<std::optional<QuarterTurns>, std::optional<Mirroring>> orientations[] = {
        {QuarterTurns::One, {}},
        {QuarterTurns::Two, {}},
        {QuarterTurns::Three, {}},
        {{}, first(FlipAxes::Horizontal)},
        {{}, first(FlipAxes::Vertical)},
        {QuarterTurns::One, first(FlipAxes::Horizontal)},
        {QuarterTurns::One, first(FlipAxes::Vertical)}};
    std::vector<Placement> placements;
    for (const auto& [turn, flip] : orientations) {
        Placement placement{
            evidence.source.size(), {}, Box::whole(evidence.outputSize), flip, turn};
        placement.from = Box::whole(placement.turnedSource());
        placements.push_back(placement);
        placement.to = letterboxPlace(placement.turnedSource(), evidence.outputSize);
        addOnce(placements, placement);
    }
    return placements;
}

std::vector<Placement> placementsNear(const Evidence& evidence, const Affine& matrix,
                                      Anchoring anchoring) {
    const Size output = evidence.outputSize;
    Placement base{evidence.source.size(), {}, {}};
    if (transposes(matrix))
        base.turn = matrix.m[1] < 0 && matrix.m[3] > 0 ? QuarterTurns::Three : QuarterTurns::One;
    const Size source = base.turnedSource();
    const Affine turned = turnMatrix(base.turn, base.source).inverted().value_or(Affine{}) * matrix;
    const Affine upright = uprightAbout(evidence.content, turned);
    const double shrink = std::max(std::abs(upright.m[0]), std::abs(upright.m[4]));
    if (distanceBetween(turned, upright, evidence.content) > std::max(1.0, shrink) ||
        !(std::abs(upright.determinant()) > 1e-6))
        return {};

    // The boxes are worked out in the output as it was before the flip.
    const std::optional<FlipAxes> flip = flipIn(upright);
    base.flip = flip ? std::optional(Mirroring{*flip}) : std::nullopt;
    const Affine plain = upright * flipMatrix(flip, Box::whole(output));
    const Box content = flipped(evidence.content, flip, output);
    // Midway between the resizes that take the floor and those that blend.
    const Anchor anchor{anchoring, anchoring == Anchoring::Origin ? -0.25 : 0};
    const AxisLine x{plain.m[0], plain.m[2], anchor, {content.x0, content.x1}};
    const AxisLine y{plain.m[4], plain.m[5], anchor, {content.y0, content.y1}};

    std::vector<Placement> placements;
    const auto add = [&](const std::vector<AxisPlacement>& columns,
                         const std::vector<AxisPlacement>& rows) {
        for (const AxisPlacement& across : columns) {
            for (const AxisPlacement& down : rows) {
                Placement one = base;
                one.from = {across.from.start, down.from.start, across.from.end, down.from.end};
                one.to = flipped({across.to.start, down.to.start, across.to.end, down.to.end}, flip,
                                 output);
                if (across.factor > 0)
                    one.scale = {across.factor, down.factor};
                if (isSensible(one, output))
                    addOnce(placements, one);
            }
        }
    };
    add(x.ofWholeSource(source.width), y.ofWholeSource(source.height));
    for (const Box& to : {Box::whole(output), content})
        add(x.ofCrop({to.x0, to.x1}), y.ofCrop({to.y0, to.y1}));
    if (anchoring != Anchoring::Corners && !flip) {
        for (const Point scale : scalesNear(x, y, source, output))
            add(x.ofScale(source.width, output.width, scale.x),
                y.ofScale(source.height, output.height, scale.y));
    }
    return placements;
}

std::vector<PlacedResize> resizesAt(const Evidence& evidence, const Placement& placement) {
    const bool mayHaveAlpha = evidence.source.type() == PixelType::U8 &&
                              (evidence.channels() == 2 || evidence.channels() == 4);
    const bool pillowsDiffer = resizeNamed("pillow-bilinear")
                                   .startsWithColumns(placement.from.size(), placement.to.size());
    std::vector<PlacedResize> resizes;
    for (const ResizeSpec& spec : resizeCatalogue()) {
        const bool takesScale = spec.library == Library::OpenCv || spec.library == Library::Torch ||
                                spec.library == Library::Onnx;
        if ((placement.scale && !takesScale) ||
            (spec.name.starts_with("pillow12") && !pillowsDiffer))
            continue;
        std::vector<ResizeMethod> methods{{std::string(spec.name)}};
        if (spec.library == Library::Onnx)
            methods = onnxMethods(spec);
        if (mayHaveAlpha && spec.library == Library::Pillow && spec.filter != Filter::Nearest)
            methods.push_back({.like = std::string(spec.name), .alpha = AlphaUse::Plain});
        // These do not give the same in both directions, as the others do.
        const bool isLopsided = spec.library == Library::OpenCv || spec.filter == Filter::Nearest ||
                                spec.anchoring == Anchoring::Origin;
        for (const ResizeMethod& method : methods) {
            resizes.push_back({placement, method});
            if (placement.flip && isLopsided)
                resizes.emplace_back(PlacedResize{placement, method}).flip =
                    Mirroring{placement.flip->axes, !placement.flip->comesFirst};
        }
    }
    return resizes;
}

} // namespace warplens::explain
