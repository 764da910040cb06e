// A pack may come from anyone. Its whole directory is checked before a byte is written, and only
// plain files are ever made, so that no later name can lead through a link.

#include "app/dataset/read_labels.h"
#include "app/document/session.h"
#include "app/io/samples.h"
#include "app/report/folders.h"
#include "app/report/pack.h"
#include "app/report/pack_format.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"

#include <sys/stat.h>
#include <zip.h>

namespace warplens::report {
namespace {

class PackReader {
public:
    explicit PackReader(const Path& pack) : m_name(pack.string()) {
        const FileReader refusesWhatIsMissing(pack);
        m_archive.reset(zip_open(pack.c_str(), ZIP_RDONLY, nullptr));
        if (!m_archive)
            refuse(m_name, "it is not a Warplens pack, or it is damaged or cut short");
        const auto count = static_cast<std::size_t>(zip_get_num_entries(m_archive.get(), 0));
        requirePackFits(pack, count, 0);
        for (std::size_t index = 0; index < count; ++index)
            list(index);
        requirePackFits(pack, count, m_bytes);
        for (const auto& [name, entry] : m_entries) {
            if (const auto inner = m_entries.lower_bound(name + '/');
                inner != m_entries.end() && inner->first.starts_with(name + '/'))
                refuseEntry(name, "is both a file and a folder");
        }
    }

    [[nodiscard]] double bytes() const { return m_bytes; }

    [[nodiscard]] Json manifest() const {
        const auto found = m_entries.find(kPackManifest);
        if (found == m_entries.end() || found->second.size > kMostManifestBytes)
            refuse(m_name, "it is not a Warplens pack");
        std::string text;
        read(found->second, [&](std::string_view part) { text += part; });
        Json json = parseJson(text, m_name);
        if (!json.is_object() || json.value("format", Json()) != kPackFormat)
            refuse(m_name, "it is not a Warplens pack");
        const Json version = json.value("version", Json());
        if (!version.is_number_integer() || version < 1)
            refuse(m_name, "it has no valid version number");
        if (version > kPackVersion)
            refuse(m_name, "it has format version ", version, ", and this Warplens reads up to ",
                   kPackVersion, "; update Warplens to open it");
        if (!m_entries.contains(kPackedSession))
            refuse(m_name, "it holds no session");
        return json;
    }

    void extractTo(const Path& folder, const Progress& progress) const {
        double done = 0;
        for (const auto& [name, entry] : m_entries) {
            const Path path = folder / name;
            std::error_code failure;
            std::filesystem::create_directories(path.parent_path(), failure);
            AtomicFile file(path, Overwrite::Refuse);
            read(entry, [&](std::string_view part) {
                file.write(part);
                progress((done += static_cast<double>(part.size())) / m_bytes);
            });
            file.commit(false);
        }
    }

private:
    [[noreturn]] void refuseEntry(std::string_view name, std::string_view why) const {
        refuse(m_name, "its entry \"", printable(name), "\" ", why);
    }

    void list(std::size_t index) {
        zip_stat_t entry;
        zip_uint8_t system = 0;
        zip_uint32_t attributes = 0;
        if (zip_stat_index(m_archive.get(), index, ZIP_FL_ENC_RAW, &entry) != 0 ||
            zip_file_get_external_attributes(m_archive.get(), index, 0, &system, &attributes) != 0)
            refuse(m_name, "it is damaged: ", zip_strerror(m_archive.get()));
        const std::string_view name = entry.name;
        const bool isFolder = name.ends_with('/');
        if (!staysInside(name.substr(0, name.size() - (isFolder ? 1 : 0))))
            refuseEntry(name, "is no plain path inside the pack");
        if (const zip_uint32_t kind = attributes >> 16 & S_IFMT;
            kind != 0 && kind != S_IFREG && kind != S_IFDIR)
            refuseEntry(name, "is a link or a device, and a pack holds only files");
        if (isFolder)
            return;
        if (!m_entries.emplace(name, entry).second)
            refuseEntry(name, "is there twice");
        m_bytes += static_cast<double>(entry.size);
    }

