#include "app/dataset/data_file.h"

#include "app/dataset/cut_label.h"
#include "app/io/files.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <yaml-cpp/yaml.h>

namespace warplens::dataset {
namespace {

/// Parsed YAML takes over 100 times its length. ImageNet's 1,000 classes make a file of 43 kB.
constexpr Index kMaxDataFileBytes = 1'000'000;

/// What Ultralytics needs to read the tiles as it read their sources.
constexpr std::array kRepeatedKeys{"kpt_shape", "flip_idx",      "kpt_names",   "channels",
                                   "masks_dir", "label_mapping", "depth_scale", "max_depth"};

/// Copies values out of a data file. Its aliases can repeat one without end, so they are counted.
class YamlValues {
public:
    explicit YamlValues(const Path& path) : m_name(path.string()) {}

    std::string text(const YAML::Node& node) {
        auto value = node.as<std::string>();
        spend(std::ssize(value) + 1);
        return value;
    }

    Json json(const YAML::Node& node, int depth = 0) {
        spend(depth > 2 ? kMaxDataFileBytes : 1);
        if (node.IsScalar()) {
            const std::string value = text(node);
            const auto number = toNumber(value);
            return number ? numberJson(*number) : Json(value);
        }
        Json all;
        for (const auto& entry : node) {
            if (node.IsMap())
                all[text(entry.first)] = json(entry.second, depth + 1);
            else
                all.push_back(json(entry, depth + 1));
        }
        return all;
    }

private:
    void spend(Index bytes) {
        if ((m_left -= bytes) < 0)
            refuse(m_name, "it is not a YOLO data file: its values nest or repeat too much");
    }

    std::string m_name;
    Index m_left = kMaxDataFileBytes;
};

void emitYaml(YAML::Emitter& yaml, const Json& value) {
    if (value.is_object()) {
        yaml << YAML::BeginMap;
        for (const auto& entry : value.items())
            emitYaml(yaml << entry.key(), entry.value());
        yaml << YAML::EndMap;
    } else if (value.is_array()) {
        yaml << YAML::Flow << YAML::BeginSeq;
        for (const Json& item : value)
            emitYaml(yaml, item);
        yaml << YAML::EndSeq;
    } else if (value.is_null()) {
        yaml << YAML::Null;
    } else {
        yaml << (value.is_string() ? value.get<std::string>() : value.dump());
    }
}

} // namespace

DataFile readDataFile(const Path& path, LabelSet& set) {
    try {
        const YAML::Node top = YAML::Load(plainText(readTextFile(path, kMaxDataFileBytes)));
        YamlValues values(path);
        const auto name = [&](Index number, const std::string& text) {
            if (number < 0 || number >= kMostClasses)
                refuse(path.string(), "the class number ", number, " is not from 0 to ",
                       kMostClasses - 1);
            nameClass(set, number, text);
        };
        const YAML::Node names = top["names"];
        Index position = 0;
        for (const auto& entry : names) {
            if (names.IsMap())
                name(entry.first.as<Index>(), values.text(entry.second));
            else
                name(position++, values.text(entry));
        }
        if (set.categories.empty() && top["nc"] && top["nc"].as<Index>() > 0)
            name(top["nc"].as<Index>() - 1, {});
        for (const char* key : kRepeatedKeys) {
            if (top[key] && !top[key].IsNull())
                set.fields[key] = values.json(top[key]);
        }
        DataFile data{path};
        if (top["path"] && top["path"].IsScalar())
            data.root = values.text(top["path"]);
        for (const auto& [key, split] : {std::pair("train", "train"),
                                         {"val", "val"},
                                         {"validation", "val"},
                                         {"test", "test"}}) {
            if (top[key] && top[key].IsScalar())
                data.parts.emplace_back(split, values.text(top[key]));
            for (const auto& item : top[key])
                data.parts.emplace_back(split, values.text(item));
        }
        return data;
    } catch (const YAML::Exception& error) {
        refuse(path.string(), "it is not a YOLO data file: ", error.what());
    }
}

std::string formatDataFile(const std::set<std::string>& splits, const Json& fields,
                           const Json& categories) {
    YAML::Emitter yaml;
    yaml << YAML::BeginMap << "train"
         << "images/train"
         << "val";
    if (splits.contains("val"))
        yaml << "images/val";
    else
        yaml << "images/train"
             << YAML::Comment("there is no validation split, so its scores mean nothing");
    if (splits.contains("test"))
        yaml << "test"
             << "images/test";
    for (const char* key : kRepeatedKeys) {
        if (fields.contains(key))
            emitYaml(yaml << key, fields[key]);
    }
    yaml << "nc" << categories.size() << "names" << YAML::BeginMap;
    for (Index number = 0; number < std::ssize(categories); ++number)
        yaml << number << YAML::DoubleQuoted << categoryName(categories, number);
    yaml << YAML::EndMap << YAML::EndMap;
    return fmt::format("{}\n", yaml.c_str());
}

bool hasYamlExtension(const Path& path) {
    const std::string extension = lowerCase(path.extension().string());
    return extension == ".yaml" || extension == ".yml";
}

bool isYoloDataFile(const Path& path) {
    try {
        const std::string start =
            hasYamlExtension(path) ? FileReader(path).readText(0, 100'000) : "";
        const auto has = [&](const char* key) { return start.find(key) != std::string::npos; };
        return has("names:") || (has("nc:") && has("train:") && has("val:"));
    } catch (const Error&) {
        return false;
    }
}

void nameClass(LabelSet& set, Index number, const std::string& name) {
    for (auto next = static_cast<Index>(set.categories.size()); next <= number; ++next)
        set.categories.push_back({{"id", next}, {"name", fmt::to_string(next)}});
    if (!name.empty())
        set.categories[number]["name"] = name;
}

} // namespace warplens::dataset
