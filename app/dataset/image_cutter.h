#pragma once

#include "app/dataset/exif_rule.h"
#include "app/dataset/export_set.h"
#include "app/dataset/output_folder.h"

namespace warplens::dataset {

/// Cuts one image with its labels and its mask, and makes its record.
class ImageCutter {
public:
    struct Subject {
        const LabelSet& set;
        Index position;
        Path file;
        std::string split;
    };

    ImageCutter(Subject subject, const ExportSettings& settings, const ExifRule& exifRule,
                const OutputFolder& folder);

    /// Whether an earlier run has left all that `cut` would make.
    [[nodiscard]] bool isDone() const;
    /// Returns why it failed, if the image cannot be read or cut.
    std::optional<std::string> cut(const std::function<void()>& keepGoing);

private:
    [[nodiscard]] bool wasCutAlikeByTheFirstRelease() const;
    void report(const char* kind, const std::string& label, const std::string& reason);
    Image load();
    std::vector<Json> cutTiles(const Image& image, const std::function<void()>& keepGoing);
    std::vector<Json> cutLabels(const SlicePlan& plan);
    /// `name` has no extension yet. The file's name and length go into `tile`.
    void writeTile(const Image& source, const Box& box, Path name, std::optional<int> jpegQuality,
                   const std::string& keyPrefix, Json& tile) const;

    Subject m_subject;
    const LabelledImage& m_image;
    const ExportSettings& m_settings;
    const ExifRule& m_exifRule;
    const OutputFolder& m_folder;
    LabelFormat m_format;
    std::optional<Task> m_task;
    Json m_issues = Json::array();
};

/// Refuses an image that the chosen format of tiles cannot hold.
void requireTilesFit(const Path& file, const Image& image, const ExportSettings& settings);

} // namespace warplens::dataset
