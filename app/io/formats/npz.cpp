// NumPy's .npz: a ZIP archive of npy files.

#include "app/io/formats/formats.h"
#include "app/io/formats/npy.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <zip.h>

namespace warplens {
namespace {

constexpr std::string_view kEntrySuffix = ".npy";

/// One file of an archive. It can only be read from front to back.
class ZipEntry final : public ByteSource {
public:
    ZipEntry(zip_t* archive, const zip_stat_t& entry, std::string name)
        : ByteSource(std::move(name), static_cast<Index>(entry.size)),
          m_file(zip_fopen_index(archive, entry.index, 0), zip_fclose) {
        if (!m_file)
            refuse(this->name(), "it cannot be unpacked: ", zip_strerror(archive));
    }

    void read(Index offset, std::span<std::byte> into) override {
        const bool whole = offset == m_position &&
                           zip_fread(m_file.get(), into.data(), into.size()) == std::ssize(into);
        m_position += std::ssize(into);
        // Reading on from the end compares the checksum.
        std::byte beyond{};
        if (!whole || (m_position == size() && zip_fread(m_file.get(), &beyond, 1) != 0))
            refuse(name(), "the file is damaged or cut short (", zip_file_strerror(m_file.get()),
                   ')');
    }

private:
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> m_file;
    Index m_position = 0;
};

using ZipArchive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

ZipArchive openArchive(const FileReader& file) {
    ZipArchive archive(zip_open(file.name().c_str(), ZIP_RDONLY, nullptr), zip_discard);
    if (!archive)
        refuse(file.name(), "the file is damaged or cut short: its ZIP directory cannot be read");
    return archive;
}

std::vector<std::string> keysIn(const ZipArchive& archive, const FileReader& file) {
    std::vector<std::string> keys;
    for (Index i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
        const char* listed = zip_get_name(archive.get(), i, 0);
        const std::string_view name = listed ? listed : "";
        if (name.ends_with("data.pkl"))
            refuse(file.name(), "it is a PyTorch pickle, and pickles are never loaded; save the "
                                "tensor with numpy.save or safetensors");
        if (name.ends_with(kEntrySuffix))
            keys.emplace_back(name.substr(0, name.size() - kEntrySuffix.size()));
    }
    return keys;
}

} // namespace

std::vector<std::string> npzKeys(FileReader& file) {
    return keysIn(openArchive(file), file);
}

Decoded readNpz(FileReader& file, const ReadOptions& options) {
    const ZipArchive archive = openArchive(file);
    const std::vector<std::string> keys = keysIn(archive, file);
    const std::string key = chosenKey(options, keys, file.name());
    const std::string name = fmt::format("{} ({})", file.name(), printable(key));
    zip_stat_t entry;
    if (zip_stat(archive.get(), fmt::format("{}{}", key, kEntrySuffix).c_str(), 0, &entry) != 0 ||
        static_cast<double>(entry.size) > kMostDeflateRatio * static_cast<double>(file.size()))
        refuse(name, "the file is damaged: it is far too short for this array");
    ZipEntry source(archive.get(), entry, name);
    const NpyHeader header = readNpyHeader(source);
    return {readNpyValues(source, header, chosenLayout(header.dimensions, options, name)),
            {.keys = keys, .key = key}};
}

} // namespace warplens
