#include "app/dataset/label_files.h"

#include "app/dataset/folder_listing.h"
#include "app/dataset/label_lines.h"
#include "app/io/files.h"
#include "app/io/read.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens::dataset {
namespace {

bool hasExtensionAmong(const Path& file, std::initializer_list<std::string_view> extensions) {
    return contains(extensions, lowerCase(file.extension().string()));
}

/// Also those that cannot be read, so that they fail in the open and are not just left out.
bool isSetImage(const Path& file) {
    return hasImageExtension(file) ||
           hasExtensionAmong(file, {".avif", ".jp2", ".heic", ".heif", ".dng", ".mpo", ".jfif"});
}

bool hasARowOfNumbers(const std::string& text) {
    const std::vector<std::string_view> lines = splitAny(text, "\r\n");
    return std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
        const LineWords words = splitAny(line, " \t,;()");
        const auto numbers = std::count_if(words.begin(), words.end(), toNumber);
        return numbers >= 4 && 2 * numbers > std::ssize(words);
    });
}

/// Folders of plain images have notes, licences and metadata too, which must not stop an export.
bool seemsToBeLabels(const Path& file) {
    if (hasExtensionAmong(file, {".tfrecord", ".shp", ".gpkg", ".geojson", ".mat"}))
        return true;
    if (!hasExtensionAmong(file, {".txt", ".csv", ".json", ".jsonl", ".ndjson", ".xml"}) ||
        file.stem().extension() == ".aux")
        return false;
    std::string start;
    try {
        start = lowerCase(FileReader(file).readText(0, 65536));
    } catch (const Error&) {
        return false;
    }
    if (hasExtensionAmong(file, {".txt"}))
        return hasARowOfNumbers(start);
    const auto has = [&](const char* word) { return start.find(word) != std::string::npos; };
    constexpr std::array kWords{"annotation", "bbox",    "bndbox",     "xmin",
                                "x_min",      "polygon", "\"shapes\"", "regions",
                                "objects",    "\"label", "labelname"};
    return !has("\"warplens") && (std::any_of(kWords.begin(), kWords.end(), has) ||
                                  (hasExtensionAmong(file, {".csv"}) && hasARowOfNumbers(start)));
}

} // namespace

std::vector<Path> setImagesUnder(const Path& folder) {
    std::vector<Path> files = filesUnder(folder, isSetImage);
    std::set<Path> pictures;
    std::set<Path> parentsOfImageFolders;
    for (const Path& file : files) {
        if (file.extension() != ".npy")
            pictures.insert(Path(file).replace_extension());
        parentsOfImageFolders.insert(folderAbove(file, isImagesFolderName).parent_path());
    }
    const std::size_t folderLength = tidied(folder).native().size();
    std::erase_if(files, [&](const Path& file) {
        const Path labels = folderAbove(file.parent_path(), isLabelsFolderName);
        const bool isMask = labels.native().size() > folderLength &&
                            parentsOfImageFolders.contains(labels.parent_path());
        return isMask ||
               (file.extension() == ".npy" && pictures.contains(Path(file).replace_extension()));
    });
    return files;
}

const std::vector<Path>& LabelFiles::twinsOf(const Path& folder) {
    const auto [entry, isNew] = m_twins.try_emplace(folder);
    const Path images = folderAbove(folder, isImagesFolderName);
    if (!isNew || images.empty())
        return entry->second;
    std::error_code unreadable;
    std::vector<Path> siblings(
        std::filesystem::directory_iterator(images.parent_path(), unreadable), {});
    std::erase_if(siblings, [](const Path& sibling) {
        return !isLabelsFolderName(lowerCase(sibling.filename().string())) || !isFolder(sibling);
    });
    // The folders that Ultralytics would read come first.
    std::sort(siblings.begin(), siblings.end(), [](const Path& a, const Path& b) {
        const auto rankOf = [](const Path& one) {
            return std::pair(one.filename() != "labels" && one.filename() != "masks", one);
        };
        return rankOf(a) < rankOf(b);
    });
    if (!m_masksFolder.empty())
        siblings.insert(siblings.begin(), images.parent_path() / m_masksFolder);
    for (const Path& sibling : siblings) {
        const Path twin = tidied(sibling / folder.lexically_relative(images));
        // Ultralytics' copy of DOTA keeps DOTA's own text under the second name.
        for (const Path& candidate : {twin, Path(twin.string() + "_original")}) {
            if (isFolder(candidate))
                entry->second.push_back(candidate);
        }
    }
    return entry->second;
}

