#include "app/dataset/output_folder.h"

#include "app/dataset/earlier_export.h"
#include "app/dataset/export_job.h"
#include "app/dataset/folder_listing.h"
#include "app/text/format.h"

#include <fcntl.h>
#include <fstream>
#include <unistd.h>

namespace warplens::dataset {
namespace {

namespace fs = std::filesystem;

Path jobPath() {
    return Path(kRecordsName) / "job.json";
}

Path recordPath(Index image) {
    return Path(kRecordsName) / fmt::format("{}.json", image);
}

/// Null if it is missing or damaged.
Json readIfWhole(const Path& path) {
    Json json = Json::parse(std::ifstream(path), nullptr, false);
    return json.is_object() ? std::move(json) : Json();
}

/// Null if the folder has no unfinished export.
Json readJob(const Path& root) {
    Json job = readIfWhole(root / jobPath());
    if (!job.is_null() && job.value("version", Json()) != kDatasetVersion)
        refuse(root.string(), "its unfinished export was made by another version of Warplens");
    return job;
}

} // namespace

OutputFolder::OutputFolder(Path root, const Json& job, Overwrite overwrite,
                           FolderLock::Sharing sharing)
    : m_root(std::move(root)), m_job(Json::parse(compactJson(job))) {
    std::error_code missing;
    if (fs::exists(m_root, missing) && !fs::is_directory(m_root, missing))
        refuse(m_root.string(), "it is a file, and a data set needs a folder");
    makeFolder({});
    m_lock.emplace(m_root, sharing);
    requireNoOriginalSet(m_root);
    const Json earlier = readJob(m_root);
    if (!continuesJob(m_job, earlier))
        replace(earlier, overwrite);
    if (earlier != m_job) {
        makeFolder(kRecordsName);
        // Where the file system has no locks, this lets only one of two new exports begin.
        AtomicFile file(m_root / jobPath(), earlier.is_null() && overwrite == Overwrite::Refuse
                                                ? Overwrite::Refuse
                                                : Overwrite::Allow);
        file.write(compactJson(m_job));
        file.commit();
    }
    m_lock->endTurn();
}

OutputFolder::OutputFolder(Path root) : m_root(std::move(root)) {
    if (isFolder(m_root)) {
        m_lock.emplace(m_root, FolderLock::Sharing::Alone);
        m_lock->endTurn();
        m_job = readJob(m_root);
    }
    if (m_job.is_null())
        refuse(m_root.string(), holdsAnExport(m_root) ? "its export is finished already"
                                                      : "it holds no shards to merge");
    m_job = upgradedJob(std::move(m_job));
}

void OutputFolder::replace(const Json& earlierJob, Overwrite overwrite) {
    m_lock->excludeShards();
    const EarlierExport earlier(m_root, earlierJob);
    earlier.requireRoomFor(m_job);
    if (earlierJob.is_null() && !holdsAManifest(m_root))
        return removeRecords();
    if (overwrite == Overwrite::Refuse)
        throw Error(ErrorKind::Input,
                    m_root.string() +
                        (earlierJob.is_null()
                             ? ": it already holds a data set"
                             : ": it holds an unfinished export of other labels or with other "
                               "settings"),
                    "overwrite");
    earlier.requireUnchanged(true);
    // This marks the folder as an export's while it has neither a manifest nor a job.
    makeFolder(kRecordsName);
    removeRecords();
    earlier.remove();
}

/// The job stays, as it tells whose the tiles are.
void OutputFolder::removeRecords() const {
    std::error_code missing;
    for (const Path& record :
         std::vector<Path>(fs::directory_iterator(m_root / kRecordsName, missing), {})) {
        if (record.filename() != jobPath().filename())
            fs::remove(record, missing);
    }
}

bool OutputFolder::hasRecord(Index image) const {
    return isFile(m_root / recordPath(image));
}

std::optional<Json> OutputFolder::record(Index image) const {
    Json record = readIfWhole(m_root / recordPath(image));
    if (record.is_null())
        return std::nullopt;
    // Files are not flushed one by one, so a power cut can leave them short.
    for (const Json& tile : record["tiles"]) {
        for (const auto& [file, bytes] :
             {std::pair("file", "bytes"), {"mask_file", "mask_bytes"}}) {
            std::error_code missing;
            if (tile.contains(file) && fs::file_size(m_root / tile.value(file, ""), missing) !=
                                           tile.value(bytes, std::uintmax_t{0}))
                return std::nullopt;
        }
    }
    return record;
}

void OutputFolder::writeRecord(Index image, const Json& record) const {
    writeText(recordPath(image), compactJson(record));
}

void OutputFolder::discard(Index image) const {
    Json record = readIfWhole(m_root / recordPath(image));
    if (record.is_null())
        return;
    std::error_code alreadyGone;
    for (const Json& tile : record["tiles"]) {
        for (const char* key : {"file", "mask_file"}) {
            if (const Path name = tile.value(key, "");
                allTileFolders().contains(name.parent_path()))
                fs::remove(m_root / name, alreadyGone);
        }
    }
    fs::remove(m_root / recordPath(image), alreadyGone);
}

void OutputFolder::makeFolder(const Path& relative) const {
    std::error_code failure;
    fs::create_directories(m_root / relative, failure);
    if (failure)
        throw Error(ErrorKind::Write, fmt::format("{}: the folder cannot be made: {}",
                                                  (m_root / relative).string(), failure.message()));
}

void OutputFolder::writeText(const Path& relative, std::string_view text) const {
    makeFolder(relative.parent_path());
    AtomicFile file(m_root / relative, Overwrite::Allow);
    file.write(text);
    file.commit(false);
}

void OutputFolder::requireRoom() const {
    const EarlierExport earlier(m_root, m_job);
    earlier.requireRoomFor(m_job);
    earlier.requireUnchanged(false);
}

void OutputFolder::finish(bool keepsRecords) const {
    const int descriptor = open(m_root.c_str(), O_RDONLY | O_CLOEXEC);
    const bool synced = descriptor >= 0 && syncfs(descriptor) == 0;
    close(descriptor);
    if (!synced)
        failWrite(m_root);
    std::error_code ignored;
    std::set<Path> folders = allTileFolders();
    folders.emplace();
    std::vector<Path> leftovers;
    for (const Path& folder : folders) {
        for (const fs::directory_entry& entry : fs::directory_iterator(m_root / folder, ignored)) {
            if (entry.path().extension() == ".partial" &&
                entry.path().filename().string().starts_with(".warplens-"))
                leftovers.push_back(entry.path());
        }
    }
    for (const Path& leftover : leftovers)
        fs::remove(leftover, ignored);
    if (keepsRecords)
        return;
    // The job goes last, so that a kill here leaves an export that can still be finished.
    removeRecords();
    fs::remove_all(m_root / kRecordsName, ignored);
}

} // namespace warplens::dataset
