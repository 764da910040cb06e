#include "app/dataset/cut_label.h"
#include "app/dataset/label_lines.h"
#include "app/dataset/label_writers.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <cmath>

namespace warplens::dataset {
namespace {

class DotaWriter final : public LabelWriter {
public:
    explicit DotaWriter(const OutputFolder& folder) : m_folder(folder) {
        const Json& categories = folder.job()["categories"];
        for (Index number = 0; number < std::ssize(categories); ++number)
            m_names.push_back(dotaNameOf(categoryName(categories, number)));
    }

    void addTile(const Json& record, const Json& tile, Json& entry) override {
        std::string text;
        for (const Json& label : tile["labels"]) {
            for (const double pixels : label.at(kCornersKey))
                text += formatNumber(std::round(pixels * 1e4) / 1e4 + 0.0, 13) + ' ';
            const Json difficult = label.value("difficult", Json());
            text += fmt::format(
                "{} {}\n", m_names[label["category_id"].get<std::size_t>()],
                difficult.is_number() || difficult.is_boolean() ? difficult.get<int>() : 0);
            m_labelsWithKeypoints += label.value("num_keypoints", Json(0)) != 0 ? 1 : 0;
        }
        const Path name = labelFileFor(LabelFormat::Dota, "labelTxt", record, tile);
        m_folder.writeText(name, text);
        entry["labels_file"] = name.string();
    }

    std::vector<Issue> finish() override {
        std::string text;
        for (const std::string& name : m_names)
            text += name + '\n';
        m_folder.writeText("classes.txt", text);
        if (m_labelsWithKeypoints == 0)
            return {};
        return {{"not-in-format",
                 {},
                 {},
                 fmt::format("DOTA's text cannot hold keypoints ({})",
                             countOf(m_labelsWithKeypoints, "label"))}};
    }

private:
    const OutputFolder& m_folder;
    std::vector<std::string> m_names;
    Index m_labelsWithKeypoints = 0;
};

} // namespace

std::unique_ptr<LabelWriter> makeDotaWriter(const OutputFolder& folder) {
    return std::make_unique<DotaWriter>(folder);
}

} // namespace warplens::dataset