Path LabelFiles::claim(const std::vector<Path>& stems, const std::vector<std::string>& extensions) {
    for (const Path& stem : stems) {
        for (const std::string& extension : extensions) {
            if (const Path file = stem.string() + extension; isFile(file))
                return *m_claimed.insert(file).first;
        }
    }
    return {};
}

Path LabelFiles::textOf(const YoloImage& image) {
    std::vector<Path> folders = twinsOf(image.file.parent_path());
    if (!image.labelFolder.empty())
        folders.insert(folders.begin(), image.labelFolder);
    folders.push_back(image.file.parent_path());
    m_textFolders.insert(folders.front());
    for (Path& folder : folders)
        folder /= image.file.stem();
    return claim(folders, {".txt", ".TXT"});
}

Path LabelFiles::maskOf(const YoloImage& image) {
    std::vector<Path> stems;
    for (const Path& twin : twinsOf(image.file.parent_path()))
        stems.push_back(twin / image.file.stem());
    return claim(stems,
                 {".png", ".PNG", ".tif", ".tiff", ".bmp", ".webp", ".jpg", ".jpeg", ".npy"});
}

void LabelFiles::reportStrayTexts(LabelSet& set) {
    const auto isStray = [&](const Path& file) {
        return file.extension() == ".txt" && !m_claimed.contains(file) && seemsToBeLabels(file);
    };
    for (const Path& folder : m_textFolders) {
        for (const Path& file :
             isFolder(folder) ? filesUnder(folder, isStray, 0) : std::vector<Path>())
            set.issues.push_back({"no-image",
                                  file.filename().string(),
                                  {},
                                  "no image of the set goes with these labels"});
    }
}

void LabelFiles::reportOthers(const Path& root, const std::vector<Path>& unpaired, LabelSet& set) {
    reportStrayTexts(set);
    if (unpaired.empty())
        return;
    const auto splitOf = [&](const Path& file) {
        return splitNamedBy(file.parent_path().lexically_relative(root));
    };
    std::set<std::pair<Path, std::string>> wanted;
    for (const Path& image : unpaired)
        wanted.insert({{image.stem(), splitOf(image)}, {image.stem(), ""}});
    // A set that has labels may have the same ones in another form too. There only a file that is
    // named after an image with none is missed.
    const bool hasLabels = set.labelCount > 0;
    const auto isInLabelsFolder = [&](const Path& file) {
        return !folderAbove(file.lexically_relative(root), isLabelsFolderName).empty();
    };
    // Masks with no images beside them are what the user wants cut.
    const bool hasOtherImages = !std::all_of(unpaired.begin(), unpaired.end(), isInLabelsFolder);
    const auto isUnread = [&](const Path& file) {
        if (m_claimed.contains(file) ||
            (hasLabels && !wanted.contains({file.stem(), splitOf(file)})))
            return false;
        return hasImageExtension(file) ? hasOtherImages && isInLabelsFolder(file)
                                       : seemsToBeLabels(file);
    };
    // The root may be a disk's, with a lost+found that only its owner can list.
    const std::vector<Path> unread =
        filesUnder(root, isUnread, 4, std::filesystem::directory_options::skip_permission_denied);
    if (!unread.empty())
        set.issues.push_back(
            {"no-labels",
             {},
             {},
             fmt::format(
                 "{}{} cannot be read as the COCO, YOLO or DOTA labels or the mask of an image",
                 printable(unread.front().lexically_relative(root).string()),
                 unread.size() > 1
                     ? fmt::format(" and {}", countOf(std::ssize(unread) - 1, "more file"))
                     : ""),
             true});
}

} // namespace warplens::dataset
