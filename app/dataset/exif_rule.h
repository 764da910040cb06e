// Some tools label a photograph upright, as its EXIF orientation says, and others as it is stored.
#pragma once

#include "app/dataset/labels.h"

#include <mutex>

namespace warplens::dataset {

/// Decides which it was. Only a quarter-turned photograph shows it, by the size that its labels
/// give; half-turned, mirrored and square ones follow those. Any thread may ask.
class ExifRule {
public:
    struct Choice {
        Orientation orientation = Orientation::Upright;
        /// For the report, if there is anything to say.
        const char* kind = "orientation";
        std::string remark{};
        /// The set's photographs disagree, so the choice is no better than the other.
        bool isContested = false;
    };

    /// Both must outlive it.
    ExifRule(const LabelSet& set, const std::vector<Path>& files) : m_set(set), m_files(files) {}

    /// `upright` is the image with its orientation applied.
    [[nodiscard]] Choice choose(const LabelledImage& labelled, const Image& upright) const;

private:
    void survey() const;

    const LabelSet& m_set;
    const std::vector<Path>& m_files;
    // The headers are read only when a photograph needs the others' evidence, which is rare.
    mutable std::once_flag m_surveyed;
    mutable bool m_someAreUpright = false;
    mutable bool m_someAreStored = false;
};

/// From the file's header, as labels with that orientation see it.
Size readSizeAs(const Path& file, std::optional<Orientation> orientation);

} // namespace warplens::dataset
