#include "app/dataset/cut_label.h"
#include "app/dataset/data_file.h"
#include "app/dataset/export_job.h"
#include "app/dataset/label_writers.h"
#include "app/dataset/polygons.h"
#include "app/dataset/semantic_mask.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <cmath>

namespace warplens::dataset {
namespace {

Bounds bboxOf(const Json& label) {
    const auto [x, y, width, height] = label["bbox"].get<std::array<double, 4>>();
    return {x, y, x + width, y + height};
}

Ring yoloOutlineOf(const Json& label) {
    const Json& segmentation = label["segmentation"];
    std::vector<Ring> rings;
    if (segmentation.is_object()) {
        const Size size{segmentation["size"][1], segmentation["size"][0]};
        const Json& counts = segmentation["counts"];
        rings = (counts.is_string() ? Mask::ofText(size, counts.get<std::string>())
                                    : Mask::ofRuns(size, counts))
                    .traced();
    } else {
        for (const Json& numbers : segmentation)
            rings.push_back(ringOfNumbers(numbers));
    }
    // A mask that is one pixel wide has an outline with no area.
    Ring outline = rings.empty() ? Ring() : joinedRings(rings);
    return outline.size() >= 3 ? outline : bboxOf(label).corners();
}

/// Ultralytics lets corners lie outside an image, but skips the image if they span more than it.
Ring shrunkToSpan(Ring corners, Point size) {
    const Bounds span = boundsOf({{corners}});
    const double scale = std::min(size.x / (span.x1 - span.x0), size.y / (span.y1 - span.y0));
    const Point centre{(span.x0 + span.x1) / 2, (span.y0 + span.y1) / 2};
    if (scale < 1) {
        for (Point& corner : corners)
            corner = {centre.x + (corner.x - centre.x) * scale,
                      centre.y + (corner.y - centre.y) * scale};
    }
    return corners;
}

/// Ultralytics takes one kind of line in a set, which the task decides.
class YoloWriter final : public LabelWriter {
public:
    explicit YoloWriter(const OutputFolder& folder)
        : m_folder(folder), m_job(folder.job()), m_task(taskOfJob(m_job)),
          m_writesText(m_job["has_objects"] == true || m_job["has_masks"] == false) {}

    void addTile(const Json& record, const Json& tile, Json& entry) override {
        m_splits.insert(record["split"].get<std::string>());
        m_pageCounts.insert(record.value("bands_as_pages", 0));
        if (!m_writesText)
            return;
        const std::vector<double> box = tile["box"];
        m_tileSize = {box[2] - box[0], box[3] - box[1]};
        std::string text;
        for (const Json& label : tile["labels"])
            text += fmt::format("{}{}\n", label["category_id"].get<Index>(), shapeText(label));
        const Path name = labelFileFor(LabelFormat::Yolo, "labels", record, tile);
        m_folder.writeText(name, text);
        entry["labels_file"] = name.string();
    }

    std::vector<Issue> finish() override {
        m_folder.writeText("data.yaml", formatDataFile(m_splits, fields(), m_job["categories"]));
        if (m_keypointsLeftOut == 0 || m_job["settings"].contains("task"))
            return {};
        return {{"not-in-format",
                 {},
                 {},
                 fmt::format("YOLO's text holds outlines or keypoints, and the outlines were "
                             "written; --task pose writes the keypoints ({})",
                             countOf(m_keypointsLeftOut, "label"))}};
    }

private:
    [[nodiscard]] Json fields() const {
        Json fields = m_job["fields"];
        // With no visibility, Ultralytics would take a keypoint outside the tile for one at (0, 0).
        if (m_task == Task::Pose)
            fields["kpt_shape"] = {m_job["keypoints"], 3};
        else
            for (const char* key : {"kpt_shape", "flip_idx", "kpt_names"})
                fields.erase(key);
        if (m_job["has_masks"] == true && maskKindOf(fields) == "masks")
            fields["masks_dir"] = "masks";
        if (!fields.contains("channels") && m_pageCounts.size() == 1 && !m_pageCounts.contains(0))
            fields["channels"] = *m_pageCounts.begin();
        return fields;
    }

    [[nodiscard]] std::string pairText(Point point) const {
        const auto share = [&](double pixels, double length) {
            // Moving an oriented box's corner into the tile would leave no rectangle.
            const double value =
                m_task == Task::Obb ? pixels / length : std::clamp(pixels / length, 0.0, 1.0);
            return formatNumber(std::round(value * 1e9) / 1e9 + 0.0, 10);
        };
        return ' ' + share(point.x, m_tileSize.x) + ' ' + share(point.y, m_tileSize.y);
    }

    std::string shapeText(const Json& label) {
        if (m_task != Task::Pose && label.value("num_keypoints", Json(0)) != 0)
            ++m_keypointsLeftOut;
        std::string text;
        if (m_task != Task::Detect && m_task != Task::Pose) {
            for (const Point point :
                 m_task == Task::Obb
                     ? shrunkToSpan(ringOfNumbers(label.at(kCornersKey)), m_tileSize)
                     : yoloOutlineOf(label))
                text += pairText(point);
            return text;
        }
        const auto [x, y, width, height] = label["bbox"].get<std::array<double, 4>>();
        text = pairText({x + width / 2, y + height / 2}) + pairText({width, height});
        std::vector<double> keypoints = label.value("keypoints", std::vector<double>());
        keypoints.resize(m_task == Task::Pose ? 3 * m_job["keypoints"].get<std::size_t>() : 0);
        for (std::size_t i = 0; i < keypoints.size(); i += 3)
            text +=
                pairText({keypoints[i], keypoints[i + 1]}) + ' ' + formatNumber(keypoints[i + 2]);
        return text;
    }

    const OutputFolder& m_folder;
    const Json& m_job;
    Task m_task;
    bool m_writesText;
    Point m_tileSize;
    std::set<std::string> m_splits;
    std::set<Index> m_pageCounts;
    Index m_keypointsLeftOut = 0;
};

} // namespace

std::unique_ptr<LabelWriter> makeYoloWriter(const OutputFolder& folder) {
    return std::make_unique<YoloWriter>(folder);
}

} // namespace warplens::dataset
