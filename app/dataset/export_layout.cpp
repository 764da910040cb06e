#include "app/dataset/export_layout.h"

#include "app/text/format.h"

#include <fstream>

namespace warplens::dataset {

Path tileFolder(LabelFormat format, const std::string& kind, const std::string& split) {
    if (format == LabelFormat::Coco || split.empty())
        return kind;
    return format == LabelFormat::Yolo ? Path(kind) / split : Path(split) / kind;
}

std::vector<std::string> setFileNames(LabelFormat format, const std::set<std::string>& splits) {
    if (format != LabelFormat::Coco)
        return {kReportName, format == LabelFormat::Yolo ? "data.yaml" : "classes.txt"};
    std::vector<std::string> names{kReportName, "annotations.json"};
    for (const std::string split : {"train", "val", "test"}) {
        if (splits.contains(split))
            names.push_back("annotations_" + split + ".json");
    }
    return names;
}

const std::set<Path>& allTileFolders() {
    static const std::set<Path> kAll = [] {
        std::set<Path> folders;
        for (const LabelFormat format : choicesOf<LabelFormat>()) {
            for (const char* kind : {"images", "labels", "labelTxt", "masks", "depth"}) {
                for (const char* split : {"", "train", "val", "test"})
                    folders.insert(tileFolder(format, kind, split));
            }
        }
        return folders;
    }();
    return kAll;
}

bool isTileOf(const Path& file, const std::set<std::string>& stems) {
    std::string name = file.stem().string();
    for (int coordinate = 0; coordinate < 4; ++coordinate) {
        const std::size_t at = name.find_last_not_of("0123456789");
        if (at == std::string::npos || name[at] != '_')
            return false;
        name.erase(at);
    }
    return stems.contains(name);
}

bool holdsAManifest(const Path& folder) {
    std::string start(64, '\0');
    std::ifstream(folder / kManifestName).read(start.data(), std::ssize(start));
    return start.find("\"warplens-dataset\"") != std::string::npos;
}

bool holdsAnExport(const Path& folder) {
    std::error_code missing;
    return std::filesystem::exists(folder / kRecordsName, missing) || holdsAManifest(folder);
}

std::uint64_t hashOf(std::string_view bytes, std::uint64_t hash) {
    for (const char byte : bytes)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    hash = (hash ^ hash >> 33) * 0xFF51AFD7ED558CCD;
    return hash ^ hash >> 33;
}

std::string digestOf(const Path& file) {
    std::ifstream stream(file, std::ios::binary);
    std::string block(65536, '\0');
    std::uint64_t hash = 1;
    while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
        hash = hashOf(std::string_view(block).substr(0, stream.gcount()), hash);
    return fmt::format("{:x}", hash);
}

std::string compactJson(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace warplens::dataset
