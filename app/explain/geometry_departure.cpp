#include "app/explain/geometry_departure.h"

#include "app/explain/displacement.h"
#include "app/explain/mistakes.h"
#include "app/text/format.h"

namespace warplens::explain {
namespace {

Homography shifted(double by) {
    return Homography::of(Affine::translation(by, by));
}

/// From the output of one to that of the other, but for the shift.
Homography turnBetween(const Homography& found, const Homography& meant) {
    return Homography::of(meant.topRows().inverted().value_or(Affine{}) * found.topRows());
}

} // namespace

std::optional<int> orientationOf(const Homography& outputToSource) {
    const Affine matrix = outputToSource.topRows();
    const auto& m = matrix.m;
    const double straight = std::abs(m[0]) + std::abs(m[4]);
    const double crossed = std::abs(m[1]) + std::abs(m[3]);
    if (std::min(straight, crossed) > 0.02 * std::max(straight, crossed))
        return std::nullopt;
    const bool isCrossed = crossed > straight;
    const bool backward = (isCrossed ? m[1] : m[0]) < 0;
    const bool upward = (isCrossed ? m[3] : m[4]) < 0;
    return (isCrossed ? 4 : 0) + (backward ? (upward ? 3 : 2) : (upward ? 4 : 1));
}

std::string_view orientationText(int orientation) {
    constexpr std::array kTexts{"upright",
                                "mirrored left to right",
                                "turned by a half",
                                "mirrored top to bottom",
                                "transposed",
                                "turned a quarter anticlockwise",
                                "transposed, and turned by a half",
                                "turned a quarter clockwise"};
    return kTexts.at(orientation - 1);
}

std::optional<Finding> geometryDeparture(const Outline& found, const Outline& meant,
                                         const Box& part, Size output, const stage::Warp* typed) {
    const Homography applied = found.mapping.value_or(Homography{});
    const Homography right = meant.mapping.value_or(Homography{});
    const auto isApplied = [&](const Homography& matrix) {
        return distanceBetween(applied, matrix, part) < limits::kSameMatrix;
    };
    if (!liesElsewhere(found, meant, part))
        return std::nullopt;
    const Displacement displacement(applied, right, part);
    const std::string off = displacement.text();
    const auto named = [&](const std::string& cause, std::string_view text,
                           const std::string& fix = {}) {
        const std::string brief =
            cause == "half-pixel"
                ? "has a half-pixel offset (it samples " + displacement.brief() + ')'
            : cause == "offset" || cause == "other-matrix" ? "samples " + displacement.brief()
                                                           : "";
        return Finding{fmt::format("{} {}", text, off), cause, fix, brief};
    };

    if (const auto turn = orientationOf(turnBetween(applied, right)); turn && turn != 1)
        return Finding{
            fmt::format("The picture is {}, compared with what was meant.", orientationText(*turn)),
            "orientation"};
    for (const Mistake& mistake :
         typed ? mistakesOf(*typed, meant.picture, output) : std::vector<Mistake>{}) {
        if (isApplied(Homography::of(mistake.outputToSource)))
            return named(mistake.cause, mistake.text, mistake.fix);
    }
    if (!right.isAffine() &&
        distanceBetween(right * applied, Homography{}, part) < limits::kSameMatrix)
        return named(
            "inverted-matrix",
            "The homography is applied the wrong way round: one that maps source to output "
            "pixels is taken as mapping output to source, or the reverse.");
    if (isApplied(meant.anchored[static_cast<int>(Anchoring::Corners)]))
        return named("align-corners", "The corner pixels' centres are aligned, where the pictures' "
                                      "edges should be. Set align_corners to False.");
    if (right == meant.anchored[static_cast<int>(Anchoring::Corners)] &&
        isApplied(meant.anchored[static_cast<int>(Anchoring::Centres)]))
        return named("align-corners", "The pictures' edges are aligned, where the corner pixels' "
                                      "centres should be. Set align_corners to True.");
    if (isApplied(meant.unrounded))
        return named("offset", "The letterbox scales by the exact ratio, where it should round its "
                               "size and its margins to whole pixels.");
    for (const Homography& base : {right, meant.unrounded}) {
        for (const double before : {0.0, -0.5, 0.5}) {
            for (const double after : {0.0, -0.5, 0.5, -1.0, 1.0}) {
                if ((before == 0 && std::abs(after) == 1) ||
                    !isApplied(shifted(after) * base * shifted(before)))
                    continue;
                return named("half-pixel",
                             meant.picksNearest() && found.picksNearest()
                                 ? "A half-pixel offset: floor(x × scale) and the pixel under the "
                                   "centre are mixed up."
                             : right == meant.anchored[static_cast<int>(Anchoring::Centres)]
                                 ? "A half-pixel offset: pixel centres and corners are mixed up. "
                                   "A resize samples at (x + 0.5) × scale − 0.5."
                                 : "A half-pixel offset: pixel centres and corners are mixed up.");
            }
        }
    }
    for (const Point half : {Point{0.5, 0}, {0, 0.5}}) {
        const Homography before = Homography::of(Affine::translation(-half.x, -half.y));
        if (isApplied(Homography::of(Affine::translation(half.x, half.y)) * right * before))
            return named(
                "half-pixel",
                "A half-pixel offset on one axis: pixel centres and corners are mixed up.");
    }
    if (displacement.isUniform)
        return named("offset", "An offset: the crop or the margins put the picture elsewhere.");
    if (applied.isAffine() != right.isAffine())
        return named("other-matrix",
                     right.isAffine()
                         ? "The picture is in perspective, where it should not be."
                         : "The matrix is affine, as when the homography's last row is dropped.");
    const Point ours = shrinkOf(applied, output);
    const Point theirs = shrinkOf(right, output);
    if (std::abs(ours.x / theirs.x - 1) + std::abs(ours.y / theirs.y - 1) < 1e-4)
        return named("other-matrix", "The picture is turned or sheared in another way.");
    return named("other-matrix",
                 fmt::format("The picture is scaled by {:.5g} across and {:.5g} down, where {:.5g} "
                             "by {:.5g} was meant.",
                             1 / ours.x, 1 / ours.y, 1 / theirs.x, 1 / theirs.y));
}

} // namespace warplens::explain
