#include "app/dataset/read_labels.h"

#include "app/io/files.h"
#include "app/io/read.h"
#include "app/text/numbers.h"

#include <algorithm>

namespace warplens::dataset {
namespace {

namespace fs = std::filesystem;

constexpr Index kMaxCocoBytes = 4'000'000'000;

bool isYaml(const Path& path) {
    const std::string extension = lowerCase(path.extension().string());
    return extension == ".yaml" || extension == ".yml";
}

/// Beside the file; or as COCO itself has it, where annotations/instances_val2017.json goes with
/// val2017/.
std::vector<Path> foldersNear(const Path& labels) {
    const Path here = fs::absolute(labels).parent_path();
    const std::string stem = labels.stem().string();
    const std::string part = stem.substr(stem.rfind('_') + 1);
    std::vector<Path> folders{here};
    for (const Path& base : {here, here.parent_path()}) {
        for (const Path& folder : {base / "images", base / part, base / "images" / part}) {
            std::error_code missing;
            if (fs::is_directory(folder, missing))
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
                set.images[i].size = readImageSize(files[i]);
        } catch (const Error& error) {
            set.issues.push_back({"unknown-size", set.images[i].name, {}, error.what()});
        }
    }
}

} // namespace

LabelSet readLabels(const Path& labels, const Path& images, const Progress& progress) {
    std::error_code missing;
    if (!images.empty() && !fs::is_directory(images, missing))
        refuse(images.string(), "there is no such folder of images");
    if (fs::is_directory(labels, missing) || isYaml(labels))
        return readYolo(labels, images, progress);
    LabelSet set = parseCoco(readTextFile(labels, kMaxCocoBytes), labels.string());
    set.origin = labels;
    set.imageFolders = images.empty() ? foldersNear(labels) : std::vector{images};
    readMissingSizes(set, progress);
    return set;
}

bool looksLikeLabels(const Path& path) {
    std::error_code missing;
    if (fs::is_directory(path, missing))
        return path.filename() == "labels" || fs::is_directory(path / "labels", missing) ||
               fs::exists(path / "data.yaml", missing) || fs::exists(path / "classes.txt", missing);
    if (!isYaml(path))
        return lowerCase(path.extension().string()) == ".json";
    // OpenCV keeps matrices in YAML too.
    try {
        return FileReader(path).readText(0, 100'000).find("names:") != std::string::npos;
    } catch (const Error&) {
        return false;
    }
}

} // namespace warplens::dataset
