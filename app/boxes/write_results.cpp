#include "app/boxes/write_results.h"

namespace warplens::boxes {
namespace {

/// Drops the noise in the last digits, so that 20.1 is not written as 20.100000000000023.
double withoutNoise(double coordinate) {
    constexpr double kStepsInPixel = 1e9;
    return std::round(coordinate * kStepsInPixel) / kStepsInPixel + 0.0;
}

/// Maps a flat list of x and y, or with a `stride` of 3 one of keypoints. Returns false if it is no
/// such list, or if a point has no place on the source.
bool mapFlatPoints(Json& list, std::size_t stride, const CoordinateMap& map, Index item) {
    if (!list.is_array() || list.size() % stride != 0 ||
        !std::all_of(list.begin(), list.end(), [](const Json& one) { return one.is_number(); }))
        return false;
    for (std::size_t i = 0; i < list.size(); i += stride) {
        const Point given{list[i].get<double>(), list[i + 1].get<double>()};
        // COCO writes a keypoint that is absent as three zeros.
        if (stride == 3 && given == Point{} && list[i + 2] == 0)
            continue;
        const Point point = map.toSource(given, item);
        if (!std::isfinite(point.x + point.y))
            return false;
        list[i] = withoutNoise(point.x);
        list[i + 1] = withoutNoise(point.y);
    }
    return true;
}

/// Those of all the box's entries, which COCO reads as their union. Nothing if one is a mask.
std::optional<Json> polygonsOnSource(const SourceBox& box, const Detections& detections,
                                     const CoordinateMap& map) {
    Json all = Json::array();
    for (const std::size_t entry : box.entries) {
        Json polygons = detections.entries[entry].value("segmentation", Json());
        if (!polygons.is_array() && !polygons.is_null())
            return std::nullopt;
        for (Json& polygon : polygons) {
            if (!mapFlatPoints(polygon, 2, map, detections.all[entry].item.value_or(0)))
                return std::nullopt;
            all.push_back(std::move(polygon));
        }
    }
    return all;
}

} // namespace

Index writeResults(const Path& path, Overwrite overwrite, const Detections& detections,
                   const Unmapped& unmapped, const CoordinateMap& map, Index firstImageId) {
    AtomicFile file(path, overwrite);
    Index lostShapes = 0;
    const char* separator = "\n";
    file.write("[");
    for (const SourceBox& one : unmapped.boxes()) {
        const std::size_t best = one.entries.front();
        const EdgeBox& box = one.box;
        Json entry = detections.entries[best];
        entry["image_id"] = firstImageId + one.sourceItem;
        entry["category_id"] = one.category;
        entry["score"] = one.score;
        entry["bbox"] = {withoutNoise(box.x0), withoutNoise(box.y0), withoutNoise(box.width()),
                         withoutNoise(box.height())};
        if (entry.contains("area"))
            entry["area"] = withoutNoise(box.width() * box.height());
        if (entry.contains("keypoints") && !entry["keypoints"].is_null() &&
            !mapFlatPoints(entry["keypoints"], 3, map, detections.all[best].item.value_or(0)))
            lostShapes += static_cast<Index>(entry.erase("keypoints"));
        if (entry.contains("segmentation")) {
            if (std::optional<Json> polygons = polygonsOnSource(one, detections, map))
                entry["segmentation"] = std::move(*polygons);
            else
                lostShapes += static_cast<Index>(entry.erase("segmentation"));
        }
        if (!one.tiles.empty()) {
            entry["tiles"] = one.tiles;
            entry["at_seam"] = one.isAtSeam;
        }
        file.write(std::exchange(separator, ",\n") + entry.dump());
    }
    file.write("\n]\n");
    file.commit();
    return lostShapes;
}

std::string describeLostShapes(Index count) {
    if (count == 0)
        return {};
    return concat("Only polygons and flat lists of keypoints can be mapped, so ",
                  countOf(count, "other shape"), count == 1 ? " was" : " were",
                  " left out, such as a run-length mask.");
}

} // namespace warplens::boxes
