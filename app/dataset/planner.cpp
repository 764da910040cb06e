#include "app/dataset/planner.h"

#include "app/dataset/polygons.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "gpu/core/parallel.h"

#include <algorithm>
#include <cmath>

namespace warplens::dataset {
namespace {

constexpr std::array<Index, 7> kSweptSizes{256, 320, 416, 512, 640, 800, 1024};
constexpr std::array kSweptOverlaps{0.0, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5};

/// The intervals of one axis that a label reaches into.
struct Reach {
    Index first;
    Index last;
    bool fitsInOne;

    Reach(const AxisPlan& axis, double from, double to) {
        const auto length = static_cast<double>(axis.imageLength);
        const auto firstPixel = static_cast<Index>(std::clamp(from, 0.0, length - 1));
        const auto end = static_cast<Index>(std::clamp(std::ceil(to), 1.0, length));
        first = axis.firstHolding(firstPixel);
        last = axis.lastHolding(end - 1);
        fitsInOne = axis.end(axis.lastHolding(firstPixel)) >= end;
    }
};

bool keeps(const Label& label, const Box& tile, double minAreaRatio) {
    const Bounds part = label.bounds.cutTo(Bounds::of(tile));
    // The box's part is no smaller than the shape's, and far cheaper.
    double area = part == label.bounds ? label.area : part.area();
    if (area > 0 && part != label.bounds && area / label.area >= minAreaRatio) {
        if (label.mask)
            area = static_cast<double>(label.mask->areaWithin(tile));
        else if (!label.polygons.empty())
            area = areaWithin(label.polygons, part);
    }
    return area > 1e-9 && area / label.area >= minAreaRatio;
}

/// Tiles for which `isWanted(tile)` is false are not looked at. Returns whether one holds it whole.
template <class IsWanted, class Visit>
bool visitKeepers(const Label& label, const SlicePlan& plan, double minAreaRatio,
                  const IsWanted& isWanted, const Visit& visit) {
    const Reach across(plan.x, label.bounds.x0, label.bounds.x1);
    const Reach down(plan.y, label.bounds.y0, label.bounds.y1);
    for (Index row = down.first; row <= down.last; ++row) {
        for (Index column = across.first; column <= across.last; ++column) {
            const Index tile = plan.tileAt({column, row});
            if (isWanted(tile) && keeps(label,
                                        {plan.x.start(column), plan.y.start(row),
                                         plan.x.end(column), plan.y.end(row)},
                                        minAreaRatio))
                visit(tile);
        }
    }
    return across.fitsInOne && down.fitsInOne;
}

void markBest(std::vector<SweepPoint>& points) {
    for (SweepPoint& point : points) {
        const auto cost = [](const SweepPoint& of) {
            return std::tuple(of.counts.tiles, of.counts.neverWhole, of.overlap);
        };
        point.isBest = std::none_of(points.begin(), points.end(), [&](const SweepPoint& other) {
            return other.tile == point.tile && cost(other) < cost(point) &&
                   other.counts.neverWhole <= point.counts.neverWhole;
        });
    }
}

} // namespace

SlicePlan planFor(const stage::Slice& settings, Size image) {
    return planSlices(image, settings.parameters(image), settings.order);
}

Fate fateOf(const Label& label, const SlicePlan& plan, double minAreaRatio) {
    bool kept = false;
    const bool whole = visitKeepers(
        label, plan, minAreaRatio, [&](Index) { return !kept; }, [&](Index) { kept = true; });
    return !kept ? Fate::Dropped : whole ? Fate::Whole : Fate::Cut;
}

void forEachKeepingTile(const Label& label, const SlicePlan& plan, double minAreaRatio,
                        const std::function<void(Index)>& visit) {
    visitKeepers(
        label, plan, minAreaRatio, [](Index) { return true; }, visit);
}

PlanCounts countPlan(const LabelSet& set, const stage::Slice& settings, double minAreaRatio,
                     std::vector<CutLabel>* cut) {
    PlanCounts counts;
    std::vector<bool> occupied;
    for (Index i = 0; i < std::ssize(set.images); ++i) {
        const LabelledImage& image = set.images[i];
        if (image.size == Size{})
            continue;
        const SlicePlan plan = planFor(settings, image.size);
        const Bounds frame = Bounds::of(Box::whole(image.size));
        // What a mask marks is not known without its pixels, so its tiles count as labelled.
        occupied.assign(plan.count(), !image.mask.empty());
        for (Index k = 0; k < std::ssize(image.labels); ++k) {
            const Label& label = image.labels[k];
            const bool whole = visitKeepers(
                label, plan, minAreaRatio, [&](Index tile) { return !occupied[tile]; },
                [&](Index tile) { occupied[tile] = true; });
            const Fate fate = whole && label.bounds.cutTo(frame) == label.bounds
                                  ? Fate::Whole
                                  : fateOf(label, plan, minAreaRatio);
            counts.neverWhole += fate == Fate::Whole ? 0 : 1;
            counts.dropped += fate == Fate::Dropped ? 1 : 0;
            if (cut && fate != Fate::Whole)
                cut->push_back({i, k, fate});
        }
        counts.tiles += plan.count();
        counts.emptyTiles += std::count(occupied.begin(), occupied.end(), false);
        counts.pixels += plan.sheetSize().area();
        counts.imagePixels += image.size.area();
    }
    return counts;
}

std::string describe(const PlanCounts& counts, const LabelSet& set) {
    const double growth = static_cast<double>(counts.pixels) /
                          static_cast<double>(std::max<Index>(counts.imagePixels, 1));
    const Contents contents = contentsOf(set);
    std::string text =
        fmt::format("{} → {}, {}with {}% of the pixels.", countOf(std::ssize(set.images), "image"),
                    countOf(counts.tiles, "tile"),
                    contents.masks > 0 ? "" : formatCount(counts.emptyTiles) + " of them empty, ",
                    formatCount(std::llround(100 * growth)));
    if (set.labelCount > contents.masks || contents.masks == 0)
        text += fmt::format(
            "\n{}{}{} never whole in a tile{}", countOf(set.labelCount - contents.masks, "label"),
            contents.orientedBoxes > 0 && contents.outlines == 0 ? " as oriented boxes: " : ": ",
            formatCount(counts.neverWhole),
            counts.dropped > 0 ? fmt::format(", {} of those dropped.", formatCount(counts.dropped))
                               : ".");
    if (contents.masks > 0)
        text += fmt::format("\n{}, cut into the same tiles.", countOf(contents.masks, "mask"));
    return text;
}

std::vector<SweepPoint> sweepPlans(const LabelSet& set, double minAreaRatio,
                                   const Progress& progress) {
    std::vector<SweepPoint> points;
    for (const Index size : kSweptSizes) {
        progress(static_cast<double>(points.size()) / (kSweptSizes.size() * kSweptOverlaps.size()));
        const std::size_t first = points.size();
        for (const double overlap : kSweptOverlaps)
            points.push_back({size, overlap});
        parallelFor(std::ssize(kSweptOverlaps), 1, [&](Index i, Index) {
            SweepPoint& point = points[first + i];
            point.counts = countPlan(set, {Size{size, size}, Point{point.overlap, point.overlap}},
                                     minAreaRatio);
        });
    }
    markBest(points);
    return points;
}

void validateMinAreaRatio(double ratio, const std::string& field) {
    if (!(ratio >= 0 && ratio <= 1))
        refuse(field, "it must be from 0 to 1, not ", ratio);
}

} // namespace warplens::dataset
