// What each of the files that a user hands over together is for.
#pragma once

#include "app/document/document.h"

namespace warplens {

struct FileRoles {
    /// Pictures, arrays, folders and labels. Several are listed, and the first is opened.
    std::vector<Path> sources{};
    Path pipeline{};
    Path grid{};
    Path calibration{};
    /// What the user's code made of the source.
    Path output{};
    std::vector<Path> code{};
    Path detections{};
};

/// What is open when files are dropped, so that one of them alone can be an output or a grid.
struct OpenWork {
    InputFile source;
    Shape outputShape;
    /// Nothing has been done with it, so it may yet turn out to be an output.
    bool isUntouched = false;
};

/// By its name: a picture, an array or a dump.
bool isImageFile(const Path& path);

bool holdsCalibration(const Path& path);

/// It may read the files. One that cannot be read is left for whoever opens it to report.
FileRoles rolesOf(const std::vector<Path>& paths, const std::optional<OpenWork>& beside);

} // namespace warplens
