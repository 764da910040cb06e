#include "app/report/zip_writer.h"

#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <zip.h>

namespace warplens::report {
namespace {

/// By itself libzip would replace any file, and would leave a temporary one behind after a kill. So
/// it is given an AtomicFile, as an archive that is empty so far.
struct ZipSink {
    std::FILE* stream;
    const Progress& progress;
    int systemError = 0;
    /// What `progress` threw, which cannot pass through C.
    std::exception_ptr stop{};

    zip_int64_t checked(bool succeeded, zip_int64_t result) {
        systemError = succeeded ? systemError : errno;
        return succeeded ? result : -1;
    }

    zip_int64_t obey(void* data, zip_uint64_t length, zip_source_cmd_t command) {
        switch (command) {
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
        case ZIP_SOURCE_STAT:
            zip_stat_init(static_cast<zip_stat_t*>(data));
            static_cast<zip_stat_t*>(data)->valid = ZIP_STAT_SIZE;
            return sizeof(zip_stat_t);
        case ZIP_SOURCE_WRITE:
            return checked(std::fwrite(data, 1, length, stream) == length,
                           static_cast<zip_int64_t>(length));
        case ZIP_SOURCE_SEEK_WRITE: {
            const auto* seek = static_cast<const zip_source_args_seek_t*>(data);
            return checked(fseeko(stream, seek->offset, seek->whence) == 0, 0);
        }
        case ZIP_SOURCE_TELL_WRITE: return ftello(stream);
        case ZIP_SOURCE_ERROR:
            static_cast<int*>(data)[0] = ZIP_ER_WRITE;
            static_cast<int*>(data)[1] = systemError;
            return 2 * sizeof(int);
        default: return 0;
        }
    }
};

bool isCompressedAlready(const Path& file) {
    constexpr std::array kExtensions{".png", ".jpg", ".jpeg", ".webp", ".avif", ".jp2"};
    return contains(kExtensions, lowerCase(file.extension().string()));
}

void reportZipProgress(zip_t* archive, ZipSink& sink) {
    constexpr double kLeastStep = 0.002;
    zip_register_progress_callback_with_state(
        archive, kLeastStep,
        [](zip_t*, double share, void* state) {
            auto& own = *static_cast<ZipSink*>(state);
            try {
                own.progress(share);
            } catch (...) {
                own.stop = std::current_exception();
            }
        },
        nullptr, &sink);
    zip_register_cancel_callback_with_state(
        archive, [](zip_t*, void* state) { return static_cast<ZipSink*>(state)->stop ? 1 : 0; },
        nullptr, &sink);
}

} // namespace

void writeZip(AtomicFile& target, const std::map<std::string, Path>& files,
              const Progress& progress) {
    constexpr zip_uint32_t kFastestLevel = 1;
    ZipSink sink{target.stream(), progress};
    zip_source_t* destination = zip_source_function_create(
        [](void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
            return static_cast<ZipSink*>(state)->obey(data, length, command);
        },
        &sink, nullptr);
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
        zip_open_from_source(destination, ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
    if (!archive) {
        zip_source_free(destination);
        throw std::bad_alloc();
    }
    for (const auto& [name, path] : files) {
        zip_source_t* source = zip_source_file(archive.get(), path.c_str(), 0, 0);
        const zip_int64_t index =
            source ? zip_file_add(archive.get(), name.c_str(), source, 0) : -1;
        if (index < 0) {
            zip_source_free(source);
            refuse(path.string(), "it cannot be packed: ", zip_strerror(archive.get()));
        }
        zip_set_file_compression(archive.get(), index,
                                 isCompressedAlready(path) ? ZIP_CM_STORE : ZIP_CM_DEFLATE,
                                 kFastestLevel);
    }
    reportZipProgress(archive.get(), sink);
    const bool isClosed = zip_close(archive.get()) == 0;
    const std::string problem = isClosed ? "" : zip_strerror(archive.get());
    if (isClosed) // closing has freed it
        std::ignore = archive.release();
    if (sink.stop)
        std::rethrow_exception(sink.stop);
    if (!isClosed)
        throw Error(ErrorKind::Write,
                    fmt::format("{}: it cannot be written: {}", target.path().string(), problem));
}

} // namespace warplens::report
