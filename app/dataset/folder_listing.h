#pragma once

#include "app/io/image.h"

#include <functional>

namespace warplens::dataset {

bool isFolder(const Path& path);
bool isFile(const Path& path);
/// Absolute, with no dots and no final slash.
Path tidied(const Path& path);

/// Absolute and sorted. Hidden files, training runs and earlier exports are passed over.
std::vector<Path> filesUnder(const Path& folder, const std::function<bool(const Path&)>& wanted,
                             int deepest = 8, std::filesystem::directory_options options = {});

/// These take a name in lower case. Masks count as labels.
bool isImagesFolderName(const std::string& name);
bool isLabelsFolderName(const std::string& name);

/// The innermost part of the path whose name passes the test, with what comes before it; or empty.
Path folderAbove(Path path, bool (*isWanted)(const std::string&));

/// "train", "val" or "test" if a word of the path says so, as in VisDrone2019-DET-val or val2017.
std::string splitNamedBy(const Path& relative);

} // namespace warplens::dataset
