// Where files are looked for, and which ones.
#pragma once

#include "app/io/files.h"

#include <QString>

class QImage;

namespace warplens::ui {

/// For a file dialog: all that can be read, and then everything.
QString imageFilter();
/// The folder of a file, or the working folder for a built-in sample.
Path folderNear(const Path& file);
/// Where the program keeps files of its own making.
Path dataFolder();
void writePng(const QImage& picture, const Path& path, Overwrite overwrite);
/// The images and arrays in a folder, with "frame2" before "frame10". It reads the disk.
std::vector<Path> imagesIn(const Path& folder);

} // namespace warplens::ui
