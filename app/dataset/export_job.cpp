#include "app/dataset/export_job.h"

#include "app/dataset/export_layout.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace warplens::dataset {
namespace {

/// With the tile's place and its extension, a name then fits every file system's 255 bytes.
constexpr std::size_t kLongestStem = 180;

std::string fingerprintOf(std::span<const LabelledImage> images) {
    std::uint64_t hash = 1;
    const auto addValues = [&](const auto& values) {
        hash = hashOf({reinterpret_cast<const char*>(std::data(values)),
                       std::size(values) * sizeof(values[0])},
                      hash);
    };
    for (const LabelledImage& image : images) {
        addValues(fmt::format("{}{}{}", image.name, image.size, compactJson(image.fields)));
        for (const Label& label : image.labels) {
            addValues(std::array{label.bounds.x0, label.bounds.y0, label.bounds.x1, label.bounds.y1,
                                 static_cast<double>(label.category)});
            addValues(label.keypoints);
            addValues(compactJson(label.fields));
            if (label.mask)
                addValues(label.mask->spans);
            for (const Polygon& polygon : label.polygons)
                addValues(polygon.front());
        }
    }
    return fmt::format("{:x}", hash);
}

Json issuesOfReading(const LabelSet& set, const std::vector<Path>& files) {
    Json issues = Json::array();
    for (const Issue& issue : set.issues) {
        // Cutting finds that too, and records it.
        if (issue.kind != "unknown-size")
            issues.push_back(toJson(issue));
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
        const Path named = Path(set.images[i].name).parent_path().filename();
        if (!named.empty() && named != ".." && named != "." &&
            named.string().find('%') == std::string::npos &&
            named != files[i].parent_path().filename()) {
            issues.push_back(toJson(
                Issue{"other-folder",
                      set.images[i].name,
                      {},
                      "its folder " + printable(named.string()) +
                          " was not found, so it and any like it were matched by name alone"}));
            break;
        }
    }
    return issues;
}

} // namespace

std::string tileStemOf(const LabelSet& set, Index image) {
    std::string stem = Path(set.images[image].name).stem().string().substr(0, kLongestStem);
    // Through JSON, which mends bytes that are not UTF-8, so that the labels name the very file.
    stem = Json::parse(compactJson(stem));
    std::replace_if(
        stem.begin(), stem.end(), [](unsigned char c) { return c < 32 || c == '/' || c == '\\'; },
        '_');
    if (stem.starts_with('.'))
        stem[0] = '_';
    return fmt::format("{}_{}", stem, image);
}

std::vector<std::string> splitsOf(const LabelSet& set, const ExportSettings& settings) {
    // By name, so that an image falls on one side even if it is there twice, or in two formats.
    std::map<Path, std::string> firstNames;
    const auto rankOf = [&](const LabelledImage& image) {
        const std::string& name =
            firstNames.emplace(Path(image.name).replace_extension(), image.name).first->second;
        return hashOf(name, static_cast<std::uint64_t>(settings.seed) + 1);
    };
    std::set<std::uint64_t> validation;
    for (const LabelledImage& image : set.images) {
        if (image.split != "test")
            validation.insert(rankOf(image));
    }
    const double share = settings.validationShare.value_or(0);
    const auto all = std::ssize(validation);
    const Index count =
        share == 0 || all < 2
            ? 0
            : std::clamp<Index>(std::llround(share * static_cast<double>(all)), 1, all - 1);
    validation.erase(std::next(validation.begin(), count), validation.end());

    const bool hasSplits =
        settings.format == LabelFormat::Yolo ||
        std::any_of(set.images.begin(), set.images.end(),
                    [](const LabelledImage& image) { return !image.split.empty(); });
    std::vector<std::string> splits;
    for (const LabelledImage& image : set.images) {
        if (settings.validationShare && image.split != "test")
            splits.emplace_back(validation.contains(rankOf(image)) ? "val" : "train");
        else
            splits.push_back(image.split.empty() && hasSplits ? "train" : image.split);
    }
    return splits;
}

