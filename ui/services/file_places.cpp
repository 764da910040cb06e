#include "ui/services/file_places.h"

#include "app/io/read.h"
#include "ui/model/qt_text.h"

#include <QBuffer>
#include <QDir>
#include <QImage>
#include <QStandardPaths>

#include <cstring>

namespace warplens::ui {

QString imageFilter() {
    QStringList patterns;
    for (const std::string& extension : imageExtensions())
        patterns << '*' + toQt(extension);
    patterns << "*.raw *.bin *.dat *.yuv *.nv12 *.nv21 *.i420 *.yuyv *.uyvy *.p010";
    return "Images, dumps and arrays (" + patterns.join(' ') + ");;All files (*)";
}

Path folderNear(const Path& file) {
    return file.is_absolute() ? file.parent_path() : toPath(QDir::currentPath());
}

Path dataFolder() {
    return toPath(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation));
}

void writePng(const QImage& picture, const Path& path, Overwrite overwrite) {
    QBuffer png;
    picture.save(&png, "PNG");
    AtomicFile file(path, overwrite);
    file.write(std::string_view(png.data().constData(), png.data().size()));
    file.commit();
}

std::vector<Path> imagesIn(const Path& folder) {
    std::vector<Path> files;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
        if (hasImageExtension(entry.path()) && !entry.path().filename().string().starts_with('.') &&
            entry.is_regular_file(unreadable))
            files.push_back(entry.path());
    }
    std::sort(files.begin(), files.end(),
              [](const Path& a, const Path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return files;
}

} // namespace warplens::ui
