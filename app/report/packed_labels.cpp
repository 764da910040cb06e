// A set's own files name folders of the machine that they are on, and YOLO's mean nothing without
// every image. So a pack has the labels as they were read, in one COCO file.

#include "app/dataset/label_writers.h"
#include "app/dataset/located_set.h"
#include "app/report/pack_contents.h"
#include "app/report/pack_format.h"
#include "app/text/format.h"

namespace warplens::report {
namespace {

Json packedAnnotation(const dataset::Label& label, const Json& categories) {
    const dataset::Bounds& box = label.bounds;
    Json json = label.fields;
    json["category_id"] = categories[label.category]["id"];
    json["bbox"] = {box.x0, box.y0, box.x1 - box.x0, box.y1 - box.y0};
    json["area"] = label.area;
    for (const dataset::Polygon& polygon : label.polygons) {
        std::vector<double> numbers;
        for (const Point& corner : polygon.front())
            numbers.insert(numbers.end(), {corner.x, corner.y});
        json["segmentation"].push_back(numbers);
    }
    if (label.mask && label.polygons.empty())
        json["segmentation"] = {{"size", {label.mask->size.height, label.mask->size.width}},
                                {"counts", label.mask->text()}};
    if (!label.keypoints.empty())
        json["keypoints"] = label.keypoints;
    return json;
}

/// One that JSON can hold, and that stays in the folder of images.
std::string packedImageName(const std::string& name, Index number) {
    const auto fits = [](const std::string& text) {
        return staysInside(text) && Json::parse(dataset::asciiJson(text)) == text;
    };
    const std::string numbered = fmt::format("{}/{}", number, Path(name).filename().string());
    return fits(name) ? name : fits(numbered) ? numbered : fmt::format("{}/image", number);
}

} // namespace

std::string addLabels(const Document& document, const code::ScratchFolder& scratch,
                      PackContents& contents, const Progress& progress) {
    const auto located = dataset::LocatedSet::read(document.dataset, progress);
    const dataset::LabelSet& set = located.set;
    const std::optional<Index> source = located.positionOf(document.source.path);
    DatasetSettings& packed = contents.document.dataset;
    packed.labels = "set/labels.json";
    packed.images = "set/images";

    const Path written = scratch.path() / "labels.json";
    dataset::JsonListFile file(written, {{"categories", set.categories}}, "annotations");
    std::vector<std::string> images;
    std::string sourceName;
    Index labels = 0;
    for (Index number = 0; number < std::ssize(set.images); ++number) {
        const dataset::LabelledImage& image = set.images[number];
        const std::string name = packedImageName(image.name, number);
        Json entry{{"id", number}, {"file_name", name}};
        // A size that is given says whether the labels saw the photograph turned.
        if (number != source || image.sizeIsGiven)
            entry.update(Json{{"width", image.size.width}, {"height", image.size.height}});
        if (number == source)
            sourceName = packed.images / name;
        images.push_back(dataset::asciiJson(entry));
        for (const dataset::Label& label : image.labels) {
            Json annotation = packedAnnotation(label, set.categories);
            annotation.update(Json{{"id", ++labels}, {"image_id", number}});
            file.add(annotation);
        }
    }
    file.commit("images", images);
    contents.files[packed.labels] = written;

    if (set.images.size() > (source ? 1U : 0U))
        contents.omissions.emplace_back(
            "The data set's other images are left out, and open as blanks with their labels.");
    if (dataset::contentsOf(set).masks > 0)
        contents.omissions.emplace_back("The data set's semantic masks are left out.");
    return sourceName;
}

} // namespace warplens::report
