// Pairs an image with the files that hold its labels, and finds labels that nothing has read.
#pragma once

#include "app/dataset/yolo_layout.h"

#include <map>
#include <set>

namespace warplens::dataset {

class LabelFiles {
public:
    /// `masksFolder` is the name that the data file gives, if it gives one.
    explicit LabelFiles(std::string masksFolder) : m_masksFolder(std::move(masksFolder)) {}

    /// Each is empty if the image has none.
    Path textOf(const YoloImage& image);
    Path maskOf(const YoloImage& image);

    /// After all are paired. Reports text files whose image is missing, and the files under `root`
    /// that seem to be labels of another kind. `unpaired` are the images that have no text file.
    void reportOthers(const Path& root, const std::vector<Path>& unpaired, LabelSet& set);

private:
    /// The folders that mirror an image's, as labels/train does images/train.
    const std::vector<Path>& twinsOf(const Path& folder);
    Path claim(const std::vector<Path>& stems, const std::vector<std::string>& extensions);
    void reportStrayTexts(LabelSet& set);

    std::string m_masksFolder;
    std::map<Path, std::vector<Path>> m_twins;
    std::set<Path> m_textFolders;
    std::set<Path> m_claimed;
};

/// The images among a folder's files: without masks, and without Ultralytics' cached copies.
std::vector<Path> setImagesUnder(const Path& folder);

} // namespace warplens::dataset
