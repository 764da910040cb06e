#include "app/io/files.h"

#include "app/text/format.h"
#include "gpu/core/error.h"
#include "gpu/core/memory_budget.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>
#include <utility>

namespace warplens {
namespace {

namespace fs = std::filesystem;

std::string lastSystemError() {
    return std::generic_category().message(errno);
}

Path folderOf(const Path& path) {
    return path.has_parent_path() ? path.parent_path() : ".";
}

/// Short, so that it fits wherever the final name does.
Path partialNameIn(const Path& folder) {
    thread_local std::mt19937_64 random(std::random_device{}());
    return folder / fmt::format(".warplens-{:x}{:x}.partial", random(), getpid());
}

void moveInto(const Path& from, const Path& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0)
        failWrite(to);
}

[[noreturn]] void refuseExisting(const Path& path) {
    throw Error(ErrorKind::Input, path.string() + ": it already exists", "overwrite");
}

/// Before it is opened, as opening a pipe would wait.
std::int64_t regularFileSize(const Path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0)
        refuse(path.string(), "it cannot be read: ", lastSystemError());
    if (!S_ISREG(status.st_mode))
        refuse(path.string(),
               S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
    return status.st_size;
}

Path withLinksFollowed(const Path& path) {
    std::error_code notALink;
    const Path target = fs::is_symlink(path, notALink) ? fs::canonical(path, notALink) : path;
    return target.empty() ? path : target;
}

std::string pathOfDescriptor(int descriptor) {
    return fmt::format("/proc/self/fd/{}", descriptor);
}

} // namespace

FileReader::FileReader(const Path& path)
    : ByteSource(path.string(), regularFileSize(path)),
      m_file(std::fopen(path.c_str(), "rbe"), std::fclose) {
    if (!m_file)
        refuse(name(), "it cannot be read: ", lastSystemError());
    if (size() == 0)
        refuse(name(), "the file is empty");
}

std::FILE* FileReader::rewound() {
    std::rewind(m_file.get());
    return m_file.get();
}

void FileReader::read(std::int64_t offset, std::span<std::byte> into) {
    if (fseeko(m_file.get(), offset, SEEK_SET) != 0 ||
        std::fread(into.data(), 1, into.size(), m_file.get()) != into.size())
        refuse(name(), std::ferror(m_file.get()) ? "it cannot be read: " + lastSystemError()
                                                 : "the file is cut short");
}

std::string ByteSource::readText(std::int64_t offset, std::int64_t length) {
    std::string text(std::clamp<std::int64_t>(m_size - offset, 0, length), '\0');
    read(offset, std::as_writable_bytes(std::span(text)));
    return text;
}

std::string readTextFile(const Path& path, std::int64_t maxBytes) {
    FileReader file(path);
    if (file.size() > maxBytes)
        refuse(file.name(), "it holds ", describeBytes(static_cast<double>(file.size())),
               ", and the limit for such a file is ", describeBytes(static_cast<double>(maxBytes)));
    std::string text = file.readText(0, maxBytes);
    // PowerShell's > and Excel's "Unicode text" write UTF-16, and Notepad may mark UTF-8.
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t mark = 0;
    const auto length = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), INT32_MAX));
    const char* encoding = ucnv_detectUnicodeSignature(text.data(), length, &mark, &status);
    if (!encoding)
        return text;
    if (length == INT32_MAX)
        refuse(file.name(),
               "text with a byte-order mark can hold 2 GB at most; save it without one");
    std::string converted;
    return icu::UnicodeString(text.data() + mark, length - mark, encoding).toUTF8String(converted);
}

void requireWritable(const Path& path, Overwrite overwrite) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status))
        refuse(path.string(),
               fs::is_directory(status) ? "it is a folder" : "it is not a regular file");
    if (overwrite == Overwrite::Refuse && fs::exists(status))
        refuseExisting(path);
    // Renaming would get past a file's own protection.
    if (access(folderOf(withLinksFollowed(path)).c_str(), W_OK) != 0 ||
        (fs::exists(status) && access(path.c_str(), W_OK) != 0))
        failWrite(path);
}

