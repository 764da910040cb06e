// Tells the files that an export wrote from everyone else's, which are never removed or replaced.
#pragma once

#include "app/dataset/export_layout.h"

namespace warplens::dataset {

class EarlierExport {
public:
    /// `job` is that of the unfinished export in the folder, or null.
    EarlierExport(Path root, const Json& job);

    /// Refuses if `job` would write over a file that this export did not write.
    void requireRoomFor(const Json& job) const;
    /// Refuses if someone has changed a tile's labels since they were written or, with `orPixels`,
    /// a tile or its mask.
    void requireUnchanged(bool orPixels) const;
    /// The manifest goes last, so that a removal that is killed can be finished.
    void remove() const;

private:
    void readManifest();
    void addSetFilesByTheirLook(LabelFormat format, const std::set<std::string>& splits);

    Path m_root;
    /// Relative to the root, without the manifest.
    std::set<std::string> m_files;
    /// Each file of a tile whose digest the manifest has, with that digest.
    std::vector<std::pair<std::string, std::string>> m_digests;
};

/// Refuses a folder that holds a data set which no export made.
void requireNoOriginalSet(const Path& folder);

} // namespace warplens::dataset
