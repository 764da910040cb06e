#include "app/dataset/labels.h"

#include "app/dataset/folder_listing.h"
#include "app/dataset/polygons.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace warplens::dataset {
namespace {

/// Label Studio writes names as parts of URLs.
std::string percentDecoded(const std::string& name) {
    std::string decoded;
    for (std::size_t i = 0; i < name.size(); ++i) {
        unsigned char byte = name[i];
        const char* digits = name.data() + i + 1;
        unsigned char code = 0;
        if (byte == '%' && i + 2 < name.size() &&
            std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
            byte = code;
            i += 2;
        }
        decoded += static_cast<char>(byte);
    }
    return decoded;
}

} // namespace

Bounds Bounds::of(const Box& box) {
    return {static_cast<double>(box.x0), static_cast<double>(box.y0), static_cast<double>(box.x1),
            static_cast<double>(box.y1)};
}

Bounds Bounds::cutTo(const Bounds& other) const {
    return {std::max(x0, other.x0), std::max(y0, other.y0), std::min(x1, other.x1),
            std::min(y1, other.y1)};
}

std::string Issue::text() const {
    const std::string where = printable(Path(image).filename().string());
    return fmt::format("{}{}{}{}", where, where.empty() ? "" : ": ",
                       label.empty() ? "" : "label " + printable(label) + ": ", reason);
}

std::string categoryName(const Json& categories, Index position) {
    const Json name = categories[position].value("name", Json());
    return name.is_string() ? name.get<std::string>() : fmt::format("class {}", position);
}

void addLabel(LabelSet& set, LabelledImage& image, Label label) {
    if (!label.polygons.empty()) {
        label.polygons = repaired(label.polygons);
        label.bounds = boundsOf(label.polygons);
        label.area = areaWithin(label.polygons, label.bounds);
    } else if (label.mask) {
        label.bounds = Bounds::of(label.mask->bounds());
        label.area = static_cast<double>(label.mask->areaWithin(label.mask->bounds()));
    } else {
        label.area = label.bounds.area();
    }
    if (!(label.area > 0))
        set.issues.push_back({"bad-label", image.name, label.id, "it has no area"});
    else
        image.labels.push_back(std::move(label));
}

bool isCrowd(const Json& fields) {
    const auto crowd = fields.find("iscrowd");
    if (crowd == fields.end())
        return false;
    return crowd->is_boolean() ? crowd->get<bool>() : *crowd == 1 || *crowd == "1";
}

Contents contentsOf(const LabelSet& set) {
    Contents contents;
    for (const LabelledImage& image : set.images) {
        contents.masks += image.mask.empty() ? 0 : 1;
        contents.objects += std::ssize(image.labels);
        for (const Label& label : image.labels) {
            if (label.isOriented)
                ++contents.orientedBoxes;
            else if ((!label.polygons.empty() || label.mask) && !isCrowd(label.fields))
                ++contents.outlines;
            contents.keypoints = std::max(contents.keypoints, std::ssize(label.keypoints) / 3);
        }
    }
    contents.notUnderstood = std::count_if(set.issues.begin(), set.issues.end(),
                                           [](const Issue& one) { return one.isNotUnderstood; });
    return contents;
}

Task taskOf(const LabelSet& set) {
    const Contents contents = contentsOf(set);
    if (set.fields.contains("kpt_shape") && contents.keypoints > 0)
        return Task::Pose;
    return contents.outlines > 0                         ? Task::Segment
           : contents.orientedBoxes > 0                  ? Task::Obb
           : contents.keypoints > 0                      ? Task::Pose
           : contents.masks > 0 && contents.objects == 0 ? Task::Semantic
                                                         : Task::Detect;
}

std::vector<Path> locateImages(const LabelSet& set) {
    // Labels often carry the folders of another machine. Those are dropped one by one, but only
    // while what is left names no other image too.
    const auto endingsOf = [](const std::string& name) {
        std::vector<std::string> endings{name};
        for (auto slash = name.find('/'); slash != std::string::npos;
             slash = name.find('/', slash + 1))
            endings.push_back(name.substr(slash + 1));
        return endings;
    };
    std::map<std::string, const std::string*> ownerOf;
    for (const LabelledImage& image : set.images) {
        for (const std::string& ending : endingsOf(image.name)) {
            const auto [entry, isNew] = ownerOf.emplace(ending, &image.name);
            if (!isNew && entry->second && *entry->second != image.name)
                entry->second = nullptr;
        }
    }
    const auto find = [&](const std::string& name) {
        for (const Path& folder : set.imageFolders) {
            if (isFile(folder / name))
                return folder / name;
            if (const std::string plain = percentDecoded(name);
                plain != name && isFile(folder / plain))
                return folder / plain;
        }
        return Path();
    };
    // If the folders are right for some, a file of the same name elsewhere is another image.
    const bool foldersAreRight =
        std::any_of(set.images.begin(), set.images.end(), [&](const LabelledImage& image) {
            return image.name.find('/') != std::string::npos && !find(image.name).empty();
        });
    const auto locate = [&](const std::string& name) {
        for (const std::string& ending : endingsOf(name)) {
            if (ending != name && (foldersAreRight || !ownerOf[ending]))
                break;
            if (Path file = find(ending); !file.empty())
                return file;
        }
        return set.imageFolders.front() / name;
    };
    std::vector<Path> files;
    files.reserve(set.images.size());
    for (const LabelledImage& image : set.images)
        files.push_back(std::filesystem::absolute(locate(image.name)).lexically_normal());
    return files;
}

} // namespace warplens::dataset
