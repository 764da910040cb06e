#include "app/dataset/cut_label.h"
#include "app/dataset/oriented_box.h"
#include "app/dataset/polygons.h"
#include "app/dataset/read_labels.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"
#include "gpu/core/validate.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace warplens::dataset {
namespace {

constexpr double kFarthestCoordinate = 1e12;
/// Parsed, a number in a list takes up to 32 bytes, and a field or a list about 100.
constexpr double kBytesPerValue = 32;
constexpr double kBytesPerNode = 100;

/// 7, 7.0 and "7" are one id: tools that convert labels mix them.
std::string keyOf(const Json& id) {
    if (id.is_string())
        return id.get<std::string>();
    if (id.is_number_integer())
        return id.is_number_unsigned() ? std::to_string(id.get<std::uint64_t>())
                                       : std::to_string(id.get<Index>());
    return id.is_number() ? formatExact(id.get<double>()) : "none";
}

/// Moves a field out of an object; null if it has none.
Json take(Json& object, const char* key) {
    const auto found = object.find(key);
    return found == object.end() ? Json() : std::exchange(*found, Json());
}

/// What is left after `take`.
Json otherFields(Json& object, std::initializer_list<std::string_view> known) {
    Json others = Json::object();
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        if (!contains(known, entry.key()))
            others[entry.key()] = std::move(*entry);
    }
    return others;
}

std::optional<double> numberOf(const Json& json) {
    const auto number = json.is_number()   ? json.get<double>()
                        : json.is_string() ? toNumber(json.get<std::string>())
                                           : std::nullopt;
    return number && std::abs(*number) < kFarthestCoordinate ? number : std::nullopt;
}

std::vector<double> numbersOf(const Json& list, const char* field) {
    if (!list.is_array())
        refuse(field, "it must be a list of numbers");
    std::vector<double> numbers;
    numbers.reserve(list.size());
    for (const Json& item : list) {
        const auto number = numberOf(item);
        if (!number)
            refuse(field, "it must be a list of numbers");
        numbers.push_back(*number);
    }
    return numbers;
}

Mask maskOf(const Json& segmentation, Size image) {
    const std::vector<double> sides =
        numbersOf(segmentation.value("size", Json()), "its mask's size");
    const Size size =
        sides.size() == 2 ? Size{std::llround(sides[1]), std::llround(sides[0])} : Size{};
    if (image != Size{} && size != image)
        refuse("its mask", "it is ", size, ", and the image is ", image);
    const Json counts = segmentation.value("counts", Json());
    if (counts.is_string())
        return Mask::ofText(size, counts.get<std::string>());
    const std::vector<double> numbers = numbersOf(counts, "its mask's counts");
    return Mask::ofRuns(size, {numbers.begin(), numbers.end()});
}

/// A polygon that encloses nothing is a placeholder, and is passed over.
std::vector<Polygon> polygonsIn(const Json& segmentation) {
    std::vector<Polygon> polygons;
    const bool isFlat = !segmentation.empty() && !segmentation.front().is_array();
    for (const Json& list : isFlat ? Json::array({segmentation}) : segmentation) {
        const std::vector<double> numbers = numbersOf(list, "its polygon");
        if (numbers.size() % 2 != 0)
            refuse("its polygon", "it has an odd count of numbers");
        Ring ring = ringOfNumbers(numbers);
        if (ring.size() > 1 && ring.front() == ring.back())
            ring.pop_back();
        if (ring.size() >= 3 && boundsOf({{ring}}).area() > 0)
            polygons.push_back({std::move(ring)});
    }
    return polygons;
}

void readShape(Json& annotation, Size image, Label& label) {
    const Json segmentation = take(annotation, "segmentation");
    if (segmentation.is_object() && !segmentation.value("counts", Json()).empty())
        label.mask = maskOf(segmentation, image);
    else if (segmentation.is_array())
        label.polygons = polygonsIn(segmentation);
    if (!label.mask && label.polygons.empty()) {
        const std::vector<double> box = numbersOf(take(annotation, "bbox"), "its bbox");
        if (box.size() != 4)
            refuse("its bbox", "it has ", box.size(), " numbers, not x, y, width and height");
        label.bounds = {box[0], box[1], box[0] + box[2], box[1] + box[3]};
        if (const double degrees = cvatRotationOf(annotation);
            degrees != 0 && label.bounds.area() > 0) {
            label.polygons = {{turnedCorners(label.bounds, degrees)}};
            label.isOriented = true;
        }
    }
    if (const Json keypoints = take(annotation, "keypoints"); !keypoints.is_null())
        label.keypoints = numbersOf(keypoints, "its keypoints");
    if (label.keypoints.size() % 3 != 0)
        refuse("its keypoints", "they are not triples of x, y and visibility");
}

class CocoReader {
public:
    explicit CocoReader(std::string name) : m_name(std::move(name)) {}

