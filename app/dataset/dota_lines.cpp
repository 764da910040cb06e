#include "app/dataset/data_file.h"
#include "app/dataset/label_lines.h"
#include "app/dataset/oriented_box.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "gpu/core/validate.h"

#include <algorithm>
#include <cmath>

namespace warplens::dataset {
namespace {

constexpr std::ptrdiff_t kCornerNumbers = 8;

/// As Ultralytics numbers them for its models. Version 1.0 has 15, 1.5 has 16, and 2.0 all.
constexpr std::array kDotaClasses{"plane",
                                  "ship",
                                  "storage-tank",
                                  "baseball-diamond",
                                  "tennis-court",
                                  "basketball-court",
                                  "ground-track-field",
                                  "harbor",
                                  "bridge",
                                  "large-vehicle",
                                  "small-vehicle",
                                  "helicopter",
                                  "roundabout",
                                  "soccer-ball-field",
                                  "swimming-pool",
                                  "container-crane",
                                  "airport",
                                  "helipad"};

bool isDotaHeader(std::string_view line) {
    return line.starts_with("imagesource:") || line.starts_with("gsd:") ||
           line.starts_with("acquisition");
}

/// DOTA's own list if the names are all from it, and otherwise the alphabet's order.
std::vector<std::string> classOrderFor(const std::map<std::string, Index>& classes) {
    std::vector<std::string> names;
    std::ptrdiff_t last = 0;
    for (const auto& [name, number] : classes) {
        names.push_back(name);
        last = std::max(last, std::find(kDotaClasses.begin(), kDotaClasses.end(), name) -
                                  kDotaClasses.begin());
    }
    if (names.empty() || last == std::ssize(kDotaClasses))
        return names;
    return {kDotaClasses.begin(), kDotaClasses.begin() + (last < 15 ? 15 : last < 16 ? 16 : 18)};
}

} // namespace

std::string dotaNameOf(std::string name) {
    std::replace_if(
        name.begin(), name.end(), [](unsigned char c) { return c <= ' '; }, '-');
    return name.empty() ? "-" : name;
}

bool isDotaFile(const Path& path, std::string_view text) {
    for (const Path& folder : {path.parent_path(), path.parent_path().parent_path()}) {
        if (lowerCase(folder.filename().string()).starts_with("labeltxt"))
            return true;
    }
    const std::string_view start = trimmed(text);
    const LineWords words = splitAny(start.substr(0, start.find_first_of("\r\n")), " \t");
    return isDotaHeader(start) ||
           (std::ssize(words) > kCornerNumbers && std::ssize(words) < kCornerNumbers + 5 &&
            std::find_if_not(words.begin(), words.end(), labelNumberOf) ==
                words.begin() + kCornerNumbers &&
            !toNumber(words[kCornerNumbers]));
}

DotaReader::DotaReader(LabelSet& set) : m_set(set), m_hadNames(!set.categories.empty()) {
    for (Index number = 0; number < std::ssize(set.categories); ++number)
        m_classes.emplace(dotaNameOf(categoryName(set.categories, number)), number);
}

Index DotaReader::classNamed(const std::string& name) {
    if (const auto found = m_classes.find(name); found != m_classes.end())
        return found->second;
    const Index number = std::ssize(m_set.categories);
    if (number >= kMostClasses)
        refuse("its class", "there are more than ", kMostClasses);
    if (m_hadNames)
        m_set.issues.push_back(
            {"unlisted-category",
             {},
             {},
             "class " + printable(name) + " is used but not listed, and was added"});
    nameClass(m_set, number, name);
    return m_classes[name] = number;
}

void DotaReader::read(std::string_view text, LabelledImage& image) {
    addLabelLines(text, m_set, image, [&](const LineWords& words) -> std::optional<Label> {
        if (isDotaHeader(words.front()))
            return std::nullopt;
        if (std::ssize(words) <= kCornerNumbers)
            refuse("its line", "DOTA has four corners as eight numbers, and then a class");
        const auto pixelsAt = [&](std::ptrdiff_t i) {
            const auto number = labelNumberOf(words[i]);
            if (!number || std::abs(*number) > kMaxSide)
                refuse('"' + printable(words[i]) + '"', "it is not a number of pixels");
            return *number;
        };
        Ring corners;
        for (std::ptrdiff_t i = 0; i < kCornerNumbers; i += 2)
            corners.push_back({pixelsAt(i), pixelsAt(i + 1)});
        Label label{.id = {}, .bounds = {}, .polygons = {{untangled(corners)}}, .isOriented = true};
        auto nameEnd = words.end();
        if (const auto difficult = labelNumberOf(words.back());
            std::ssize(words) > kCornerNumbers + 1 && difficult) {
            label.fields["difficult"] = std::llround(std::clamp(*difficult, 0.0, 100.0));
            --nameEnd;
        }
        std::string name;
        for (auto word = words.begin() + kCornerNumbers; word != nameEnd; ++word)
            name += fmt::format("{}{}", name.empty() ? "" : "-", *word);
        label.category = classNamed(name);
        return label;
    });
}

void DotaReader::finish() {
    // Not in the order in which they were met, which would differ between a set's parts. Classes
    // that YOLO's lines brought have their numbers already.
    if (m_hadNames || m_classes.size() != m_set.categories.size())
        return;
    const std::vector<std::string> names = classOrderFor(m_classes);
    std::vector<Index> numbers(m_classes.size());
    for (Index number = 0; number < std::ssize(names); ++number) {
        nameClass(m_set, number, names[number]);
        if (const auto found = m_classes.find(names[number]); found != m_classes.end())
            numbers[found->second] = number;
    }
    for (LabelledImage& image : m_set.images) {
        for (Label& label : image.labels)
            label.category = numbers[label.category];
    }
}

} // namespace warplens::dataset
