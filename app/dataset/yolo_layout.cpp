#include "app/dataset/yolo_layout.h"

#include "app/dataset/data_file.h"
#include "app/dataset/folder_listing.h"
#include "app/dataset/label_files.h"
#include "app/dataset/label_lines.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <set>

namespace warplens::dataset {
namespace {

/// Empty if there is none. Above the set's own folder, only the usual names count.
Path dataFileIn(const Path& folder, bool underAnyName) {
    for (const char* name : {"data.yaml", "dataset.yaml", "data.yml"}) {
        if (isFile(folder / name))
            return folder / name;
    }
    const std::vector<Path> found = underAnyName && isFolder(folder)
                                        ? filesUnder(folder, isYoloDataFile, 0)
                                        : std::vector<Path>();
    if (found.size() > 1)
        refuse(folder.string(), "it has several data files, such as ", found[0].filename().string(),
               " and ", found[1].filename().string(), "; give the one that you mean");
    return found.empty() ? Path() : found.front();
}

/// Returns the data file, if it is the folder's own.
DataFile readClassNames(const Path& root, LabelSet& set) {
    const Path above = root.parent_path();
    for (const Path& folder : {root, root / "labels", above, above.parent_path()}) {
        if (const Path file = dataFileIn(folder, folder == root || root.filename() == "labels" ||
                                                     above.filename() == "labels");
            !file.empty()) {
            const DataFile data = readDataFile(file, set);
            return folder == root ? data : DataFile{};
        }
        const std::string lines =
            labelTextOf(folder / (isFile(folder / "classes.txt") ? "classes.txt" : "obj.names"));
        const std::vector<std::string_view> names = splitAny(lines, "\r\n");
        if (std::ssize(names) > kMostClasses)
            refuse(folder.string(), "its list of classes has more than ", kMostClasses, " lines");
        for (const std::string_view name : names)
            nameClass(set, std::ssize(set.categories), std::string(trimmed(name)));
        if (!set.categories.empty())
            break;
    }
    return {};
}

/// The last folder named `from` becomes `to`, which is how Ultralytics pairs its files.
Path withFolderSwapped(const Path& path, const std::string& from, const std::string& to) {
    std::string text = path.string() + '/';
    if (const std::size_t at = text.rfind('/' + from + '/'); at != std::string::npos)
        text.replace(at + 1, from.size(), to);
    text.pop_back();
    return text;
}

/// Data files carry Roboflow's "../" and other machines' folders, so those are dropped one by one
/// while two parts are left. Empty if it is not found.
Path resolved(std::string name, const std::vector<Path>& bases) {
    std::replace(name.begin(), name.end(), '\\', '/');
    while (true) {
        for (const Path& base : bases) {
            if (isFolder(base / name) || isFile(base / name))
                return tidied(base / name);
        }
        if (!name.starts_with("../") && std::count(name.begin(), name.end(), '/') < 2)
            return {};
        name.erase(0, name.find('/') + 1);
    }
}

std::vector<YoloImage> imagesListedBy(const DataFile& data, const Path& images, LabelSet& set) {
    const Path here = data.path.parent_path();
    // YOLOv5 counts from the folder above that of its data files.
    std::vector<Path> bases{here / data.root, here.parent_path() / data.root, here};
    if (!images.empty())
        bases = {tidied(images), tidied(images).parent_path()};
    std::vector<YoloImage> found;
    std::set<Path> seen;
    for (const auto& [split, name] : data.parts) {
        Path part = resolved(name, bases);
        // Roboflow's data files say "valid" even where the folder has been renamed.
        if (part.empty() && split == "val")
            part =
                resolved(withFolderSwapped('/' + name, "valid", "val").string().substr(1), bases);
        std::vector<Path> files = isFolder(part) ? setImagesUnder(part) : std::vector<Path>();
        if (part.empty())
            set.issues.push_back(
                {"missing-split",
                 {},
                 {},
                 fmt::format("{}: {} is not there", split, tidied(bases.front() / name).string())});
        std::vector<Path> listBases{part.parent_path()};
        listBases.insert(listBases.end(), bases.begin(), bases.end());
        const std::string lines = isFile(part) ? labelTextOf(part) : "";
        for (const std::string_view line : splitAny(lines, "\r\n")) {
            if (const std::string entry(trimmed(line)); !entry.empty()) {
                const Path file = resolved(entry, listBases);
                files.push_back(file.empty() ? tidied(part.parent_path() / entry) : file);
            }
        }
        // A set with no validation split names its training images twice.
        for (const Path& file : files) {
            if (seen.insert(file).second)
                found.push_back({file, split});
        }
    }
    if (found.empty())
        throw Error(ErrorKind::Input,
                    fmt::format("{}: none of the images that it names was found{}",
                                data.path.string(),
                                set.issues.empty() ? "" : " (" + set.issues.front().reason + ')'),
                    "images");
    Path common = found.front().file.parent_path();
    for (const YoloImage& image : found) {
        while (*image.file.lexically_relative(common).begin() == "..")
            common = common.parent_path();
    }
    set.imageFolders = {common};
    return found;
}

std::vector<YoloImage> imagesUnder(const Path& root, const Path& images, LabelSet& set) {
    const Path twin =
        withFolderSwapped(withFolderSwapped(root, "labels", "images"), "labelTxt", "images");
    const Path imageRoot = !images.empty()             ? tidied(images)
                           : isFolder(root / "images") ? root / "images"
                           : isFolder(twin)            ? twin
                                                       : root;
    const Path labelRoot = isFolder(root / "labels") ? root / "labels" : root;
    set.imageFolders = {imageRoot};
    std::vector<YoloImage> found;
    for (const Path& file : setImagesUnder(imageRoot)) {
        const Path relative = file.lexically_relative(imageRoot);
        found.push_back({file, splitNamedBy(relative.parent_path()),
                         labelRoot == imageRoot || !isFolder(labelRoot / relative.parent_path())
                             ? Path()
                             : tidied(labelRoot / relative.parent_path())});
    }
    if (found.empty())
        refuse(imageRoot.string(), "it holds no image. YOLO labels are shares of an image's size, "
                                   "so they need their images");
    return found;
}

} // namespace

YoloLayout findYoloImages(const Path& labels, const Path& images, LabelSet& set) {
    const Path given = tidied(labels);
    const DataFile data = isFolder(given) ? readClassNames(given, set) : readDataFile(given, set);
    Path root = isFolder(given) ? given : given.parent_path();
    if (!data.root.empty() && isFolder(root / data.root))
        root = tidied(root / data.root);
    // A folder that comes with --images holds the labels, wherever its data file points.
    const bool followsData = !data.parts.empty() && (images.empty() || !isFolder(given));
    if (!followsData)
        return {root, imagesUnder(root, images, set)};
    std::vector<YoloImage> found = imagesListedBy(data, images, set);
    // A data file may lie far from its set, in a folder that holds much else.
    const Path common = set.imageFolders.front();
    const Path imagesFolder = folderAbove(common, isImagesFolderName);
    return {imagesFolder.empty() ? common : imagesFolder.parent_path(), std::move(found)};
}

} // namespace warplens::dataset
