#include "app/dataset/exif_rule.h"
#include "app/dataset/label_files.h"
#include "app/dataset/label_lines.h"
#include "app/dataset/oriented_box.h"
#include "app/dataset/read_labels.h"
#include "app/dataset/semantic_mask.h"
#include "app/io/read.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens::dataset {
namespace {

Size keypointShapeOf(const LabelSet& set) {
    const Json shape = set.fields.value("kpt_shape", Json{0, 0});
    if (!shape.is_array() || shape.size() != 2 || !shape[0].is_number_integer() ||
        !shape[1].is_number_integer() || shape[0] < 0 || shape[0] > 10'000 ||
        (shape[0] > 0 && shape[1] != 2 && shape[1] != 3))
        refuse(set.origin.string(), "kpt_shape must be [keypoints, 2 or 3]");
    return {shape[0], shape[1]};
}

std::string masksFolderOf(const LabelSet& set) {
    const Json named = set.fields.value("masks_dir", Json());
    return named.is_string()                   ? named.get<std::string>()
           : maskKindOf(set.fields) == "depth" ? "depth"
                                               : "";
}

/// Ultralytics writes an oriented box as it does a polygon of four points. They are boxes if the
/// set has no other polygons, and most of them are rectangles.
void decideOrientedBoxes(LabelSet& set) {
    const Contents contents = contentsOf(set);
    Index rectangles = 0;
    for (const LabelledImage& image : set.images)
        rectangles += std::count_if(image.labels.begin(), image.labels.end(), isNearlyARectangle);
    if (contents.outlines == 0 && 2 * rectangles > contents.orientedBoxes)
        return;
    for (LabelledImage& image : set.images) {
        for (Label& label : image.labels)
            label.isOriented = false;
    }
}

/// `named` is how many classes had names before the labels were read.
void reportUnnamedClasses(Index named, LabelSet& set) {
    if (named == 0) {
        if (set.labelCount > 0)
            set.issues.push_back(
                {"unlisted-category",
                 {},
                 {},
                 "no data file or classes.txt names the classes, so they are numbered"});
        return;
    }
    std::set<Index> reported;
    for (const LabelledImage& image : set.images) {
        for (const Label& label : image.labels) {
            if (label.category >= named && reported.insert(label.category).second)
                set.issues.push_back(
                    {"unlisted-category", image.name, label.id,
                     fmt::format("its class is {}, and the names end at class {}; the classes "
                                 "after that are named by their numbers",
                                 label.category, named - 1)});
        }
    }
}

void addMask(const Path& mask, LabelSet& set, LabelledImage& image) {
    image.mask = mask;
    ++set.labelCount;
    try {
        // A photograph's mask shows by its size whether it was drawn on the stored image.
        if (const Size size = readImageSize(mask);
            size == image.size ||
            (image.labels.empty() && size == Size{image.size.height, image.size.width})) {
            image.size = size;
            image.sizeIsGiven = true;
        } else if (image.size != Size{}) {
            set.issues.push_back(
                {"size-mismatch",
                 image.name,
                 {},
                 fmt::format("its mask is {}, and the image is {}", size, image.size)});
        }
    } catch (const Error& error) {
        set.issues.push_back({"unknown-size", image.name, {}, error.what()});
    }
}

} // namespace

LabelSet readLabelFiles(const Path& labels, const Path& images, const Progress& progress,
                        std::optional<Orientation> orientation) {
    LabelSet set{.origin = labels, .format = LabelFormat::Yolo, .orientation = orientation};
    const YoloLayout layout = findYoloImages(labels, images, set);
    const Index named = std::ssize(set.categories);
    const Size keypointShape = keypointShapeOf(set);
    LabelFiles files(masksFolderOf(set));
    DotaReader dota(set);
    std::vector<Path> unpaired;
    for (const YoloImage& entry : layout.images) {
        progress(static_cast<double>(set.images.size()) /
                 static_cast<double>(layout.images.size()));
        LabelledImage& image = set.images.emplace_back(LabelledImage{
            entry.file.lexically_relative(set.imageFolders.front()).string(), {}, entry.split});
        try {
            image.size = readSizeAs(entry.file, orientation);
        } catch (const Error& error) {
            set.issues.push_back({"unknown-size", image.name, {}, error.what()});
        }
        const Path textFile = files.textOf(entry);
        try {
            if (const std::string text = labelTextOf(textFile); isDotaFile(textFile, text)) {
                set.format = LabelFormat::Dota;
                dota.read(text, image);
            } else {
                parseYoloLines(text, keypointShape, set, image);
            }
        } catch (const Error& error) {
            set.issues.push_back({"bad-label", image.name, {}, error.what(), true});
        }
        if (const Path mask = files.maskOf(entry); !mask.empty())
            addMask(mask, set, image);
        // A data file that names the masks has said which labels count.
        if (textFile.empty() && (image.mask.empty() || masksFolderOf(set).empty()))
            unpaired.push_back(entry.file);
    }
    files.reportOthers(layout.root, unpaired, set);
    if (const Contents contents = contentsOf(set); contents.masks > 0 && contents.objects == 0) {
        for (const LabelledImage& image : set.images) {
            if (image.mask.empty())
                set.issues.push_back(
                    {"no-mask", image.name, {}, "it has no mask, so its tiles have none"});
        }
    }
    if (set.format == LabelFormat::Dota) {
        dota.finish();
        return set;
    }
    decideOrientedBoxes(set);
    reportUnnamedClasses(named, set);
    if (named == 0 && set.labelCount == 0)
        set.format = LabelFormat::Coco;
    return set;
}

} // namespace warplens::dataset
