#include "app/dataset/located_set.h"

#include "app/dataset/exif_rule.h"
#include "app/dataset/read_labels.h"
#include "app/io/samples.h"

namespace warplens::dataset {

LocatedSet LocatedSet::read(const DatasetSettings& origin, const Progress& progress) {
    LabelSet set = readLabels(origin.labels, origin.images, progress);
    if (set.images.empty())
        refuse(origin.labels.string(), "it lists no images");
    LocatedSet located{origin, std::move(set)};
    located.files = locateImages(located.set);
    for (Index i = 0; i < std::ssize(located.files); ++i) {
        const LabelledImage& image = located.set.images[i];
        Path& file = located.files[i];
        std::error_code missing;
        // A session holds its paths with their links followed.
        if (const Path followed = std::filesystem::canonical(file, missing); !missing) {
            located.positions.emplace(followed, i);
        } else {
            ++located.missingImages;
            if (image.size != Size{})
                file = standInPath(image.name, image.size);
        }
        located.positions.emplace(file, i);
    }
    return located;
}

std::optional<Index> LocatedSet::positionOf(const Path& file) const {
    const auto found = positions.find(file);
    return found == positions.end() ? std::nullopt : std::optional(found->second);
}

InputFile LocatedSet::asLabelled(const InputFile& file) const {
    const auto position = positionOf(file.path);
    if (!position)
        return file;
    ReadOptions reading = file.reading;
    if (file.image->facts.pages > 1 && reading.page == 1)
        reading.pagesAreBands = true;
    if (ExifRule(set, files).choose(set.images[*position], *file.image).orientation ==
        Orientation::Stored)
        reading.ignoresOrientation = true;
    return reading == file.reading ? file : InputFile::load(file.path, reading);
}

} // namespace warplens::dataset
