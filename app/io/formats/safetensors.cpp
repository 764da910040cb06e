// A length, that many bytes of JSON that say where each tensor lies, and the tensors.

#include "app/io/formats/formats.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <nlohmann/json.hpp>

namespace warplens {
namespace {

constexpr Index kLengthBytes = 8;
/// A model with 50,000 tensors has less.
constexpr Index kMaxSafetensorsHeader = 6'000'000;

nlohmann::json readTensorList(FileReader& file, Index length) {
    if (length > kMaxSafetensorsHeader)
        refuse(file.name(), "its header claims ", length, " bytes, and the limit is ",
               kMaxSafetensorsHeader);
    if (kLengthBytes + length > file.size())
        refuse(file.name(), "the file is cut short, inside its header");
    const std::string text = file.readText(kLengthBytes, length);
    // Each level of nesting would take a hundred times its one byte.
    const auto isShallow = [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
        if (depth > 4)
            refuse(file.name(), "its header is damaged: it is nested too deeply");
        return true;
    };
    nlohmann::json list = nlohmann::json::parse(text, isShallow, false);
    if (!list.is_object())
        refuse(file.name(), "its header is damaged: it is not a JSON object");
    list.erase("__metadata__");
    return list;
}

std::optional<StoredType> safetensorsType(const nlohmann::json& name) {
    if (name == "BOOL" || name == "BF16")
        return name == "BOOL" ? StoredType{'b', 1} : StoredType::bfloat16();
    for (const StoredType type : storedTypes()) {
        if (type.kind != 'b' &&
            name == fmt::format("{}{}", static_cast<char>(type.kind - 'a' + 'A'), 8 * type.bytes))
            return type;
    }
    return std::nullopt;
}

Dimensions wholeNumbers(const nlohmann::json& tensor, const char* field, const std::string& name) {
    const auto list = tensor.find(field);
    if (list == tensor.end() || !list->is_array() || list->size() > 32)
        refuse(name, "its header is damaged: it has no valid ", field);
    Dimensions numbers;
    for (const nlohmann::json& number : *list) {
        if (!number.is_number_unsigned() || number.get<Index>() < 0)
            refuse(name, "its header is damaged: ", field, " must hold whole numbers");
        numbers.push_back(number);
    }
    return numbers;
}

std::vector<std::string> keysOf(const nlohmann::json& list) {
    std::vector<std::string> keys;
    for (const auto& entry : list.items())
        keys.push_back(entry.key());
    return keys;
}

} // namespace

bool looksLikeSafetensors(std::string_view start) {
    return start.size() > kLengthBytes && start[kLengthBytes] == '{' &&
           littleEndianAt(start, 4, 4) == 0;
}

std::vector<std::string> safetensorsKeys(FileReader& file) {
    return keysOf(readTensorList(file, littleEndianAt(file.readText(0, 4), 0, 4)));
}

Decoded readSafetensors(FileReader& file, const ReadOptions& options) {
    const Index length = littleEndianAt(file.readText(0, 4), 0, 4);
    const nlohmann::json list = readTensorList(file, length);
    const std::vector<std::string> keys = keysOf(list);
    const std::string key = chosenKey(options, keys, file.name());
    const std::string name = fmt::format("{} ({})", file.name(), printable(key));
    const nlohmann::json& tensor = list[key];
    const Dimensions dimensions = wholeNumbers(tensor, "shape", name);
    const Dimensions offsets = wholeNumbers(tensor, "data_offsets", name);
    const nlohmann::json typeName = tensor.value("dtype", nlohmann::json());
    const std::optional<StoredType> type = safetensorsType(typeName);
    if (!type)
        refuse(name, "its type ", printable(typeName.dump()), " cannot be read");
    if (offsets.size() != 2 ||
        bytesOfArray(*type, dimensions) != static_cast<double>(offsets[1] - offsets[0]))
        refuse(name, "its header is damaged: the offsets do not fit the shape ",
               formatDimensions(dimensions));
    const Index start = kLengthBytes + length;
    requireBytes(*type, dimensions, std::max<Index>(file.size() - start - offsets[0], 0), name);

    const Layout layout = chosenLayout(dimensions, options, name);
    const StoredArray values(*type, layout, shapeOf(dimensions, layout), name);
    file.read(start + offsets[0], values.bytes());
    return {values, {.keys = keys, .key = key}};
}

} // namespace warplens
