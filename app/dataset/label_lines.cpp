#include "app/dataset/label_lines.h"

#include "app/io/files.h"
#include "app/text/format.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <cmath>

namespace warplens::dataset {
namespace {

constexpr Index kMaxTextBytes = 256'000'000;
/// A box is a line of about 15 bytes, and a label of about 300.
constexpr double kMemoryPerTextByte = 20;
/// A file with more is of another kind, and each line of it would take memory for its issue.
constexpr Index kMostBadLines = 100;

} // namespace

std::string labelTextOf(const Path& path) {
    std::error_code missing;
    const auto size = std::filesystem::file_size(path, missing);
    if (missing || size == 0)
        return {};
    if (size <= kMaxTextBytes)
        requireMemory(kMemoryPerTextByte * static_cast<double>(size), path.string(), "its lines");
    return plainText(readTextFile(path, kMaxTextBytes));
}

std::optional<double> labelNumberOf(std::string_view word) {
    std::string plain(word);
    std::replace(plain.begin(), plain.end(), ',', '.');
    const auto number = toNumber(plain);
    return number && std::isfinite(*number) ? number : std::nullopt;
}

void addLabelLines(std::string_view text, LabelSet& set, LabelledImage& image,
                   const std::function<std::optional<Label>(const LineWords&)>& parse) {
    const std::size_t issuesBefore = set.issues.size();
    for (Index number = 1; !text.empty(); ++number) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        const LineWords words = splitAny(trimmed(text.substr(0, end)), " \t");
        text.remove_prefix(
            std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
        if (words.empty() || words.front().starts_with('#'))
            continue;
        const std::string id = fmt::format("on line {}", number);
        try {
            std::optional<Label> label = parse(words);
            if (!label)
                continue;
            label->id = id;
            addLabel(set, image, std::move(*label));
        } catch (const Error& error) {
            set.issues.push_back({"bad-label", image.name, id, error.what(), true});
        }
        ++set.labelCount;
        if (set.issues.size() - issuesBefore > kMostBadLines + image.labels.size()) {
            set.issues.push_back(
                {"bad-label",
                 image.name,
                 {},
                 fmt::format("most of its lines are bad, so none after line {} was read", number),
                 true});
            return;
        }
    }
}

} // namespace warplens::dataset
