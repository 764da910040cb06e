#pragma once

#include "app/io/files.h"

namespace warplens::dataset {

/// Keeps other exports out of a folder. It is a lock on a file there, so it holds between machines
/// that share the file system, and the system lifts it when its process is killed.
class FolderLock {
public:
    enum class Sharing { Alone, WithShards };

    /// Refuses if the folder is in use. It comes with the turn to prepare the folder, for which
    /// others wait until `endTurn`.
    FolderLock(const Path& folder, Sharing sharing);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

    /// For the rest of the turn. Refuses while other shards are at work.
    void excludeShards();
    void endTurn();

private:
    /// False only if another holds it.
    bool lockByte(int byte, int type, bool waits = false);
    void claimWork(Sharing sharing);

    Path m_path;
    Sharing m_sharing;
    FileHandle m_file{nullptr, std::fclose};
};

} // namespace warplens::dataset
