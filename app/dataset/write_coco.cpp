#include "app/dataset/label_writers.h"

#include <map>

namespace warplens::dataset {
namespace {

/// annotations.json has all tiles, and each split has a file with its own, under the same ids.
class CocoWriter final : public LabelWriter {
public:
    CocoWriter(const OutputFolder& folder, const Json& job)
        : m_folder(folder), m_head(job["fields"]) {
        // Some versions of pycocotools cannot evaluate without it.
        if (!m_head.contains("info"))
            m_head["info"] = Json::object();
        m_head["categories"] = job["categories"];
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
            file->images.push_back(image);
        for (const Json& label : tile["labels"]) {
            Json annotation{{"id", ++m_lastAnnotation}, {"image_id", m_lastImage}};
            annotation.update(label);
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
        std::vector<Json> images;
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

/// pycocotools opens a file in the locale's encoding, which only ASCII survives everywhere.
std::string asciiJson(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

} // namespace

JsonListFile::JsonListFile(const Path& path, const Json& head, const std::string& listName)
    : m_file(path, Overwrite::Allow) {
    std::string text = asciiJson(head);
    text.back() = ',';
    m_file.write(concat(text, "\n\"", listName, "\":["));
}

void JsonListFile::add(const Json& item) {
    m_file.write(std::exchange(m_separator, ",\n") + asciiJson(item));
}

void JsonListFile::commit(const std::string& lastName, const std::vector<Json>& lastItems) {
    if (!lastName.empty())
        m_file.write(concat("\n],\n\"", lastName, "\":["));
    m_separator = "\n";
    for (const Json& item : lastItems)
        add(item);
    m_file.write("\n]}\n");
    m_file.commit(false);
}

std::unique_ptr<LabelWriter> makeCocoWriter(const OutputFolder& folder, const Json& job) {
    return std::make_unique<CocoWriter>(folder, job);
}

} // namespace warplens::dataset