    /// Never gives more than the directory has said, whatever the data holds.
    void read(const zip_stat_t& entry, const std::function<void(std::string_view)>& take) const {
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
            zip_fopen_index(m_archive.get(), entry.index, 0), zip_fclose);
        if (!file)
            refuseEntry(entry.name, concat("cannot be unpacked: ", zip_strerror(m_archive.get())));
        std::string buffer(std::min<zip_uint64_t>(entry.size + 1, 1 << 20), '\0');
        for (zip_uint64_t left = entry.size;;) {
            // Reading on to the end compares the checksum.
            const zip_int64_t length = zip_fread(file.get(), buffer.data(), buffer.size());
            if (length < 0 || std::cmp_greater(length, left) || (length == 0 && left > 0))
                refuseEntry(entry.name, "is damaged");
            if (length == 0)
                return;
            left -= length;
            take({buffer.data(), static_cast<std::size_t>(length)});
        }
    }

    std::string m_name;
    std::unique_ptr<zip_t, void (*)(zip_t*)> m_archive{nullptr, zip_discard};
    std::map<std::string, zip_stat_t, std::less<>> m_entries;
    double m_bytes = 0;
};

void requireAllInside(const Path& pack, const Path& folder, Document document,
                      const Progress& progress) {
    const auto require = [&](const Path& path) {
        if (!path.empty() && (!liesIn(path.lexically_normal(), folder) ||
                              path.native().find('\0') != std::string::npos))
            refuse(pack.string(), "its session names a file outside the pack, \"",
                   printable(path.string()), '"');
    };
    document.editFiles([&](const InputFile& file, FileRole role) {
        if (role == FileRole::Grid || !isBuiltIn(file.path))
            require(file.path);
    });
    for (const Side& side : document.sides) {
        const CodeSettings code = side.code.value_or(CodeSettings{});
        std::for_each(code.files.begin(), code.files.end(), require);
        std::for_each(code.includeFolders.begin(), code.includeFolders.end(), require);
    }
    const DatasetSettings& set = document.dataset;
    for (const Path& path : {document.detections.file, set.labels, set.images})
        require(path);
    if (set.labels.empty())
        return;
    // Labels of any other kind, or with no folder of images, would send a search to the folders
    // around.
    if (set.labels.extension() != ".json" || !std::filesystem::is_regular_file(set.labels) ||
        set.images.empty())
        refuse(pack.string(), "its labels must be one COCO file, with a folder of images");
    std::filesystem::create_directories(set.images);
    for (const dataset::LabelledImage& image :
         dataset::readLabels(set.labels, set.images, progress).images)
        require(set.images / image.name);
}

} // namespace

Unpacked unpackSession(const Path& pack, const Path& folder, const Progress& progress) {
    namespace fs = std::filesystem;
    const PackReader reader(pack);
    const Json manifest = reader.manifest();
    if (mkdir(folder.c_str(), 0777) != 0)
        failWrite(folder);
    try {
        const Path root = fs::canonical(folder);
        if (const auto free = static_cast<double>(fs::space(root).available); reader.bytes() > free)
            throw Error(ErrorKind::Write,
                        concat(pack.string(), ": its files hold ", describeBytes(reader.bytes()),
                               ", and the disk has ", describeBytes(free), " free"));
        reader.extractTo(root, stageOf(progress, 0, 0.9));
        const Path session = root / pack.filename().replace_extension(kSessionExtension);
        fs::rename(root / kPackedSession, session);
        Unpacked unpacked{session, readSession(session), manifest.value("view", Json())};
        requireAllInside(pack, root, unpacked.document, stageOf(progress, 0.9, 1));
        return unpacked;
    } catch (...) {
        std::error_code ignored;
        fs::remove_all(folder, ignored);
        throw currentError();
    }
}

} // namespace warplens::report
