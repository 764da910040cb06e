#include "app/dataset/folder_listing.h"
#include "app/dataset/read_labels.h"
#include "app/dataset/yolo_layout.h"
#include "app/io/read.h"
#include "app/text/numbers.h"

#include <set>

namespace warplens::dataset {
namespace {

Size keypointShapeOf(const LabelSet& set) {
    const std::vector<Index> shape = set.fields.value("kpt_shape", std::vector<Index>{0, 0});
    if (shape.size() != 2 || shape[0] < 0 || shape[0] > 10'000 ||
        (shape[0] > 0 && shape[1] != 2 && shape[1] != 3))
        refuse(set.origin.string(), "kpt_shape must be [keypoints, 2 or 3]");
    return {shape[0], shape[1]};
}

Path labelFileOf(const YoloImage& image) {
    for (const Path& stem : image.labelStems) {
        for (const char* extension : {".txt", ".TXT"}) {
            if (isFile(stem.string() + extension))
                return stem.string() + extension;
        }
    }
    return {};
}

/// Labels whose image is not there, in the folders where the others' labels are or would be.
void reportStrayLabels(const std::vector<YoloImage>& images, const std::set<Path>& used,
                       LabelSet& set) {
    std::set<Path> folders;
    for (const YoloImage& image : images)
        folders.insert(image.labelStems.front().parent_path());
    const auto isStray = [&](const Path& file) {
        if (file.extension() != ".txt" || used.contains(file))
            return false;
        // Lists of classes and of images lie there too, whose lines start with words.
        const std::string text = yoloTextOf(file);
        return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) != 0 &&
               text.find(' ') != std::string::npos;
    };
    for (const Path& folder : folders) {
        for (const Path& file :
             isFolder(folder) ? filesUnder(folder, isStray, 0) : std::vector<Path>())
            set.issues.push_back({"no-image",
                                  file.filename().string(),
                                  {},
                                  "no image of the set goes with these labels"});
    }
}

} // namespace

LabelSet readYolo(const Path& labels, const Path& images, const Progress& progress) {
    LabelSet set{labels, LabelFormat::Yolo};
    const std::vector<YoloImage> found = findYoloImages(labels, images, set);
    const bool hasNames = !set.categories.empty();
    const Size keypointShape = keypointShapeOf(set);
    std::set<Path> used;
    for (const YoloImage& entry : found) {
        progress(static_cast<double>(set.images.size()) / static_cast<double>(found.size()));
        LabelledImage& image = set.images.emplace_back(LabelledImage{
            entry.file.lexically_relative(set.imageFolders.front()).string(), {}, entry.split});
        try {
            image.size = readImageSize(entry.file);
        } catch (const Error& error) {
            set.issues.push_back({"unknown-size", image.name, {}, error.what()});
        }
        try {
            parseYoloLines(yoloTextOf(*used.insert(labelFileOf(entry)).first), keypointShape, set,
                           image);
        } catch (const Error& error) {
            set.issues.push_back({"bad-label", image.name, {}, error.what()});
        }
    }
    reportStrayLabels(found, used, set);
    if (!hasNames && set.labelCount > 0)
        set.issues.push_back(
            {"unlisted-category",
             {},
             {},
             "no data file or classes.txt names the classes, so they are numbered"});
    if (!hasNames && set.labelCount == 0)
        set.format = LabelFormat::Coco;
    return set;
}

} // namespace warplens::dataset