Json describeJob(const LabelSet& set, const std::vector<Path>& files,
                 const ExportSettings& settings) {
    Json stems = Json::array();
    Json fingerprints = Json::array();
    for (Index i = 0; i < std::ssize(set.images); ++i) {
        stems.push_back(tileStemOf(set, i));
        // The size and the labels of an image that cannot be read may change when it is mended.
        fingerprints.push_back(
            set.images[i].size == Size{} ? Json() : Json(fingerprintOf({&set.images[i], 1})));
    }
    const std::vector<std::string> splits = splitsOf(set, settings);
    const Contents contents = contentsOf(set);
    return {{"version", kDatasetVersion},
            {"settings", toJson(settings)},
            {"fingerprint", fingerprintOf(set.images)},
            {"image_fingerprints", std::move(fingerprints)},
            {"images", set.images.size()},
            {"stems", std::move(stems)},
            {"splits", std::set(splits.begin(), splits.end())},
            {"task", nameOf(taskFor(set, settings))},
            {"orientation", set.orientation ? Json(nameOf(*set.orientation)) : Json()},
            {"keypoints", contents.keypoints},
            {"has_objects", contents.objects > 0},
            {"has_masks", contents.masks > 0},
            {"labels_not_understood", contents.notUnderstood},
            {"categories", set.categories},
            {"fields", set.fields},
            {"issues", issuesOfReading(set, files)}};
}

bool continuesJob(const Json& job, const Json& earlier) {
    const auto agreeOn = [&](std::initializer_list<const char*> keys) {
        return std::all_of(keys.begin(), keys.end(),
                           [&](const char* key) { return earlier.value(key, Json()) == job[key]; });
    };
    if (earlier.is_null() || !agreeOn({"settings", "stems", "categories"}))
        return false;
    // Warplens 0.1 described less. Each of its records is checked before it is used.
    if (!earlier.contains("image_fingerprints"))
        return agreeOn({"fingerprint"});
    const Json& before = earlier["image_fingerprints"];
    const Json& now = job["image_fingerprints"];
    return agreeOn({"task", "orientation", "fields"}) &&
           std::equal(before.begin(), before.end(), now.begin(), now.end(),
                      [](const Json& a, const Json& b) { return a.is_null() || a == b; });
}

Json upgradedJob(Json job) {
    if (job.contains("task"))
        return job;
    const Task task = job.at("fields").contains("kpt_shape") ? Task::Pose
                      : job.at("has_polygons") == true       ? Task::Segment
                      : job.at("keypoints") > 0              ? Task::Pose
                                                             : Task::Detect;
    job.update(Json{{"task", nameOf(task)},
                    {"has_objects", true},
                    {"has_masks", false},
                    {"labels_not_understood", 0}});
    return job;
}

LabelFormat formatOfJob(const Json& job) {
    return parseName<LabelFormat>(job.at("settings").value("labels", ""), "the export's labels");
}

Task taskOfJob(const Json& job) {
    return parseName<Task>(job.value("task", ""), "the export's task");
}

std::set<std::string> splitsOfJob(const Json& job) {
    return job.value("splits", std::set<std::string>{"train", "val", "test"});
}

Task taskFor(const LabelSet& set, const ExportSettings& settings) {
    return settings.task.value_or(settings.format == LabelFormat::Dota ? Task::Obb : taskOf(set));
}

Json toJson(const Issue& issue) {
    return {{"kind", issue.kind},
            {"image", issue.image},
            {"label", issue.label},
            {"reason", issue.reason}};
}

Json toJson(const ExportSettings& settings) {
    const TileParameters tile = settings.slice.parameters({1, 1});
    const bool automatic = !settings.slice.tile;
    Json json{{"tile", automatic ? Json("auto") : warplens::toJson(tile.tile)},
              {"overlap", automatic ? Json() : Json{tile.overlapX, tile.overlapY}},
              {"order", nameOf(settings.slice.order)},
              {"min_area_ratio", settings.minAreaRatio},
              {"labels", nameOf(settings.format)},
              {"jpeg_quality", settings.jpegQuality ? Json(*settings.jpegQuality) : Json()},
              {"skip_empty", settings.skipsEmptyTiles},
              {"val", settings.validationShare ? Json(*settings.validationShare) : Json()},
              {"seed", settings.seed}};
    if (settings.task)
        json["task"] = nameOf(*settings.task);
    return json;
}

} // namespace warplens::dataset
