#include "app/dataset/folder_listing.h"

#include "app/dataset/export_layout.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens::dataset {

namespace fs = std::filesystem;

bool isFolder(const Path& path) {
    std::error_code missing;
    return fs::is_directory(path, missing);
}

bool isFile(const Path& path) {
    std::error_code missing;
    return fs::is_regular_file(path, missing);
}

Path tidied(const Path& path) {
    return (fs::absolute(path) / "").lexically_normal().parent_path();
}

std::vector<Path> filesUnder(const Path& folder, const std::function<bool(const Path&)>& wanted,
                             int deepest, fs::directory_options options) {
    std::vector<Path> files;
    std::error_code failure;
    for (fs::recursive_directory_iterator entry(
             tidied(folder), options | fs::directory_options::follow_directory_symlink, failure),
         end;
         !failure && entry != end; entry.increment(failure)) {
        const Path& path = entry->path();
        std::error_code broken;
        const bool hidden = path.filename().string().starts_with('.');
        if (entry->is_directory(broken)) {
            const bool holdsRuns = path.filename() == "runs" &&
                                   (isFolder(path / "detect") || isFolder(path / "segment") ||
                                    isFolder(path / "pose") || isFolder(path / "obb") ||
                                    isFolder(path / "semantic") || isFolder(path / "train"));
            if (hidden || holdsRuns || entry.depth() >= deepest || holdsAnExport(path))
                entry.disable_recursion_pending();
        } else if (!hidden && wanted(path)) {
            files.push_back(path);
        }
    }
    if (failure)
        refuse(folder.string(), "it cannot be listed: ", failure.message());
    std::sort(files.begin(), files.end());
    return files;
}

bool isImagesFolderName(const std::string& name) {
    constexpr std::array kNames{"images", "image", "imgs", "img", "img_dir", "jpegimages"};
    return contains(kNames, name);
}

bool isLabelsFolderName(const std::string& name) {
    constexpr std::array kNames{"labels",
                                "label",
                                "annotations",
                                "annfiles",
                                "ann_dir",
                                "masks",
                                "mask",
                                "instances",
                                "gt",
                                "gtfine",
                                "ground_truth",
                                "segmentationclass",
                                "segmentationobject"};
    return contains(kNames, name) || name.starts_with("labeltxt") || name.ends_with("annot") ||
           name.ends_with("_labels") || name.ends_with("_masks");
}

Path folderAbove(Path path, bool (*isWanted)(const std::string&)) {
    while (path.has_relative_path() && !isWanted(lowerCase(path.filename().string())))
        path = path.parent_path();
    return path.has_relative_path() ? path : Path();
}

std::string splitNamedBy(const Path& relative) {
    const std::string text = lowerCase(relative.string());
    for (const std::string_view word : splitAny(text, "/_-. 0123456789")) {
        if (word == "train" || word == "training")
            return "train";
        if (word == "val" || word == "valid" || word == "validation")
            return "val";
        if (word == "test" || word == "testing")
            return "test";
    }
    return {};
}

} // namespace warplens::dataset
