#include "app/dataset/read_labels.h"

#include "app/dataset/data_file.h"
#include "app/dataset/exif_rule.h"
#include "app/dataset/export_layout.h"
#include "app/dataset/folder_listing.h"
#include "app/io/files.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <set>

namespace warplens::dataset {
namespace {

namespace fs = std::filesystem;

constexpr Index kMaxCocoBytes = 4'000'000'000;

/// Beside the file; or as COCO itself has it, where annotations/instances_val2017.json goes with
/// val2017/.
std::vector<Path> foldersNear(const Path& labels) {
    const Path here = fs::absolute(labels).parent_path();
    const std::string stem = labels.stem().string();
    const std::string part = stem.substr(stem.rfind('_') + 1);
    std::vector<Path> folders{here};
    for (const Path& base : {here, here.parent_path()}) {
        for (const Path& folder : {base / "images", base / part, base / "images" / part}) {
            if (isFolder(folder))
                folders.push_back(folder);
        }
    }
    // Only then, as any other folder above could hold a stranger's file of the same name.
    if (const std::string name = lowerCase(here.filename().string());
        name.starts_with("ann") || name.starts_with("label"))
        folders.push_back(here.parent_path());
    return folders;
}

void readMissingSizes(LabelSet& set, const Progress& progress) {
    const auto lacksSize = [](const LabelledImage& image) { return image.size == Size{}; };
    if (std::none_of(set.images.begin(), set.images.end(), lacksSize))
        return;
    const std::vector<Path> files = locateImages(set);
    for (std::size_t i = 0; i < files.size(); ++i) {
        progress(static_cast<double>(i) / static_cast<double>(files.size()));
        try {
            if (lacksSize(set.images[i]))
                set.images[i].size = readSizeAs(files[i], set.orientation);
        } catch (const Error& error) {
            set.issues.push_back({"unknown-size", set.images[i].name, {}, error.what()});
        }
    }
}

LabelSet readCoco(const Path& labels, const Path& images, const Progress& progress,
                  std::optional<Orientation> orientation) {
    std::error_code missing;
    // The text is held twice while it is parsed.
    if (const auto size = fs::file_size(labels, missing); size <= kMaxCocoBytes)
        requireMemory(2 * static_cast<double>(size), labels.string(), "its labels");
    LabelSet set = parseCoco(readTextFile(labels, kMaxCocoBytes), labels.string(), progress);
    set.orientation = orientation;
    set.origin = labels;
    set.imageFolders = images.empty() ? foldersNear(labels) : std::vector{images};
    readMissingSizes(set, progress);
    return set;
}

/// By its ends, as a folder may hold thousands of other tools' JSON files.
bool isCocoFile(const Path& path) {
    constexpr Index kLookedAt = 65536;
    try {
        if (lowerCase(path.extension().string()) != ".json")
            return false;
        FileReader file(path);
        const std::string ends =
            file.readText(0, kLookedAt) +
            file.readText(std::max<Index>(file.size() - kLookedAt, 0), kLookedAt);
        return ends.find("\"file_name\"") != std::string::npos &&
               (ends.find("\"category_id\"") != std::string::npos ||
                ends.find("\"categories\"") != std::string::npos);
    } catch (const Error&) {
        return false;
    }
}

/// One file, or one for each split, as Roboflow has them.
LabelSet readCocoFolder(const Path& folder, std::vector<Path> files, const Path& images,
                        const Progress& progress, std::optional<Orientation> orientation) {
    const Path root = tidied(folder);
    // An export of ours has everything in that one, and again in its splits.
    if (files.size() > 1 && holdsAnExport(root))
        std::erase(files, root / "annotations.json");
    if (files.size() == 1)
        return readCoco(files.front(), images, progress, orientation);
    LabelSet all{.origin = folder, .orientation = orientation};
    all.imageFolders = {root};
    std::set<std::string> splits{""};
    for (const Path& file : files) {
        const auto refuseAs = [&](const char* why) {
            refuse(folder.string(), "it holds several COCO files, and ",
                   file.lexically_relative(root).string(), why, "; give the one that you mean");
        };
        const std::string split = splitNamedBy(file.lexically_relative(root));
        if (!splits.insert(split).second)
            refuseAs(" is no split of its own");
        LabelSet part = readCoco(file, images, progress, orientation);
        if (file == files.front())
            std::tie(all.categories, all.fields) = std::pair(part.categories, part.fields);
        if (part.categories != all.categories)
            refuseAs(" has other categories");
        const std::vector<Path> located = locateImages(part);
        for (std::size_t i = 0; i < located.size(); ++i) {
            LabelledImage& image = all.images.emplace_back(std::move(part.images[i]));
            image.name = located[i].lexically_relative(root).string();
            image.split = split;
        }
        all.labelCount += part.labelCount;
        all.issues.insert(all.issues.end(), part.issues.begin(), part.issues.end());
    }
    return all;
}

} // namespace

LabelSet readLabels(const Path& labels, const Path& images, const Progress& progress,
                    std::optional<Orientation> orientation) {
    if (!images.empty() && !isFolder(images))
        refuse(images.string(), "there is no such folder of images");
    if (!isFolder(labels))
        return (hasYamlExtension(labels) ? readLabelFiles : readCoco)(labels, images, progress,
                                                                      orientation);
    const bool isYolo =
        isFolder(labels / "labels") || !filesUnder(labels, isYoloDataFile, 0).empty();
    if (const auto files = isYolo ? std::vector<Path>() : filesUnder(labels, isCocoFile, 1);
        !files.empty())
        return readCocoFolder(labels, files, images, progress, orientation);
    return readLabelFiles(labels, images, progress, orientation);
}

bool describesASet(const Path& file) {
    return file.filename() == "classes.txt" || file.filename() == "obj.names" ||
           isYoloDataFile(file) || isCocoFile(file);
}

bool looksLikeLabels(const Path& path) {
    if (!isFolder(path))
        return isYoloDataFile(path) || lowerCase(path.extension().string()) == ".json";
    const auto isLabelFile = [](const Path& file) {
        // A folder of images with one COCO file among them may be meant as the images.
        return describesASet(file) &&
               (file.extension() != ".json" ||
                file.filename().string().find("annotations") != std::string::npos);
    };
    const auto hasLabelFolder = [](const Path& folder) {
        return isFolder(folder / "labels") || isFolder(folder / "labelTxt") ||
               (isFolder(folder / "masks") && isFolder(folder / "images"));
    };
    try {
        const Path name = tidied(path).filename();
        return name == "labels" || name == "labelTxt" || hasLabelFolder(path) ||
               hasLabelFolder(path / "train") || isFile(path / "train/_annotations.coco.json") ||
               !filesUnder(path, isLabelFile, 0).empty();
    } catch (const Error&) {
        return false;
    }
}

} // namespace warplens::dataset