    LabelSet read(Json root, const Progress& progress) {
        if (!root.is_object() || !root.contains("images"))
            refuse(m_name, "it is not a COCO file: it has no \"images\"",
                   root.is_array() ? ". A list of detections needs its images and categories" : "");
        for (Json& category : listOf(root, "categories"))
            addCategory(std::move(category));
        for (Json& image : listOf(root, "images"))
            addImage(image);
        Json annotations = listOf(root, "annotations");
        for (Json& annotation : annotations) {
            progress(static_cast<double>(m_set.labelCount) /
                     static_cast<double>(annotations.size()));
            addAnnotation(annotation);
        }
        // A part of a set often keeps all its labels, but with no match at all the ids are wrong.
        if (m_orphans > 0 && m_orphans == m_set.labelCount)
            m_set.issues.back().isNotUnderstood = true;
        m_set.fields = otherFields(root, {"images", "annotations", "categories"});
        return std::move(m_set);
    }

private:
    Json listOf(Json& root, const char* key) const {
        Json list = take(root, key);
        if (!list.is_null() && !list.is_array())
            refuse(m_name, '"', key, "\" must be a list");
        return list;
    }

    Index addCategory(Json category) {
        if (!category.is_object() || !category.contains("id"))
            refuse(m_name, "category ", m_set.categories.size() + 1, " has no id");
        const auto position = static_cast<Index>(m_set.categories.size());
        m_categories.emplace(keyOf(category["id"]), position);
        m_set.categories.push_back(std::move(category));
        return position;
    }

    void addImage(Json& entry) {
        const Json name = entry.is_object() ? take(entry, "file_name") : Json();
        if (!name.is_string())
            refuse(m_name, "image ", m_set.images.size() + 1, " has no file_name");
        LabelledImage image{name.get<std::string>()};
        std::replace(image.name.begin(), image.name.end(), '\\', '/');
        const std::string id = keyOf(take(entry, "id"));
        if (!m_images.emplace(id, m_set.images.size()).second)
            refuse(m_name, "two images have the id ", printable(id),
                   ", so their labels cannot be told apart");
        const Size size{std::llround(numberOf(take(entry, "width")).value_or(0)),
                        std::llround(numberOf(take(entry, "height")).value_or(0))};
        if (std::min(size.width, size.height) >= 1 && std::max(size.width, size.height) <= kMaxSide)
            image.size = size;
        image.sizeIsGiven = image.size != Size{};
        image.fields = otherFields(entry, {"id", "file_name", "width", "height"});
        m_set.images.push_back(std::move(image));
    }

    void addAnnotation(Json& entry) {
        ++m_set.labelCount;
        if (!entry.is_object())
            entry = Json::object();
        const Json id = take(entry, "id");
        Label label{id.is_null() ? fmt::format("number {}", m_set.labelCount) : keyOf(id), 0, {}};
        const std::string imageId = keyOf(take(entry, "image_id"));
        const auto found = m_images.find(imageId);
        if (found == m_images.end()) {
            m_set.issues.push_back(
                {"bad-label", {}, label.id, "no image has its image_id, " + printable(imageId)});
            ++m_orphans;
            return;
        }
        LabelledImage& image = m_set.images[found->second];
        const std::string labelId = label.id;
        try {
            readShape(entry, image.size, label);
            label.category = categoryOf(take(entry, "category_id"));
            label.fields = otherFields(entry, {"id", "image_id", "category_id", "bbox", "area",
                                               "segmentation", "keypoints"});
            m_maskBytes += label.mask ? label.mask->spans.capacity() * sizeof(Mask::Span) : 0;
            addLabel(m_set, image, std::move(label));
        } catch (const Error& error) {
            m_set.issues.push_back({"bad-label", image.name, labelId, error.what(), true});
        }
        // A few bytes of runs can cover many columns, so the file's length does not bound these.
        if (m_maskBytes > 2 * m_checkedMaskBytes) {
            m_checkedMaskBytes = m_maskBytes;
            requireMemory(2 * static_cast<double>(m_maskBytes), m_name, "its masks");
        }
    }

    Index categoryOf(const Json& id) {
        if (!id.is_number() && !id.is_string())
            refuse("its category_id", "it is missing");
        const std::string key = keyOf(id);
        if (const auto found = m_categories.find(key); found != m_categories.end())
            return found->second;
        m_set.issues.push_back(
            {"unlisted-category",
             {},
             {},
             "category " + printable(key) + " is used but not listed, and was added"});
        return addCategory({{"id", id}, {"name", key}});
    }

    std::string m_name;
    LabelSet m_set;
    Index m_orphans = 0;
    std::size_t m_maskBytes = 0;
    std::size_t m_checkedMaskBytes = 0;
    std::unordered_map<std::string, std::size_t> m_images;
    std::unordered_map<std::string, Index> m_categories;
};

} // namespace

LabelSet parseCoco(std::string_view text, const std::string& name, const Progress& progress) {
    double bytes = 0;
    for (const char mark : text)
        bytes += mark == ','                                 ? kBytesPerValue
                 : mark == ':' || mark == '[' || mark == '{' ? kBytesPerNode
                                                             : 2;
    requireMemory(bytes, name, "its labels");
    return CocoReader(name).read(parseJson(withNonFiniteAsNull(text), name), progress);
}

} // namespace warplens::dataset
