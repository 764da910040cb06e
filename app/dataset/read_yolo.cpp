#include "app/dataset/output_folder.h"
#include "app/dataset/read_labels.h"
#include "app/io/files.h"
#include "app/io/read.h"
#include "app/text/numbers.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace warplens::dataset {
namespace {

namespace fs = std::filesystem;

constexpr Index kMaxTextBytes = 256'000'000;
constexpr Index kMostClasses = 100'000;
/// A normalised number may pass 1 by a box that overhangs, but not by this much.
constexpr double kLargestNormalised = 3;

bool isFolder(const Path& path) {
    std::error_code missing;
    return fs::is_directory(path, missing);
}

/// Empty for a file that is empty or missing.
std::string textOf(const Path& path) {
    std::error_code missing;
    const auto size = fs::file_size(path, missing);
    return missing || size == 0 ? "" : plainText(readTextFile(path, kMaxTextBytes));
}

void nameClass(LabelSet& set, Index number, const std::string& name) {
    for (auto next = static_cast<Index>(set.categories.size()); next <= number; ++next)
        set.categories.push_back({{"id", next}, {"name", concat(next)}});
    if (!name.empty())
        set.categories[number]["name"] = name;
}

/// Returns the folder that it names as the set's root, if any.
Path readDataYaml(const Path& path, LabelSet& set) {
    try {
        const YAML::Node root = YAML::Load(plainText(readTextFile(path, kMaxTextBytes)));
        const YAML::Node names = root["names"];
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
            if (root[key])
                set.fields[key] = root[key].as<std::vector<Index>>();
        }
        return root["path"] && root["path"].IsScalar()
                   ? path.parent_path() / root["path"].as<std::string>()
                   : Path();
    } catch (const YAML::Exception& error) {
        refuse(path.string(), "it is not a YOLO data file: ", error.what());
    }
}

Size keypointShapeOf(const LabelSet& set) {
    const std::vector<Index> shape = set.fields.value("kpt_shape", std::vector<Index>{0, 0});
    if (shape.size() != 2 || shape[0] < 0 || shape[0] > 10'000 ||
        (shape[0] > 0 && shape[1] != 2 && shape[1] != 3))
        refuse(set.origin.string(), "kpt_shape must be [keypoints, 2 or 3]");
    return {shape[0], shape[1]};
}

void readClassNames(const std::vector<Path>& folders, LabelSet& set) {
    for (const Path& folder : folders) {
        for (const char* name :
             {"data.yaml", "dataset.yaml", "data.yml", "classes.txt", "obj.names"}) {
            std::error_code missing;
            if (!set.categories.empty() || !fs::is_regular_file(folder / name, missing))
                continue;
            if (name[0] == 'd') {
                readDataYaml(folder / name, set);
                continue;
            }
            const std::string lines = textOf(folder / name);
            for (const std::string_view line : splitAny(lines, "\r\n"))
                nameClass(set, static_cast<Index>(set.categories.size()),
                          std::string(trimmed(line)));
        }
    }
}

/// The last folder named `from` becomes `to`, which is how Ultralytics pairs its files.
Path withFolderSwapped(const Path& path, const std::string& from, const std::string& to) {
    std::string text = path.string() + '/';
    if (const std::size_t at = text.rfind('/' + from + '/'); at != std::string::npos)
        text.replace(at + 1, from.size(), to);
    text.pop_back();
    return text;
}

/// Relative to `folder`, sorted. Hidden files and earlier exports are passed over.
std::vector<Path> filesUnder(const Path& folder, const std::function<bool(const Path&)>& wanted) {
    std::vector<Path> files;
    std::error_code failure;
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::follow_directory_symlink, failure),
         end;
         !failure && entry != end; entry.increment(failure)) {
        const Path& path = entry->path();
        std::error_code broken;
        const bool hidden = path.filename().string().starts_with('.');
        if (entry->is_directory(broken)) {
            if (hidden || entry.depth() > 8 || holdsAnExport(path))
                entry.disable_recursion_pending();
        } else if (!hidden && wanted(path)) {
            files.push_back(path.lexically_relative(folder));
        }
    }
    if (failure)
        refuse(folder.string(), "it cannot be listed: ", failure.message());
    std::sort(files.begin(), files.end());
    return files;
}

std::string splitOf(const Path& relative) {
    for (const Path& part : relative.parent_path()) {
        for (const char* split : {"train", "val", "test"}) {
            if (lowerCase(part.string()).starts_with(split))
                return split;
        }
    }
    return {};
}

