// Decides which files a pack holds, and under which names.
#pragma once

#include "app/code/scratch_folder.h"
#include "app/document/document.h"
#include "app/engine/progress.h"

namespace warplens::report {

struct PackContents {
    /// It names its files as the pack does.
    Document document;
    /// By its name in the pack, where each is on the disk.
    std::map<std::string, Path> files{};
    /// A sentence for each thing that a pack cannot hold.
    std::vector<std::string> omissions{};
};

/// What has no file yet is written into `scratch`.
PackContents contentsOf(const Document& document, const code::ScratchFolder& scratch,
                        const Progress& progress);

/// Adds the code with all of the user's own that it includes or imports, and renames it in `code`.
void addCodeFiles(CodeSettings& code, PackContents& contents);

/// Adds the labels as one COCO file, and returns the name under which that looks for the source;
/// empty if the source is none of the set's images.
std::string addLabels(const Document& document, const code::ScratchFolder& scratch,
                      PackContents& contents, const Progress& progress);

} // namespace warplens::report
