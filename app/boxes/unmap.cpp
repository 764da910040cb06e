#include "app/boxes/unmap.h"

#include "app/boxes/merge_boxes.h"

namespace warplens::boxes {
namespace {

Index outputItemOf(const Detections& detections, std::size_t entry, const CoordinateMap& map) {
    const std::optional<Index> item = detections.all[entry].item;
    const Index items = map.output().batch;
    if (item ? *item < 0 || *item >= items : items > 1)
        refuse(detections.name, "entry ", entry + 1, " has ",
               item ? concat("image_id ", *item) : "no image_id", ", and the pipeline gives ",
               countOf(items, map.hasTiles() ? "tile" : "item"), " for a source of ",
               map.source().size(), ". An image_id is the number of one of those, from 0");
    return item.value_or(0);
}

/// Nothing if no part of it is on the source.
std::optional<EdgeBox> placedOnSource(const EdgeBox& inOutput, Index item, const CoordinateMap& map,
                                      bool clips) {
    const EdgeBox box = map.toSource(inOutput, item);
    if (!box.isFinite())
        return std::nullopt;
    if (!clips)
        return box;
    const EdgeBox clipped = box.clippedTo(map.shownBy(item));
    // A box that came with no area keeps its place, if that is on the source.
    return clipped == box || clipped.width() * clipped.height() > 0 ? std::optional(clipped)
                                                                    : std::nullopt;
}

std::vector<std::string> doubtsAboutFit(const Detections& detections, Size output) {
    const auto countIn = [&](const EdgeBox& area, auto test) {
        return std::count_if(detections.all.begin(), detections.all.end(),
                             [&](const Detection& one) { return test(one.box, area); });
    };
    const auto liesWithin = [](const EdgeBox& box, const EdgeBox& area) {
        return box.clippedTo(area) == box;
    };
    const auto misses = [](const EdgeBox& box, const EdgeBox& area) { return !box.meets(area); };
    std::vector<std::string> doubts;
    if (const Index beyond = countIn(EdgeBox::whole(output), misses); beyond > 0)
        doubts.push_back(concat(formatCount(beyond), " of the boxes ", beyond == 1 ? "lies" : "lie",
                                " beyond the output of ", output,
                                ". Were they made for another pipeline, or mapped already?"));
    // Corners and sizes of up to 1 each reach as far as 2.
    if (!detections.all.empty() && std::min(output.width, output.height) > 2 &&
        countIn({-1, -1, 2, 2}, liesWithin) == std::ssize(detections.all))
        doubts.emplace_back("Every box lies within two pixels of the corner. A bbox is in pixels, "
                            "and not in shares of the picture.");
    return doubts;
}

/// `members` are the boxes of one class on one item of the source. It marks those at seams.
void mergeOneClass(const std::vector<SourceBox*>& members, Unmapped& unmapped,
                   const Progress& progress) {
    std::vector<ScoredBox> scored;
    scored.reserve(members.size());
    for (const SourceBox* member : members)
        scored.push_back({member->box, member->score});
    for (const MergedBox& group : mergeLikeSahi(scored, progress)) {
        SourceBox whole{group.box, group.score, members[0]->category, members[0]->sourceItem, {}};
        for (const std::size_t number : group.members) {
            const SourceBox& member = *members[number];
            whole.entries.push_back(member.entries.front());
            whole.tiles.insert(whole.tiles.end(), member.tiles.begin(), member.tiles.end());
        }
        std::sort(whole.tiles.begin(), whole.tiles.end());
        whole.tiles.erase(std::unique(whole.tiles.begin(), whole.tiles.end()), whole.tiles.end());
        whole.isAtSeam = whole.tiles.size() > 1;
        for (const std::size_t number : group.members)
            members[number]->isAtSeam = whole.isAtSeam;
        unmapped.seamObjects += whole.isAtSeam ? 1 : 0;
        unmapped.seamBoxes += whole.isAtSeam ? std::ssize(group.members) : 0;
        if (unmapped.merged)
            unmapped.merged->push_back(std::move(whole));
    }
}

std::string countOfBoxes(std::size_t count) {
    return formatCount(static_cast<Index>(count)) + (count == 1 ? " box" : " boxes");
}

} // namespace

Unmapped unmap(const Detections& detections, const CoordinateMap& map, const UnmapOptions& options,
               const Progress& progress) {
    const Index sourceItems = map.source().batch;
    const bool hasTiles = map.hasTiles();
    Unmapped unmapped;
    unmapped.found.reserve(detections.all.size());
    for (std::size_t entry = 0; entry < detections.all.size(); ++entry) {
        const Detection& one = detections.all[entry];
        const Index item = outputItemOf(detections, entry, map);
        if (options.minScore > 0 && one.score < options.minScore) {
            ++unmapped.belowScore;
        } else if (const auto box = placedOnSource(one.box, item, map, options.clips)) {
            unmapped.found.push_back({*box, one.score, one.category, item % sourceItems, {entry}});
            if (hasTiles)
                unmapped.found.back().tiles = {item / sourceItems};
        } else {
            ++unmapped.outside;
        }
    }
    unmapped.doubts = doubtsAboutFit(detections, map.output().size());
    if (options.merges)
        unmapped.merged.emplace();
    if (!options.merges && !hasTiles)
        return unmapped;

    std::map<std::pair<Index, Index>, std::vector<SourceBox*>> classes;
    for (SourceBox& box : unmapped.found)
        classes[{box.sourceItem, box.category}].push_back(&box);
    for (const auto& [key, members] : classes)
        mergeOneClass(members, unmapped, progress);
    return unmapped;
}

std::string describe(const Unmapped& unmapped, const CoordinateMap& map) {
    std::string text = countOfBoxes(unmapped.found.size());
    if (map.hasTiles())
        text += " in " + countOf(map.output().batch, "tile");
    text +=
        unmapped.merged ? ", merged into " + formatCount(std::ssize(*unmapped.merged)) + '.' : ".";
    if (unmapped.seamObjects > 0)
        text += concat(" Duplicates at the seams: ", countOf(unmapped.seamObjects, "object"),
                       " in ", formatCount(unmapped.seamBoxes), " boxes.");
    else if (map.hasTiles())
        text += " No object is in two tiles.";
    const bool hasLow = unmapped.belowScore > 0;
    if (hasLow)
        text += " Left out: " + formatCount(unmapped.belowScore) + " with a lower score";
    if (unmapped.outside > 0)
        text += (hasLow ? ", and " : " Left out: ") + formatCount(unmapped.outside) +
                " outside the picture";
    return hasLow || unmapped.outside > 0 ? text + '.' : text;
}

} // namespace warplens::boxes
