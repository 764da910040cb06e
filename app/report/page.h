// The frame of a report, and the parts that all its chapters are made of.
#pragma once

#include "app/report/command.h"
#include "app/report/html.h"

namespace warplens::report {

enum class Tone { Agrees, Fault, Undecided };

struct Headline {
    Tone tone = Tone::Undecided;
    std::string sentence{};
    std::vector<std::string> details{};
    /// What the values were held to.
    std::string bound{};
};

/// All that is said of one comparison, or of one run over many.
struct Chapter {
    /// What it is about, such as the files' names.
    std::string title;
    Headline headline;
    Html body{};
};

/// Nothing if there is no content.
Html section(std::string_view heading, const Html& content);
/// A chapter within another.
Html nested(const Chapter& chapter);

/// Refuses a path that cannot be written, or that is one of `others` under any name.
void requireOwnFile(const Path& path, Overwrite overwrite, const std::vector<Path>& others);

void writePage(const Path& path, const Chapter& chapter, const Command& command,
               Overwrite overwrite);

} // namespace warplens::report
