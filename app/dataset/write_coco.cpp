#include "app/dataset/cut_label.h"
#include "app/dataset/label_writers.h"

#include <map>

namespace warplens::dataset {
namespace {

/// annotations.json has all tiles, and each split has a file with its own, under the same ids.
class CocoWriter final : public LabelWriter {
public:
    explicit CocoWriter(const OutputFolder& folder)
        : m_folder(folder), m_head(folder.job()["fields"]) {
        // Some versions of pycocotools cannot evaluate without it.
        if (!m_head.contains("info"))
            m_head["info"] = Json::object();
        m_head["categories"] = folder.job()["categories"];
        fileOf("");
    }

    void addTile(const Json& record, const Json& tile, Json& entry) override {
        const std::vector<Index> box = tile["box"];
        Json image{{"id", ++m_lastImage},
                   {"file_name", Path(tile["file"].get<std::string>()).filename().string()},
                   {"width", box[2] - box[0]},
                   {"height", box[3] - box[1]}};
        image.update(record["fields"]);
        entry["id"] = m_lastImage;
        std::vector<File*> files{&fileOf("")};
        if (const std::string split = record["split"]; !split.empty())
            files.push_back(&fileOf('_' + split));
        for (File* file : files)
            file->images.push_back(asciiJson(image));
        for (const Json& label : tile["labels"]) {
            Json annotation{{"id", ++m_lastAnnotation}, {"image_id", m_lastImage}};
            annotation.update(label);
            annotation.erase(kCornersKey);
            annotation["category_id"] =
                m_head["categories"][label["category_id"].get<std::size_t>()]["id"];
            for (File* file : files)
                file->annotations.add(annotation);
        }
    }

    std::vector<Issue> finish() override {
        for (auto& [suffix, file] : m_files)
            file.annotations.commit("images", file.images);
        return {};
    }

private:
    struct File {
        File(const Path& path, const Json& head) : annotations(path, head, "annotations") {}
        JsonListFile annotations;
        std::vector<std::string> images;
    };

    File& fileOf(const std::string& suffix) {
        return m_files
            .try_emplace(suffix, m_folder.root() / ("annotations" + suffix + ".json"), m_head)
            .first->second;
    }

    const OutputFolder& m_folder;
    Json m_head;
    std::map<std::string, File> m_files;
    Index m_lastImage = 0;
    Index m_lastAnnotation = 0;
};

} // namespace

std::unique_ptr<LabelWriter> makeCocoWriter(const OutputFolder& folder) {
    return std::make_unique<CocoWriter>(folder);
}

} // namespace warplens::dataset
