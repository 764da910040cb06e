#include "gpu/pipeline/coordinates.h"

#include "gpu/pipeline/tap_rules.h"

#include <limits>

namespace warplens {
namespace {

constexpr double kNoPlace = std::numeric_limits<double>::quiet_NaN();

/// Output position → input position along one axis, between pixel centres.
struct AxisLine {
    double scale;
    double shift;
};

/// The line on which a resize's library means to sample. Unlike Resample::outputToInput, it is not
/// always the one on which the pictures' edges coincide.
AxisLine meantLineOf(const AxisResize& axis) {
    const auto from = static_cast<double>(axis.from);
    const auto to = static_cast<double>(axis.to);
    // PyTorch's area mode takes only the size from a scale.
    const double shrink = axis.spec->rule == taps::torchArea ? from / to : axis.shrink();
    const AxisLine centred{shrink, shrink / 2 - 0.5};
    const OnnxCoordinates coordinates =
        axis.spec->anchoring == Anchoring::Corners  ? OnnxCoordinates::AlignCorners
        : axis.spec->anchoring == Anchoring::Origin ? OnnxCoordinates::Asymmetric
                                                    : axis.options.coordinates;
    switch (coordinates) {
    case OnnxCoordinates::HalfPixel: break;
    case OnnxCoordinates::HalfPixelSymmetric:
        return {shrink, centred.shift + (from - to * shrink) / 2};
    case OnnxCoordinates::PytorchHalfPixel: return axis.to > 1 ? centred : AxisLine{shrink, 0};
    case OnnxCoordinates::AlignCorners:
        // A single pixel has no two corners to align.
        return axis.from == 1 ? centred : AxisLine{axis.to > 1 ? (from - 1) / (to - 1) : shrink, 0};
    case OnnxCoordinates::Asymmetric: return {shrink, 0};
    case OnnxCoordinates::TfHalfPixelForNn: return {shrink, shrink / 2};
    }
    return centred;
}

/// Whether its taps always lie to one side of that line, which moves the picture.
bool leansToOneSide(const AxisResize& axis) {
    if (axis.spec->filter != Filter::Nearest)
        return axis.spec->rule == taps::openCvEnlargingArea && axis.shrink() > 1;
    return axis.spec->anchoring == Anchoring::Origin ||
           axis.options.nearest == OnnxNearest::Floor || axis.options.nearest == OnnxNearest::Ceil;
}

AxisLine sampledLineOf(const AxisResize& axis) {
    constexpr Index kMostPositions = 4096;
    const AxisLine meant = meantLineOf(axis);
    if (!leansToOneSide(axis))
        return meant;
    const Index positions = std::min(axis.to, kMostPositions);
    double shifts = 0;
    ResizeTaps taps;
    for (Index position = 0; position < positions; ++position) {
        taps.weights.clear();
        axis.spec->rule(axis, position, taps);
        shifts += taps.coordinate - meant.scale * static_cast<double>(position);
    }
    return {meant.scale, shifts / static_cast<double>(positions)};
}

Homography matrixOfStep(const Step& step) {
    if (const auto* perspective = step.as<Perspective>())
        return perspective->outputToSource;
    if (const auto* resample = step.as<Resample>()) {
        const AxisLine x = sampledLineOf(resample->x);
        const AxisLine y = sampledLineOf(resample->y);
        return Homography::of({{x.scale, 0, x.shift, 0, y.scale, y.shift}});
    }
    if (const std::optional<Affine> matrix = step.outputToInput())
        return Homography::of(*matrix);
    refuse("pipeline", "a sheet of tiles has no coordinate map; its tiles each have one");
}

Point projectedInSight(const Homography& matrix, Point point) {
    return matrix.depthAt(point) > 0 ? matrix(point) : Point{kNoPlace, kNoPlace};
}

/// Item t·N + n is tile t of the input's item n.
Point cornerOfTile(const SlicePlan& plan, Index inputItems, Index item) {
    const Box box = plan.box(item / inputItems % plan.count());
    return {static_cast<double>(box.x0), static_cast<double>(box.y0)};
}

/// Around what `carry` makes of the box's outline, with each side cut into that many pieces.
template <class Carry>
EdgeBox boxAroundOutline(const EdgeBox& box, int pieces, const Carry& carry) {
    EdgeBox around{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (int piece = 0; piece < pieces; ++piece) {
        const double across = box.width() * piece / pieces;
        const double down = box.height() * piece / pieces;
        for (const Point onSide : {Point{box.x0 + across, box.y0}, Point{box.x1, box.y0 + down},
                                   Point{box.x1 - across, box.y1}, Point{box.x0, box.y1 - down}}) {
            const Point at = carry(onSide);
            if (!std::isfinite(at.x + at.y))
                return {kNoPlace, kNoPlace, kNoPlace, kNoPlace};
            around = around.joined({at.x, at.y, at.x, at.y});
        }
    }
    return around;
}

} // namespace

Program lowerGeometry(Pipeline pipeline, Size source) {
    validateSize(source, "source size");
    // Stages are switched off and not removed, so that a refusal still names the right one.
    bool isUndecoded = firstOn<stage::Yuv>(pipeline) != nullptr;
    for (Stage& one : pipeline) {
        const bool decodes = one.isOn && one.as<stage::Yuv>();
        if (isUndecoded || one.as<stage::Channels>() || one.as<stage::Normalize>() ||
            one.as<stage::Cast>())
            one.isOn = false;
        isUndecoded = isUndecoded && !decodes;
        std::visit(
            [](auto& kind) {
                if constexpr (requires { kind.fill; })
                    kind.fill = Fill{0};
            },
            one.kind);
    }
    return lower(pipeline, {{Shape{1, 1}.withSize(source), NumberType::F32, Layout::NHWC}});
}

CoordinateMap::CoordinateMap(const Program& program, std::size_t firstStep)
    : m_source(program.inputOf(firstStep)), m_output(program.output().shape) {
    for (std::size_t place = firstStep; place < program.steps.size(); ++place) {
        const Step& step = program.steps[place];
        const auto link = [&](auto way) {
            m_links.push_back({std::move(way), program.inputOf(place), step.shape, step.stage});
        };
        if (step.as<YuvDecode>()) {
            m_source = step.shape;
            m_links.clear();
        } else if (const auto* tiles = step.as<TileBatch>()) {
            link(tiles->plan);
        } else if (const auto* grid = step.as<GridStep>()) {
            link(*grid);
            m_hasGrid = true;
        } else if (!step.as<ValueChange>()) {
            link(matricesOf(matrixOfStep(step)));
        }
    }
}

CoordinateMap::Matrices CoordinateMap::matricesOf(const Homography& betweenCentres) {
    Matrices both{Homography::of(Affine::translation(0.5, 0.5)) * betweenCentres *
                      Homography::of(Affine::translation(-0.5, -0.5)),
                  std::nullopt};
    // The output's first pixel is in sight, as lowering has made sure.
    for (double& value : both.toInput.m)
        value *= std::copysign(1.0, betweenCentres.m[8]);
    try {
        both.toOutput = fromOutputToSource(both.toInput, Convention::Forward, {}, {});
    } catch (const Error&) {
        both.toOutput.reset(); // the way to the source is still open
    }
    return both;
}

bool CoordinateMap::hasTiles() const {
    return std::any_of(m_links.begin(), m_links.end(), [](const Link& link) {
        return std::holds_alternative<SlicePlan>(link.way);
    });
}

void CoordinateMap::requireItem(Index item) const {
    if (item < 0 || item >= m_output.batch)
        refuse("item", "there is no item ", item, ", as the output has ",
               countOf(m_output.batch, hasTiles() ? "tile" : "item"), ", counted from 0");
}

Point CoordinateMap::back(const Link& link, Point point, Index item) const {
    if (const auto* matrices = std::get_if<Matrices>(&link.way))
        return projectedInSight(matrices->toInput, point);
    if (const auto* plan = std::get_if<SlicePlan>(&link.way)) {
        const Point corner = cornerOfTile(*plan, link.input.batch, item);
        return {point.x + corner.x, point.y + corner.y};
    }
    return throughGrid(link, point, item % link.input.batch);
}

Point CoordinateMap::throughGrid(const Link& link, Point point, Index item) const {
    constexpr Index kBlockSide = 128;
    if (!std::isfinite(point.x + point.y))
        return {kNoPlace, kNoPlace};
    const auto& grid = std::get<GridStep>(link.way);
    const Size size = link.output.size();
    // Blends the four points around it. Past the outer pixels' centres, their slope goes on.
    const Point at{point.x - 0.5, point.y - 0.5};
    const auto firstOfPair = [](double position, Index length) {
        return static_cast<Index>(
            std::clamp(position, 0.0, static_cast<double>(std::max<Index>(length - 2, 0))));
    };
    const Pixel first{firstOfPair(at.x, size.width), firstOfPair(at.y, size.height)};
    const Pixel corner{first.x / kBlockSide * kBlockSide, first.y / kBlockSide * kBlockSide};
    Tensor& block = m_gridBlocks[{static_cast<Index>(link.stage), item, corner.x, corner.y}];
    if (block.empty())
        block = grid.points->generate({corner.x, corner.y,
                                       std::min(kBlockSide + 1, size.width - corner.x),
                                       std::min(kBlockSide + 1, size.height - corner.y)},
                                      item);
    const TensorView points = block.view();
    const auto blended = [&](Index channel) {
        const auto value = [&](Index right, Index down) -> double {
            return *reinterpret_cast<const float*>(
                points.address(0, channel, std::min(first.y + down, size.height - 1) - corner.y,
                               std::min(first.x + right, size.width - 1) - corner.x));
        };
        const double across = at.x - static_cast<double>(first.x);
        const double top = value(0, 0) + across * (value(1, 0) - value(0, 0));
        const double bottom = value(0, 1) + across * (value(1, 1) - value(0, 1));
        return top + (at.y - static_cast<double>(first.y)) * (bottom - top);
    };
    const Point centre =
        normalizedToPixels(link.input.size(), grid.options.alignCorners)({blended(0), blended(1)});
    return {centre.x + 0.5, centre.y + 0.5};
}

Point CoordinateMap::toSource(Point point, Index item) const {
    requireItem(item);
    for (std::size_t place = m_links.size(); place-- > 0;)
        point = back(m_links[place], point, item);
    return point;
}

EdgeBox CoordinateMap::toSource(const EdgeBox& box, Index item) const {
    // Only a grid bends a side.
    constexpr int kPiecesOfBentSide = 16;
    return boxAroundOutline(box, m_hasGrid ? kPiecesOfBentSide : 1,
                            [&](Point point) { return toSource(point, item); });
}

Point CoordinateMap::toOutput(Point point, Index item) const {
    requireItem(item);
    for (const Link& link : m_links) {
        const auto* matrices = std::get_if<Matrices>(&link.way);
        if (const auto* plan = std::get_if<SlicePlan>(&link.way)) {
            const Point corner = cornerOfTile(*plan, link.input.batch, item);
            point = {point.x - corner.x, point.y - corner.y};
        } else if (matrices && matrices->toOutput) {
            point = projectedInSight(*matrices->toOutput, point);
        } else {
            throw inStage(
                Error(ErrorKind::Input, concat(matrices ? "a singular matrix" : "a grid",
                                               " leads only from the output to the source")),
                link.stage, matrices ? stage::Warp::kName : stage::Sample::kName);
        }
    }
    return point;
}

EdgeBox CoordinateMap::toOutput(const EdgeBox& box, Index item) const {
    return boxAroundOutline(box, 1, [&](Point point) { return toOutput(point, item); });
}

EdgeBox CoordinateMap::shownBy(Index item) const {
    requireItem(item);
    EdgeBox shown = EdgeBox::whole(m_output.size());
    for (std::size_t place = m_links.size(); place-- > 0;) {
        const Link& link = m_links[place];
        const EdgeBox input = EdgeBox::whole(link.input.size());
        // What a grid reads need not lie within what its rim reads.
        shown = std::holds_alternative<GridStep>(link.way)
                    ? input
                    : boxAroundOutline(shown, 1, [&](Point at) { return back(link, at, item); });
        shown = shown.isFinite() ? shown.clippedTo(input) : input;
    }
    return shown;
}

} // namespace warplens
