#include "app/dataset/cut_label.h"

#include "app/dataset/oriented_box.h"
#include "app/dataset/polygons.h"
#include "gpu/core/number_text.h"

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

Json bboxJson(const Bounds& box, const Bounds& tile) {
    return {numberJson(box.x0 - tile.x0), numberJson(box.y0 - tile.y0), numberJson(box.x1 - box.x0),
            numberJson(box.y1 - box.y0)};
}

/// COCO has no oriented boxes. CVAT's stay in its own form, and others become polygons.
void makeOriented(const Label& label, const Bounds& tile, Json& annotation) {
    const std::vector<Polygon> shape{{cornersWithin(label, tile)}};
    const Bounds around = boundsOf(shape);
    annotation[kCornersKey] = polygonsJson(shape, tile).front();
    annotation["area"] = numberJson(areaWithin(shape, around));
    if (label.isOriented && cvatRotationOf(label.fields) != 0) {
        annotation["bbox"] = bboxJson(unturnedBox(shape[0][0]), tile);
        annotation["segmentation"] = Json::array();
    } else {
        annotation["segmentation"] = polygonsJson(shape, tile);
    }
}

} // namespace

Ring ringOfNumbers(const std::vector<double>& numbers) {
    Ring ring;
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2)
        ring.push_back({numbers[i], numbers[i + 1]});
    return ring;
}

double cvatRotationOf(const Json& fields) {
    const auto attributes = fields.find("attributes");
    if (attributes == fields.end() || !attributes->contains("rotation"))
        return 0;
    const Json& angle = (*attributes)["rotation"];
    const double degrees = angle.is_number()   ? angle.get<double>()
                           : angle.is_string() ? toNumber(angle.get<std::string>()).value_or(0)
                                               : 0;
    return std::isfinite(degrees) ? std::fmod(degrees, 360) : 0;
}

Json numberJson(double value) {
    return value == std::floor(value) && std::abs(value) < 1e15 ? Json(static_cast<Index>(value))
                                                                : Json(value);
}

Json cutLabel(const Label& label, const Box& tile, std::optional<Task> task) {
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
    annotation["bbox"] = bboxJson(part, frame);
    annotation["area"] = numberJson(area);
    annotation["segmentation"] = std::move(segmentation);
    annotation["iscrowd"] = 0;
    annotation.update(label.fields);
    if (task ? task == Task::Obb : label.isOriented)
        makeOriented(label, frame, annotation);
    else if (label.isOriented && cvatRotationOf(label.fields) != 0)
        annotation["attributes"]["rotation"] = 0;
    if (!label.keypoints.empty())
        addKeypoints(label.keypoints, frame, annotation);
    return annotation;
}

} // namespace warplens::dataset
