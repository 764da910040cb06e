#include "app/dataset/folder_lock.h"

#include "gpu/core/error.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace warplens::dataset {
namespace {

// Two bytes of the file are locked apart: one while the folder is prepared, and one throughout.
constexpr int kTurnByte = 0;
constexpr int kWorkByte = 1;

bool isStillAt(const Path& path, std::FILE* file) {
    struct stat opened {};
    struct stat named {};
    return fstat(fileno(file), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
           opened.st_ino == named.st_ino;
}

} // namespace

FolderLock::FolderLock(const Path& folder, Sharing sharing)
    : m_path(folder / ".warplens-lock"), m_sharing(sharing) {
    // The last holder removes the file, and a lock on a removed file would keep nobody out.
    do {
        m_file.reset(std::fopen(m_path.c_str(), "a+e"));
        if (!m_file)
            failWrite(folder);
        lockByte(kTurnByte, F_WRLCK, true);
    } while (!isStillAt(m_path, m_file.get()));
    claimWork(sharing);
}

FolderLock::~FolderLock() {
    if (lockByte(kTurnByte, F_WRLCK) && lockByte(kWorkByte, F_WRLCK))
        unlink(m_path.c_str());
}

void FolderLock::excludeShards() {
    claimWork(Sharing::Alone);
}

void FolderLock::endTurn() {
    claimWork(m_sharing);
    lockByte(kTurnByte, F_UNLCK);
}

void FolderLock::claimWork(Sharing sharing) {
    if (!lockByte(kWorkByte, sharing == Sharing::Alone ? F_WRLCK : F_RDLCK))
        refuse(m_path.parent_path().string(),
               "another export is at work in it; wait until it ends, or choose another folder");
}

bool FolderLock::lockByte(int byte, int type, bool waits) {
    struct flock range {};
    range.l_type = static_cast<short>(type);
    range.l_whence = SEEK_SET;
    range.l_start = byte;
    range.l_len = 1;
    // These locks belong to the open file, so they also keep two threads of one process apart.
    while (fcntl(fileno(m_file.get()), waits ? F_OFD_SETLKW : F_OFD_SETLK, &range) != 0) {
        // Any other error means a file system with no locks, as some clusters mount theirs.
        if (errno != EINTR)
            return errno != EAGAIN && errno != EACCES;
    }
    return true;
}

} // namespace warplens::dataset
