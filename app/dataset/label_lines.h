// The formats that keep an image's labels in a text file, one to a line.
#pragma once

#include "app/dataset/labels.h"

#include <functional>
#include <map>

namespace warplens::dataset {

/// Empty for a file that is empty or missing.
std::string labelTextOf(const Path& path);

/// With a decimal point or, as a script leaves it in some locales, a decimal comma.
std::optional<double> labelNumberOf(std::string_view word);

using LineWords = std::vector<std::string_view>;

/// Adds the label that `parse` makes of each line, if it makes one. A line that it refuses becomes
/// an issue.
void addLabelLines(std::string_view text, LabelSet& set, LabelledImage& image,
                   const std::function<std::optional<Label>(const LineWords&)>& parse);

/// DOTA's lines have four corners in pixels, a class's name and how difficult the object is.
class DotaReader {
public:
    explicit DotaReader(LabelSet& set);

    void read(std::string_view text, LabelledImage& image);
    /// Numbers the classes, once all files are read.
    void finish();

private:
    Index classNamed(const std::string& name);

    LabelSet& m_set;
    bool m_hadNames;
    std::map<std::string, Index> m_classes;
};

/// By the name of its folder, or by its first line.
bool isDotaFile(const Path& path, std::string_view text);

/// As one word, with hyphens for spaces.
std::string dotaNameOf(std::string name);

} // namespace warplens::dataset
