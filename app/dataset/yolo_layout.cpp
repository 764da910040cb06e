#include "app/dataset/yolo_layout.h"

#include "app/dataset/folder_listing.h"
#include "app/io/files.h"
#include "app/io/read.h"
#include "app/text/numbers.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

namespace warplens::dataset {
namespace {

constexpr Index kMaxTextBytes = 256'000'000;

struct DataFile {
    Path path{};
    std::string root{};
    /// Each split with a folder of images, or a text file that lists them.
    std::vector<std::pair<std::string, std::string>> parts{};
};

DataFile readDataFile(const Path& path, LabelSet& set) {
    try {
        const YAML::Node top = YAML::Load(plainText(readTextFile(path, kMaxTextBytes)));
        const YAML::Node names = top["names"];
        Index position = 0;
        for (const auto& entry : names) {
            const Index number = names.IsMap() ? entry.first.as<Index>() : position++;
            if (number < 0 || number >= kMostClasses)
                refuse(path.string(), "the class number ", number, " is not from 0 to ",
                       kMostClasses - 1);
            nameClass(set, number,
                      names.IsMap() ? entry.second.as<std::string>() : entry.as<std::string>());
        }
        for (const char* key : {"kpt_shape", "flip_idx"}) {
            if (top[key])
                set.fields[key] = top[key].as<std::vector<Index>>();
        }
        DataFile data{path};
        if (top["path"] && top["path"].IsScalar())
            data.root = top["path"].as<std::string>();
        for (const char* split : {"train", "val", "test"}) {
            if (top[split] && top[split].IsScalar())
                data.parts.emplace_back(split, top[split].as<std::string>());
            for (const auto& item : top[split])
                data.parts.emplace_back(split, item.as<std::string>());
        }
        return data;
    } catch (const YAML::Exception& error) {
        refuse(path.string(), "it is not a YOLO data file: ", error.what());
    }
}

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
            yoloTextOf(folder / (isFile(folder / "classes.txt") ? "classes.txt" : "obj.names"));
        for (const std::string_view line : splitAny(lines, "\r\n"))
            nameClass(set, std::ssize(set.categories), std::string(trimmed(line)));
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
        const Path part = resolved(name, bases);
        std::vector<Path> files =
            isFolder(part) ? filesUnder(part, hasImageExtension) : std::vector<Path>();
        if (part.empty())
            set.issues.push_back(
                {"missing-split",
                 {},
                 {},
                 concat(split, ": ", tidied(bases.front() / name).string(), " is not there")});
        std::vector<Path> listBases{part.parent_path()};
        listBases.insert(listBases.end(), bases.begin(), bases.end());
        const std::string lines = isFile(part) ? yoloTextOf(part) : "";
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
                    concat(data.path.string(), ": none of the images that it names was found",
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
    const Path twin = withFolderSwapped(root, "labels", "images");
    const Path imageRoot = !images.empty()             ? tidied(images)
                           : isFolder(root / "images") ? root / "images"
                           : isFolder(twin)            ? twin
                                                       : root;
    const Path labelRoot = isFolder(root / "labels") ? root / "labels" : root;
    set.imageFolders = {imageRoot};
    std::vector<YoloImage> found;
    for (const Path& file : filesUnder(imageRoot, hasImageExtension)) {
        const Path relative = file.lexically_relative(imageRoot);
        found.push_back({file,
                         splitNamedBy(relative.parent_path()),
                         {labelRoot / relative.parent_path() / relative.stem()}});
    }
    if (found.empty())
        refuse(imageRoot.string(), "it holds no image. YOLO labels are shares of an image's size, "
                                   "so they need their images");
    return found;
}

} // namespace

std::string yoloTextOf(const Path& path) {
    std::error_code missing;
    const auto size = std::filesystem::file_size(path, missing);
    return missing || size == 0 ? "" : plainText(readTextFile(path, kMaxTextBytes));
}

void nameClass(LabelSet& set, Index number, const std::string& name) {
    for (auto next = static_cast<Index>(set.categories.size()); next <= number; ++next)
        set.categories.push_back({{"id", next}, {"name", concat(next)}});
    if (!name.empty())
        set.categories[number]["name"] = name;
}

bool isYoloDataFile(const Path& path) {
    const std::string extension = lowerCase(path.extension().string());
    try {
        return (extension == ".yaml" || extension == ".yml") &&
               FileReader(path).readText(0, 100'000).find("names:") != std::string::npos;
    } catch (const Error&) {
        return false;
    }
}

std::vector<YoloImage> findYoloImages(const Path& labels, const Path& images, LabelSet& set) {
    const Path given = tidied(labels);
    const DataFile data = isFolder(given) ? readClassNames(given, set) : readDataFile(given, set);
    Path root = isFolder(given) ? given : given.parent_path();
    if (!data.root.empty() && isFolder(root / data.root))
        root = tidied(root / data.root);
    // A folder that comes with --images holds the labels, wherever its data file points.
    const bool followsData = !data.parts.empty() && (images.empty() || !isFolder(given));
    std::vector<YoloImage> found =
        followsData ? imagesListedBy(data, images, set) : imagesUnder(root, images, set);
    for (YoloImage& image : found) {
        const Path stem = image.file.parent_path() / image.file.stem();
        image.labelStems.push_back(withFolderSwapped(stem.parent_path(), "images", "labels") /
                                   stem.filename());
        image.labelStems.push_back(stem);
    }
    return found;
}

} // namespace warplens::dataset
