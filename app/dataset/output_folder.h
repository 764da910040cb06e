// The folder that an export fills, and the records in it that let a run resume and shards merge.
#pragma once

#include "app/dataset/export_layout.h"
#include "app/dataset/folder_lock.h"

#include <optional>

namespace warplens::dataset {

/// It keeps other exports out of the folder for as long as it lives.
class OutputFolder {
public:
    /// Starts the export that `job` describes, or goes on with it. With Overwrite::Allow, the files
    /// of another export there are removed.
    OutputFolder(Path root, const Json& job, Overwrite overwrite, FolderLock::Sharing sharing);
    /// Takes up the unfinished export that is there, to merge it.
    explicit OutputFolder(Path root);

    [[nodiscard]] const Path& root() const { return m_root; }
    [[nodiscard]] const Json& job() const { return m_job; }

    [[nodiscard]] bool hasRecord(Index image) const;
    /// Nothing unless the record is there, and each tile that it lists is there in full.
    [[nodiscard]] std::optional<Json> record(Index image) const;
    void writeRecord(Index image, const Json& record) const;
    /// Removes an image's record and its tiles, which may get other names when it is cut again.
    void discard(Index image) const;

    /// `relative` must be of Warplens's own making.
    void makeFolder(const Path& relative) const;
    void writeText(const Path& relative, std::string_view text) const;

    /// Refuses if the merge would write over a file that someone else has put there.
    void requireRoom() const;
    /// Puts all on the disk, and then removes the records unless they are to stay.
    void finish(bool keepsRecords) const;

private:
    void replace(const Json& earlierJob, Overwrite overwrite);
    void removeRecords() const;

    Path m_root;
    Json m_job;
    std::optional<FolderLock> m_lock;
};

} // namespace warplens::dataset
