#include "app/dataset/earlier_export.h"

#include "app/dataset/data_file.h"
#include "app/dataset/export_job.h"
#include "app/dataset/folder_listing.h"
#include "app/dataset/read_labels.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <fstream>

namespace warplens::dataset {
namespace {

/// Empty unless `holder` is an object with text under the key.
std::string textAt(const Json& holder, const char* key) {
    return holder.contains(key) && holder[key].is_string() ? holder[key].get<std::string>() : "";
}

/// Relative to the root. An unfinished export has tiles that no record lists yet.
std::vector<std::string> filesNamedAsTiles(const Path& root, const Json& job) {
    const auto stems = job.at("stems").get<std::set<std::string>>();
    const auto isTile = [&](const Path& file) { return isTileOf(file, stems); };
    std::vector<std::string> names;
    for (const Path& folder : allTileFolders()) {
        for (const Path& file :
             isFolder(root / folder) ? filesUnder(root / folder, isTile, 0) : std::vector<Path>())
            names.push_back((folder / file.filename()).string());
    }
    return names;
}

/// Many data files start as an export's does, so all of it is compared.
bool isAsAnExportWritesIt(const Path& dataFile) {
    try {
        LabelSet set;
        std::set<std::string> splits;
        for (const auto& [split, folder] : readDataFile(dataFile, set).parts)
            splits.insert(Path(folder).filename().string());
        const std::string text = formatDataFile(splits, set.fields, set.categories);
        return readTextFile(dataFile, std::ssize(text)) == text;
    } catch (const Error&) {
        return false;
    }
}

/// For a file with no digest: one of an export that was killed before its manifest, or of a
/// manifest from Warplens 0.1.
bool looksAsExported(const Path& file) {
    std::ifstream stream(file, std::ios::binary);
    std::string start(64, '\0');
    start.resize(stream.read(start.data(), std::ssize(start)).gcount());
    if (file.filename() == kReportName)
        return start.starts_with(R"({"format":"warplens-dataset-report")");
    if (file.filename() == "data.yaml")
        return isAsAnExportWritesIt(file);
    constexpr std::string_view kLastLine = "\n]}\n";
    std::string end(kLastLine.size(), '\0');
    stream.clear();
    stream.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
    return end == kLastLine;
}

} // namespace

EarlierExport::EarlierExport(Path root, const Json& job) : m_root(std::move(root)) {
    if (holdsAManifest(m_root))
        readManifest();
    else if (!job.is_null())
        addSetFilesByTheirLook(formatOfJob(job), splitsOfJob(job));
    if (!job.is_null()) {
        const std::vector<std::string> tiles = filesNamedAsTiles(m_root, job);
        m_files.insert(tiles.begin(), tiles.end());
    }
}

void EarlierExport::readManifest() {
    std::set<std::string> splits;
    // Each tile is dropped once it is seen, as a manifest may list millions.
    const auto takeTile = [&](int depth, Json::parse_event_t event, const Json& entry) {
        if (depth != 2 || event != Json::parse_event_t::object_end || !entry.contains("box"))
            return true;
        splits.insert(textAt(entry, "split"));
        for (const std::string kind : {"", "labels_", "mask_"}) {
            const Path name = textAt(entry, (kind + "file").c_str());
            // Only names that an export could have made, as the list comes from a file.
            if (!allTileFolders().contains(name.parent_path()))
                continue;
            m_files.insert(name.string());
            if (const std::string digest = textAt(entry, (kind + "digest").c_str());
                !digest.empty())
                m_digests.emplace_back(name.string(), digest);
        }
        return false;
    };
    const Json manifest = Json::parse(std::ifstream(m_root / kManifestName), takeTile, false);
    if (!manifest.contains("settings"))
        refuse(m_root.string(), "its manifest.json is damaged, so the export's files cannot be "
                                "told from others; choose another folder");
    if (!manifest.contains("files"))
        return addSetFilesByTheirLook(formatOfJob(manifest), splits);
    const auto names = setFileNames(formatOfJob(manifest), {"train", "val", "test"});
    for (const Json& entry : manifest["files"]) {
        const std::string name = textAt(entry, "file");
        if (contains(names, name) && textAt(entry, "digest") == digestOf(m_root / name))
            m_files.insert(name);
    }
}

void EarlierExport::addSetFilesByTheirLook(LabelFormat format,
                                           const std::set<std::string>& splits) {
    for (const std::string& name : setFileNames(format, splits)) {
        if (looksAsExported(m_root / name))
            m_files.insert(name);
    }
}

void EarlierExport::requireRoomFor(const Json& job) const {
    std::vector<std::string> names = filesNamedAsTiles(m_root, job);
    // Ultralytics leaves an npy copy beside each tile that it has trained on.
    std::erase_if(names, [](const std::string& name) { return name.ends_with(".npy"); });
    for (std::string& name : setFileNames(formatOfJob(job), splitsOfJob(job)))
        names.push_back(std::move(name));
    if (!holdsAManifest(m_root))
        names.emplace_back(kManifestName);
    for (const std::string& name : names) {
        std::error_code missing;
        if (!m_files.contains(name) && std::filesystem::exists(m_root / name, missing))
            refuse(m_root.string(), "the export would replace its ", name,
                   ", which someone else wrote or changed; move that file, or choose another "
                   "folder");
    }
}

void EarlierExport::requireUnchanged(bool orPixels) const {
    for (const auto& [name, digest] : m_digests) {
        if ((orPixels || name.ends_with(".txt")) && isFile(m_root / name) &&
            digestOf(m_root / name) != digest)
            refuse(m_root.string(), "its ", name,
                   " has been changed since it was exported, and would be lost; move that file, or "
                   "choose another folder");
    }
}

void EarlierExport::remove() const {
    std::error_code alreadyGone;
    for (const std::string& name : m_files)
        std::filesystem::remove(m_root / name, alreadyGone);
    // An empty labels or masks folder would tell readers that the next export has those.
    for (const Path& folder : allTileFolders()) {
        for (Path part = folder; !part.empty(); part = part.parent_path()) {
            if (std::filesystem::symlink_status(m_root / part, alreadyGone).type() ==
                std::filesystem::file_type::directory)
                std::filesystem::remove(m_root / part, alreadyGone);
        }
    }
    if (holdsAManifest(m_root))
        std::filesystem::remove(m_root / kManifestName, alreadyGone);
}

void requireNoOriginalSet(const Path& folder) {
    if (holdsAnExport(folder))
        return;
    const auto isAnyFile = [](const Path&) { return true; };
    std::error_code unreadable;
    for (const Path& entry :
         std::set<Path>(std::filesystem::directory_iterator(folder, unreadable), {})) {
        const std::string name = lowerCase(entry.filename().string());
        const bool isPartOfASet = isImagesFolderName(name) || isLabelsFolderName(name) ||
                                  name == "train" || name == "val" || name == "valid";
        if (isFolder(entry)
                ? isPartOfASet && !holdsAnExport(entry) && !filesUnder(entry, isAnyFile).empty()
                : describesASet(entry))
            refuse(folder.string(), "it holds a data set that Warplens did not export, with ",
                   entry.filename().string(), "; choose another folder");
    }
}

} // namespace warplens::dataset
