#include "app/boxes/detections.h"

#include "gpu/core/memory_budget.h"

namespace warplens::boxes {
namespace {

constexpr Index kMostResultBytes = 1'000'000'000;
/// What a byte of compact JSON takes once it is parsed.
constexpr double kParsedBytesPerByte = 12;
/// Far past any picture, and an area of that side still fits the float32 in which SAHI merges.
constexpr double kMostResultNumber = 1e15;

std::string quotedValue(const Json& value) {
    return printable(value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::optional<double> resultNumberIn(const Json& value) {
    const std::optional<double> number = value.is_number()   ? value.get<double>()
                                         : value.is_string() ? toNumber(value.get<std::string>())
                                                             : std::nullopt;
    return number && std::abs(*number) <= kMostResultNumber ? number : std::nullopt;
}

const Json& requiredKey(const Json& entry, const char* key) {
    const auto found = entry.find(key);
    if (found == entry.end())
        refuse(key, "it is missing");
    return *found;
}

Index wholeNumberAt(const Json& entry, const char* key, const char* meaning) {
    const Json& value = requiredKey(entry, key);
    const std::optional<double> number = resultNumberIn(value);
    if (!number || *number != std::floor(*number))
        refuse(key, quotedValue(value), " is not ", meaning);
    return static_cast<Index>(*number);
}

EdgeBox boxOfEntry(const Json& entry) {
    const Json& list = requiredKey(entry, "bbox");
    std::array<double, 4> numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto number =
            list.is_array() && list.size() == 4 ? resultNumberIn(list[i]) : std::nullopt;
        if (!number)
            refuse("bbox", quotedValue(list),
                   " is not four finite numbers: x, y, width and height");
        numbers[i] = *number;
    }
    const auto [x, y, width, height] = numbers;
    if (width < 0 || height < 0)
        refuse("bbox", quotedValue(list), " has a width or a height below 0");
    return {x, y, x + width, y + height};
}

Detection detectionOfEntry(const Json& entry) {
    Detection detection;
    detection.box = boxOfEntry(entry);
    if (const auto id = entry.find("image_id"); id != entry.end() && !id->is_null())
        detection.item = wholeNumberAt(entry, "image_id",
                                       "the number of an item of the pipeline's output, from 0");
    detection.category = wholeNumberAt(entry, "category_id", "a whole number");
    const Json& score = requiredKey(entry, "score");
    const std::optional<double> number = resultNumberIn(score);
    if (!number)
        refuse("score", quotedValue(score), " is not a finite number");
    detection.score = *number;
    return detection;
}

} // namespace

std::string Detections::categoryName(std::size_t entry) const {
    const auto given = entries[entry].find("category_name");
    const std::string name = given != entries[entry].end() && given->is_string()
                                 ? printable(given->get<std::string>())
                                 : "";
    return name.empty() ? std::to_string(all[entry].category) : name;
}

Detections readDetections(const Path& path) {
    return parseDetections(readTextFile(path, kMostResultBytes), path.string());
}

Detections parseDetections(std::string_view text, const std::string& name) {
    requireMemory(kParsedBytesPerByte * static_cast<double>(text.size()), name, "its detections");
    Json root = parseJson(withNonFiniteAsNull(text), name);
    if (!root.is_array())
        refuse(name, root.contains("annotations") ? "it holds a data set's labels. " : "",
               "COCO results are a list of objects, each with an image_id, a category_id, a bbox "
               "and a score");
    Detections read{name, {}, std::move(root.get_ref<Json::array_t&>())};
    read.all.reserve(read.entries.size());
    for (const Json& entry : read.entries) {
        const std::size_t number = read.all.size() + 1;
        if (!entry.is_object())
            refuse(name, "entry ", number, " is ", quotedValue(entry),
                   ", and not an object with an image_id, a category_id, a bbox and a score");
        try {
            read.all.push_back(detectionOfEntry(entry));
        } catch (const Error& error) {
            refuse(name, "entry ", number, ": ", error.what());
        }
    }
    return read;
}

bool looksLikeDetections(const Path& path) {
    constexpr Index kStartBytes = 4096;
    if (lowerCase(path.extension().string()) != ".json")
        return false;
    try {
        // Without spaces, byte-order marks and the zeros of UTF-16, every encoding reads alike.
        std::string start = FileReader(path).readText(0, kStartBytes);
        std::erase_if(start, [](unsigned char byte) { return byte <= ' ' || byte > '~'; });
        return start.starts_with("[{") || start.starts_with("[]");
    } catch (const Error&) {
        return false;
    }
}

} // namespace warplens::boxes