Label labelOf(const std::vector<double>& numbers, Size keypointShape, Size image) {
    const auto pointAt = [&](std::size_t i) {
        if (std::max(std::abs(numbers[i]), std::abs(numbers[i + 1])) > kLargestNormalised)
            refuse("its numbers",
                   "they must be shares of the image's size, from 0 to 1, and not pixels");
        return Point{numbers[i] * static_cast<double>(image.width),
                     numbers[i + 1] * static_cast<double>(image.height)};
    };
    // Six decimals of a share put a whole pixel a little off, and a box then over a tile's edge.
    const auto snapped = [&](double pixels, Index length) {
        return std::abs(pixels - std::round(pixels)) < 1e-6 * static_cast<double>(length)
                   ? std::round(pixels)
                   : pixels;
    };
    Label label{{}, static_cast<Index>(numbers[0]), {}};
    const auto count = std::ssize(numbers);
    const bool isPose = keypointShape.area() > 0 && count == 5 + keypointShape.area();
    if (count == 5 || count == 6 || isPose) {
        const Point centre = pointAt(1);
        const Point size = pointAt(3);
        label.bounds = {snapped(centre.x - size.x / 2, image.width),
                        snapped(centre.y - size.y / 2, image.height),
                        snapped(centre.x + size.x / 2, image.width),
                        snapped(centre.y + size.y / 2, image.height)};
        if (count == 6)
            label.fields["score"] = numbers[5];
        for (Index i = 5; isPose && i < count; i += keypointShape.height) {
            const Point point = pointAt(i);
            label.keypoints.insert(label.keypoints.end(),
                                   {point.x, point.y,
                                    keypointShape.height == 3 ? numbers[i + 2]
                                    : point == Point{}        ? 0
                                                              : 2});
        }
        return label;
    }
    if (count < 7 || count % 2 == 0)
        refuse("its numbers", "there are ", count,
               ": a box has 5, and a polygon a class and at least three pairs");
    Ring ring;
    for (Index i = 1; i < count; i += 2)
        ring.push_back({snapped(pointAt(i).x, image.width), snapped(pointAt(i).y, image.height)});
    label.polygons = {{ring}};
    return label;
}

} // namespace

void parseYoloLines(std::string_view text, Size keypointShape, LabelSet& set,
                    LabelledImage& image) {
    for (Index number = 1; !text.empty(); ++number) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        const std::string_view line = trimmed(text.substr(0, end));
        text.remove_prefix(
            std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
        if (line.empty() || line.starts_with('#'))
            continue;
        ++set.labelCount;
        const std::string id = concat("on line ", number);
        try {
            std::vector<double> numbers;
            for (const std::string_view word : splitAny(line, " \t")) {
                // A decimal comma, as a script leaves it in some locales.
                std::string plain(word);
                std::replace(plain.begin(), plain.end(), ',', '.');
                numbers.push_back(toNumber(plain).value_or(NAN));
                if (!std::isfinite(numbers.back()))
                    refuse('"' + printable(word) + '"', "it is not a number");
            }
            if (numbers.empty() || numbers[0] < 0 || numbers[0] >= kMostClasses ||
                numbers[0] != std::floor(numbers[0]))
                refuse("its class", "it must be a whole number from 0 to ", kMostClasses - 1);
            if (image.size == Size{})
                refuse("its image", "its size is not known");
            Label label = labelOf(numbers, keypointShape, image.size);
            label.id = id;
            nameClass(set, label.category, {});
            addLabel(set, image, std::move(label));
        } catch (const Error& error) {
            set.issues.push_back({"bad-label", image.name, id, error.what()});
        }
    }
}

LabelSet readYolo(const Path& labels, const Path& images, const Progress& progress) {
    LabelSet set{labels, LabelFormat::Yolo};
    Path root = (fs::absolute(labels) / "").lexically_normal().parent_path();
    if (!isFolder(root)) {
        const Path named = readDataYaml(root, set);
        root = !named.empty() && isFolder(named) ? (named / "").lexically_normal().parent_path()
                                                 : root.parent_path();
    }
    readClassNames({root, root / "labels", root.parent_path(), root.parent_path().parent_path()},
                   set);
    const Size keypointShape = keypointShapeOf(set);

    const Path twin = withFolderSwapped(root, "labels", "images");
    const Path imageRoot = !images.empty()             ? fs::absolute(images)
                           : isFolder(root / "images") ? root / "images"
                           : isFolder(twin)            ? twin
                                                       : root;
    const Path labelRoot = isFolder(root / "labels") ? root / "labels" : root;
    set.imageFolders = {imageRoot};
    const std::vector<Path> files = filesUnder(imageRoot, hasImageExtension);
    if (files.empty())
        refuse(imageRoot.string(), "it holds no image. YOLO labels are shares of an image's size, "
                                   "so they need their images");

    std::map<Path, bool> isUsed;
    for (const Path& file :
         filesUnder(labelRoot, [](const Path& path) { return path.extension() == ".txt"; }))
        isUsed[labelRoot / file] = false;
    for (const Path& file : files) {
        progress(static_cast<double>(set.images.size()) / static_cast<double>(files.size()));
        LabelledImage& image =
            set.images.emplace_back(LabelledImage{file.string(), {}, splitOf(file)});
        try {
            image.size = readImageSize(imageRoot / file);
        } catch (const Error& error) {
            set.issues.push_back({"unknown-size", image.name, {}, error.what()});
        }
        const Path text = Path(file).replace_extension(".txt");
        for (const Path& path :
             {labelRoot / text, withFolderSwapped(imageRoot / text, "images", "labels"),
              imageRoot / text}) {
            if (std::error_code missing; !fs::exists(path, missing))
                continue;
            isUsed[path] = true;
            try {
                parseYoloLines(textOf(path), keypointShape, set, image);
            } catch (const Error& error) {
                set.issues.push_back({"bad-label", image.name, {}, error.what()});
            }
            break;
        }
    }
    for (const auto& [path, used] : isUsed) {
        // Such a folder also holds lists of classes and of images, whose lines start with words.
        if (const std::string start = used ? "" : textOf(path);
            !start.empty() && std::isdigit(static_cast<unsigned char>(start[0])) != 0 &&
            start.find(' ') != std::string::npos)
            set.issues.push_back({"no-image",
                                  path.lexically_relative(labelRoot).string(),
                                  {},
                                  "no image goes with these labels"});
    }
    if (set.labelCount == 0 && set.categories.empty())
        set.format = LabelFormat::Coco;
    return set;
}

} // namespace warplens::dataset