void failWrite(const Path& path) {
    throw Error(ErrorKind::Write,
                fmt::format("{}: it cannot be written: {}", path.string(), lastSystemError()),
                path.string());
}

AtomicFile::AtomicFile(Path path, Overwrite overwrite)
    : m_path(std::move(path)), m_target(withLinksFollowed(m_path)), m_overwrite(overwrite) {
    requireWritable(m_path, overwrite);
    int opened = access("/proc/self/fd", F_OK) == 0
                     ? open(folderOf(m_target).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)
                     : -1;
    if (opened < 0) {
        m_partial = partialNameIn(folderOf(m_target));
        opened = open(m_partial.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    }
    if (opened < 0)
        failWrite(m_path);
    m_file.reset(fdopen(opened, "w+b"));
    if (!m_file)
        throw std::bad_alloc();
    if (struct stat earlier{}; stat(m_target.c_str(), &earlier) == 0)
        fchmod(opened, earlier.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
    if (!m_partial.empty())
        unlink(m_partial.c_str());
}

void AtomicFile::write(std::span<const std::byte> bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), m_file.get()) != bytes.size())
        failWrite(m_path);
}

void AtomicFile::commit(bool sync) {
    if (std::fflush(m_file.get()) != 0 || (sync && fsync(descriptor()) != 0))
        failWrite(m_path);
    if (m_partial.empty()) {
        m_partial = partialNameIn(folderOf(m_target));
        if (linkat(AT_FDCWD, pathOfDescriptor(descriptor()).c_str(), AT_FDCWD, m_partial.c_str(),
                   AT_SYMLINK_FOLLOW) != 0)
            failWrite(m_path);
    }
    if (std::fclose(m_file.release()) != 0)
        failWrite(m_path);
    // Another program may have taken the name meanwhile. Not every file system can check for that.
    if (m_overwrite == Overwrite::Allow ||
        renameat2(AT_FDCWD, m_partial.c_str(), AT_FDCWD, m_target.c_str(), RENAME_NOREPLACE) != 0) {
        if (m_overwrite == Overwrite::Refuse && fs::exists(m_target))
            refuseExisting(m_path);
        moveInto(m_partial, m_target);
    }
    m_partial.clear();
}

AtomicFolder::AtomicFolder(const Path& folder)
    : m_folder(folder.has_filename() ? folder : folder.parent_path()) {
    std::error_code ignored;
    const bool exists = fs::exists(m_folder, ignored);
    if (exists && !fs::is_directory(m_folder, ignored))
        refuse(m_folder.string(), "it is a file, and tiles need a folder");
    if (!exists)
        fs::create_directories(folderOf(m_folder), ignored);
    m_staging = partialNameIn(exists ? m_folder : folderOf(m_folder));
    if (mkdir(m_staging.c_str(), 0777) != 0)
        failWrite(m_folder);
}

AtomicFolder::~AtomicFolder() {
    std::error_code ignored;
    fs::remove_all(m_staging, ignored);
}

void AtomicFolder::commit(const Path& lastFile) {
    const int descriptor = open(m_staging.c_str(), O_RDONLY | O_CLOEXEC);
    const bool synced = descriptor >= 0 && syncfs(descriptor) == 0;
    close(descriptor);
    if (!synced)
        failWrite(m_folder);
    if (!fs::exists(m_folder)) {
        moveInto(m_staging, m_folder);
        return;
    }
    // Some file systems skip entries of a folder that changes while it is listed.
    for (bool movedAny = true; std::exchange(movedAny, false);) {
        for (const fs::directory_entry& entry : fs::directory_iterator(m_staging)) {
            const Path& file = entry.path();
            if (file.filename() != lastFile) {
                moveInto(file, m_folder / file.filename());
                movedAny = true;
            }
        }
    }
    moveInto(m_staging / lastFile, m_folder / lastFile);
}

} // namespace warplens
