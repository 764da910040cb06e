// The command that repeats a report. Reports are sent to others, so it names as few of the user's
// folders as it can.
#pragma once

#include "app/document/document.h"

namespace warplens::report {

struct Command {
    /// For a POSIX shell.
    std::string line;
    /// A sentence that says where to run it.
    std::string place;
};

/// It is all visible UTF-8, whatever bytes the word has.
std::string shellWord(std::string_view word);
/// The same for a path, which is shortened if it lies in the working folder or the home folder.
std::string shellPath(std::string_view path);

/// Names the session's file if that holds this very document, and otherwise has the session as
/// text.
Command commandFor(const Document& document, const Path& session);

/// A message without the folders of these files, or those of the user's home.
std::string withoutFolders(std::string text, const std::vector<Path>& files);

/// Everything that the document names on the disk, with its code and its labels.
std::vector<Path> pathsNamedBy(const Document& document);

} // namespace warplens::report
