#include "app/explain/placements.h"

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

Affine fromInside(const Box& box) {
    return Affine::translation(static_cast<double>(box.x0), static_cast<double>(box.y0));
}

double distanceWithin(const Box& box, const Affine& a, const Affine& b) {
    return distanceBetween(a * fromInside(box), b * fromInside(box), box.size());
}

/// Takes the turn and the shear out of `matrix`, leaving the centre of `box` where it is.
Affine uprightAbout(const Box& box, const Affine& matrix) {
    const auto& m = matrix.m;
    const Point centre = fromInside(box)(centreOf(box.size()));
    return {{m[0], 0, m[2] + m[1] * centre.y, 0, m[4], m[5] + m[3] * centre.x}};
}

} // namespace

std::vector<Placement> usualPlacements(const Evidence& evidence) {
    const Box source = Box::whole(evidence.source.size());
    const Size output = evidence.outputSize;
    const Box boxed = letterboxPlace(source.size(), output);
    std::vector<Placement> placements{{source, Box::whole(output)}};
    addOnce(placements, {source, boxed});
    addOnce(placements, {source, Box::whole(boxed.size())});
    if (!evidence.content.empty())
        addOnce(placements, {source, evidence.content});
    return placements;
}

std::vector<Placement> placementsNear(const Evidence& evidence, const Affine& matrix,
                                      Anchoring anchoring) {
    const Size source = evidence.source.size();
    const Size output = evidence.outputSize;
    const double shrink = std::max(std::abs(matrix.m[0]), std::abs(matrix.m[4]));
    // An estimate is only good where there was a picture to fit it to, and not out in the bars.
    const Box& content = evidence.content;
    const Affine upright = uprightAbout(content, matrix);
    if (distanceWithin(content, matrix, upright) > std::max(1.0, shrink))
        return {};
    // The boxes are worked out in the output as it was before the flip.
    const std::optional<FlipAxes> flip = flipIn(upright);
    const Affine unflipped = upright * flipMatrix(flip, Box::whole(output));
    const auto back = unflipped.inverted();
    if (!back)
        return {};
    // How far a box's first and last edges lie from its pixels' numbers, here and in the source.
    const auto [first, last] = anchoring == Anchoring::Centres   ? std::pair(0.5, 0.5)
                               : anchoring == Anchoring::Corners ? std::pair(0.0, 1.0)
                                                                 : std::pair(0.0, 0.0);
    const double floored = anchoring == Anchoring::Origin ? 0.5 : 0;
    const auto mapped = [&, first = first, last = last](const Box& box, const Affine& map) {
        const Point from =
            map({static_cast<double>(box.x0) - first, static_cast<double>(box.y0) - first});
        const Point to =
            map({static_cast<double>(box.x1) - last, static_cast<double>(box.y1) - last});
        return Box{std::llround(from.x + first), std::llround(from.y + first),
                   std::llround(to.x + last), std::llround(to.y + last)};
    };
    std::vector<Placement> placements;
    const auto add = [&](const Box& from, const Box& to) {
        const Placement placement{from, flipped(to, flip, output),
                                  flip ? std::optional(Mirroring{*flip}) : std::nullopt};
        if (!from.empty() && !to.empty() && source.contains({from.x0, from.y0}) &&
            source.contains({from.x1 - 1, from.y1 - 1}) && to.size().area() < 16 * output.area() &&
            distanceWithin(content, outputToSourceOf(placement, anchoring), upright) <=
                std::max(0.75, shrink / 2))
            addOnce(placements, placement);
    };
    add(Box::whole(source),
        mapped(Box::whole(source), *back * Affine::translation(-floored, -floored)));
    for (const Box& to : {Box::whole(output), flipped(content, flip, output)})
        add(mapped(to, Affine::translation(floored, floored) * unflipped), to);
    return placements;
}

} // namespace warplens::explain
