// Where files are looked for, and which ones.
#pragma once

#include "app/io/files.h"

#include <QString>

namespace warplens::ui {

/// For a file dialog: all that can be read, and then everything.
QString imageFilter();
/// The folder of a file, or the working folder for a built-in sample.
Path folderNear(const Path& file);
/// The images and arrays in a folder, with "frame2" before "frame10". It reads the disk.
std::vector<Path> imagesIn(const Path& folder);

} // namespace warplens::ui
