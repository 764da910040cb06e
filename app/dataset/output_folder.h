// The folder that an export fills, and the records in it that let a run resume and shards merge.
#pragma once

#include "app/document/json_text.h"
#include "app/io/files.h"

#include <optional>

namespace warplens::dataset {

/// Of the manifest, the report and the records.
constexpr int kDatasetVersion = 1;

/// Whether Warplens has exported a data set there, or begun to.
bool holdsAnExport(const Path& folder);

class OutputFolder {
public:
    explicit OutputFolder(Path root) : m_root(std::move(root)) {}

    [[nodiscard]] const Path& root() const { return m_root; }

    /// Starts the export that `job` describes, or goes on with it. Any number of shards may call it
    /// at once. With Overwrite::Allow, the files of another export there are removed.
    void begin(const Json& job, Overwrite overwrite) const;
    /// What `begin` was given. Refuses a folder with no unfinished export.
    [[nodiscard]] Json job() const;

    [[nodiscard]] bool hasRecord(Index image) const;
    /// Nothing unless the record is there, and each tile that it lists is there in full.
    [[nodiscard]] std::optional<Json> record(Index image) const;
    void writeRecord(Index image, const Json& record) const;

    /// `relative` must be of Warplens's own making.
    void makeFolder(const Path& relative) const;
    void writeText(const Path& relative, std::string_view text) const;

    /// Puts all on the disk, and then removes the records unless they are to stay.
    void finish(bool keepsRecords) const;

private:
    static Path recordPath(Index image);
    void removeEarlierExport() const;

    Path m_root;
};

/// On one line; text that is not UTF-8 is mended.
std::string compactJson(const Json& json);

} // namespace warplens::dataset
