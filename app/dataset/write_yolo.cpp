#include "app/dataset/label_writers.h"
#include "app/dataset/polygons.h"
#include "app/text/numbers.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace warplens::dataset {
namespace {

/// The set's own; or that of COCO's keypoints, unless there are polygons to keep.
Json keypointShapeFor(const Json& job) {
    const bool fromCoco = job["keypoints"] > 0 && job["has_polygons"] == false;
    return job["fields"].value("kpt_shape", fromCoco ? Json{job["keypoints"], 3} : Json());
}

/// Ultralytics takes one kind of line in a set: poses, or polygons, or boxes.
class YoloWriter final : public LabelWriter {
public:
    YoloWriter(const OutputFolder& folder, const Json& job)
        : m_folder(folder), m_job(job), m_keypointShape(keypointShapeFor(job)),
          m_writesPoses(m_keypointShape.is_array() && m_keypointShape.size() == 2 &&
                        m_keypointShape[0].is_number() && m_keypointShape[1].is_number()),
          m_writesPolygons(job["has_polygons"] == true && !m_writesPoses) {}

    void addTile(const Json& record, const Json& tile, Json& entry) override {
        const std::vector<double> box = tile["box"];
        m_tileSize = {box[2] - box[0], box[3] - box[1]};
        std::string text;
        for (const Json& label : tile["labels"])
            text += lineOf(label) + '\n';
        const std::string split = record["split"];
        const Path name =
            Path("labels") / split /
            Path(tile["file"].get<std::string>()).filename().replace_extension(".txt");
        m_folder.writeText(name, text);
        m_splits.insert(split);
        entry["labels_file"] = name.string();
    }

    std::vector<Issue> finish() override {
        YAML::Emitter yaml;
        yaml << YAML::BeginMap << "train"
             << "images/train"
             << "val";
        if (m_splits.contains("val"))
            yaml << "images/val";
        else
            yaml << "images/train"
                 << YAML::Comment("there is no validation split, so its scores mean nothing");
        if (m_splits.contains("test"))
            yaml << "test"
                 << "images/test";
        if (m_writesPoses)
            yaml << "kpt_shape" << YAML::Load(compactJson(m_keypointShape));
        if (m_writesPoses && m_job["fields"].contains("flip_idx"))
            yaml << "flip_idx" << YAML::Load(compactJson(m_job["fields"]["flip_idx"]));
        const Json& categories = m_job["categories"];
        yaml << "nc" << categories.size() << "names" << YAML::BeginMap;
        for (Index number = 0; number < std::ssize(categories); ++number)
            yaml << number << YAML::DoubleQuoted << categoryName(categories, number);
        yaml << YAML::EndMap << YAML::EndMap;
        m_folder.writeText("data.yaml", concat(yaml.c_str(), '\n'));

        std::vector<Issue> issues;
        for (const auto& [loss, count] : m_losses)
            issues.push_back({"not-in-format",
                              {},
                              {},
                              concat("YOLO's text cannot hold ", loss, " (",
                                     countOf(count, "label"), "); COCO can")});
        return issues;
    }

private:
    [[nodiscard]] std::string pairText(double x, double y) const {
        const auto share = [](double pixels, double length) {
            return formatNumber(std::round(std::clamp(pixels / length, 0.0, 1.0) * 1e9) / 1e9, 9);
        };
        return ' ' + share(x, m_tileSize.x) + ' ' + share(y, m_tileSize.y);
    }

    static Ring outlineOf(const Json& label) {
        const Json& segmentation = label["segmentation"];
        if (!segmentation.is_array() || segmentation.empty()) {
            const auto [x, y, width, height] = label["bbox"].get<std::array<double, 4>>();
            return {{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}};
        }
        std::vector<Ring> rings;
        for (const Json& numbers : segmentation) {
            Ring& ring = rings.emplace_back();
            for (std::size_t i = 0; i < numbers.size(); i += 2)
                ring.push_back({numbers[i], numbers[i + 1]});
        }
        return joinedRings(rings);
    }

    std::string lineOf(const Json& label) {
        if (label["segmentation"].is_object())
            ++m_losses["run-length masks, which became their boxes"];
        if (const Json& crowd = label["iscrowd"];
            crowd.is_boolean() ? crowd.get<bool>() : crowd == 1)
            ++m_losses["iscrowd, so crowds became ordinary objects"];
        if (label.contains("keypoints") && !m_writesPoses)
            ++m_losses["keypoints beside polygons"];
        std::string line = concat(label["category_id"].get<Index>());
        if (m_writesPolygons) {
            for (const Point point : outlineOf(label))
                line += pairText(point.x, point.y);
            return line;
        }
        const auto [x, y, width, height] = label["bbox"].get<std::array<double, 4>>();
        line += pairText(x + width / 2, y + height / 2) + pairText(width, height);
        if (!m_writesPoses)
            return line;
        std::vector<double> keypoints = label.value("keypoints", std::vector<double>());
        keypoints.resize(3 * std::min(m_keypointShape[0].get<std::size_t>(), std::size_t{10'000}));
        for (std::size_t i = 0; i < keypoints.size(); i += 3)
            line += pairText(keypoints[i], keypoints[i + 1]) +
                    (m_keypointShape[1] == 3 ? ' ' + formatNumber(keypoints[i + 2]) : "");
        return line;
    }

    const OutputFolder& m_folder;
    const Json& m_job;
    Json m_keypointShape;
    bool m_writesPoses;
    bool m_writesPolygons;
    Point m_tileSize;
    std::set<std::string> m_splits;
    std::map<std::string, Index> m_losses;
};

} // namespace

std::unique_ptr<LabelWriter> makeYoloWriter(const OutputFolder& folder, const Json& job) {
    return std::make_unique<YoloWriter>(folder, job);
}

} // namespace warplens::dataset
