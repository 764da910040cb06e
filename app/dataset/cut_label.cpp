#include "app/dataset/cut_label.h"

#include "app/dataset/polygons.h"

#include <cmath>

namespace warplens::dataset {
namespace {

Json polygonsJson(const std::vector<Polygon>& polygons, const Bounds& tile) {
    Json all = Json::array();
    for (const Polygon& polygon : polygons) {
        Json& numbers = all.emplace_back(Json::array());
        for (const Point point : joinedRings(polygon)) {
            numbers.push_back(numberJson(point.x - tile.x0));
            numbers.push_back(numberJson(point.y - tile.y0));
        }
    }
    return all;
}

/// A keypoint outside the tile becomes COCO's "not labelled": 0, 0, 0.
void addKeypoints(const std::vector<double>& keypoints, const Bounds& tile, Json& annotation) {
    Json list = Json::array();
    Index labelled = 0;
    for (std::size_t i = 0; i < keypoints.size(); i += 3) {
        const double x = keypoints[i];
        const double y = keypoints[i + 1];
        const bool kept =
            keypoints[i + 2] > 0 && x >= tile.x0 && x <= tile.x1 && y >= tile.y0 && y <= tile.y1;
        for (const double value : {x - tile.x0, y - tile.y0, keypoints[i + 2]})
            list.push_back(numberJson(kept ? value : 0));
        labelled += kept ? 1 : 0;
    }
    annotation["keypoints"] = std::move(list);
    annotation["num_keypoints"] = labelled;
}

} // namespace

Json numberJson(double value) {
    return value == std::floor(value) && std::abs(value) < 1e15 ? Json(static_cast<Index>(value))
                                                                : Json(value);
}

Json cutLabel(const Label& label, const Box& tile) {
    const Bounds frame = Bounds::of(tile);
    Bounds part = label.bounds.cutTo(frame);
    double area = part.area();
    Json segmentation = Json::array();
    if (label.mask) {
        const Mask mask = label.mask->cutTo(tile);
        const Box box = mask.bounds();
        part = Bounds::of({box.x0 + tile.x0, box.y0 + tile.y0, box.x1 + tile.x0, box.y1 + tile.y0});
        area = static_cast<double>(mask.areaWithin(box));
        segmentation = {{"size", {mask.size.height, mask.size.width}},
                        {"counts", mask.isCompressed ? Json(mask.text()) : Json(mask.runs())}};
    } else if (!label.polygons.empty()) {
        const std::vector<Polygon> polygons = cutPolygons(label.polygons, frame);
        if (polygons.empty())
            refuse("its polygon", "nothing but a sliver of it is in the tile");
        part = boundsOf(polygons);
        area = areaWithin(polygons, part);
        segmentation = polygonsJson(polygons, frame);
    }
    Json annotation = Json::object();
    annotation["category_id"] = label.category;
    annotation["bbox"] = {numberJson(part.x0 - frame.x0), numberJson(part.y0 - frame.y0),
                          numberJson(part.x1 - part.x0), numberJson(part.y1 - part.y0)};
    annotation["area"] = numberJson(area);
    annotation["segmentation"] = std::move(segmentation);
    annotation["iscrowd"] = 0;
    annotation.update(label.fields);
    if (!label.keypoints.empty())
        addKeypoints(label.keypoints, frame, annotation);
    return annotation;
}

} // namespace warplens::dataset
