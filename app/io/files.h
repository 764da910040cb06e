// Reading files with errors that name them, and writing them whole or not at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace warplens {

using Path = std::filesystem::path;
using FileHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// A file, or one inside an archive.
class ByteSource {
public:
    ByteSource(std::string name, std::int64_t size) : m_name(std::move(name)), m_size(size) {}
    virtual ~ByteSource() = default;

    [[nodiscard]] const std::string& name() const { return m_name; }
    [[nodiscard]] std::int64_t size() const { return m_size; }

    /// Refuses a file that ends too early.
    virtual void read(std::int64_t offset, std::span<std::byte> into) = 0;
    /// Gives fewer bytes at the end of the file.
    std::string readText(std::int64_t offset, std::int64_t length);

private:
    std::string m_name;
    std::int64_t m_size;
};

class FileReader final : public ByteSource {
public:
    /// Refuses what is missing, unreadable, empty or not a regular file.
    explicit FileReader(const Path& path);

    void read(std::int64_t offset, std::span<std::byte> into) override;
    /// For reading from the start in some other way.
    [[nodiscard]] std::FILE* rewound();

private:
    FileHandle m_file;
};

/// Refuses a file of more than `maxBytes`.
std::string readTextFile(const Path& path, std::int64_t maxBytes);

enum class Overwrite { Refuse, Allow };

/// Throws unless `path` can be written: its folder exists, and it is free or may be replaced.
void requireWritable(const Path& path, Overwrite overwrite);

/// Throws a Write error that gives the cause in errno.
[[noreturn]] void failWrite(const Path& path);

/// A file that takes its name only when `commit` has put all of it on the disk. Until then it has
/// none, where the file system allows, so that not even a kill leaves anything behind.
class AtomicFile {
public:
    AtomicFile(Path path, Overwrite overwrite);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    [[nodiscard]] const Path& path() const { return m_path; }
    [[nodiscard]] std::FILE* stream() const { return m_file.get(); }
    [[nodiscard]] int descriptor() const { return fileno(m_file.get()); }

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
    /// `sync` is for a caller that does not flush many files at once by itself.
    void commit(bool sync = true);

private:
    Path m_path;
    Path m_target; ///< with links followed
    Overwrite m_overwrite;
    Path m_partial; ///< empty while it has no name
    FileHandle m_file{nullptr, std::fclose};
};

/// Gathers files out of sight, and moves them into `folder` only when all are there.
class AtomicFolder {
public:
    explicit AtomicFolder(const Path& folder);
    AtomicFolder(const AtomicFolder&) = delete;
    AtomicFolder& operator=(const AtomicFolder&) = delete;
    ~AtomicFolder();

    [[nodiscard]] const Path& staging() const { return m_staging; }
    /// In a folder that already exists, `lastFile` arrives after all the others.
    void commit(const Path& lastFile);

private:
    Path m_folder;
    Path m_staging;
};

} // namespace warplens
