#include "app/dataset/output_folder.h"

#include "app/dataset/folder_listing.h"
#include "gpu/core/error.h"

#include <algorithm>
#include <fcntl.h>
#include <fstream>
#include <set>
#include <unistd.h>

namespace warplens::dataset {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecords = ".warplens-records";
constexpr const char* kJob = "job.json";
constexpr std::array kSummaries{
    "manifest.json",        "report.json",           "annotations.json", "annotations_train.json",
    "annotations_val.json", "annotations_test.json", "data.yaml"};

/// Null if it is missing or damaged.
Json readIfWhole(const Path& path) {
    Json json = Json::parse(std::ifstream(path), nullptr, false);
    return json.is_object() ? std::move(json) : Json();
}

bool isOurManifest(const Path& path) {
    std::string start(64, '\0');
    std::ifstream(path).read(start.data(), std::ssize(start));
    return start.find("\"warplens-dataset\"") != std::string::npos;
}

/// Only names that an export could have made, as the list comes from a file.
void removeListedTiles(const Path& root, const Json& holder) {
    for (const Json& tile : holder.is_object() ? holder.value("tiles", Json()) : Json()) {
        for (const char* key : {"file", "labels_file"}) {
            const Json name = tile.is_object() ? tile.value(key, Json()) : Json();
            const std::string path =
                name.is_string() ? Path(name.get<std::string>()).lexically_normal().string() : "";
            std::error_code alreadyGone;
            if (path.starts_with("images/") || path.starts_with("labels/"))
                fs::remove(root / path, alreadyGone);
        }
    }
}

/// Of an unfinished export, which has tiles that no record lists yet.
void removeTilesNamedAfter(const Path& root, const Json& job) {
    std::set<std::string> stems;
    for (const Json& stem : job.is_object() ? job.value("stems", Json()) : Json()) {
        if (stem.is_string())
            stems.insert(stem.get<std::string>());
    }
    const auto isTile = [&](const Path& file) {
        std::string name = file.stem().string();
        for (int coordinate = 0; coordinate < 4; ++coordinate) {
            const std::size_t at = name.find_last_not_of("0123456789");
            if (at == std::string::npos || name[at] != '_')
                return false;
            name.erase(at);
        }
        return stems.contains(name);
    };
    for (const Path& folder : {root / "images", root / "labels"}) {
        std::error_code alreadyGone;
        for (const Path& tile :
             isFolder(folder) ? filesUnder(folder, isTile, 1) : std::vector<Path>())
            fs::remove(tile, alreadyGone);
    }
}

} // namespace

bool holdsAnExport(const Path& folder) {
    std::error_code missing;
    return fs::exists(folder / kRecords, missing) || isOurManifest(folder / "manifest.json");
}

std::string compactJson(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void OutputFolder::begin(const Json& job, Overwrite overwrite) const {
    std::error_code missing;
    if (fs::exists(m_root, missing) && !fs::is_directory(m_root, missing))
        refuse(m_root.string(), "it is a file, and a data set needs a folder");
    const auto holds = [&](const char* name) { return fs::exists(m_root / name, missing); };
    // Looked at before the job is: a shard that starts meanwhile writes the job first.
    const bool isTaken = holds("images") || holds("labels") ||
                         std::any_of(kSummaries.begin(), kSummaries.end(), holds);
    const Json earlier = readIfWhole(m_root / kRecords / kJob);
    if (compactJson(earlier) == compactJson(job))
        return;
    if (overwrite == Overwrite::Refuse && (isTaken || !earlier.is_null()))
        throw Error(
            ErrorKind::Input,
            m_root.string() +
                (earlier.is_null()
                     ? ": it already holds a data set"
                     : ": it holds an unfinished export of other labels or with other settings"),
            "overwrite");
    if (isTaken || !earlier.is_null())
        removeEarlierExport();
    writeText(Path(kRecords) / kJob, compactJson(job));
}

void OutputFolder::removeEarlierExport() const {
    std::error_code missing;
    if (isOurManifest(m_root / "manifest.json")) {
        removeListedTiles(m_root, readIfWhole(m_root / "manifest.json"));
        std::for_each(kSummaries.rbegin(), kSummaries.rend(),
                      [&](const auto& name) { fs::remove(m_root / name, missing); });
    }
    removeTilesNamedAfter(m_root, readIfWhole(m_root / kRecords / kJob));
    fs::remove_all(m_root / kRecords, missing);
}

Json OutputFolder::job() const {
    Json job = readIfWhole(m_root / kRecords / kJob);
    if (job.is_null())
        refuse(m_root.string(), holdsAnExport(m_root) ? "its export is finished already"
                                                      : "it holds no shards to merge");
    if (job.value("version", Json()) != kDatasetVersion)
        refuse(m_root.string(), "its shards were made by another version of Warplens");
    return job;
}

Path OutputFolder::recordPath(Index image) {
    return Path(kRecords) / concat(image, ".json");
}

bool OutputFolder::hasRecord(Index image) const {
    std::error_code missing;
    return fs::exists(m_root / recordPath(image), missing);
}

std::optional<Json> OutputFolder::record(Index image) const {
    Json record = readIfWhole(m_root / recordPath(image));
    if (record.is_null())
        return std::nullopt;
    // Files are not flushed one by one, so a power cut can leave them short.
    for (const Json& tile : record["tiles"]) {
        std::error_code missing;
        if (fs::file_size(m_root / tile.value("file", ""), missing) !=
            tile.value("bytes", std::uintmax_t{0}))
            return std::nullopt;
    }
    return record;
}

void OutputFolder::writeRecord(Index image, const Json& record) const {
    writeText(recordPath(image), compactJson(record));
}

void OutputFolder::makeFolder(const Path& relative) const {
    std::error_code failure;
    fs::create_directories(m_root / relative, failure);
    if (failure)
        throw Error(ErrorKind::Write, concat(m_root.string(), ": ", relative.string(),
                                             " cannot be made in it: ", failure.message()));
}

void OutputFolder::writeText(const Path& relative, std::string_view text) const {
    makeFolder(relative.parent_path());
    AtomicFile file(m_root / relative, Overwrite::Allow);
    file.write(text);
    file.commit(false);
}

void OutputFolder::finish(bool keepsRecords) const {
    const int descriptor = open(m_root.c_str(), O_RDONLY | O_CLOEXEC);
    const bool synced = descriptor >= 0 && syncfs(descriptor) == 0;
    close(descriptor);
    if (!synced)
        failWrite(m_root);
    std::error_code ignored;
    std::vector<Path> leftovers;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(m_root, ignored)) {
        if (entry.path().extension() == ".partial" &&
            entry.path().filename().string().starts_with(".warplens-"))
            leftovers.push_back(entry.path());
    }
    for (const Path& leftover : leftovers)
        fs::remove(leftover, ignored);
    if (keepsRecords)
        return;
    // The job goes last, so that a kill here leaves an export that can still be finished.
    for (const Path& record :
         std::vector<Path>(fs::directory_iterator(m_root / kRecords, ignored), {})) {
        if (record.filename() != kJob)
            fs::remove(record, ignored);
    }
    fs::remove_all(m_root / kRecords, ignored);
}

} // namespace warplens::dataset
