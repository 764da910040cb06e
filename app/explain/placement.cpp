#include "app/explain/placement.h"

#include "app/explain/evidence.h"

namespace warplens::explain {
namespace {

Program programOn(Size input, const Pipeline& stages) {
    return lower(stages, {{Shape{1, 1}.withSize(input)}});
}

Size sizeAfter(Size input, const Stage& stage) {
    return programOn(input, {stage}).output().shape.size();
}

Affine fromCorner(const Box& box) {
    return Affine::translation(static_cast<double>(box.x0), static_cast<double>(box.y0));
}

} // namespace

Stage placing(Size picture, Pixel corner, Size output, const Fill& fill) {
    const stage::Pad::Margins margins{corner.x, corner.y, output.width - corner.x - picture.width,
                                      output.height - corner.y - picture.height};
    if (*std::min_element(margins.begin(), margins.end()) >= 0)
        return {stage::Pad{margins, fill}};
    const bool pads = *std::max_element(margins.begin(), margins.end()) > 0;
    for (const CropOffset offset : {CropOffset::Floor, CropOffset::Round}) {
        const Program program = programOn(picture, {{stage::CenterCrop{{output}, offset}}});
        if (!program.steps.empty() &&
            program.steps.front().as<Move>()->origin == Pixel{-corner.x, -corner.y})
            return {stage::CenterCrop{{output}, offset, pads ? fill : Fill{0}}};
    }
    return {stage::Crop{{-corner.x, -corner.y, output.width - corner.x, output.height - corner.y},
                        pads ? fill : Fill{0}}};
}

Anchor Anchor::of(const ResizeSpec& spec, const ResizeOptions& options) {
    const bool isNearest = spec.filter == Filter::Nearest;
    if (spec.library != Library::Onnx)
        return {spec.anchoring, isNearest && spec.anchoring == Anchoring::Origin ? -0.5 : 0};
    const OnnxCoordinates coordinates = options.coordinates;
    const double rounding = !isNearest                              ? 0
                            : options.nearest == OnnxNearest::Floor ? -0.5
                            : options.nearest == OnnxNearest::Ceil  ? 0.5
                                                                    : 0;
    return {coordinates == OnnxCoordinates::AlignCorners ? Anchoring::Corners
            : coordinates == OnnxCoordinates::Asymmetric ? Anchoring::Origin
                                                         : Anchoring::Centres,
            rounding + (coordinates == OnnxCoordinates::TfHalfPixelForNn ? 0.5 : 0)};
}

Anchor Anchor::of(const ResizeMethod& method) {
    return of(resizeNamed(method.like), method.options);
}

Affine Anchor::matrix(Size from, Size to, std::optional<Point> scale) const {
    const auto stepOf = [&](Index length, Index resized, double factor) {
        if (anchoring == Anchoring::Corners)
            return resized > 1 ? static_cast<double>(length - 1) / static_cast<double>(resized - 1)
                               : 0;
        return scale ? 1 / factor : static_cast<double>(length) / static_cast<double>(resized);
    };
    const auto startOf = [&](double step) {
        return shift + (anchoring == Anchoring::Centres ? step / 2 - 0.5 : 0);
    };
    const double x = stepOf(from.width, to.width, scale.value_or(Point{}).x);
    const double y = stepOf(from.height, to.height, scale.value_or(Point{}).y);
    return {{x, 0, startOf(x), 0, y, startOf(y)}};
}

Size Placement::turnedSource() const {
    return turn && turn != QuarterTurns::Two ? Size{source.height, source.width} : source;
}

Affine Placement::outputToSource(Anchor anchor) const {
    const Affine plain = fromCorner(from) * anchor.matrix(from.size(), to.size(), scale) *
                         fromCorner({-to.x0, -to.y0});
    return turnMatrix(turn, source) * (!flip              ? plain
                                       : flip->comesFirst ? flipMatrix(flip->axes, from) * plain
                                                          : plain * flipMatrix(flip->axes, to));
}

Filter filterOf(const ResizeSpec& spec, const ResizeOptions& options) {
    return options.antialiases ? Filter::Antialias : spec.filter;
}

Filter PlacedResize::filter() const {
    return filterOf(spec(), method.options);
}

Pipeline PlacedResize::stages(Size output, const Fill& fill, Rounding rounding) const {
    Pipeline all;
    const auto flipIf = [&](bool first) {
        if (flip && flip->comesFirst == first)
            all.push_back({stage::Flip{flip->axes}});
    };
    const auto rounded = [&](ResizeMethod own) {
        own.rounding = rounding;
        return own;
    };
    if (turn)
        all.push_back({stage::Turn{*turn}});
    if (!takesWholeSource())
        all.push_back(placing(turnedSource(), {-from.x0, -from.y0}, from.size(), fill));
    flipIf(true);
    Size input = from.size();
    if (earlier) {
        all.push_back({stage::Resize{{earlier->size}, rounded(earlier->method)}});
        input = earlier->size;
    }

    const bool isPlaced = to != Box::whole(output);
    for (const BoxAlignment align : {BoxAlignment::Centre, BoxAlignment::TopLeft}) {
        if (isPlaced && !scale && (!flip || flip->comesFirst) &&
            to == letterboxPlace(input, output, align))
            return all + Pipeline{{stage::Letterbox{{output}, rounded(method), fill, align}}};
    }
    stage::Resize resize{.method = rounded(method), .scale = scale};
    if (!scale) {
        resize.shortSide = std::min(to.size().width, to.size().height);
        if (!isPlaced || sizeAfter(input, {resize}) != to.size())
            resize = {{to.size()}, rounded(method)};
    }
    all.push_back({resize});
    flipIf(false);
    // The libraries differ in how they round a scaled size.
    const Size picture = scale ? sizeAfter(input, {resize}) : to.size();
    if (isPlaced || picture != output)
        all.push_back(placing(picture, {to.x0, to.y0}, output, fill));
    return all;
}

Affine flipMatrix(std::optional<FlipAxes> axes, const Box& frame) {
    return axes ? fromCorner(frame) * stage::Flip{*axes}.moveWithin(frame.size()).outputToInput() *
                      fromCorner({-frame.x0, -frame.y0})
                : Affine{};
}

Affine turnMatrix(std::optional<QuarterTurns> turn, Size source) {
    if (!turn)
        return {};
    return programOn(source, {{stage::Turn{*turn}}}).steps.front().as<Move>()->outputToInput();
}

std::string_view flipText(FlipAxes axes) {
    return axes == FlipAxes::Horizontal ? "left to right"
           : axes == FlipAxes::Both     ? "both ways"
                                        : "top to bottom";
}

Box letterboxPlace(Size source, Size output, BoxAlignment align) {
    return stage::Letterbox{.align = align}.placeOf(source, output);
}

Affine letterboxMatrix(Size source, Size output, BoxAlignment align) {
    return stage::Letterbox{.align = align}.matrixOf(source, output);
}

} // namespace warplens::explain
